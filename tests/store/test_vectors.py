"""The FAISS shortlist, on random vectors, against an exact scan."""

from pathlib import Path

import numpy as np
import pytest

from inkdex import KINDS, Box, Mark
from inkdex.reading.files import FileState
from inkdex.store import caches, vectors
from inkdex.store.catalogue import Catalogue
from inkdex.store.database import Database
from inkdex.store.layers import open_layer
from inkdex.store.records import MarkRecord, PageRecord
from inkdex.store.vectors import Scope, VectorIndex


class Store:
    def __init__(self, folder, width):
        self.database, self.width, self.rows = Database(folder, True), width, np.zeros((0, width))
        self.layer = open_layer(self.database, "random", "1")
        self.catalogue, self.rng = Catalogue(self.database), np.random.default_rng(0)

    def add(self, folder, count):
        rows = self.rng.normal(size=(count, self.width)).astype(np.float32)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        marks = [Mark(KINDS[n % 3], Box(0, 0, 1, 1), 1) for n in range(count)]
        page = PageRecord(
            1, (1, 1), [MarkRecord(m, b"", r[None]) for m, r in zip(marks, rows, strict=True)]
        )
        self.catalogue.put(
            Path(f"/{folder}/a.pdf"), FileState(1, 1, folder.encode()), self.layer, [page]
        )
        self.rows = np.vstack([self.rows, rows]).astype(np.float32)

    def index(self):
        return VectorIndex(self.database, self.layer, self.width)

    def nearest(self, index, mark, count=10, **scope):
        view = self.rows[mark - 1, None]
        return set(index.nearest(view, lambda rows: rows @ view[0], count, Scope(**scope)).marks)


@pytest.fixture
def store(tmp_path, monkeypatch, request):
    monkeypatch.setattr(vectors, "FEW_MARKS", 100)
    monkeypatch.setattr(vectors, "BATCH", 200)
    store = Store(tmp_path, getattr(request, "param", 128))
    store.add("first", 900)
    yield store
    store.database.close()


@pytest.mark.parametrize("store", [17, 256], indirect=True)
def test_the_shortlist_keeps_the_exact_best(store):
    index, kept = store.index(), []
    for mark in range(1, 900, 15):
        exact = np.argsort(-store.rows @ store.rows[mark - 1])[:10] + 1
        kept += [*np.isin(exact, [*store.nearest(index, mark, 60)])]
    assert np.mean(kept) >= 0.97


def test_a_small_change_is_seen_without_a_rebuild(store, tmp_path, monkeypatch):
    store.nearest(warm := store.index(), 1)
    (file,) = tmp_path.glob("*.faiss")
    monkeypatch.delattr(caches.Cache, "_start_over")
    store.add("second", 30)
    for index in (warm, store.index()):
        assert 915 in store.nearest(index, 915)
    store.catalogue.forget([Path("/second")])
    warm.tend(changed=True)
    found = store.nearest(warm, 915)
    assert (len(found), max(found) <= 900, file.exists()) == (10, True, True)
    store.add("third", 250)
    store.index().tend(changed=True)
    assert [other != file for other in tmp_path.glob("*.faiss")] == [True]


def test_filters_fill_the_shortlist(store):
    store.add("small", 30)
    store.add("large", 150)
    index = store.index()
    assert {mark % 3 for mark in store.nearest(index, 1, 200, kind="stamp")} == {0}
    assert store.nearest(index, 1, 99, folders=[Path("/small")]) == set(range(901, 931))
    assert store.nearest(index, 1, 999, folders=[Path("/large")]) == set(range(931, 1081))


def test_a_shrunken_index_drops_its_cache(store, tmp_path):
    store.add("second", 30)
    store.nearest(index := store.index(), 1)
    store.catalogue.forget([Path("/first")])
    index.tend(changed=True)
    assert not list(tmp_path.glob("*.faiss"))
    assert store.nearest(index, 901, 99) == set(range(901, 931))

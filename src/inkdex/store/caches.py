"""A FAISS index that follows one layer of a table, and is kept in a file between runs."""

import json
import os
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np

from inkdex.errors import InkdexError
from inkdex.pixels import Floats
from inkdex.store.database import Database
from inkdex.store.layers import Layer

MAX_GROWTH = 4  # times the records that the index was trained for, from which it is trained again
MIN_LIVE_SHARE = 0.75  # of its records that must still exist


@dataclass(frozen=True)
class Recipe:
    table: str
    column: str
    few: int
    """Records up to which no cache is kept."""
    batch: int
    """Records decoded at a time. About as many may wait unsaved, for each reader to add."""
    sample: int
    """Records to train on."""
    decode: Callable[[Sequence[int], Sequence[bytes]], tuple[Floats, Floats]]
    """From records' ids and blobs to rows, and a label for each."""
    train: Callable[[Floats, int], Any]
    """From sample rows, and about the number of all rows, to an empty index."""
    by: Literal["layer", "model"] = "layer"
    """The column that selects the records."""


@dataclass(frozen=True)
class _Extent:
    """A row of the `caches` table."""

    checksum: str
    last: int
    held: int
    trained: int


class Cache:
    """New records are appended. Ids of deleted ones stay in the cache, and are skipped."""

    def __init__(self, database: Database, layer: Layer, recipe: Recipe) -> None:
        self._db, self._layer, self._recipe = database, layer, recipe
        self._key = layer.model if recipe.by == "model" else layer.id
        self._name = f"{recipe.table}-{self._key}"
        self._after = f"FROM {recipe.table} WHERE {recipe.by} = ?2 AND id > ?1"
        self._index: Any = None
        self._extent = _Extent("", 0, 0, 0)

    def count(self, after: int = 0, at_most: int = -1) -> int:
        """The layer's records with ids above `after`."""
        query = f"SELECT count(*) FROM (SELECT 1 {self._after} LIMIT ?3)"
        return int(self._db.value(query, after, self._key, at_most))

    def is_needed(self) -> bool:
        return self.count(at_most=self._recipe.few + 1) > self._recipe.few

    def current(self) -> Any:
        """The index, with every record in it."""
        saved = self._saved()
        outdated = self._index is None or (saved and saved.trained != self._extent.trained)
        if outdated and not (saved and self._load(saved)):
            self._start_over()
        self._follow()
        if not self._extent.checksum or (
            saved and self._extent.held - saved.held >= self._recipe.batch
        ):
            self._save()
        return self._index

    def tend(self, changed: bool) -> None:
        """Do now what would otherwise delay a search, or slow it."""
        if not self.is_needed():
            self._discard()
            return
        saved = self._saved()
        if saved and changed:
            live = self.count()
            if not MIN_LIVE_SHARE * saved.held <= live <= MAX_GROWTH * saved.trained:
                self._start_over()
                self._follow()
                self._save()
                return
        if not saved or not self._file(saved).exists():
            self._index = None
        elif self.count(saved.last, self._recipe.batch) < self._recipe.batch:
            return
        self.current()

    def _discard(self) -> None:
        if self._saved():
            with self._db.transaction():
                self._db.rows("DELETE FROM caches WHERE name = ?", self._name)
                self._delete_unlisted_files()
        self._index = None

    def _saved(self) -> _Extent | None:
        rows = self._db.rows(
            "SELECT checksum, last, held, trained FROM caches WHERE name = ? AND version = ?",
            *(self._name, self._layer.version),
        )
        return _Extent(*rows[0]) if rows else None

    def _file(self, extent: _Extent) -> Path:
        return self._db.folder / f"{self._name}-{extent.checksum}.faiss"

    def _load(self, saved: _Extent) -> bool:
        """FAISS trusts what it reads, so the file must first prove to be the one that was saved."""
        import faiss

        with suppress(OSError), self._file(saved).open("rb") as file:
            if _checksum(file) == saved.checksum:
                file.seek(0)
                self._index = None  # never two in memory
                self._index = faiss.read_index(faiss.PyCallbackIOReader(file.read))
                self._extent = saved
                return True
        return False

    def _start_over(self) -> None:
        recipe, self._index = self._recipe, None
        query = f"SELECT id {self._after} ORDER BY id LIMIT 65536"
        ids = np.concatenate([np.ravel(rows) for rows in self._db.batches(query, self._key)])
        chosen = np.sort(np.random.default_rng(0).permutation(ids)[: recipe.sample])
        query = f"SELECT t.id, {recipe.column} FROM json_each(?) CROSS JOIN {recipe.table} AS t"
        query += f" ON t.id = value AND {recipe.by} = ?"
        found = self._db.rows(query, json.dumps(chosen.tolist()), self._key)
        sample = recipe.decode(*zip(*found, strict=True))[0]
        del found
        self._index = recipe.train(sample, len(sample) * len(ids) // len(chosen))
        self._extent = _Extent("", 0, 0, len(ids))

    def _follow(self) -> None:
        recipe = self._recipe
        for records in self._db.batches(
            f"SELECT id, {recipe.column} {self._after} ORDER BY id LIMIT ?3",
            *(self._key, recipe.batch),
            after=self._extent.last,
        ):
            self._index.add_with_ids(*recipe.decode(*zip(*records, strict=True)))
            held = self._extent.held + len(records)
            self._extent = replace(self._extent, last=records[-1][0], held=held)

    def _save(self) -> None:
        """Without room or rights, the index serves from memory all the same."""
        import faiss

        self._extent = replace(self._extent, checksum="unsaved")
        draft = self._db.folder / f"{self._name}-draft.faiss"
        # The transaction is also the lock on the draft, and on the files that go.
        with suppress(OSError, InkdexError), self._db.transaction():
            try:
                draft.touch(0o600)
                with draft.open("w+b") as file:
                    faiss.write_index(self._index, faiss.PyCallbackIOWriter(file.write))
                    file.seek(0)
                    self._extent = replace(self._extent, checksum=_checksum(file))
                    os.fsync(file.fileno())
                draft.replace(self._file(self._extent))
            except RuntimeError as error:  # what FAISS makes of a failed write
                raise OSError from error
            finally:
                draft.unlink(missing_ok=True)
            self._db.rows(
                "REPLACE INTO caches VALUES (?, ?, ?, ?, ?, ?)",
                *(self._name, self._layer.version, *astuple(self._extent)),
            )
            self._delete_unlisted_files()

    def _delete_unlisted_files(self) -> None:
        listed = self._db.column("SELECT name || '-' || checksum FROM caches")
        for file in self._db.folder.glob("*.faiss"):
            if file.stem not in listed:
                file.unlink()


def search(index: Any, queries: Floats, count: int) -> tuple[Floats, Floats]:
    """On one thread: FAISS's idle threads and NumPy's spin, and slow each other severalfold."""
    import faiss

    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        distances, labels = index.search(queries, count)
    finally:
        faiss.omp_set_num_threads(threads)
    return distances, labels


def _checksum(file: BinaryIO) -> str:
    checksum = 0
    while chunk := file.read(1 << 20):
        checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"

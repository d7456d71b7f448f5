"""Every method serves the same jobs."""

import shutil

import numpy as np
import pytest
from samples import crop, known, sample

import inkdex
from inkdex.methods import METHODS

CASES = [("shape", "logo", 2), ("texture", "logo", 2), ("gsc", "signature", 1)]
HOLDERS = {"logo": {"a1.png", "a2.jpg", "a3.tif"}, "signature": {"a1.png", "a2.jpg"}}


@pytest.fixture
def indexed(archive, tmp_path):
    """A copy of the index that only `learned` has built."""
    archive.close()
    return shutil.copytree(archive.folder, tmp_path / "copy")


@pytest.mark.parametrize(("method", "kind", "number"), CASES)
def test_a_search_builds_the_layer_once(indexed, method, kind, number):
    heard = []
    archive = inkdex.Archive(indexed, method=method, progress=heard.append)
    for _ in range(2):
        hits = archive.search(crop(kind, number), top=len(HOLDERS[kind]))
        assert {hit.path.name for hit in hits} == HOLDERS[kind]
    assert [progress.files_done for progress in heard] == [1, 2, 3, 4, 5, 6]
    assert archive.status().marks.keys() == {"learned", method}
    assert archive.status().pages == 6


def test_files_that_a_layer_cannot_reach_are_reported(fresh, letters, tmp_path):
    scans = shutil.copytree(letters, tmp_path / "scans")
    fresh.index(scans)
    (scans / "b2.png").unlink()
    with pytest.warns(UserWarning, match=r"leaves out 1 .*b2\.png"):
        hits = inkdex.Archive(fresh.folder, method="shape").search(crop("logo", 5))
    assert hits[0].path.name == "c1.png"


@pytest.mark.parametrize(("method", "kind", "number"), CASES)
def test_detects_its_kind(method, kind, number):
    page = sample(4, **{kind: number})
    best = inkdex.detect(page.image, method=method, min_score=0.04)[0].marks[0]
    assert best.kind == kind
    assert best.box.iou(page.boxes[kind]) > 0.7


@pytest.mark.parametrize(
    ("method", "classifier", "kind", "name"),
    [
        *(("shape", classifier, "logo", "Alpha") for classifier in ("nn", "knn", "svm")),
        ("texture", None, "logo", "Alpha"),
        ("gsc", None, "signature", "Treasurer"),
    ],
)
def test_names_what_was_enrolled_and_no_stranger(indexed, method, classifier, kind, name):
    archive = inkdex.Archive(indexed, method=method, classifier=classifier)
    page = known("a2.jpg")
    ours, strange = archive.identify([page.image, known("c1.png").image], kind=kind)
    assert [found.name for found in ours.found] == [name]
    assert strange.found == []


def test_an_uncovered_kind_or_classifier_is_refused(indexed):
    with pytest.raises(inkdex.UsageError, match="shape method covers logos, not stamps"):
        inkdex.Archive(indexed, method="shape").search(crop("stamp", 1), kind="stamp")
    assert inkdex.Archive(indexed).status().marks.keys() == {"learned"}
    with pytest.raises(inkdex.UsageError, match="no classifier 'svm'"):
        inkdex.Archive(indexed, method="gsc", classifier="svm").identify(crop("logo", 2))


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_pages_are_simply_unknown(indexed, method):
    rng = np.random.default_rng(0)
    shapes = [(1, 1), (2, 900), (900, 3), (200, 200)]
    pages = [np.full(shape, level, np.uint8) for shape in shapes for level in (0, 255)]
    pages += [rng.integers(0, 256, shape, np.uint8) for shape in shapes]
    results = inkdex.Archive(indexed, method=method).identify(pages)
    assert [page.found for page in results] == [[]] * len(pages)

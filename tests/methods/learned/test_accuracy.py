"""The gate: it fails if detection, search or naming gets worse on generated letters."""

import hashlib

import numpy as np
import pytest
from samples import crop, sample, save

import inkdex
from inkdex.methods.learned.manifest import load_manifest
from inkdex.methods.networks import WEIGHTS

DESIGNS = range(101, 111)  # of each kind; the first SEARCHED are queries and examples
SEARCHED = 8
COPIES = 3  # of each design, one of them faxed
# The shipped weights pass these. Raise them when the weights get better.
LEAST = {"detection F1": 0.9, "search MAP": 0.9, "match F1": 0.8, "naming F1": 0.8}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp("gate"), {}
    for number in DESIGNS:
        for copy in range(COPIES):
            letter = sample(COPIES * number + copy, number, number, number, faxed=not copy)
            pages[save(folder / f"{number}-{copy}.tif", letter)] = number, letter
    return pages


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, pages):
    with inkdex.Archive(tmp_path_factory.mktemp("gate-index")) as archive:
        archive.index(pages)
        yield archive


def f1(said, true):
    return 2 * len(said & true) / (len(said) + len(true))


def test_the_thresholds_were_fitted_to_these_weights():
    hashes = load_manifest().sha256
    assert {"detector.onnx", "embedder.onnx"} <= hashes.keys()
    for name, digest in hashes.items():
        assert hashlib.sha256((WEIGHTS / name).read_bytes()).hexdigest() == digest, name


def test_detection(pages):
    said = {
        (page.path, mark.kind, mark.box.iou(pages[page.path][1].boxes[mark.kind]) > 0.5 or mark.box)
        for page in inkdex.detect(pages)
        for mark in page.marks
    }
    true = {(path, kind, True) for path in pages for kind in inkdex.KINDS}
    assert f1(said, true) >= LEAST["detection F1"]


def test_search(pages, indexed):
    precisions, said, true = [], set(), set()
    for kind in inkdex.KINDS:
        for number in DESIGNS[:SEARCHED]:
            hits = indexed.search(crop(kind, number), top=len(pages))
            ranks = [hit.rank for hit in hits if pages[hit.path][0] == number]
            precisions.append(sum(n / rank for n, rank in enumerate(ranks, 1)) / COPIES)
            said |= {(kind, number, hit.path) for hit in hits if hit.match}
            true |= {(kind, number, path) for path in pages if pages[path][0] == number}
    assert np.mean(precisions) >= LEAST["search MAP"]
    assert f1(said, true) >= LEAST["match F1"]


def test_naming(pages, fresh):
    names = {(k, n): f"{k} {n}" for k in inkdex.KINDS for n in DESIGNS[:SEARCHED]}
    for (kind, number), name in names.items():
        fresh.enroll(name, crop(kind, number), kind=kind)
    said = {(page.path, found.name) for page in fresh.identify(pages) for found in page.found}
    true = {(path, name) for path in pages for (_, n), name in names.items() if pages[path][0] == n}
    assert f1(said, true) >= LEAST["naming F1"]

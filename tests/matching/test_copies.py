"""A mark with a thousand copies is found as well as one with a few."""

import os

import cv2
import numpy as np
import pytest
from samples import crop, known, photo_with, save

import inkdex
from inkdex.methods import METHODS
from inkdex.methods.learned.ranking import AUGMENTED, rank
from inkdex.pixels import unit

COPIES = 1000
KEYPOINTS = [name for name in METHODS if name.startswith(("keypoints", "context"))]


def scene(seed, logo):
    """Smooth around its logo, since the time goes on indexing keypoints."""
    photo, (box,) = photo_with(seed, logo)
    smooth = cv2.blur(photo, (41, 41))
    box.cut(smooth)[:] = box.cut(photo)
    return smooth


def copied(original, count):
    for number in range(count - 1):
        os.link(original, original.with_stem(f"copy{number}"))
    return original.parent


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    """Copies of one photograph, one more of the same logo, and one of another."""
    folder = tmp_path_factory.mktemp("photographs")
    copied(save(folder / "wall.jpg", scene(1, (2, 30, 20, 25))), COPIES)
    save(folder / "yard.jpg", scene(4, (2, 60, 40, -10)))
    save(folder / "other.jpg", scene(3, (5, 40, 40, 0)))
    return folder


@pytest.mark.parametrize("method", ["learned", *KEYPOINTS])
def test_copies_of_a_photograph_all_match_and_hide_no_other(photographs, method, monkeypatch):
    monkeypatch.setattr("inkdex.store.keypoints.TRAINING_ROWS", 2000)
    with inkdex.Archive(photographs.with_name("index of photographs"), method=method) as archive:
        archive.index(photographs)
        found = {hit.path.name for hit in archive.search(crop("logo", 2)) if hit.match}
    assert found == set(os.listdir(photographs)) - {"other.jpg"}


@pytest.mark.parametrize("method", [name for name in METHODS if name not in KEYPOINTS])
def test_copies_of_a_letter_all_match_and_are_one_group(tmp_path, method):
    page, kind = known("a2.jpg"), "signature" if method == "gsc" else "logo"
    with inkdex.Archive(tmp_path / "index", method=method) as archive:
        archive.index(copied(save(tmp_path / "scans/letter.png", page), COPIES))
        hits = archive.search(page.image, box=page.boxes[kind].grown(2, 2))
        assert sum(hit.match for hit in hits) == COPIES
        assert archive.discover(kind=kind)[0].pages == COPIES


def test_copies_past_the_augmented_rows_score_like_the_first():
    query, other = unit(np.random.default_rng(0).normal(size=(2, 1, 64)))
    rows = np.repeat(unit(query + other), 2 * AUGMENTED, axis=0)
    assert np.ptp(rank([query], np.ones(len(rows)), rows, np.ones(len(rows)))) < 1e-6

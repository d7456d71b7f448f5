import shutil

import numpy as np
import pytest
from samples import crop, known, matched, photo_with, save

import inkdex
from inkdex.matching import keypoints

ALPHA = {"a1.png", "a2.jpg", "a3.tif"}
SPOTTERS = ["keypoints", "keypoints-kdtree", "keypoints-page", "context", "context-corners"]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, letters):
    """The letters, two photographs of logo 2, and more of nothing than are searched one by one."""
    folder = tmp_path_factory.mktemp("mixed")
    shutil.copytree(letters, folder / "pages")
    save(folder / "pages/wall.jpg", photo_with(1, (2, 300, 200, 25))[0])
    save(folder / "pages/shirt.jpg", photo_with(2, (2, 100, 300, -10), light=True)[0])
    for seed in range(3, 33):
        save(folder / f"pages/scene{seed}.jpg", photo_with(seed)[0][:300, :400])
    inkdex.Archive(folder / "index").index(folder / "pages")
    return folder / "index"


def test_the_default_ranks_photographs_with_scans(mixed):
    archive = inkdex.Archive(mixed)
    hits = archive.search(crop("logo", 2))
    assert matched(hits) == ALPHA | {"wall.jpg", "shirt.jpg"}
    wall = next(hit for hit in hits if hit.path.name == "wall.jpg")
    assert wall.box.iou(photo_with(1, (2, 300, 200, 25))[1][0]) > 0.6
    assert matched(archive.search(crop("logo", 11))) == set()


@pytest.mark.parametrize("method", SPOTTERS)
def test_half_a_logo_is_found(fresh, letters, method):
    archive, logo = inkdex.Archive(fresh.folder, method=method), crop("logo", 2)
    archive.index([letters / "a1.png", letters / "b2.png"])
    (hit,) = [hit for hit in archive.search(logo[len(logo) // 2 :]) if hit.match]
    assert (hit.path.name, hit.mark) == ("a1.png", None)
    assert hit.box.overlap(known("a1.png").boxes["logo"]) > 0.8
    assert (np.asarray(archive.picture(hit)) == (255, 170, 0)).all(axis=2).sum() > 200


def test_only_a_shortlist_is_verified_and_its_cache_is_disposable(mixed, monkeypatch):
    verified, instances = [], keypoints.find_spots
    monkeypatch.setattr(keypoints, "find_spots", lambda *a: verified.append(1) or instances(*a))
    monkeypatch.setattr(keypoints, "MOST_MISSES", 5)
    monkeypatch.setattr(keypoints, "EXPANSIONS", 0)  # each would have a shortlist of its own
    before = inkdex.Archive(mixed, method="keypoints").search(crop("logo", 2))
    assert matched(before) == ALPHA | {"wall.jpg"}
    assert len(verified) <= 15
    for cache in mixed.glob("*.faiss"):
        cache.write_bytes(cache.read_bytes()[:500])
    assert inkdex.Archive(mixed, method="keypoints").search(crop("logo", 2)) == before


def test_context_finds_two_instances_of_each_of_two_references(fresh, tmp_path):
    photo, boxes = photo_with(
        0, (2, 40, 40, 0), (2, 500, 330, 30), (5, 450, 50, -15), (5, 60, 380, 5)
    )
    hidden = boxes[0].cut(photo)
    hidden[: len(hidden) // 3] = 150
    archive = inkdex.Archive(fresh.folder, method="context")
    archive.index(save(tmp_path / "street.png", photo))
    for number, true in ((2, boxes[:2]), (5, boxes[2:])):
        (hit,) = archive.search(crop("logo", number))
        assert hit.box == hit.instances[0]
        assert [max(box.iou(found) for found in hit.instances) > 0.6 for box in true] == [True] * 2
        assert len(hit.instances) == 2
        archive.enroll(f"logo {number}", crop("logo", number))
    assert (
        sorted(found.name for found in archive.identify(photo)[0].found)
        == ["logo 2"] * 2 + ["logo 5"] * 2
    )


def test_keypoints_serve_the_other_jobs_or_say_why_not(fresh, letters, tmp_path):
    archive = inkdex.Archive(fresh.folder, method="keypoints")
    archive.enroll("Alpha", crop("logo", 2))
    assert {f.source.name for f in archive.sort(letters, tmp_path / "out") if f.name} == ALPHA
    marks = archive.detect(letters / "a1.png")[0].marks
    assert max(mark.box.iou(known("a1.png").boxes["logo"]) for mark in marks) > 0.8
    with pytest.raises(inkdex.UsageError, match="keeps no marks"):
        archive.discover()

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import crop, known, matched, sample, save

import inkdex
from inkdex.synthetic.letters import design

ALPHA = {"a1.png", "a2.jpg", "a3.tif"}


@pytest.mark.parametrize(
    ("kind", "number", "files"),
    [
        ("logo", 2, ALPHA),
        ("signature", 2, {"a3.tif", "b1.pdf"}),
        ("stamp", 3, {"a3.tif", "c1.png"}),
    ],
)
def test_finds_and_boxes_every_copy(archive, kind, number, files):
    hits = archive.search(crop(kind, number))
    assert matched(hits) == files
    assert [hit.rank for hit in hits] == list(range(1, len(hits) + 1))
    assert len({hit.path for hit in hits}) == len(hits)
    for hit in hits[: len(files)]:
        truth = known(hit.path.name)
        assert hit.kind == kind
        assert (
            hit.box.iou(truth.boxes[kind].reframed(truth.image.shape[1::-1], hit.page_size)) > 0.7
        )


@pytest.mark.parametrize("kind", inkdex.KINDS)
def test_a_stranger_gets_near_misses_and_no_match(archive, kind):
    hits = archive.search(crop(kind, 11))
    assert len(hits) == 5
    assert matched(hits) == set()


def photo():
    tilted = Image.fromarray(crop("logo", 2, 25)).rotate(9, Image.BICUBIC, True, fillcolor="white")
    large = cv2.GaussianBlur(cv2.resize(np.asarray(tilted), None, fx=9, fy=9), (0, 0), 5)
    return (large * np.linspace(0.5, 0.85, large.shape[1])[:, None] + 20).astype(np.uint8)


def transparent(colour):
    alpha = Image.fromarray(design("logo", 2))
    image = Image.new("RGB", alpha.size, colour)
    image.putalpha(alpha)
    return image


QUERIES = {
    "sloppy": lambda: crop("logo", 2, 45),
    "photo": photo,
    "transparent": lambda: transparent("darkorange"),
    "white on transparent": lambda: transparent("white"),
    "dark screenshot": lambda: ImageOps.invert(Image.fromarray(crop("logo", 2, 30))),
    "sideways": lambda: np.rot90(crop("logo", 2)),
    "upside down": lambda: np.rot90(crop("logo", 2), 2),
    "whole page": lambda: sample(99, logo=2).image,
}


@pytest.mark.parametrize("style", QUERIES)
def test_a_query_is_whatever_the_user_has(archive, style):
    assert matched(archive.search(QUERIES[style]())) == ALPHA


def test_a_page_is_searched_for_each_of_its_marks(archive, tmp_path):
    page = sample(99, logo=5, signature=1)
    path = save(tmp_path / "two.tif", sample(50), page)
    assert matched(archive.search(path, page=2)) == {"c1.png", "a1.png", "a2.jpg"}
    assert matched(archive.search(path, page=2, box=page.boxes["logo"])) == {"c1.png"}
    assert matched(archive.search(path, page=2, kind="signature")) == {"a1.png", "a2.jpg"}


def test_pooled_examples_cover_both_designs(archive):
    assert matched(archive.search([crop("logo", 2), crop("logo", 5)])) == ALPHA | {"c1.png"}


def test_feedback_ranks_again(archive):
    hits = archive.search(crop("logo", 2), top=6, kind="logo")
    other = next(hit for hit in hits if hit.path.name == "b2.png")
    taught = archive.search(crop("logo", 2), right=[other.mark])
    assert matched(taught) == ALPHA | {"b1.pdf", "b2.png"}
    corrected = archive.search(crop("logo", 2), top=6, kind="logo", wrong=[other.mark])
    assert other.mark not in [hit.mark for hit in corrected[:5]]
    assert corrected[0].score == pytest.approx(hits[0].score, abs=0.02)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (np.full((90, 90), 255, np.uint8), {}, "is blank"),
        (np.zeros((90, 90), np.uint8), {}, "is blank"),
        (np.random.default_rng(0).integers(200, 212, (90, 90), np.uint8), {}, "is blank"),
        (np.eye(3, dtype=np.uint8), {}, "too small"),
        (np.zeros((9, 9, 7)), {}, "is no image"),
        (sample(50).image, {}, "shows no logo"),
        (crop("logo", 2), {"box": (900, 900, 9, 9)}, "box lies outside"),
        (crop("logo", 2), {"right": [10**6]}, "no mark 1000000"),
        (crop("logo", 2), {"kind": "seal"}, "not a kind"),
    ],
)
def test_a_bad_query_gets_its_cause(archive, query, options, message):
    with pytest.raises(inkdex.InkdexError, match=message):
        archive.search(query, **options)


def test_every_match_is_returned_past_the_shortlist(archive, monkeypatch):
    monkeypatch.setattr("inkdex.matching.ranking.SHORTLIST", 2)
    assert matched(archive.search(crop("logo", 2))) == ALPHA


@pytest.mark.parametrize(
    "options",
    [
        {"right": "12"},
        {"wrong": [1.5]},
        {"right": [None]},
        {"top": 0},
        {"top": "5"},
        {"top": 2.5},
        {"page": 7},
        {"page": "1"},
        {"box": (1, 2, 3)},
        {"box": 5},
        {"box": "left"},
        {"box": (0, 0, -5, 5)},
        {"box": (0, 0, float("nan"), 5)},
        {"folder": ""},
        {"name": "Alpha"},
    ],
    ids=str,
)
def test_misuse_is_a_usage_error(archive, options):
    with pytest.raises(inkdex.UsageError):
        archive.search(crop("logo", 2), **options)


@pytest.mark.parametrize("image", [None, 5, b"\x89PNG", [[0, 1], [1, 0]], "", ()], ids=repr)
def test_what_is_no_image_is_a_usage_error(archive, fresh, image):
    with pytest.raises(inkdex.UsageError):
        archive.search(image)
    with pytest.raises(inkdex.UsageError):
        fresh.enroll("Alpha", image)


def test_a_box_or_an_id_may_be_given_in_any_obvious_way(archive):
    page = sample(99, logo=2)
    box = page.boxes["logo"]
    hits = archive.search(page.image, box=box)
    for given in (np.array([*box]), [float(n) for n in box], ",".join(map(str, box))):
        assert archive.search(page.image, box=given) == hits
    assert archive.search(page.image, box=box, right=np.int64(hits[-1].mark))[0].score == 1

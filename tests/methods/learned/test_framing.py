"""Pictures that are not one ordinary sheet."""

import numpy as np
import pytest
from samples import crop, known, sample, save

import inkdex
from inkdex.marks import size_of
from inkdex.pixels import rescale


def placed(size, *letters):
    """A white sheet with (letter, x, y) on it, and each mark's kind and box there."""
    sheet, truth = np.full((size[1], size[0], 3), 255, np.uint8), []
    for letter, x, y in letters:
        inkdex.Box(x, y, *size_of(letter.image)).cut(sheet)[:] = letter.image
        truth += [(kind, box.moved(x, y)) for kind, box in letter.boxes.items()]
    return sheet, truth


def assert_found(image, truth):
    (page,) = inkdex.detect(image)
    assert sorted(mark.kind for mark in page.marks) == sorted(kind for kind, _ in truth)
    for kind, box in truth:
        assert max(mark.box.iou(box) for mark in page.marks if mark.kind == kind) > 0.6


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_letter_on_an_a0_sheet(tmp_path, suffix):
    sheet, truth = placed((4967, 7022), (known("c1.png"), 900, 1500))
    assert_found(save(tmp_path / f"a0{suffix}", sheet), truth)


def test_two_pages_on_a_sheet():
    assert_found(*placed((2480, 1654), (known("a1.png"), 0, 0), (known("c1.png"), 1240, 0)))


def test_a_long_strip(tmp_path):
    pages = [known("b2.png"), sample(50), sample(51), sample(52), sample(53, signature=1)]
    sheet, truth = placed((1240, 5 * 1654), *((page, 0, 1654 * n) for n, page in enumerate(pages)))
    assert_found(save(tmp_path / "strip.jpg", sheet), truth)


def test_a_card_scanned_by_itself():
    letter = known("c1.png")
    card = np.vstack([letter.image[300:520, 80:700], letter.image[1230:1440, 80:700]])
    box = letter.boxes["signature"].moved(-80, 220 - 1230)
    large = rescale(card, 3)
    assert_found(large, [("signature", box.reframed(size_of(card), size_of(large)))])


@pytest.mark.parametrize("scale", [1, 4])
@pytest.mark.parametrize(("kind", "number"), [("logo", 2), ("signature", 1), ("stamp", 8)])
def test_a_cut_out_mark_is_that_mark(kind, number, scale):
    picture = rescale(crop(kind, number), scale)
    assert_found(picture, [(kind, inkdex.Box(0, 0, *size_of(picture)))])


def test_a_folder_of_signature_cards_is_searched_and_named(fresh, tmp_path):
    for seed, signer in enumerate([1, 2, 1, 3]):
        page = sample(seed, signature=signer)
        card = page.boxes["signature"].grown(20, 20).cut(page.image)
        save(tmp_path / "cards" / f"{seed}.png", rescale(card, 3))
    fresh.index(tmp_path / "cards")
    hits = fresh.search(crop("signature", 1))
    assert {hit.path.name for hit in hits if hit.match} == {"0.png", "2.png"}
    fresh.enroll("Treasurer", crop("signature", 1))
    named = [[found.name for found in page.found] for page in fresh.identify(tmp_path / "cards")]
    assert named == [["Treasurer"], [], ["Treasurer"], []]
    assert all(check.ok for check in fresh.verify(tmp_path / "cards", require="signature"))

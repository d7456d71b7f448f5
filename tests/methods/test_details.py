import cv2
import numpy as np
import pytest

from inkdex.methods import load_method
from inkdex.methods.details import correlation, details_of, registration
from inkdex.methods.ink import dominant_ink
from inkdex.pixels import rescale, to_gray, turn
from inkdex.synthetic.letters import design


def seal(words):
    """Ink of a round seal with one layout, whatever its words."""
    ink = np.zeros((240, 240), np.uint8)
    for radius in (116, 76):
        cv2.circle(ink, (120, 120), radius, 255, 3)
    for number, letter in enumerate(words):
        glyph = cv2.putText(np.zeros_like(ink), letter, (110, 34), 2, 1, 255, 2)
        move = cv2.getRotationMatrix2D((120, 120), -360 * number / len(words), 1)
        ink = np.maximum(ink, cv2.warpAffine(glyph, move, (240, 240)))
    return ink


def stamped(ink, signed=False):
    """Faint and red, perhaps under a black signature."""
    page = 255 - ink[..., None] / 255 * (20, 110, 110)
    if signed:
        pen = cv2.resize(design("signature", 1), (240, 130))
        page[60:190] *= 1 - pen[..., None] / 255
    return page.astype(np.uint8)


def agreement(one, other, kind):
    return correlation(details_of(one, kind), details_of(other, kind))


COUNTY = "COUNTY OF ESSEX * CLERK *"


@pytest.mark.parametrize(("angle", "scale"), [(0, 1), (37, 0.7), (180, 1.3), (265, 1)])
def test_a_turned_and_scaled_seal_agrees_and_other_words_do_not(angle, scale):
    example = stamped(seal(COUNTY))
    same, other = (
        stamped(rescale(turn(seal(words), angle), scale))
        for words in (COUNTY, "FIRST NATIONAL TRUST * SAFE *")
    )
    assert agreement(example, same, "stamp") > 0.7
    assert (
        agreement(example, other, "stamp") < load_method("learned").thresholds["stamp"].correlation
    )


def test_a_colour_seal_under_a_signature_agrees_with_its_fax():
    fax = np.where(seal(COUNTY) > 128, 0, 255).astype(np.uint8)
    assert agreement(stamped(seal(COUNTY), signed=True), fax, "stamp") > 0.6


def test_a_logo_agrees_with_its_negative():
    ink = np.pad(design("logo", 2), 12)
    assert agreement(255 - ink, ink, "logo") > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (3, 400), (400, 2, 3), (60, 60, 3)])
@pytest.mark.parametrize("kind", ["logo", "stamp"])
def test_a_picture_without_detail_agrees_with_nothing(shape, kind):
    assert agreement(np.full(shape, 200, np.uint8), 255 - design("logo", 2), kind) == 0


def test_registration_finds_a_known_map_although_a_part_is_erased():
    example = design("logo", 2)
    known = cv2.getRotationMatrix2D((0, 0), -10, 0.8) + np.array([[0, 0, 60], [0, 0, 5]])
    erased = example.copy()
    erased[:, : example.shape[1] // 4] = 0
    move, _ = registration(example, cv2.warpAffine(erased, known, (340, 300)))
    centre = (example.shape[1] / 2, len(example) / 2, 1)
    assert np.allclose(move[:2] @ centre, known @ centre, atol=1.5)


def test_the_dominant_ink_leaves_out_a_black_signature():
    ink, page = seal(COUNTY), stamped(seal(COUNTY), signed=True)
    pen = (to_gray(page) < 60) & (cv2.dilate(ink, np.ones((5, 5), np.uint8)) == 0)
    assert pen.sum() > 200
    assert dominant_ink(page)[pen].mean() > 245
    assert np.median(dominant_ink(page)[ink == 255]) < 60

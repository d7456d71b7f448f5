import cv2
import numpy as np
import pytest

from inkdex.marks import Box, size_of
from inkdex.methods import load_method
from inkdex.methods.learned.inputs import WINDOW_TILE, segmenter_planes
from inkdex.methods.learned.segmentation import strokes_in
from inkdex.pixels import fit, to_rgb, trim
from inkdex.synthetic import drawing
from inkdex.synthetic.letters import design
from inkdex.synthetic.supplies import Supplies

RED, BLUE = (200, 30, 40), (30, 50, 160)


def sealed(signer):
    """A page with a blue signature under a red seal, and the signature's box."""
    pen, pad = np.zeros((2, 420, 640), np.uint8)
    signature = fit(trim(design("signature", signer)), 260)
    box = Box(240, 170, *size_of(signature))
    drawing.lay(pen, signature, box.x, box.y)
    words = "COUNTY REGISTRY OF DEEDS AND WILLS *"
    drawing.lay(pad, drawing.ring_text(words, Supplies().text_fonts[0], 240, 92, 22), 110, 80)
    for radius, width in ((110, 3), (75, 1)):
        cv2.circle(pad, (230, 200), radius, 255, width, cv2.LINE_AA)
    red, blue = (
        1 - to_rgb(ink) / 255 * (1 - np.divide(c, 255)) for ink, c in ((pad, RED), (pen, BLUE))
    )
    return (255 * red * blue).astype(np.uint8), box


@pytest.mark.parametrize("signer", [1, 2, 3])
def test_a_box_that_takes_in_the_seal_closes_on_the_signature(signer):
    page, true = sealed(signer)
    rough = true | Box(150, 130, 100, 130)
    assert strokes_in(page, rough).box.iou(true) > max(0.7, rough.iou(true))


def test_a_shared_seal_does_not_make_two_signers_alike():
    method = load_method("learned")

    def vector(picture):
        return method.describe(picture, "signature")[0]

    one, other = (vector(box.grown(20, 20).cut(page)) for page, box in map(sealed, (1, 2)))
    match = method.thresholds["signature"].match
    assert one @ other < match < one @ vector(255 - design("signature", 1))


def test_any_box_on_any_picture_gives_planes_that_fit_the_network():
    rng = np.random.default_rng(0)
    for _ in range(200):
        width, height = np.exp(rng.uniform(0, 7, 2)).astype(int)
        x, y = rng.integers((width, height))
        box = Box(x, y, *rng.integers(1, (width - x + 1, height - y + 1)))
        _, (ink, chroma, asked) = segmenter_planes(np.full((height, width, 3), 200, np.uint8), box)
        assert not np.mod(ink.shape, WINDOW_TILE).any() and ink.size < 100_000
        assert (
            ink.shape
            == (2 * len(chroma), 2 * chroma.shape[1])
            == (4 * len(asked), 4 * asked.shape[1])
        )

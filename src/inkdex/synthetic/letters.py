"""Whole generated letters in colour, with the true boxes of their marks."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from inkdex.marks import KINDS, Box, Kind, size_of
from inkdex.pixels import Ink, Pixels, rescale, to_gray, trim, turn
from inkdex.synthetic import drawing, logos, signatures, stamps, stationery, wear
from inkdex.synthetic.supplies import Supplies, pick

PAPERS = [(255, 255, 255), (252, 247, 232), (238, 243, 250), (244, 244, 240)]
INKS: dict[Kind, list[tuple[int, int, int]]] = {
    "logo": [(20, 60, 130), (150, 25, 35), (20, 95, 70), (30, 30, 30)],
    "signature": [(25, 40, 140), (25, 25, 35)],
    "stamp": [(190, 35, 45), (70, 50, 160), (30, 90, 170)],
}
SCALES = {"logo": 150, "signature": 175, "stamp": 190}  # geometric mean of the sides, in pixels
CORNERS = {"logo": (110, 50), "signature": (170, 1250), "stamp": (720, 1210)}


@dataclass(frozen=True, eq=False)
class Letter:
    image: Pixels
    boxes: dict[Kind, Box]


def design(kind: Kind, number: int) -> Ink:
    """The clean ink of one of endlessly many marks."""
    style, rng = (default_rng((KINDS.index(kind), number, part)) for part in range(2))
    if kind == "signature":
        ink = wear.thicken(signatures.signature(style, rng), 1)
    else:
        ink = (logos.logo if kind == "logo" else stamps.stamp)(style, rng, Supplies())
    return rescale(ink, min(SCALES[kind] / np.sqrt(ink.size), 380 / ink.shape[1], 200 / len(ink)))


def letter(seed: int, marks: dict[Kind, Ink], faxed: bool = False) -> Letter:
    """A letter with the given marks, each applied a little differently for each seed."""
    rng = default_rng(seed)
    printed = stationery.stationery(rng, Supplies())
    image = np.full((*printed.shape, 3), pick(rng, PAPERS), np.uint8)
    _tint(image, printed, (25, 25, 25))
    boxes = {}
    for kind, clean in marks.items():
        ink = _applied(rng, clean, kind)
        x, y = (int(edge + rng.integers(30)) for edge in CORNERS[kind])
        boxes[kind] = Box(x, y, *size_of(ink))
        _tint(boxes[kind].cut(image), ink, INKS[kind][int(clean.sum()) % len(INKS[kind])])
    return Letter(255 - wear.photocopy(rng, 255 - to_gray(image), 0.3) if faxed else image, boxes)


def _applied(rng: Generator, ink: Ink, kind: Kind) -> Ink:
    if kind == "signature":
        return trim(turn(drawing.wobble(rng, ink, 2, 5), rng.normal(0, 2)))
    if kind == "stamp":
        return trim(turn(wear.press(rng, ink, 0.35), rng.uniform(-25, 25)))
    return ink


def _tint(image: Pixels, ink: Ink, colour: tuple[int, int, int]) -> None:
    """Let the ink absorb light from the paper, in place."""
    absorbed = cv2.merge([cv2.convertScaleAbs(ink, alpha=1 - level / 255) for level in colour])
    image[:] = cv2.multiply(image, 255 - absorbed, scale=1 / 255)

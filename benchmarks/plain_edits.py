"""Edits of a mark that anyone would see. No network was trained on them, no threshold fitted."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import VISIBLE_INK, Ink, resize, to_gray, to_rgb, turn

WORDS = ("ACME CORP", "Northwind", "GLOBEX LTD", "Initech Inc")


def _part(rng: Generator, ink: Ink, share: float) -> Ink:
    """A view of the band, across or down, that holds a share of the ink."""
    across = rng.random() < 0.5 and ink.shape[1] < 2.5 * len(ink)
    mass = (to_gray(ink) > VISIBLE_INK).sum(axis=int(across)).cumsum()
    start = rng.choice([0, (1 - share) / 2, 1 - share])
    low, high = np.searchsorted(mass, mass[-1] * np.array([start, start + share]))
    return ink[low : high + 1] if across else ink[:, low : high + 1]


def _erased(share: float) -> Callable[[Generator, Ink], None]:
    return lambda rng, ink: _part(rng, ink, share).fill(0)


def _reworded(rng: Generator, ink: Ink) -> None:
    band, line = _part(rng, ink, 0.3), np.zeros((44, 220), np.uint8)
    cv2.putText(line, str(rng.choice(WORDS)), (4, 34), cv2.FONT_HERSHEY_DUPLEX, 1.1, [255], 3)
    line = resize(turn(line, 90 * (len(band) > band.shape[1])), band.shape[1], len(band))
    band[:] = to_rgb(line) if band.ndim == 3 else line


def _blotted(rng: Generator, ink: Ink) -> None:
    """A bar across the lightest of three places."""
    height, width = ink.shape[:2]
    bars = [
        ink[y : y + height // 4, x : x + width // 3]
        for x, y in rng.integers([2 * width // 3, 3 * height // 4], size=(3, 2))
    ]
    min(bars, key=np.mean).fill(255)


def _mirrored(rng: Generator, ink: Ink) -> None:
    ink[:] = ink[:, ::-1].copy()


EDITS = {
    "a third erased": _erased(0.33),
    "a seventh erased": _erased(0.15),
    "words replaced": _reworded,
    "blotted": _blotted,
    "mirrored": _mirrored,
}
"""Each changes the ink, gray or coloured, in place."""

"""What pens, stamp pads, copiers and scanners do to ink."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Ink, resize
from inkdex.synthetic.drawing import clouds


def thicken(ink: Ink, pixels: int) -> Ink:
    """Widen strokes, or narrow them when `pixels` is negative."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (abs(pixels) + 1,) * 2)
    return cv2.dilate(ink, kernel) if pixels > 0 else cv2.erode(ink, kernel)


def press(rng: Generator, ink: Ink, dryness: float) -> Ink:
    """Stamp with uneven pressure; `dryness` runs from 0 (even) to 1 (half is missing)."""
    loss = 0.45 * clouds(rng, ink.shape, 3) + 0.3 * clouds(rng, ink.shape, 48) + 0.45
    return (ink * np.clip(1 - dryness * loss, 0, 1)).astype(np.uint8)


def photocopy(rng: Generator, ink: Ink, harshness: float = 1) -> Ink:
    """Blur, add grain and cut to one bit: strokes swell, break and fill in."""
    soft = cv2.GaussianBlur(ink, (0, 0), 0.4 + harshness * rng.uniform(0, 0.9))
    grain = rng.integers(0, 2 + int(harshness * rng.uniform(0, 90)), ink.shape, np.uint8)
    level = rng.uniform(0.45 - 0.28 * harshness, 0.5 + 0.15 * harshness) * max(60, soft.max())
    return cv2.threshold(
        cv2.subtract(soft, grain), level - grain[0].mean(), 255, cv2.THRESH_BINARY
    )[1]


def fax(rng: Generator, ink: Ink, scale: float) -> Ink:
    """Send at `scale` of the resolution across, and half of that down, in one bit."""
    height, width = ink.shape
    coarse = resize(ink, max(1, round(width * scale)), max(1, round(height * scale / 2)))
    sent = cv2.threshold(coarse, rng.uniform(0.25, 0.45) * coarse.max(), 255, cv2.THRESH_BINARY)[1]
    return cv2.resize(sent, (width, height), interpolation=cv2.INTER_NEAREST)


def speckle(rng: Generator, ink: Ink) -> Ink:
    specks, ink = rng.integers(0, ink.shape, (rng.integers(5, 300), 2)), ink.copy()
    ink[specks[:, 0], specks[:, 1]] = 255
    return ink

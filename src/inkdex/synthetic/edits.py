"""Tampering: a detail of a mark removed, rewritten or replaced."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box
from inkdex.pixels import Ink, resize
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import pick

TRIES = 8  # places, of which the first to change visibly is taken
VISIBLE = 0.2  # mean change of the patch, as a share of full ink


def edited(rng: Generator, mark: Ink, share: float, donor: Ink) -> Ink:
    """Change a patch that covers `share` of the mark's box. `donor` lends foreign details."""
    height, width = mark.shape
    h = min(height, max(2, round(np.sqrt(share * mark.size * rng.uniform(0.6, 1.6)))))
    w = min(width, max(2, round(share * mark.size / h)))
    edit, result = rng.integers(4), mark.copy()
    for _ in range(TRIES):
        box = Box(int(rng.integers(width - w + 1)), int(rng.integers(height - h + 1)), w, h)
        old = box.cut(mark)
        ground = np.full_like(old, 255 * (old.mean() > 150))
        if edit == 0:
            new = ground
        elif edit == 1:
            letter = drawing.text(pick(rng, "ABEGHKMNRSWXZ2458"), None, 40, int(rng.integers(3)))
            new = cv2.absdiff(ground, resize(letter, w, h))
        elif edit == 2:
            new = Box(
                int(rng.integers(width - w + 1)), int(rng.integers(height - h + 1)), w, h
            ).cut(mark)[::-1]
        else:
            new = resize(donor, 3 * w, 3 * h)[h : 2 * h, w : 2 * w]
        result = mark.copy()
        box.cut(result)[:] = new
        if old.mean() > 25 and cv2.absdiff(old, box.cut(result)).mean() > VISIBLE * 255:
            break
    return result

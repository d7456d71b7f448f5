"""Tells an altered mark from a worn copy, whichever method found it."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.methods import networks
from inkdex.methods.comparison.alignment import align, frame_of
from inkdex.pixels import Floats, Ink, resize

ALTERED = 0.9  # least `change` of an altered mark; see `python -m benchmarks.verify --split train`
RELATED = 0.45  # least correlation, once aligned, of two versions of one mark


@dataclass(frozen=True, eq=False)
class Comparison:
    """An example and a copy in one frame, and for each pixel the chance that it was changed."""

    example: Ink
    copy: Ink
    changes: Floats
    correlation: float

    @property
    def change(self) -> float:
        return float(self.changes.max())


def compare(example: Ink, surroundings: Ink, box: Box) -> Comparison:
    """Compare a trimmed example with the mark that lies in about `box` of `surroundings`."""
    copy, correlation = align(example, surroundings, box)
    pair = np.stack([resize(ink, *frame_of(example)) for ink in (example, copy)])
    changes = 1 / (1 + np.exp(-networks.run("comparer", pair[None])[0, 0].clip(-30, 30)))
    return Comparison(example, copy, cv2.resize(changes, size_of(example)), correlation)

"""Tells an altered mark from a worn copy, whichever method found it.

A network finds small edits. Two plain measures find the large ones, which it takes for wear: a
part that is missing, and a mirror image.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box, Kind, size_of
from inkdex.methods import networks
from inkdex.methods.comparison.alignment import align, frame_of
from inkdex.methods.details import registration
from inkdex.pixels import Floats, Ink, resize

ALTERED = 0.5  # least `change` of an altered mark
RELATED = 0.45  # least correlation, once aligned, of two versions of one mark
# What wear may do, from the true copies of `python -m benchmarks.verify --split train`: the
# network's highest logit, and the share of the example's ink that is missing.
WEAR: dict[Kind, tuple[float, float]] = {"logo": (1, 0.05), "stamp": (2.5, 0.08)}
FIRM_INK, TRACE = 110, 40  # of 255: firm ink is missing where the copy has not even a trace
NEAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))  # a tenth of the frame
MIRROR_LEAD = 0.15  # correlation of details by which the mirror image must fit better


@dataclass(frozen=True, eq=False)
class Comparison:
    """An example and a copy in one frame, and for each pixel how surely it was changed, 0 to 1."""

    example: Ink
    copy: Ink
    changes: Floats
    correlation: float

    @property
    def change(self) -> float:
        return float(self.changes.max())


def compare(example: Ink, surroundings: Ink, box: Box, kind: Kind) -> Comparison:
    """Compare a trimmed example with the mark that lies in about `box` of `surroundings`."""
    copy, correlation = align(example, surroundings, box)
    if kind not in WEAR:  # no two signatures are the same
        return Comparison(example, copy, np.zeros(example.shape, np.float32), correlation)
    if (mirrored := _correlation_if_mirrored(example, box.cut(surroundings))) > correlation:
        return Comparison(example, copy, np.ones(example.shape, np.float32), mirrored)
    pair = np.stack([resize(ink, *frame_of(example)) for ink in (example, copy)])
    most_logit, most_missing = WEAR[kind]
    logits = networks.run("comparer", pair[None])[0, 0].clip(-30, 30)
    edited = cv2.resize(1 / (1 + np.exp(most_logit - logits)), size_of(example))
    firm = pair[0] > FIRM_INK
    missing = firm & (cv2.dilate(pair[1], NEAR) < TRACE)
    sureness = min(1, ALTERED * missing.sum() / max(1, firm.sum()) / most_missing)
    erased = cv2.resize(missing * np.float32(sureness), size_of(example))
    return Comparison(example, copy, np.maximum(edited, erased), correlation)


def _correlation_if_mirrored(example: Ink, copy: Ink) -> float:
    """Of the example with the copy's mirror image. 0 unless its details fit clearly better."""
    mirror = cv2.flip(copy, 1)
    direct, flipped = ((registration(example, ink) or (None, 0))[1] for ink in (copy, mirror))
    if flipped < direct + MIRROR_LEAD:
        return 0
    return align(example, mirror, Box(0, 0, *size_of(mirror)))[1]

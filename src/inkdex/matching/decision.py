"""Decides whether two marks are the same. Every job asks `same_mark`, and nothing else does it.

Evidence comes from a re-ranked shortlist, from a lone pair of marks, or from matched keypoints.
Each is first put on one scale, that of a hit's `score`.
"""

import math
from typing import overload

import numpy as np

from inkdex.marks import Kind
from inkdex.methods.interface import Method
from inkdex.pixels import Floats
from inkdex.store.vectors import Mask

PLAUSIBLE = -1.0  # certainty at which a second cue, such as a printed name, must agree
IDENTICAL = 0.98  # certainty that only the very same picture reaches
UNCROWDED = 10_000  # vectors; about as many as the thresholds were fitted among
UNCLEAR = 0.25  # on the training pages, the most doubtful marks score so much nearer to strangers


@overload
def same_mark(
    method: Method, kind: Kind, score: float, *, certainty: float = 0, among: int = 1
) -> bool: ...
@overload
def same_mark(
    method: Method, kind: Kind, score: Floats, *, certainty: float = 0, among: int = 1
) -> Mask: ...
def same_mark(
    method: Method, kind: Kind, score: float | Floats, *, certainty: float = 0, among: int = 1
) -> bool | Mask:
    """Whether a score, or each of an array, shows the same mark.

    `certainty` runs from `PLAUSIBLE` through 0, a match, to 1, identical vectors. `among` is the
    number of vectors that were searched, since the best stranger of many scores higher.
    """
    limits = method.thresholds[kind]
    match = limits.match + limits.crowding * math.log10(max(1, among / UNCROWDED))
    return score >= match + certainty * (1 - match if certainty > 0 else match - limits.doubt)


def pair_score(method: Method, kind: Kind, similarity: float, detection: float = 1) -> float:
    """The score of a mark that has this similarity to one other, and this detection score."""
    limits = method.thresholds[kind]
    discount = UNCLEAR * max(0, 1 - detection / method.sure)
    plain, ranked = (0, limits.doubt, limits.name, 1), (0, limits.doubt, limits.match, 1)
    return float(np.interp((similarity - discount) / (1 - discount), plain, ranked))


def keypoint_score(method: Method, strength: float) -> float:
    """The score of an instance that keypoints found. A strength of 1 is just a match."""
    match = method.thresholds["logo"].match
    return float(match * strength**0.5 if strength <= 1 else 1 - (1 - match) / strength**0.5)

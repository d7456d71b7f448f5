"""Decides whether two marks are the same. Every job asks `same_mark`, and nothing else does it.

Evidence comes from a re-ranked shortlist, from a lone pair of marks, or from matched keypoints.
Each is first put on one scale, that of a hit's `score`. Where the vectors of logos and stamps leave
room for doubt, `checked_scores` adds the evidence of their pictures' details.
"""

import math
from collections.abc import Callable
from typing import overload

import numpy as np

from inkdex.marks import Kind
from inkdex.methods.interface import Method, Thresholds
from inkdex.pixels import Floats
from inkdex.store.vectors import Mask

PLAUSIBLE = -1.0  # certainty at which a second cue, such as a printed name, must agree
IDENTICAL = 0.98  # certainty that only the very same picture reaches
UNCROWDED = 10_000  # vectors; about as many as the thresholds were fitted among
MOST_MISSES = 4  # unlikely marks in a row that fail the check, after which no more are checked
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


@overload
def pair_score(method: Method, kind: Kind, similarity: float, detection: float = 1) -> float: ...
@overload
def pair_score(method: Method, kind: Kind, similarity: Floats, detection: float = 1) -> Floats: ...
def pair_score(
    method: Method, kind: Kind, similarity: float | Floats, detection: float = 1
) -> float | Floats:
    """The score of a mark that has this similarity to one other, and this detection score."""
    scores = on_scale_of_hits(method.thresholds[kind], discounted(method, similarity, detection))
    return scores if scores.ndim else float(scores)


def discounted(method: Method, similarity: float | Floats, detection: float | Floats) -> Floats:
    """Less for a mark that the detector doubted."""
    discount = UNCLEAR * np.maximum(0, 1 - detection / method.sure)
    return np.asarray((similarity - discount) / (1 - discount))


def on_scale_of_hits(limits: Thresholds, similarity: Floats) -> Floats:
    plain, ranked = (0, limits.doubt, limits.name, 1), (0, limits.doubt, limits.match, 1)
    return np.asarray(np.interp(similarity, plain, ranked))


def checked_scores(
    method: Method, kind: Kind, scores: Floats, correlation_of: Callable[[int], float]
) -> Floats:
    """The scores of marks, best first, once their details have been checked.

    `correlation_of` is given a mark's position. It is costly, and is only asked where the answer
    can matter: not for certain marks, hopeless ones, or those after a run of misses.
    """
    limits, misses = method.thresholds[kind], 0
    checked = np.where(scores < limits.certain, with_details(limits, scores, 0), scores)
    for n in np.flatnonzero((scores < limits.certain) & (scores >= limits.possible)).tolist():
        checked[n] = with_details(limits, scores[n], correlation_of(n))
        misses = 0 if max(checked[n], scores[n]) >= limits.match else misses + 1
        if misses == MOST_MISSES:
            break
    return checked


def is_certain(method: Method, kind: Kind, similarity: Floats) -> Mask:
    """Whether marks are so similar that their details need no check."""
    return np.asarray(pair_score(method, kind, similarity) >= method.thresholds[kind].certain)


def with_details(limits: Thresholds, score: Floats, correlation: float | Floats) -> Floats:
    """A weighted mean of a score and a correlation, on the scale of the score."""
    evidence = np.minimum(1, limits.match * correlation / limits.correlation)
    return np.asarray(score + limits.detail_weight * (evidence - score))


def keypoint_score(method: Method, strength: float) -> float:
    """The score of an instance that keypoints found. A strength of 1 is just a match."""
    match = method.thresholds["logo"].match
    return float(match * strength**0.5 if strength <= 1 else 1 - (1 - match) / strength**0.5)

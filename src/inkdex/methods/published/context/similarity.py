"""The context-dependent similarity K, and the strict rule that reads matches off it."""

from typing import Any

import cv2
import numpy as np

from inkdex.methods.spotting.geometry import nearest
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats

ALPHA = 0.5  # weight of the context, in units of descriptor distance, for the best supported pair
BETA = 0.06  # weight of the entropy
CONVERGED = 0.01  # largest change of an entry of K, as a share of its row
MOST_ROUNDS = 30  # in case K oscillates
CANDIDATES = 3  # entries in a row of K that take part in the context; the rest are negligible
RINGS, SECTORS = 5, 8
INNERMOST = 2.0  # keypoint sizes to the first ring's edge; each further ring is twice as wide
NO_CELL = -1


def cells(points: Points) -> Floats:
    """[i, k] is the cell around keypoint i, by its own size and angle, in which keypoint k lies."""
    offsets = (points.places - points.places[:, None]) * (1 / (INNERMOST * points.poses))[:, None]
    x, y = np.ascontiguousarray(offsets.real), np.ascontiguousarray(offsets.imag)
    reach, angle = cv2.cartToPolar(x, y)
    ring = np.frexp(reach)[1].clip(0).astype(np.int8)
    sector = (angle * np.float32(SECTORS / (2 * np.pi)) + 0.5).astype(np.int8) % SECTORS
    return np.where((ring < RINGS) & (reach > 0.1), ring * SECTORS + sector, NO_CELL)


def support(ours: Points, theirs: Points) -> Any:
    """The sparse matrix that takes the entries of K to those of sum(P K Q' + P' K Q).

    The entries are given as pairs, row by row. One supports another if it lies in the same cell
    around it, in the reference and in the image.
    """
    from scipy.sparse import csr_array

    here, there = cells(ours), cells(theirs)
    same = csr_array((here == there) & (here != NO_CELL), dtype=np.float32)
    return same + same.T


def context_matches(
    reference: Points, region: Points, alpha: float = ALPHA
) -> tuple[Floats, Floats]:
    """The pairs whose entry of K is at least the sum of the rest of its row."""
    if len(region) < CANDIDATES:
        return np.zeros(0, int), np.zeros(0, int)
    likeness = reference.sift @ region.sift.T
    rows = np.repeat(np.arange(len(reference)), CANDIDATES)
    columns = nearest(likeness, CANDIDATES)[0].ravel()
    unnormalised = np.exp(-np.sqrt((2 - 2 * likeness).clip(0)) / BETA)
    fidelity, context = unnormalised[rows, columns], support(reference[rows], region[columns])
    shares = fidelity / unnormalised.sum(axis=1)[rows]
    unnormalised[rows, columns] = 0
    rest = unnormalised.sum(axis=1)  # the entries of each row that take no part in the context
    for _ in range(MOST_ROUNDS):
        # K's entries are tiny and span many orders, so the context is scaled to reach 1, from
        # entries that each count as their share of their row.
        gathered = context @ shares
        entries = fidelity * np.exp(alpha / BETA * gathered / max(gathered.max(), 1))
        before, shares = shares, entries / (rest + np.bincount(rows, entries, len(rest)))[rows]
        if np.abs(shares - before).max() < CONVERGED:
            break
    return rows[shares >= 0.5], columns[shares >= 0.5]

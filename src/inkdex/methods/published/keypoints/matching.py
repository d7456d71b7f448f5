"""Two-stage matching: SIFT's ratio test, then BRIEF for the ambiguous matches."""

import cv2
import numpy as np

from inkdex.methods.spotting.geometry import nearest
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats

RATIO = 0.6  # of the nearest SIFT distance to the second, below which a match is unambiguous
NEIGHBOURS = 3  # among which an ambiguous match gets its second chance
CLOSE = 0.6  # most SIFT distance of such a neighbour
BRIEF_BITS = 85  # of 256, in which it may differ
TREES, CHECKS = 4, 32


def exact_neighbours(reference: Points, page: Points) -> tuple[Floats, Floats]:
    return nearest(reference.sift @ page.sift.T, NEIGHBOURS)


def tree_neighbours(reference: Points, page: Points) -> tuple[Floats, Floats]:
    """From randomised kd-trees."""
    cv2.setRNGSeed(0)
    trees = cv2.flann.Index(page.sift, {"algorithm": 1, "trees": TREES})
    columns, squares = trees.knnSearch(reference.sift, NEIGHBOURS, params={"checks": CHECKS})
    return columns, np.sqrt(squares)


def two_stage(
    reference: Points, page: Points, columns: Floats, distances: Floats
) -> tuple[Floats, Floats]:
    """The reference's and the page's keypoint of each match."""
    clear = distances[:, 0] < RATIO * distances[:, 1]
    differing = np.bitwise_count(reference.brief[:, None] ^ page.brief[columns]).sum(axis=2)
    differing[distances > CLOSE] = 256
    rows = np.flatnonzero(clear | (differing.min(axis=1) <= BRIEF_BITS))
    return rows, columns[rows, np.where(clear, 0, differing.argmin(axis=1))[rows]]

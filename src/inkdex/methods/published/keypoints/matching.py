"""Two-stage matching, and clustering of the matches by density."""

import cv2
import numpy as np

from inkdex.methods.spotting.geometry import agreement, nearest
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats

RATIO = 0.6  # of the nearest SIFT distance to the second, below which a match is unambiguous
NEIGHBOURS = 3  # among which an ambiguous match gets its second chance
CLOSE = 0.6  # most SIFT distance of such a neighbour
BRIEF_BITS = 85  # of 256, in which it may differ
TREES, CHECKS = 4, 32
RADIUS = 0.5  # of a cluster's neighbourhood, in long sides of the query as it lies on the page
MOST_CLUSTERS = 3  # on a page, densest first
DENSE = 3  # matches in the neighbourhood of a cluster's core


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


def clusters(ours: Points, theirs: Points) -> list[Floats]:
    """DBSCAN, where two matches are neighbours if they lie near each other and agree in pose."""
    radii = RADIUS * max(ours.frame) * np.abs(theirs.poses / ours.poses)
    near = agreement(ours, theirs) & (
        np.abs(theirs.places[:, None] - theirs.places) < radii[:, None]
    )
    density = near.sum(axis=1)
    found: list[Floats] = []
    free = density >= DENSE  # the cores that no cluster has reached
    while free.any() and len(found) < MOST_CLUSTERS:
        members = np.zeros(len(ours), bool)
        reached = np.arange(len(ours)) == (density * free).argmax()
        while reached.any():
            free &= ~reached
            members |= near[reached].any(axis=0)
            reached = members & free
        found.append(np.flatnonzero(members))
    return found

"""The four matchers that the paper compares itself with. Each counts a reference's matches."""

import cv2
import numpy as np

from inkdex.methods.spotting.geometry import as_xy, nearest
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats

RATIO = 0.8  # Lowe's
SPATIAL_NEIGHBOURS = 15
NEAR = 6  # keypoint sizes to the edge of the middle one of nine cells
AGREEING_CELLS = 2


def _matches(reference: Points, image: Points) -> tuple[Floats, Floats]:
    columns, distances = nearest(reference.sift @ image.sift.T, 2)
    rows = np.flatnonzero(distances[:, 0] < RATIO * distances[:, 1])
    return rows, columns[rows, 0]


def nearest_neighbour(reference: Points, image: Points) -> int:
    return len(_matches(reference, image)[0])


def ransac(reference: Points, image: Points) -> int:
    rows, columns = _matches(reference, image)
    if len(rows) < 3:
        return 0
    return int(
        cv2.estimateAffine2D(
            as_xy(reference.places[rows]), as_xy(image.places[columns]), ransacReprojThreshold=5
        )[1].sum()
    )


def neighbour_voting(reference: Points, image: Points) -> int:
    """Video Google's rule: a match needs another among its nearest keypoints on both sides."""
    both = True
    for points, matched in zip((reference, image), _matches(reference, image), strict=True):
        distances = np.abs(points.places[matched, None] - points.places)
        reach = np.sort(distances, axis=1)[:, min(SPATIAL_NEIGHBOURS, len(points) - 1), None]
        both = both & (distances[:, matched] <= reach) & (distances[:, matched] > 0)
    return int(np.any(both, axis=1).sum())


def partial_context(reference: Points, image: Points) -> int:
    """A match needs others in the same ones of nine cells around it, on both sides."""
    grids = []
    for points, matched in zip((reference, image), _matches(reference, image), strict=True):
        offsets = (points.places[matched] - points.places[matched, None]) / points.poses[
            matched, None
        ]
        column, row = np.round(np.array([offsets.real, offsets.imag]) / (2 * NEAR)).astype(int)
        inside = (np.abs(column) <= 1) & (np.abs(row) <= 1) & (offsets != 0)
        grids.append(np.where(inside, 1 << (3 * row + column + 4).clip(0, 8), 0))
    shared = np.bitwise_or.reduce(grids[0] & grids[1], axis=1)
    return int(np.sum(np.bitwise_count(shared) >= AGREEING_CELLS))

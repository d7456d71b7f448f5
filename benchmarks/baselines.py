"""What the papers compare themselves with: RLSA, and four matchers that count matches."""

import cv2
import numpy as np

from inkdex.methods.published.binary import Components
from inkdex.methods.spotting.geometry import as_xy, nearest
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats, Ink

RATIO = 0.8  # Lowe's
SPATIAL_NEIGHBOURS = 15
NEAR = 6  # keypoint sizes to the edge of the middle one of nine cells
AGREEING_CELLS = 2
SMALLEST_LETTER = 32  # pixels of area
LINE_HEIGHT = 2.2  # most height of a line of print, in median heights


def non_text_by_rlsa(binary: Ink) -> Ink:
    """Smooth runs into blocks, and drop the blocks that are as low as a line."""
    parts = Components.of(binary)
    heights = parts.boxes[parts.areas >= SMALLEST_LETTER, 3]
    letter = int(np.median(heights)) if len(heights) else 1
    run = np.ones((1, 2 * letter + 1), np.uint8)
    blocks = Components.of(cv2.morphologyEx(binary, cv2.MORPH_CLOSE, run))
    return blocks.keeping(blocks.boxes[:, 3] > LINE_HEIGHT * letter) & binary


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

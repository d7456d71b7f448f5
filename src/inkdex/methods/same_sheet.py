"""Tells whether two pages are scans of one sheet, and not two letters from one template."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.methods.ink import normalise_background
from inkdex.methods.same_picture import BACKWARDS, blurred
from inkdex.pixels import Floats, Ink, Pixels, fit, rescale, to_gray

# The levels were set on the training pages, which hold real rescans and real form letters.
SIDE = 1000  # pixels at which pages are compared; print is then about 8 pixels high
FEWEST_MATCHES = 24  # keypoints that must agree on one homography
MARGIN = 0.07  # share of each side that is left out: archives print their own numbers there
TILE = (36, 12)  # pixels; about a word
SLACK, SLIP = 5, 18  # pixels that a tile is usually out of place, and at most when a feeder slips
PRINTED = 5  # least root mean square of the gradient in a tile with print, in gray levels a pixel
# Shares of the median correlation that a tile must reach, within SLACK or else within SLIP.
NEAR_MATCH, FAR_MATCH = 0.55, 0.75
ALIKE = 0.5  # least median correlation of the tiles of one sheet
# One tile that differs sets clean pages apart. Below each of these median correlations, one more
# must differ next to it, since a blot or a punched hole changes a tile or two.
WEAR_LEVELS = (0.97, 0.93)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A page's ink, with its ORB keypoints."""

    ink: Ink
    places: Floats
    descriptors: Pixels

    @classmethod
    def of(cls, page: Pixels) -> "Sheet":
        ink = normalise_background(fit(to_gray(page), SIDE))
        orb = cv2.ORB.create(1000, nlevels=5, edgeThreshold=16)
        points, descriptors = orb.detectAndCompute(rescale(ink, 0.5), None)
        return cls(ink, 2 * np.reshape([point.pt for point in points], (-1, 2)), descriptors)


def is_same_sheet(one: Sheet, other: Sheet) -> bool:
    """False if the two do not align, or have different print in the same place.

    What only one of them has does not count: a sheet gains stamps and notes between two scans.
    """
    if (move := _homography(one, other)) is None:
        return False
    inner = np.zeros_like(other.ink)
    _inner(inner).cut(inner)[:] = 255
    ink, inside = (
        cv2.warpPerspective(layer, move, size_of(one.ink), flags=BACKWARDS)
        for layer in (other.ink, inner)
    )
    # Letters have upright edges, whereas rules and solid areas have none.
    first, second = (
        cv2.Sobel(blurred(layer, 1), -1, 1, 0, scale=1 / 8) for layer in (one.ink, ink)
    )

    def correlation(tile: Box, slack: int) -> float:
        around = tile.grown(slack, slack).cut(second)
        return float(cv2.matchTemplate(around, tile.cut(first), cv2.TM_CCORR_NORMED).max())

    peaks = {
        tile: correlation(tile, SLACK) for tile in _printed_tiles(first, second * (inside > 0))
    }
    if not peaks or (usual := np.median([*peaks.values()])) < ALIKE:
        return False
    changed = {
        (tile.x, tile.y)
        for tile, peak in peaks.items()
        if peak < NEAR_MATCH * usual and correlation(tile, SLIP) < FAR_MATCH * usual
    }
    run = range(1 + sum(usual < level for level in WEAR_LEVELS))
    return not any(all((x + n * TILE[0], y) in changed for n in run) for x, y in changed)


def _printed_tiles(one: Floats, other: Floats) -> Iterator[Box]:
    """Those in which two pages have edges of about the same strength."""
    across, down = TILE
    columns, rows = one.shape[1] // across, len(one) // down
    strengths = [
        np.sqrt(
            (edges[: rows * down, : columns * across] ** 2)
            .reshape(rows, down, columns, across)
            .mean(axis=(1, 3))
        )
        for edges in (one, other)
    ]
    printed = np.minimum(*strengths) > np.maximum(PRINTED, np.maximum(*strengths) / 2)
    inner = _inner(one)
    for row, column in np.argwhere(printed).tolist():
        if (tile := Box(column * across, row * down, *TILE)) & inner == tile:
            yield tile


def _inner(ink: Ink) -> Box:
    width, height = size_of(ink)
    return Box(0, 0, width, height).grown(-MARGIN * width, -MARGIN * height)


def _homography(one: Sheet, other: Sheet) -> Floats | None:
    if min(len(one.places), len(other.places)) < FEWEST_MATCHES:
        return None
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
    matches = matcher.match(one.descriptors, other.descriptors)
    if len(matches) < FEWEST_MATCHES:
        return None
    ends = one.places[[m.queryIdx for m in matches]], other.places[[m.trainIdx for m in matches]]
    move, agreeing = cv2.findHomography(*ends, cv2.USAC_FAST, 5)
    return move if move is not None and np.sum(agreeing) >= FEWEST_MATCHES else None

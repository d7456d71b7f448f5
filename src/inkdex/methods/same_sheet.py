"""Tells whether two pages are scans of one sheet, and not two letters from one template."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import size_of
from inkdex.methods.ink import normalise_background
from inkdex.methods.same_picture import BACKWARDS, blurred, detail_correlation
from inkdex.pixels import Floats, Ink, Pixels, fit, rescale, to_gray

# The levels are read off `python -m benchmarks.copies SHARED --split train`.
SIDE = 1000  # pixels at which pages are compared; print is then about 8 pixels high
FEWEST_MATCHES = 24  # keypoints that must agree on one homography
WORD = (6, 2.5)  # sigmas of the window in which print is compared, in pixels
PRINTED = 25  # mean ink, of 255, from which a place holds print
DIFFERENT = 0.35  # correlation below which two words differ
MOST_CHANGED = 60  # pixels in one patch; about a word of four letters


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
    return changed_area(one, other) <= MOST_CHANGED


def changed_area(one: Sheet, other: Sheet) -> float:
    """Pixels in the largest patch where both have print that differs. Infinite if nothing aligns.

    What only one of them has does not count: a sheet gains stamps and notes between two scans.
    """
    if (move := _homography(one, other)) is None:
        return np.inf
    ink = _unwarped(
        cv2.warpPerspective(other.ink, move, size_of(one.ink), flags=BACKWARDS), one.ink
    )
    printed = np.minimum(blurred(one.ink, 3), blurred(ink, 3)) > PRINTED
    changed = (printed & (detail_correlation(one.ink, ink, WORD) < DIFFERENT)).view(np.uint8)
    stats = np.asarray(cv2.connectedComponentsWithStats(changed)[2])
    return float(stats[1:, cv2.CC_STAT_AREA].max(initial=0))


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


def _unwarped(ink: Ink, onto: Ink) -> Ink:
    """Undo the slip of a feeder and the curl of paper, by optical flow that is smoothed."""
    halves = [rescale(layer, 0.5) for layer in (onto, ink)]
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(0)
    weight = np.maximum(*halves).astype(np.float32) + 1e-3
    at_rest = np.zeros((*weight.shape, 2), np.float32)
    flow = estimator.calc(halves[0], halves[1], at_rest) * weight[..., None]
    flow = cv2.blur(flow, (61, 21)) / cv2.blur(weight, (61, 21))[..., None]
    grid = np.dstack(np.meshgrid(*map(np.arange, size_of(ink)))).astype(np.float32)
    return cv2.remap(ink, grid + 2 * cv2.resize(flow, size_of(ink)), None, cv2.INTER_LINEAR)

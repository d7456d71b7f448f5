"""The 17 numbers."""

import cv2
import numpy as np

from inkdex.methods.ink import extent
from inkdex.methods.published.binary import binarise
from inkdex.pixels import Floats, Gray, Ink, fit

SIDE = 96  # pixels on a logo's long side, which takes the place of a known resolution
LINE = 5  # pixels of the dilating lines
# Below these, Hu's invariants are noise, whose logarithm and sign would swamp the rest.
HU_FLOORS = np.array([1e-3, 1e-3, 1e-4, 1e-4, 1e-7, 1e-5, 1e-7])


def normalised(picture: Gray) -> Ink:
    """The logo as the paper's preprocessing leaves it: binary, dilated and filled, at one size."""
    binary = binarise(fit(extent(255 - picture).cut(picture), 2 * SIDE))
    grown = cv2.dilate(np.pad(binary, LINE), np.ones((2 * LINE - 1,) * 2, np.uint8))
    region = np.asarray(fit(grown * 255, SIDE) > 127).view(np.uint8)
    outlines = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(region, outlines, -1, (1,), cv2.FILLED)


def shape_features(binary: Ink) -> Floats:
    """Area, perimeter, form factor, major axis, minor axis, roundness, compactness (as solidity),
    density, ink per line (equation 5), variance of the vertical projection, and Hu's seven
    invariants on a signed logarithmic scale.
    """
    x, y, w, h = cv2.boundingRect(binary)
    region = binary[y : y + h, x : x + w] if w else np.ones((1, 1), np.uint8)
    moments = cv2.moments(region, binaryImage=True)
    area = moments["m00"]
    contours = cv2.findContours(region, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    perimeter = max(1, sum(cv2.arcLength(contour, closed=True) for contour in contours))
    spread = (
        np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area
    )
    minor, major = 4 * np.sqrt(np.linalg.eigvalsh(spread) + 1 / 12)  # a pixel's own variance
    hull = cv2.fillConvexPoly(np.zeros_like(region), cv2.convexHull(np.vstack(contours)), (1,))
    return np.array(
        [
            area,
            perimeter,
            4 * np.pi * area / perimeter**2,
            major,
            minor,
            4 * area / (np.pi * major**2),
            area / max(area, cv2.countNonZero(hull)),
            area / region.size,
            area / region.shape[1],
            region.sum(axis=0).var(),
            *np.arcsinh(cv2.HuMoments(moments).ravel() / HU_FLOORS),
        ]
    )

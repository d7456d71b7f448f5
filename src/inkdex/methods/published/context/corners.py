"""Corners of high curvature on gap-filled Canny contours (He and Yung, 2008), as keypoints."""

import cv2
import numpy as np

from inkdex.methods.spotting.points import Points, sift_points
from inkdex.pixels import Floats, Gray, Ink

SMOOTHING = 3.0  # pixels along a contour
SHORTEST = 24  # pixels of a contour
ROUNDED = 1.5  # a corner's curvature is at least so many times the mean around it
OBTUSE = 162  # degrees; a wider angle is no corner
SUPPORT = 10  # pixels of contour on each side of a corner
SIZES = (3, 4.5, 7)  # a corner has no scale of its own, so it is described at several


def corners(gray: Gray) -> tuple[Floats, Floats]:
    """Complex places, and the directions in which the corners open."""
    from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d

    edges = cv2.Canny(cv2.GaussianBlur(gray, (0, 0), 1), 40, 110)
    filled = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    places, openings = [np.zeros(0, complex)], [np.zeros(0, complex)]
    for contour in cv2.findContours(filled, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) < SHORTEST:
            continue
        path = contour[:, 0] @ (1, 1j)
        speed, bend = (
            gaussian_filter1d(path, SMOOTHING, order=n, mode="wrap", truncate=6) for n in (1, 2)
        )
        curvature = np.abs((speed.conj() * bend).imag) / (np.abs(speed) ** 3 + 1e-6)
        before, after = np.roll(path, SUPPORT) - path, np.roll(path, -SUPPORT) - path
        found = (
            (curvature == maximum_filter1d(curvature, SUPPORT + 1, mode="wrap"))
            & (curvature > ROUNDED * uniform_filter1d(curvature, 4 * SUPPORT + 1, mode="wrap"))
            & (np.abs(np.angle(after * before.conj(), deg=True)) < OBTUSE)
        )
        places.append(path[found])
        openings.append((before + after)[found])
    # A thin edge is traced along both of its sides.
    once = np.unique(np.round(np.concatenate(places) / 3), return_index=True)[1]
    return np.concatenate(places)[once], np.concatenate(openings)[once]


def corner_points(gray: Gray, mask: Ink | None, contrast: float) -> Points:
    keypoints = [
        cv2.KeyPoint(place.real, place.imag, size, float(np.angle(opening, deg=True) % 360), 1)
        for place, opening in zip(*corners(gray), strict=True)
        if mask is None or mask[int(place.imag), int(place.real)]
        for size in SIZES
    ]
    return sift_points(gray, mask, contrast, keypoints)

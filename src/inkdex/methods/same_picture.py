"""Tells whether two signatures are one picture, rescaled or recompressed.

They are aligned, and their fine detail is correlated in small windows. A hand repeats its shapes,
but not the course of each stroke to within the width of a pen.
"""

import cv2
import numpy as np

from inkdex.marks import size_of
from inkdex.pixels import VISIBLE_INK, Floats, Gray, Ink, rescale

# The levels were set on training signatures. `python -m benchmarks.copies` measures them.
SAME_PICTURE = 0.87  # least median correlation along the strokes; real repeats stay below 0.85
LEAST_COARSE = 0.62  # correlation of the reduced pictures, below which a pair is not refined
SIDE = 130  # pixels; the geometric mean of the sides at which signatures are compared
WINDOW = 3  # pixels; the sigma of the window in which detail is compared
GRAIN = 2.2  # gray levels of detail that are only noise
REDUCTION = 3  # times, for the first alignment
SCALES = np.geomspace(0.75, 1.33, 7)  # that are tried, since the two boxes differ
ECC_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 3e-3)
BACKWARDS = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def is_same_picture(one: Gray, other: Gray) -> bool:
    """Of two stored pictures of marks."""
    return stroke_correlation(one, other) >= SAME_PICTURE


def stroke_correlation(one: Gray, other: Gray) -> float:
    """The median correlation along the strokes of each, or 0 if the two do not align."""
    one, other = (rescale(255 - picture, SIDE / np.sqrt(picture.size)) for picture in (one, other))
    if (move := _first_guess(one, other)) is None or (move := _refined(one, other, move)) is None:
        return 0
    ink, strokes, shared = (
        cv2.warpAffine(layer, move, size_of(one), flags=BACKWARDS)
        for layer in (other, _strokes(other), np.ones_like(other))
    )
    local, own = _detail_correlation(one * shared, ink), _strokes(one)
    along = local[own & shared > 0], local[strokes > 0]
    if len(along[0]) <= own.sum() / 2 or not len(along[1]):
        return 0
    return float(min(map(np.median, along)))


def _detail_correlation(one: Ink, other: Ink) -> Floats:
    """Normalised cross-correlation in a Gaussian window round each pixel.

    A difference of Gaussians first keeps the course of the strokes, and drops their weight.
    """
    a, b = (blurred(ink, 0.9) - blurred(ink, 2.5) for ink in (one, other))
    shared, first, second = (blurred(product, WINDOW) for product in (a * b, a * a, b * b))
    return np.asarray(shared / np.sqrt(first * second + GRAIN**4))


def blurred(image: Floats, sigma: float) -> Floats:
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(image.astype(np.float32, copy=False), (side, side), sigma)


def _first_guess(one: Ink, other: Ink) -> Floats | None:
    """An affine map from one's pixels to the other's, by template matching at several scales."""
    small, soft = blurred(rescale(one, 1 / REDUCTION), 0.8), blurred(other, 0.8 * REDUCTION)
    (width, height), (x, y) = size_of(small), (side // 7 for side in size_of(small))
    middle, frame = small[y : height - y, x : width - x], (width + 2 * x, height + 2 * y)
    best, guess = LEAST_COARSE, None
    for scale in SCALES:
        zoom = scale * REDUCTION
        corner = (size_of(other) - zoom * np.array(frame)) / 2
        move = np.column_stack([np.eye(2) * zoom, corner])
        around = cv2.warpAffine(soft, move, frame, flags=BACKWARDS)
        _, peak, _, place = cv2.minMaxLoc(cv2.matchTemplate(around, middle, cv2.TM_CCOEFF_NORMED))
        if peak > best:
            shift = corner + zoom * (np.subtract(place, (x, y)) - 0.5) + scale / 2
            best, guess = peak, np.column_stack([np.eye(2) * scale, shift]).astype(np.float32)
    return guess


def _refined(one: Ink, other: Ink, move: Floats) -> Floats | None:
    """Maximise the correlation (Evangelidis and Psarakis, 2008), at half and then at full size."""
    for scale in (0.5, 1):
        first, second = (rescale(ink, scale) for ink in (one, other))
        to_level = np.array([1, 1, scale], np.float32)
        try:
            _, move = cv2.findTransformECC(
                first, second, move * to_level, cv2.MOTION_AFFINE, ECC_STOP
            )
        except cv2.error:  # it did not converge
            return None
        move = move / to_level
    return move


def _strokes(ink: Ink) -> Ink:
    """1 on the ink, but not on rules and small print, which two copies of a form have in common."""
    inked = (ink > VISIBLE_INK).view(np.uint8)
    thick = cv2.dilate(inked, np.ones((2, 2), np.uint8))
    rule = np.ones((1, inked.shape[1] // 2 | 1), np.uint8)
    unruled = cv2.morphologyEx(thick, cv2.MORPH_TOPHAT, rule)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(unruled)
    heights = np.append(0, np.asarray(stats)[1:, cv2.CC_STAT_HEIGHT])
    return np.asarray((heights > 0.3 * heights.max())[np.asarray(labels)] & inked)

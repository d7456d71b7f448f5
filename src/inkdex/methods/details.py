"""Measures how well the fine details of two printed or stamped marks agree.

Matched ORB keypoints lay one picture over the other, optical flow refines the fit, and the result
is the normalised cross-correlation of their local contrast. Unlike a count of inliers, it falls
when part of the lettering differs.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from inkdex.marks import Kind, Size, size_of
from inkdex.methods.ink import gray_for, is_dark_around, normalise_background
from inkdex.pixels import VISIBLE_INK, Floats, Gray, Ink, Pixels, from_png, rescale

# Pixels, as the geometric mean of a mark's sides. A seal's lettering must stay legible. At that
# size, the hatching of a logo differs from one fax to the next.
STAMP_SIDE, SIDE = 160, 104
LONGEST = 440  # pixels on a picture's long side
WINDOW = (15, 15)  # pixels over which contrast is normalised
FAINT = 0.15  # share of the strongest contrast below which a region counts less
PAPER, SPREAD = 128, 50  # gray of a flat region, and grays for each standard deviation
KEYPOINTS = 250  # that align a logo as well as more do
STAMP_KEYPOINTS = 400  # since a stamp is often faint, and crossed by other ink
PATCH, BORDER = 25, 16  # pixels, for ORB
TURN_SLACK = 25  # degrees by which the matches of one mark may disagree on its rotation
TRACKED = 40  # keypoints that optical flow follows
MOST_SCALE, MOST_DISTORTION = 2.5, 1.2  # of a fit: its scale, and the ratio of its two scales
CACHED = 256  # pictures, at about 200 kB each


@dataclass(frozen=True, eq=False)
class Details:
    contrast: Gray
    """The picture at a standard scale, with its local contrast normalised."""
    corners: Floats
    """Each pixel's weight: high in lettering, and low along the rings that many seals share."""
    places: Floats
    """(keypoints, 2)"""
    angles: Floats
    """In degrees."""
    descriptors: Pixels


def details_of(picture: Pixels, kind: Kind) -> list[Details]:
    """As the picture is, and as its negative too if it may be light on dark."""
    gray = gray_for(picture, kind)
    views = [gray, 255 - gray] if is_dark_around(gray) else [gray]
    return [_details(view, kind) for view in views]


@lru_cache(CACHED)
def stored_details(encoded: bytes, kind: Kind) -> list[Details]:
    """The same for a PNG or JPEG. Deriving them takes about 2 ms, so the index stores none."""
    return details_of(from_png(encoded), kind)


def correlation(ours: list[Details], theirs: list[Details]) -> float:
    """From 0 for unrelated pictures to 1 for identical ones, whatever their rotation and scale."""
    pairs = [*product(ours[:1], theirs), *product(ours[1:], theirs[:1])]
    return max((_correlation(*pair, _aligned(*pair)) for pair in pairs), default=0)


def registration(example: Ink, copy: Ink) -> tuple[Floats, float] | None:
    """The affine map, (3, 3), from the example's pixels to the copy's, and their correlation."""
    ours, theirs = (_details(255 - ink, "stamp") for ink in (example, copy))
    if (move := _aligned(ours, theirs)) is None:
        return None
    into = scaling(size_of(example), size_of(ours.contrast))
    back = scaling(size_of(theirs.contrast), size_of(copy))
    return back @ np.vstack([move, (0, 0, 1)]) @ into, _correlation(ours, theirs, move)


def scaling(old: Size, new: Size) -> Floats:
    """The map, (3, 3), from a picture's pixels to those of its resized copy."""
    across, down = np.divide(new, old)
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def _details(gray: Gray, kind: Kind) -> Details:
    side, keypoints = (STAMP_SIDE, STAMP_KEYPOINTS) if kind == "stamp" else (SIDE, KEYPOINTS)
    soft = cv2.GaussianBlur(rescale(gray, _scale(gray, side)).astype(np.float32), (0, 0), 0.7)
    detail = soft - cv2.blur(soft, WINDOW)
    deviation = np.sqrt(np.abs(cv2.blur(detail * detail, WINDOW)))
    detail /= deviation + max(2, FAINT * deviation.max())
    contrast = (PAPER + SPREAD * detail).clip(0, 255).round().astype(np.uint8)
    orb = cv2.ORB.create(keypoints, 1.2, 2, BORDER, 0, 2, cv2.ORB_FAST_SCORE, PATCH, 10)
    found, descriptors = orb.detectAndCompute(np.pad(contrast, BORDER, constant_values=PAPER), None)
    places = np.array([point.pt for point in found], np.float32).reshape(-1, 2) - BORDER
    angles = np.array([point.angle for point in found])
    return Details(contrast, cv2.cornerMinEigenVal(detail, 9), places, angles, descriptors)


def _scale(gray: Gray, side: int) -> float:
    """From the ink's second moments, which neither a margin nor a tilt changes."""
    moments = cv2.moments((normalise_background(gray) > VISIBLE_INK).view(np.uint8))
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    short, long = np.sqrt(12 * np.linalg.eigvalsh(spread / max(1, moments["m00"])).clip(1))
    return float(min(side / np.sqrt(short * long), 2.2 * side / long, LONGEST / max(gray.shape)))


def _correlation(ours: Details, theirs: Details, move: Floats | None) -> float:
    """Ink that lies outside the other picture costs little: a box is often cut a little wrong."""
    if move is None:
        return 0
    inside = _pulled(np.ones_like(theirs.contrast), move, ours, 0)
    own, other, whole = (
        contrast.astype(np.float32) - PAPER
        for contrast in (ours.contrast, _pulled(theirs.contrast, move, ours), theirs.contrast)
    )
    weights = (ours.corners + _pulled(theirs.corners, move, ours, 0)) * inside
    energy = np.vdot(weights, own * own) * np.vdot(weights, other * other)
    covered = np.vdot(own * inside, own) / np.vdot(own, own)
    covered *= np.vdot(other, other) * abs(np.linalg.det(move[:, :2])) / np.vdot(whole, whole)
    agreement = np.vdot(weights, own * other) / (np.sqrt(abs(energy)) + 1)
    return max(0, float(agreement * min(1, covered) ** 0.25))


def _aligned(ours: Details, theirs: Details) -> Floats | None:
    """An affine map, (2, 3), from the pose on which most mutual nearest keypoints agree."""
    if min(len(ours.places), len(theirs.places)) < 3:
        return None
    # One product of signs is twice as fast as OpenCV's matcher for Hamming distances.
    alike = _signs(ours.descriptors) @ _signs(theirs.descriptors).T
    own = np.flatnonzero(alike.max(axis=1) == alike.max(axis=0)[nearest := alike.argmax(axis=1)])
    other = nearest[own]
    turns = ours.angles[own] - theirs.angles[other]
    agreeing = np.abs((turns - np.arange(0, 360, 15)[:, None] + 180) % 360 - 180) < TURN_SLACK
    if (kept := agreeing[agreeing.sum(axis=1).argmax()]).sum() < 3:
        return None
    move, _ = cv2.estimateAffinePartial2D(
        ours.places[own[kept]], theirs.places[other[kept]], ransacReprojThreshold=5, maxIters=200
    )
    fits = move is not None and 1 / MOST_SCALE < np.hypot(*move[0, :2]) < MOST_SCALE
    return _refined(ours, theirs, move) if fits else None


def _signs(descriptors: Pixels) -> Floats:
    return np.unpackbits(descriptors, axis=1) - np.float32(0.5)


def _refined(ours: Details, theirs: Details, move: Floats) -> Floats:
    """An affine map, exact to a pixel, from Lucas-Kanade tracking."""
    places = ours.places[:: max(1, len(ours.places) // TRACKED)].copy()
    tracked = cv2.calcOpticalFlowPyrLK(
        ours.contrast,
        _pulled(theirs.contrast, move, ours),
        places,
        places.copy(),
        winSize=(17, 17),
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05),
    )[0]
    step, _ = cv2.estimateAffine2D(places, tracked, ransacReprojThreshold=1.5, maxIters=50)
    if step is None or not np.isfinite(step).all() or np.linalg.cond(step[:, :2]) > MOST_DISTORTION:
        return move
    return np.asarray(move @ np.vstack([step, (0, 0, 1)]))


def _pulled(picture: Pixels, move: Floats, onto: Details, outside: int = PAPER) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, move, size_of(onto.contrast), flags=flags, borderValue=[outside])

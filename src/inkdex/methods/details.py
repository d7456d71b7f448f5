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

from inkdex.marks import Kind, size_of
from inkdex.methods.ink import dominant_ink, is_dark_around, normalise_background
from inkdex.pixels import VISIBLE_INK, Floats, Gray, Pixels, from_png, rescale, to_gray

SIDE = 160  # pixels, as the geometric mean of a mark's sides; a seal's lettering stays legible
LONGEST = 440  # pixels on a picture's long side
WINDOW = (15, 15)  # pixels over which contrast is normalised
FAINT = 0.15  # share of the strongest contrast below which a region counts less
PAPER, SPREAD = 128, 50  # gray of a flat region, and grays for each standard deviation
KEYPOINTS, PATCH, BORDER = 400, 25, 16  # ORB's patch and border are in pixels
TURN_SLACK = 25  # degrees by which the matches of one mark may disagree on its rotation
TRACKED = 40  # keypoints that optical flow follows
MOST_SCALE, MOST_DISTORTION = 2.5, 1.2  # of a fit: its scale, and the ratio of its two scales
CACHED = 512  # pictures, at about 60 kB each


@dataclass(frozen=True, eq=False)
class Details:
    contrast: Gray
    """The picture at a standard scale, with its local contrast normalised."""
    places: Floats
    """(keypoints, 2)"""
    angles: Floats
    """In degrees."""
    descriptors: Pixels


def details_of(picture: Pixels, kind: Kind) -> list[Details]:
    """As the picture is, and as its negative too if it may be light on dark."""
    gray = dominant_ink(picture) if kind == "stamp" else to_gray(picture)
    return [_details(view) for view in ([gray, 255 - gray] if is_dark_around(gray) else [gray])]


@lru_cache(CACHED)
def stored_details(encoded: bytes, kind: Kind) -> list[Details]:
    """The same for a PNG or JPEG. Deriving them takes about 2 ms, so the index stores none."""
    return details_of(from_png(encoded), kind)


def correlation(ours: list[Details], theirs: list[Details]) -> float:
    """From 0 for unrelated pictures to 1 for identical ones, whatever their rotation and scale."""
    pairs = [*product(ours[:1], theirs), *product(ours[1:], theirs[:1])]
    return max((_correlation(*pair) for pair in pairs), default=0)


def _details(gray: Gray) -> Details:
    soft = cv2.GaussianBlur(rescale(gray, _scale(gray)).astype(np.float32), (0, 0), 0.7)
    detail = soft - cv2.blur(soft, WINDOW)
    deviation = np.sqrt(np.abs(cv2.blur(detail * detail, WINDOW)))
    detail /= deviation + max(2, FAINT * deviation.max())
    contrast = (PAPER + SPREAD * detail).clip(0, 255).round().astype(np.uint8)
    orb = cv2.ORB.create(KEYPOINTS, 1.2, 2, BORDER, 0, 2, cv2.ORB_FAST_SCORE, PATCH, 10)
    found, descriptors = orb.detectAndCompute(np.pad(contrast, BORDER, constant_values=PAPER), None)
    places = np.array([point.pt for point in found], np.float32).reshape(-1, 2) - BORDER
    return Details(contrast, places, np.array([point.angle for point in found]), descriptors)


def _scale(gray: Gray) -> float:
    """From the ink's second moments, which neither a margin nor a tilt changes."""
    moments = cv2.moments((normalise_background(gray) > VISIBLE_INK).view(np.uint8))
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    short, long = np.sqrt(12 * np.linalg.eigvalsh(spread / max(1, moments["m00"])).clip(1))
    return float(min(SIDE / np.sqrt(short * long), 2.2 * SIDE / long, LONGEST / max(gray.shape)))


def _correlation(ours: Details, theirs: Details) -> float:
    """Ink that lies outside the other picture counts half: a box is often cut a little wrong."""
    if (move := _matched(ours, theirs)) is None:
        return 0
    move = _refined(ours, theirs, move)
    inside = _pulled(np.ones_like(theirs.contrast), move, ours, 0)
    own, other, whole = (
        contrast.astype(np.float32) - PAPER
        for contrast in (ours.contrast, _pulled(theirs.contrast, move, ours), theirs.contrast)
    )
    energies = [float(np.vdot(part, part)) for part in (own, own * inside, other, whole)]
    energy = np.prod(energies) / abs(np.linalg.det(move[:, :2]))
    return max(0, float(np.vdot(own, other) / (energy**0.25 + 1)))


def _matched(ours: Details, theirs: Details) -> Floats | None:
    """The similarity transform, (2, 3), on which most mutual nearest keypoints agree."""
    if min(len(ours.places), len(theirs.places)) < 3:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, True).match(ours.descriptors, theirs.descriptors)
    own, other = np.array([(match.queryIdx, match.trainIdx) for match in matches]).T
    turns = ours.angles[own] - theirs.angles[other]
    agreeing = np.abs((turns - np.arange(0, 360, 10)[:, None] + 180) % 360 - 180) < TURN_SLACK
    if (kept := agreeing[agreeing.sum(axis=1).argmax()]).sum() < 3:
        return None
    move, _ = cv2.estimateAffinePartial2D(
        ours.places[own[kept]], theirs.places[other[kept]], ransacReprojThreshold=5, maxIters=200
    )
    fits = move is not None and 1 / MOST_SCALE < np.hypot(*move[0, :2]) < MOST_SCALE
    return move if fits else None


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


def _pulled(picture: Gray, move: Floats, onto: Details, outside: int = PAPER) -> Gray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, move, size_of(onto.contrast), flags=flags, borderValue=[outside])

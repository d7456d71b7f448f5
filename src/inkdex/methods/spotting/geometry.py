"""Which matches agree on where a reference lies, and the outline that they give it."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box, Size
from inkdex.methods.published.fitted import squared_distances
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats

MOST_PAIRS = 400  # best matches that vote; the cost is their square
POSE_SLACK = 0.42  # distance between two matches' logarithmic poses: 50% in size, or 24 degrees
# Shares of the reference's size, and of the distance between two matches.
PLACE_SLACK = (0.04, 0.25)
FOR_HOMOGRAPHY = 10  # matches; fewer would fit its eight parameters by chance
SMALLEST = 16  # pixels on the long side of an instance


@dataclass(frozen=True, eq=False)
class Spot:
    """One instance of a reference. Places are complex, in the frame of the page's keypoints."""

    outline: Floats
    """The reference's four corners."""
    places: Floats
    """The matched keypoints."""
    share: float
    """Of the reference's keypoints that matched."""

    @property
    def box(self) -> Box:
        x, y = self.outline.real, self.outline.imag
        return Box.between((x.min(), y.min(), x.max(), y.max()))


def as_xy(places: Floats) -> Floats:
    return np.column_stack([places.real, places.imag]).astype(np.float32)


def corners(points: Points) -> Floats:
    width, height = points.frame
    return np.array([0, width, complex(width, height), 1j * height], np.complex64)


def nearest(likeness: Floats, count: int) -> tuple[Floats, Floats]:
    """Each row's best columns, and the distances of the unit vectors whose products these are."""
    rows, found, products = np.arange(len(likeness)), [], []
    for _ in range(count):  # a few passes are faster than partitioning
        found.append(best := likeness.argmax(axis=1))
        products.append(likeness[rows, best])
        likeness[rows, best] = -1
    for best, values in zip(found[::-1], products[::-1], strict=True):
        likeness[rows, best] = values
    return np.transpose(found), np.sqrt((2 - 2 * np.transpose(products)).clip(0))


def agreement(ours: Points, theirs: Points) -> Floats:
    """For matches given row by row: whether each two agree in size, angle and relative place."""
    moves = theirs.poses / ours.poses
    logs = np.log(np.abs(moves))
    units = np.column_stack([logs, moves.real / np.abs(moves), moves.imag / np.abs(moves)])
    a, b = np.nonzero(squared_distances(units, units) < POSE_SLACK**2)
    apart, move = ours.places[b] - ours.places[a], (moves[a] + moves[b]) / 2
    error = np.abs((theirs.places[b] - theirs.places[a]) / move - apart)
    agrees = np.zeros((len(ours), len(ours)), bool)
    agrees[a, b] = error < PLACE_SLACK[0] * min(ours.frame) + PLACE_SLACK[1] * np.abs(apart)
    return agrees


def distinct(ours: Points, theirs: Points) -> Floats:
    """The matches that share no place with an earlier one. SIFT gives a place several angles."""
    kept = np.unique(np.round(ours.places / 2), return_index=True)[1]
    kept.sort()
    return np.asarray(kept[np.unique(np.round(theirs.places[kept] / 2), return_index=True)[1]])


def placed(
    ours: Points, theirs: Points, total: int, projective: bool, for_homography: int = FOR_HOMOGRAPHY
) -> Spot | None:
    """Fit a map to matches, and keep those whose place, size and angle all follow it.

    RANSAC finds an affine map, which takes few samples. If `projective`, a homography refines it
    from `for_homography` inliers on.
    """
    kept = distinct(ours, theirs)
    if len(kept) < 3:
        return None
    places, poses, targets, target_poses = (
        a[kept] for a in (ours.places, ours.poses, theirs.places, theirs.poses)
    )
    source, target = as_xy(places), as_xy(targets)
    slack = max(
        3,
        0.04 * (ours.frame[0] * ours.frame[1]) ** 0.5 * float(np.abs(target_poses / poses).mean()),
    )
    fit = cv2.estimateAffine2D if len(kept) >= 6 else cv2.estimateAffinePartial2D
    affine, inliers = fit(
        source, target, ransacReprojThreshold=1.5 * slack, maxIters=100, refineIters=3
    )
    if affine is None:
        return None
    maps, roughly = [np.vstack([affine, (0, 0, 1)])], inliers.ravel() > 0
    if projective and roughly.sum() >= for_homography:
        maps.insert(0, cv2.findHomography(source[roughly], target[roughly])[0])
    asked = as_xy(np.concatenate([places, places + poses, corners(ours)]))[None]
    for move in (move for move in maps if move is not None and np.isfinite(move).all()):
        moved = cv2.perspectiveTransform(asked, move).view(np.complex64).ravel()
        centres, tips, outline = moved[: len(kept)], moved[len(kept) : -4], moved[-4:]
        if _plausible(outline, ours.frame):
            good = (np.abs(centres - targets) < slack) & (
                np.abs(target_poses - tips + centres) < 0.6 * np.abs(tips - centres)
            )
            return (
                Spot(outline, targets[good], float(good.sum() / total)) if good.sum() >= 3 else None
            )
    return None


def _plausible(outline: Floats, frame: Size) -> bool:
    """Convex, not mirrored, not tiny and not stretched beyond what a slanted view does."""
    sides = outline[[1, 2, 3, 0]] - outline
    stretch = np.abs(sides) / (frame * 2)
    convex = (sides.conj() * sides[[1, 2, 3, 0]]).imag.min() > 0
    return bool(convex and stretch.max() <= 3 * stretch.min() and np.abs(sides).max() >= SMALLEST)


def crowds(ours: Points, theirs: Points, most: int) -> list[Floats]:
    """Density clustering: disjoint sets of matches that agree on one pose, largest first."""
    agrees = agreement(ours, theirs)
    found: list[Floats] = []
    free = np.ones(len(ours), bool)
    while len(found) < most and len(ours):
        votes = np.count_nonzero(agrees & free, axis=1) * free
        if votes.max() < (4 if found else 3):
            break
        members = np.flatnonzero(agrees[votes.argmax()] & free)
        # One match's pose is rough, so take in the matches that much of its cluster agrees with.
        members = np.flatnonzero(free & (agrees[members].mean(axis=0) >= 0.4))
        found.append(members)
        free[members] = free[votes.argmax()] = False
    return found


def apart(spots: Iterable[Spot | None]) -> list[Spot]:
    """Non-maximum suppression: best first, with one spot for each instance."""
    kept: list[Spot] = []
    for spot in sorted(filter(None, spots), key=lambda spot: -len(spot.places)):
        if all(spot.box.overlap(other.box) < 0.5 for other in kept):
            kept.append(spot)
    return kept

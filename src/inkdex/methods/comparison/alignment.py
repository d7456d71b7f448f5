"""Lays a copy of a mark over its example."""

import cv2
import numpy as np

from inkdex.marks import Box, Size, size_of
from inkdex.methods.details import registration, scaling
from inkdex.methods.ink import extent, tilt
from inkdex.pixels import Floats, Ink, fit

FRAME_AREA = 128 * 128  # pixels at which marks are compared
REGISTERED = 0.25  # correlation of details that unrelated marks of the training pages stay below
STARTS = 3  # best first guesses that are refined
SIDES = (40, 80, 160)  # pixels on the example's long side, from coarse to fine
MOST_DISTORTION = 1.3  # ratio of the two scales of a fit; fax modes and slanted photos stay below
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)


def frame_of(ink: Ink) -> Size:
    """A size of about the same shape, in multiples of 16."""
    scale = np.sqrt(FRAME_AREA / ink.size)
    width, height = (16 * int(np.clip(round(side * scale / 16), 3, 24)) for side in size_of(ink))
    return width, height


def align(example: Ink, surroundings: Ink, box: Box) -> tuple[Ink, float]:
    """The copy in the example's frame, and their correlation.

    Matched keypoints give a map that a missing or foreign part does not disturb. Where they fail,
    first guesses fit the example's outline to the copy's at several turns, and the best are refined
    by maximising the correlation over affine maps (Evangelidis and Psarakis, 2008).
    """
    if (found := registration(example, box.cut(surroundings))) and found[1] >= REGISTERED:
        move = np.array([[1, 0, box.x], [0, 1, box.y], [0, 0, 1]]) @ found[0]
        copy = _pulled(surroundings, move, size_of(example))
        pair = (_soft(fit(ink, SIDES[-1])) for ink in (example, copy))
        return copy, float(np.nan_to_num(cv2.computeECC(*pair)))
    guesses = [
        _refined(example, surroundings, move, 0) for move in _guesses(example, surroundings, box)
    ]
    best = sorted(guesses, key=lambda guess: -guess[0])[:STARTS]
    correlation, move = max(
        (_refined(example, surroundings, m, 2) for _, m in best), key=lambda fit: fit[0]
    )
    correlation, move = _refined(example, surroundings, move, 3)
    return _pulled(surroundings, move, size_of(example)), correlation


def _guesses(example: Ink, surroundings: Ink, box: Box) -> list[Floats]:
    """3x3 maps from the example's pixels to the surroundings'."""
    copy = box.cut(surroundings)
    level = tilt(example) - tilt(copy)
    points = np.argwhere(copy > copy.max() // 2)[:, ::-1] + (box.x, box.y)
    if not len(points):
        return [np.eye(3)]
    own, guesses = extent(example), []
    for angle in [*range(0, 360, 15), *(level + quarter for quarter in range(0, 360, 90))]:
        spin = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
        low, high = np.quantile(points[:: 1 + len(points) // 800] @ spin, [0.004, 0.996], axis=0)
        across, down = (high - low + 1) / (own.w, own.h)
        if max(across / down, down / across) > 2 * MOST_DISTORTION:
            continue
        for scale in (across, down):
            # Lined up at the centre or at a corner, as either box may hold more than the mark.
            for anchor in (0.5,) if abs(np.log(across / down)) < 0.12 else (0, 0.5, 1):
                shift = (
                    low
                    + anchor * (high - low)
                    - scale * np.add((own.x, own.y), np.multiply(anchor, (own.w, own.h)))
                )
                guesses.append(
                    np.vstack([np.column_stack([spin * scale, spin @ shift]), (0, 0, 1)])
                )
    return guesses or [np.eye(3)]


def _pulled(surroundings: Ink, move: Floats, size: Size) -> Ink:
    scale = np.sqrt(abs(np.linalg.det(move[:2, :2])))
    if scale > 2:
        reduced = fit(surroundings, max(surroundings.shape) * 1.5 / scale)
        move = scaling(size_of(surroundings), size_of(reduced)) @ move
        surroundings = reduced
    return cv2.warpAffine(
        surroundings, move[:2], size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def _refined(example: Ink, surroundings: Ink, move: Floats, levels: int) -> tuple[float, Floats]:
    """Improve a map at so many levels of detail, and give its correlation at the last."""
    for side in SIDES[: max(1, levels)]:
        small = fit(example, side * max(1, np.sqrt(max(example.shape) / min(example.shape) / 2)))
        template, rim = _soft(small), side // 5
        to_small = scaling(size_of(example), size_of(small))
        inset = np.array([[1, 0, rim], [0, 1, rim], [0, 0, 1]], np.float32)
        wide = move @ np.linalg.inv(inset @ to_small)
        around = _soft(
            _pulled(surroundings, wide, (small.shape[1] + 2 * rim, len(small) + 2 * rim))
        )
        correlation = cv2.computeECC(template, around[rim:-rim, rim:-rim])
        if levels:
            try:
                better, step = cv2.findTransformECC(
                    template, around, inset[:2].copy(), cv2.MOTION_AFFINE, STOP
                )
            except cv2.error:  # it did not converge
                continue
            moved = wide @ np.vstack([step, (0, 0, 1)]) @ to_small
            if better > correlation and np.linalg.cond(moved[:2, :2]) < MOST_DISTORTION:
                correlation, move = better, moved
    return float(np.nan_to_num(correlation)), move


def _soft(ink: Ink) -> Floats:
    return cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 0.8)

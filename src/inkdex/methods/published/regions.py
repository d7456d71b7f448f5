"""Finds marks as large connected regions (Soma and Dhandra, 2015), for `shape` and `texture`."""

from collections.abc import Collection, Sequence

import cv2
import numpy as np

from inkdex.marks import KINDS, Box, Kind, Mark, size_of
from inkdex.methods.published.binary import Components, binarise
from inkdex.methods.published.fitted import fitted, standardised
from inkdex.pixels import Floats, Gray, Ink, fit

SIDE = 900  # pixels on the page's long side
# Lengths of the horizontal and the vertical line. A crest needs short ones to stay apart from the
# name below it, and a word or a stamp needs long ones to hold together.
LINES = ((2, 2), (6, 3), (13, 7))
AREA = (330, 60_000)  # pixels of a filled region; the training marks lie within
THINNEST = 17  # pixels; a line of print is thinner
SAME_REGION = 0.8  # IoU


def regions(binary: Ink, lines: Sequence[tuple[int, int]] = LINES) -> list[tuple[Box, float]]:
    """The boxes of the regions that are kept by area, each with that area."""
    kept: list[tuple[Box, float]] = []
    for across, down in lines:
        grown = cv2.dilate(binary, np.ones((1, across), np.uint8))
        grown = cv2.dilate(grown, np.ones((down, 1), np.uint8))
        # An outer contour's area is that of its component with the holes filled. Components that
        # lie within another's hole are kept too, or a frame round the page would swallow all.
        contours, hierarchy = cv2.findContours(grown, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for contour, (*_, parent) in zip(contours, hierarchy[0] if contours else (), strict=True):
            if (
                parent < 0
                and len(contour) > 3
                and AREA[0] <= (area := cv2.contourArea(contour)) <= AREA[1]
            ):
                x, y, w, h = cv2.boundingRect(contour)
                box = Box(x + (across - 1) // 2, y + (down - 1) // 2, w - across + 1, h - down + 1)
                if min(box.w, box.h) >= THINNEST and all(
                    box.iou(other) < SAME_REGION for other, _ in kept
                ):
                    kept.append((box, area))
    return kept


def measure(binary: Ink, box: Box, area: float) -> list[float]:
    """A region's size, proportions, filling and place, from which its kind is guessed."""
    ink = box.cut(binary)
    dark = max(1, cv2.countNonZero(ink))
    pieces = Components.of(np.ascontiguousarray(ink)).areas
    return [
        *np.log([box.w, box.h, dark / box.area, max(1, len(pieces)) / box.area]),
        area / box.area,
        pieces.max(initial=0) / dark,
        float(np.mean(~ink.any(axis=1))),
        (box.y + box.h / 2) / len(binary),
        abs((box.x + box.w / 2) / binary.shape[1] - 0.5),
    ]


def with_products(features: Floats) -> Floats:
    first, second = np.triu_indices(features.shape[1])
    return np.hstack([features, features[:, first] * features[:, second]])


def find_regions(page: Gray, kinds: Collection[Kind], min_score: float) -> list[Mark]:
    """The paper keeps every large region. A logistic model adds the score and the kind."""
    binary, model = binarise(fit(page, SIDE)), fitted("regions")
    if not (found := regions(binary)):
        return []
    features = standardised(np.array([measure(binary, *region) for region in found]), model)
    logits = with_products(features) @ model["weights"].T + model["bias"]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = (odds / odds.sum(axis=1, keepdims=True))[
        :, [KINDS.index(kind) for kind in kinds]
    ]
    marks = [
        Mark([*kinds][row.argmax()], box.reframed(size_of(binary), size_of(page)), float(row.max()))
        for (box, _), row in zip(found, probabilities, strict=True)
    ]
    marks.sort(key=lambda mark: -mark.score)
    # A region that overlaps a better one is worth indexing, but is not shown by default.
    marks = [
        Mark(m.kind, m.box, m.score / 4)
        if any(m.box.overlap(better.box) > 0.7 for better in marks[:n])
        else m
        for n, m in enumerate(marks)
    ]
    return sorted((mark for mark in marks if mark.score >= min_score), key=lambda mark: -mark.score)

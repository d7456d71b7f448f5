"""Finds signature blocks by classifying connected components and merging them."""

from functools import reduce
from operator import or_
from typing import NamedTuple

import cv2
import numpy as np

from inkdex.marks import Box, Mark, size_of
from inkdex.methods import networks
from inkdex.methods.published.binary import Components, binarise
from inkdex.pixels import Floats, Gray, Ink, shrink

SIDE = 1650  # pixels on the page's long side, at most; reducing further breaks thin strokes
UNIT = 1000  # lengths are in thousandths of that side
SMALLEST = 26  # width plus height of a component that is classified; a letter of print is less
LARGEST = 700  # width plus height; more is a frame or a table
MOST_COMPONENTS = 200  # the largest are classified on a page full of noise
DOUBTFUL = -0.5  # least SVM margin of a component that starts a block
USUAL_EVIDENCE = 60  # margin times width, summed over a block, that scores one half
POSSIBLE = -1.0  # margin of a component that a block takes in
NEAR, FAR = 28, 70  # how far across a block takes in a possible part, and a likely one
OVERLAP = 0.2  # share of the smaller block; stacked signatures touch by less
GABOR = [
    cv2.getGaborKernel((7, 7), 1.8, angle, 5, 0.6, 0, cv2.CV_32F)
    for angle in np.arange(4) * np.pi / 4
]


class _Part(NamedTuple):
    box: Box
    margin: float
    """The SVM's decision: above 0 is a signature, below is print, notes, a logo or noise."""


def page_components(page: Gray) -> tuple[Components, Floats]:
    """The components of a page, and the numbers of those that are worth classifying."""
    small = shrink(page, SIDE)
    # Reducing turns hairlines gray, so thicken them before the threshold.
    parts = Components.of(binarise(cv2.erode(small, np.ones((2, 2), np.uint8))))
    sizes = parts.boxes[:, 2:].sum(axis=1) * UNIT / max(small.shape)
    worth = np.flatnonzero((sizes >= SMALLEST) & (sizes <= LARGEST))
    return parts, worth[np.argsort(-parts.boxes[worth, 3], kind="stable")[:MOST_COMPONENTS]]


def component_features(mask: Ink, page_side: int) -> list[float]:
    """Size, density, runs, profiles, slope, Gabor energies, extrema and height variation."""
    unit, (height, width) = UNIT / page_side, mask.shape
    rows, columns = mask.sum(axis=1, dtype=np.int32), mask.sum(axis=0, dtype=np.int32)
    area = rows.sum()
    across = np.count_nonzero(mask[:, 1:] > mask[:, :-1]) + mask[:, 0].sum()
    down = np.count_nonzero(mask[1:] > mask[:-1]) + mask[0].sum()
    moments = cv2.moments(mask, binaryImage=True)
    slope = moments["mu11"] / (np.sqrt(moments["mu20"] * moments["mu02"]) + 1)
    ink = mask.astype(np.float32)
    energies = np.array(
        [
            cv2.norm(cv2.filter2D(ink, -1, kernel - kernel.mean(), borderType=cv2.BORDER_CONSTANT))
            for kernel in GABOR
        ]
    )
    top, bottom = mask.argmax(axis=0), mask[::-1].argmax(axis=0)
    return [
        *np.log(
            [
                width * unit,
                height * unit,
                area / mask.size,
                area / across * unit,
                area / down * unit,
            ]
        ),
        *np.log([across / height, down / width]),
        rows.std() / rows.mean(),
        columns.std() / columns.mean(),
        slope,
        *(energies / (energies.sum() + 1e-6)),
        *np.log1p([_peaks(top), _peaks(bottom)]),
        top.std() / height,
        bottom.std() / height,
        np.mean(top + bottom) / height,
    ]


def _peaks(outline: Floats) -> int:
    steps = np.sign(np.diff(outline[::2]))
    return int(np.count_nonzero(np.diff(steps[steps != 0]) > 0))


def find_blocks(page: Gray) -> list[Mark]:
    parts, worth = page_components(page)
    if not len(worth):
        return []
    side = max(parts.labels.shape)
    features = np.array([component_features(parts.mask(n), side) for n in worth])
    margins = networks.run("gsc-components", features)[:, 0].tolist()
    possible = [_Part(parts.box(n), margin) for n, margin in zip(worth, margins, strict=True)]
    possible = sorted((p for p in possible if p.margin > POSSIBLE), key=lambda p: -p.margin)
    blocks: list[list[_Part]] = []
    while possible and possible[0].margin > DOUBTFUL:
        block = [possible.pop(0)]
        while near := [part for part in possible if _adjoins(_box(block), part, side / UNIT)]:
            possible = [part for part in possible if part not in near]
            block += near
        while overlapping := [b for b in blocks if _box(b).overlap(_box(block)) > OVERLAP]:
            blocks.remove(overlapping[0])
            block += overlapping[0]
        blocks.append(block)
    frames = size_of(parts.labels), size_of(page)
    marks = [Mark("signature", _box(b).reframed(*frames), _score(b, side / UNIT)) for b in blocks]
    return sorted(marks, key=lambda mark: -mark.score)


def _box(block: list[_Part]) -> Box:
    return reduce(or_, (part.box for part in block))


def _score(block: list[_Part], unit: float) -> float:
    evidence = sum(max(0, part.margin - DOUBTFUL) * part.box.w for part in block)
    one_line = max(part.box.h for part in block) / _box(block).h  # a note has several
    strength = evidence * one_line**2 / unit / USUAL_EVIDENCE
    return strength / (1 + strength)


def _adjoins(block: Box, part: _Part, unit: float) -> bool:
    """Beside the block and partly level with it, so that stacked signatures stay apart."""
    shared = block.grown((FAR if part.margin > 0 else NEAR) * unit, 2 * unit) & part.box
    return shared.w > 0 and shared.h > 0.2 * min(block.h, part.box.h)

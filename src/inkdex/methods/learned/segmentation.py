"""A second look at a signature under a stamp: its box is drawn again round its own strokes.

The detector's cells are too coarse to tell where a signature ends among a seal and print.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkdex.marks import Box, Mark, size_of
from inkdex.methods import networks
from inkdex.methods.learned.inputs import box_plane, padded
from inkdex.methods.learned.proposals import FAINTEST, suppress
from inkdex.pixels import Floats, Ink, Pixels

WORTH_A_LOOK = 0.15  # least score of a proposal
LIKELY_STAMP = 0.3  # least score of a stamp
REACH = 0.5  # of a box's size on each side, in which its strokes are sought
LEAST_REACH = 40  # pixels
TILE = 32  # pixels; the segmenter halves its input five times
ON = 0.4  # probability from which a row or column holds a stroke
LEAST_AGREEMENT = 0.1  # IoU of the strokes with the proposal, below which it is doubted


def reboxed(ink: Ink, chroma: Pixels, marks: Sequence[Mark]) -> list[Mark]:
    """Proposals that turn out to be parts of one signature become one."""
    stamps = [m.box for m in marks if m.kind == "stamp" and m.score >= LIKELY_STAMP]
    signatures = [mark for mark in marks if mark.kind == "signature"]
    for number, mark in enumerate(signatures):
        if mark.score >= WORTH_A_LOOK and any((mark.box & box).area for box in stamps):
            signatures[number] = _round_its_strokes(ink, chroma, mark)
    corners = np.reshape([mark.box.corners for mark in signatures], (-1, 4))
    kept = suppress(corners, np.array([mark.score for mark in signatures]), FAINTEST)
    others = [mark for mark in marks if mark.kind != "signature"]
    return others + [Mark("signature", Box.between(edges), score) for edges, score in kept]


def _round_its_strokes(ink: Ink, chroma: Pixels, mark: Mark) -> Mark:
    reach = mark.box.grown(*(max(REACH * side, LEAST_REACH) for side in (mark.box.w, mark.box.h)))
    half = Box.between(np.divide(reach.corners, 2)) & Box(0, 0, *size_of(chroma))
    window = Box(*(2 * edge for edge in half))
    planes = padded(window.cut(ink), TILE), padded(half.cut(chroma), TILE // 2)
    asked = box_plane(mark.box.moved(-window.x, -window.y), size_of(planes[0][0, 0]))
    logits = networks.run("segmenter", *planes, asked[None, None])[0, 0, : half.h, : half.w]
    strokes = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    (left, right), (top, bottom) = (_span(strokes.max(axis)) for axis in (0, 1))
    found = Box.between((2 * left, 2 * top, 2 * right, 2 * bottom)).moved(window.x, window.y)
    if found.iou(mark.box) < LEAST_AGREEMENT:
        return replace(mark, score=mark.score / 2)
    return replace(mark, box=found)


def _span(profile: Floats) -> tuple[int, int]:
    """The stretch that most exceeds ON in sum, so that a stray far away is left out."""
    sums = np.concatenate([[0], np.cumsum(profile - ON)])
    end = int(np.argmax(sums - np.minimum.accumulate(sums)))
    return int(np.argmin(sums[: end + 1])), end

"""The first stage of detection: turns the detector's grid into boxes."""

from functools import reduce
from operator import or_

import numpy as np

from inkdex.marks import KINDS, Box, Mark, Size, size_of
from inkdex.methods import networks
from inkdex.methods.learned.inputs import STRIDE, TILE, padded, sigmoid
from inkdex.pixels import VISIBLE_INK, Floats, Ink, Pixels

SAME_MARK = 0.4  # IoU from which two proposals of one kind are one mark
WITHIN = 0.8  # share of a box within a better one of its kind that makes it a mere part
VOTING = 0.6  # IoU from which a proposal helps to place the best one's edges
FAX_SHARE = 0.55  # of the fax detector in the mean
DOUBT = (0.12, 0.6)  # scores between which a signature is shown to it
LEAST_FAX_LOGIT = -1.5  # limits its veto, since it knows only Latin signatures
CONTEXT = 192  # pixels of the page above that signature that it sees
# From the network's scores to those shown, so that one level is sure for every kind. Having learned
# to pass over notes, it is shy of all handwriting.
SCALES = dict.fromkeys(KINDS, ((0, 0.24, 0.45, 1), (0, 0.24, 0.4, 1)))
SCALES["signature"] = (0, 0.1, 0.23, 1), (0, 0.1, 0.4, 1)
FAINTEST = 0.02  # score below which the grid holds only noise


def proposals(ink: Ink, chroma: Pixels, min_score: float) -> list[Mark]:
    """The marks in an upright picture that is already at the detector's scale, best first."""
    if (width := ink.shape[1] // TILE * TILE) and ink[:, width - 1 :].max() < VISIBLE_INK:
        ink, chroma = ink[:, :width], chroma[:, : width // 2]  # a bare margin is not worth a tile
    cells = networks.run("detector", padded(ink, TILE), padded(chroma, TILE // 2))[0]
    grids = dict(zip(KINDS, cells.reshape(len(KINDS), 5, *cells.shape[1:]), strict=True))
    if len(ink) > 4 * TILE and not chroma.any():
        _ask_fax_detector(ink, grids["signature"])
    marks = [
        Mark(kind, box, float(np.interp(score, *SCALES[kind])))
        for kind, grid in grids.items()
        for box, score in _boxes(grid, size_of(ink), np.interp(min_score, *SCALES[kind][::-1]))
    ]
    return sorted(marks, key=lambda mark: -mark.score)


def _boxes(grid: Floats, size: Size, min_score: float) -> list[tuple[Box, float]]:
    """From one kind's (5, rows, columns): a logit and a box for each cell."""
    scores = sigmoid(grid[0])
    if scores.max() < min_score:
        return []
    rows, columns = np.nonzero(scores >= max(FAINTEST, min_score / 3))
    shapes = grid[1:, rows, columns].T
    centres = np.column_stack([columns, rows]) + 0.5 + shapes[:, :2]
    halves = np.exp(shapes[:, 2:].clip(max=5)) / 2
    corners = (np.hstack([centres - halves, centres + halves]) * STRIDE).clip(0, size * 2)
    kept = suppress(corners, scores[rows, columns], max(min_score, FAINTEST))
    return [(box, score) for edges, score in kept if (box := Box.between(edges)).area]


def _ask_fax_detector(ink: Ink, signatures: Floats) -> None:
    """Average a second network into the rows of the grid that hold a doubtful signature.

    It knows only pages with no colour, but tells their notes from their signatures better.
    """
    doubts = [box for box, score in _boxes(signatures, size_of(ink), DOUBT[0]) if score < DOUBT[1]]
    if not doubts:
        return
    _, top, _, bottom = reduce(or_, doubts).corners
    start = max(0, top - CONTEXT) // TILE * TILE
    fax = networks.run("fax-detector", padded(ink[start : bottom + CONTEXT // 2], TILE))[0]
    fax = fax[[KINDS.index("signature"), *range(len(KINDS), len(fax))]]  # one box for all kinds
    fax[0] = fax[0].clip(LEAST_FAX_LOGIT)
    rows = signatures[:, start // STRIDE :][:, : fax.shape[1]]
    rows += FAX_SHARE * (fax - rows)


def is_repeat(box: Box, better: Box) -> bool:
    return box.iou(better) >= SAME_MARK or (box & better).area >= WITHIN * box.area


def suppress(corners: Floats, scores: Floats, min_score: float) -> list[tuple[Floats, float]]:
    """Non-maximum suppression with box voting."""
    areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1) + 1e-9
    kept = []
    while len(scores) and scores[best := scores.argmax()] >= min_score:
        low = np.maximum(corners[best, :2], corners[:, :2])
        high = np.minimum(corners[best, 2:], corners[:, 2:])
        shared = np.prod((high - low).clip(0), axis=1) + 1e-9
        iou = shared / (areas + areas[best] - shared)
        weights = (iou >= VOTING) * scores**2
        kept.append((weights @ corners / weights.sum(), float(scores[best])))
        scores = np.where((iou >= SAME_MARK) | (shared >= WITHIN * areas), 0, scores)
    return kept

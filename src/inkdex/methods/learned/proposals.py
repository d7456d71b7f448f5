"""The first stage of detection: turns the detector's grid into boxes."""

import numpy as np

from inkdex.marks import KINDS, Box, Mark, size_of
from inkdex.methods import networks
from inkdex.methods.learned.inputs import STRIDE, TILE, padded
from inkdex.pixels import Floats, Ink, Pixels

SAME_MARK = 0.4  # IoU from which two proposals of one kind are one mark
WITHIN = 0.8  # share of a box within a better one of its kind that makes it a mere part
VOTING = 0.6  # IoU from which a proposal helps to place the best one's edges
FAX_SHARE = 0.4  # of the fax detector in the mean
FAINTEST = 0.02  # score below which the grid holds only noise


def proposals(ink: Ink, chroma: Pixels, min_score: float) -> list[Mark]:
    """The marks in an upright picture that is already at the detector's scale, best first."""
    marks = []
    for kind, cells in zip(KINDS, _grid(ink, chroma), strict=True):
        scores = 1 / (1 + np.exp(-cells[0].clip(-30, 30)))
        rows, columns = np.nonzero(scores >= FAINTEST)
        shapes = cells[1:, rows, columns].T
        centres = np.column_stack([columns, rows]) + 0.5 + shapes[:, :2]
        halves = np.exp(shapes[:, 2:].clip(max=5)) / 2
        corners = (np.hstack([centres - halves, centres + halves]) * STRIDE).clip(
            0, size_of(ink) * 2
        )
        kept = suppress(corners, scores[rows, columns], max(min_score, FAINTEST))
        marks += [Mark(kind, Box.between(edges), score) for edges, score in kept]
    return sorted((mark for mark in marks if mark.box.area), key=lambda mark: -mark.score)


def _grid(ink: Ink, chroma: Pixels) -> Floats:
    """(kinds, 5, rows, columns): a logit and a box for each cell.

    On a page with no colour, it is the mean of two networks. The second knows only faxes and
    1-bit scans, but has trained on them ten times as long.
    """
    batch = padded(ink, TILE)
    cells = networks.run("detector", batch, padded(chroma, TILE // 2))[0]
    grid: Floats = cells.reshape(len(KINDS), 5, *cells.shape[1:])
    if chroma.any():
        return grid
    fax = networks.run("fax-detector", batch)[0]  # a logit for each kind, and one box for all
    grid *= 1 - FAX_SHARE
    grid[:, 0] += FAX_SHARE * fax[: len(KINDS)]
    grid[:, 1:] += FAX_SHARE * fax[len(KINDS) :]
    return grid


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

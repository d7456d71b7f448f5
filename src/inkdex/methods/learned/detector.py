"""Turns the detector's grid of guesses into boxes."""

from dataclasses import dataclass, replace

import numpy as np

from inkdex.marks import KINDS, Box, Mark, Size, size_of
from inkdex.methods import networks
from inkdex.methods.learned.inputs import PAGE_SIDE, STRIDE, page_ink
from inkdex.pixels import Floats, Gray, Ink, Pixels, fit, to_gray, turn

TILE = 64  # pixels; the network halves its input six times
MOST_ENLARGED = 2  # times; a thumbnail has no more to show
SAME_MARK = 0.4  # IoU from which two guesses of one kind are one mark
WITHIN = 0.8  # share of a box within a better one of its kind that makes it a mere part
VOTING = 0.6  # IoU from which a guess helps to place the best one's edges
SECOND_OPINION = 0.5  # factor on the score of a mark that a better one of another kind explains
CLEARLY_TURNED = 2  # lead in logits over lying upright, which nearly every page does
FAINTEST = 0.02  # score below which the grid holds only noise


@dataclass(frozen=True)
class Detection:
    marks: list[Mark]
    """In the page's own frame."""
    turn: int
    """Degrees anticlockwise that set the page upright."""


def upright_turn(page: Pixels) -> int:
    """Degrees anticlockwise that set a page upright."""
    return _turn_of(_reduced(page))


def _reduced(page: Pixels) -> Ink:
    return page_ink(to_gray(fit(page, min(PAGE_SIDE, MOST_ENLARGED * max(page.shape)))))


def _turn_of(ink: Ink) -> int:
    votes = _look("orientation", ink)
    return -90 * int(votes.argmax()) if votes.max() - votes[0] > CLEARLY_TURNED else 0


def find_marks(page: Gray, min_score: float) -> Detection:
    """A page that lies sideways or upside down is set upright first."""
    ink = _reduced(page)
    degrees = _turn_of(ink)
    frame = size_of(page.T if degrees % 180 else page)
    marks = marks_in(turn(ink, degrees), frame, min_score)
    return Detection([replace(m, box=m.box.turned(frame, -degrees)) for m in marks], degrees)


def _look(network: str, ink: Ink) -> Floats:
    padded = np.pad(ink, [(0, -side % TILE) for side in ink.shape])
    return np.asarray(networks.run(network, padded[None, None])[0])


def marks_in(ink: Ink, frame: Size, min_score: float) -> list[Mark]:
    """The marks in ink that is already at the detector's scale, boxed in another frame."""
    grid, (height, width) = _look("detector", ink), ink.shape
    marks = []
    for kind, logits in zip(KINDS, grid, strict=False):
        scores = 1 / (1 + np.exp(-logits.clip(-30, 30)))
        rows, columns = np.nonzero(scores >= FAINTEST)
        guesses = grid[len(KINDS) :, rows, columns].T
        centres = np.column_stack([columns, rows]) + 0.5 + guesses[:, :2]
        halves = np.exp(guesses[:, 2:].clip(max=5)) / 2
        corners = np.hstack([centres - halves, centres + halves]) * STRIDE / ((width, height) * 2)
        for edges, score in _vote(corners.clip(0, 1), scores[rows, columns], min_score):
            marks.append(Mark(kind, Box.between(edges * (frame * 2)), score))
    return [mark for mark in _settle_kinds(marks) if mark.score >= min_score and mark.box.area]


def _vote(corners: Floats, scores: Floats, min_score: float) -> list[tuple[Floats, float]]:
    """Suppress all but the best guess of each mark, and average its edges with theirs."""
    areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1) + 1e-9
    kept = []
    while len(scores) and scores[best := scores.argmax()] >= max(min_score, FAINTEST):
        low, high = (
            np.maximum(corners[best, :2], corners[:, :2]),
            np.minimum(corners[best, 2:], corners[:, 2:]),
        )
        shared = np.prod((high - low).clip(0), axis=1) + 1e-9
        iou = shared / (areas + areas[best] - shared)
        weights = (iou >= VOTING) * scores**2
        kept.append((weights @ corners / weights.sum(), float(scores[best])))
        scores = np.where((iou >= SAME_MARK) | (shared >= WITHIN * areas), 0, scores)
    return kept


def _settle_kinds(marks: list[Mark]) -> list[Mark]:
    settled: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: -mark.score):
        explained = any(mark.box.iou(better.box) >= VOTING for better in settled)
        settled.append(
            Mark(mark.kind, mark.box, mark.score * SECOND_OPINION) if explained else mark
        )
    return sorted(settled, key=lambda mark: -mark.score)

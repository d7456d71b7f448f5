"""Finds the marks on a page: sets it upright, runs the detector, and turns its grid into boxes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkdex.marks import Box, Mark, size_of
from inkdex.methods import networks
from inkdex.methods.ink import extent, normalise_background
from inkdex.methods.learned.framing import is_sheet, view_of
from inkdex.methods.learned.inputs import TILE, padded, page_chroma, page_ink
from inkdex.methods.learned.proposals import FAINTEST, proposals
from inkdex.methods.learned.segmentation import WORTH_A_LOOK, reboxed
from inkdex.pixels import VISIBLE_INK, Ink, Pixels, rescale, rim, shrink, to_gray, turn

SAME_PLACE = 0.6  # IoU from which marks of two kinds are one mark
EXPLAINED_AWAY = 0.5  # factor on the score of a mark that a better one of another kind explains
# A printed seal and a stamped one look alike, but on the training pages nearly all logos stand in
# the head and most stamps in the body. The generator spreads both evenly, to teach their looks.
HEAD, FOOT = 0.25, 0.92  # shares of the page's height at which its body starts and ends
USUAL_PLACE = 1.6  # factor in favour of the kind that is usual there, where both are proposed
CLEARLY_TURNED = 2  # lead in logits over lying upright, which nearly every page does
USUAL_SIDE, LONGEST = 68, 260  # pixels of a lone mark: its sides' geometric mean, and its length
# Pixels of bare paper above, below and beside a lone mark. Near a page's top or corner, the
# detector would take anything for a logo.
ABOVE, BELOW, BESIDE = 128, 48, 64
WHOLE = 0.5  # IoU of a mark's box with all of a picture's ink, from which the picture is that mark
LARGEST_CUT_OUT = 1000  # pixels on the long side of a logo or stamp that could pass for a cover
LEAST_LONE_SCORE = 0.16  # of such a mark; its square root is reported, as nothing else is there


@dataclass(frozen=True)
class Detection:
    marks: list[Mark]
    """In the page's own frame, best first."""
    turn: int
    """Degrees anticlockwise that set the page upright."""


def upright_turn(page: Pixels) -> int:
    """Degrees anticlockwise that set a page upright."""
    return _turn_of(view_of(page).ink)


def _turn_of(ink: Ink) -> int:
    votes = networks.run("orientation", padded(ink, TILE))[0]
    return -90 * int(votes.argmax()) if votes.max() - votes[0] > CLEARLY_TURNED else 0


def find_marks(page: Pixels, min_score: float) -> Detection:
    view = view_of(page)
    if view.may_be_one_mark and (mark := _as_one_mark(page)):
        return Detection([mark] if mark.score >= min_score else [], 0)
    degrees, (x, y, w, h) = _turn_of(view.ink), view.region
    upright, marks = turn(view.image, degrees), []
    for mark in _marks_in(upright, min_score):
        box = mark.box.turned(size_of(upright), -degrees).reframed(size_of(view.image), (w, h))
        marks.append(replace(mark, box=box.moved(x, y)))
    return Detection(marks, degrees)


def _as_one_mark(picture: Pixels) -> Mark | None:
    """The mark, if a picture is one that has been cut out."""
    ink = normalise_background(to_gray(shrink(picture, 2 * LONGEST)))
    found, box = locate(ink), extent(ink)
    if not found or found.score < LEAST_LONE_SCORE or found.box.iou(box) < WHOLE:
        return None
    if found.kind != "signature" and _is_cover(picture, ink):
        return None
    return Mark(found.kind, box.reframed(size_of(ink), size_of(picture)), found.score**0.5)


def _is_cover(picture: Pixels, ink: Ink) -> bool:
    """Reduced, a report's cover looks like a logo or a stamp. It is a sheet, or runs off one."""
    runs_off = float(np.mean(rim(ink) > VISIBLE_INK)) > 0.05
    return max(picture.shape) > LARGEST_CUT_OUT and (runs_off or is_sheet(picture))


def locate(ink: Ink) -> Mark | None:
    """The mark in a crop, as the detector sees it at a usual size on a bare page."""
    content = extent(ink)
    small = rescale(ink, min(USUAL_SIDE / np.sqrt(content.area), LONGEST / max(ink.shape)))
    small = cv2.convertScaleAbs(small, alpha=230 / np.clip(small.max(), 60, 230))
    page = np.pad(small, ((ABOVE, BELOW), (BESIDE, BESIDE)))
    marks = proposals(page, page_chroma(page), FAINTEST)
    placed = [
        replace(mark, box=box.reframed(size_of(small), size_of(ink)))
        for mark in marks
        if (box := mark.box.moved(-BESIDE, -ABOVE).grown(1, 1) & Box(0, 0, *size_of(small))).area
    ]
    return max(placed, key=lambda mark: mark.score * mark.box.iou(content), default=None)


def _marks_in(image: Pixels, min_score: float) -> list[Mark]:
    planes = page_ink(to_gray(image)), page_chroma(image)
    # A weaker proposal can still win its place as the usual kind, or join a signature.
    least = min(min_score / USUAL_PLACE, WORTH_A_LOOK)
    marks = reboxed(*planes, proposals(*planes, least))
    return [mark for mark in _settle_kinds(marks, len(image)) if mark.score >= min_score]


def _settle_kinds(marks: list[Mark], page_height: int) -> list[Mark]:
    """One place holds one mark, except that a seal may cover a signature."""

    def claim(mark: Mark) -> float:
        down = (mark.box.y + mark.box.h / 2) / page_height
        usual = "stamp" if HEAD < down < FOOT else "logo"
        return mark.score * (1 if mark.kind in (usual, "signature") else 1 / USUAL_PLACE)

    settled: list[Mark] = []
    for mark in sorted(marks, key=claim, reverse=True):
        for number, better in enumerate(settled):
            kinds = {better.kind, mark.kind}
            if kinds != {"signature", "stamp"} and mark.box.iou(better.box) >= SAME_PLACE:
                if kinds == {"logo", "stamp"}:  # either score says that a mark is there
                    settled[number] = replace(better, score=max(better.score, mark.score))
                mark = replace(mark, score=min(mark.score, better.score) * EXPLAINED_AWAY)
                break
        settled.append(mark)
    return sorted(settled, key=lambda mark: -mark.score)

"""Finds the marks on a page: sets it upright, runs the detector, and turns its grid into boxes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from inkdex.marks import Box, Mark, size_of
from inkdex.methods import networks
from inkdex.methods.ink import extent, normalise_background
from inkdex.methods.learned.framing import is_sheet, view_of
from inkdex.methods.learned.inputs import TILE, padded, page_chroma
from inkdex.methods.learned.proposals import FAINTEST, proposals
from inkdex.methods.learned.second_look import looked_at_again
from inkdex.methods.spotting.extraction import is_photo, plain_share
from inkdex.pixels import (
    VISIBLE_INK,
    Gray,
    Ink,
    Pixels,
    quantile,
    rescale,
    rim,
    shrink,
    to_gray,
    turn,
)

SAME_PLACE = 0.6  # IoU from which marks of two kinds are one mark
EXPLAINED_AWAY = 0.5  # factor on the score of a mark that a better one of another kind explains
# A printed seal and a stamped one look alike, but on the training pages nearly all logos stand in
# the head and most stamps in the body. The generator spreads both evenly, to teach their looks.
HEAD, FOOT = 0.21, 0.92  # where the body starts and ends, from the first ink to the page's foot
USUAL_PLACE = 1.6  # factor in favour of the kind that is usual there, where both are proposed
GLIMPSE = 256  # pixels on each side of the part of a page whose orientation is tried first
CLEARLY_UPRIGHT = 2  # lead in logits at which that part settles it
# Leads in logits over lying upright, which nearly every page does, for each number of turns.
CLEARLY_TURNED = (0, 1.5, 2.5, 1.5)
USUAL_SIDE, LONGEST = 68, 260  # pixels of a lone mark: its sides' geometric mean, and its length
# Pixels of bare paper above, below and beside a lone mark. Near a page's top or corner, the
# detector would take anything for a logo.
ABOVE, BELOW, BESIDE = 128, 48, 64
LONE_STAMP = 1.3  # factor in its favour, since it is shown without its colour and its place
WHOLE = 0.5  # IoU of a mark's box with all of a picture's ink, from which the picture is that mark
LARGEST_CUT_OUT = 1000  # pixels on the long side of a logo or stamp that could pass for a cover
LEAST_LONE_SCORE = 0.16  # of such a mark; its square root is reported, as nothing else is there


@dataclass(frozen=True)
class Detection:
    marks: list[Mark]
    """In the page's own frame, best first."""
    turn: int
    """Degrees anticlockwise that set the page upright."""
    strokes: Mapping[Box, Ink]
    """Of signatures, by their boxes: upright, and without what crosses them."""


def upright_turn(page: Pixels) -> int:
    """Degrees anticlockwise that set a page upright."""
    return _turn_of(view_of(page).ink)


def _turn_of(ink: Ink) -> int:
    """Most pages show that they are upright in a part of their print, which is quicker to see."""
    x, y, w, h = extent(ink)
    middle = Box(x + (w - GLIMPSE) // 2, y + (h - GLIMPSE) // 2, GLIMPSE, GLIMPSE)
    for part in (middle.cut(ink), ink):
        votes = networks.run("orientation", padded(part, TILE))[0]
        if votes[0] - votes[1:].max() > CLEARLY_UPRIGHT:
            return 0
    return -90 * int(np.argmax(votes - CLEARLY_TURNED))


def find_marks(page: Pixels, min_score: float) -> Detection:
    view = view_of(page)
    if view.may_be_one_mark and (mark := _as_one_mark(page)):
        return Detection([mark] if mark.score >= min_score else [], 0, {})
    degrees = _turn_of(view.ink)
    upright, ink = turn(page, degrees), turn(view.ink, degrees)
    x, y, w, h = view.region.turned(size_of(page), degrees)
    # A weaker proposal can still win its place as the usual kind.
    found = proposals(ink, page_chroma(turn(view.image, degrees)), min_score / USUAL_PLACE)
    found = [replace(m, box=m.box.reframed(size_of(ink), (w, h)).moved(x, y)) for m in found]
    found, strokes = looked_at_again(upright, found, min_score)
    back = partial(Box.turned, frame=size_of(upright), degrees=-degrees)
    top = y + extent(ink).y * h // len(ink)
    marks = [replace(mark, box=back(mark.box)) for mark in _settle_kinds(found, top, y + h)]
    kept = [mark for mark in marks if mark.score >= min_score]
    return Detection(kept, degrees, {back(box): ink for box, ink in strokes.items()})


def _as_one_mark(picture: Pixels) -> Mark | None:
    """The mark, if a picture is one that has been cut out."""
    small = to_gray(shrink(picture, 2 * LONGEST))
    if _is_scenery(small):
        return None
    ink = normalise_background(small)
    found, box = locate(ink), extent(ink)
    if not found or found.score < LEAST_LONE_SCORE or found.box.iou(box) < WHOLE:
        return None
    if found.kind != "signature" and _is_cover(picture, ink):
        return None
    return Mark(found.kind, box.reframed(size_of(ink), size_of(picture)), found.score**0.5)


def _is_scenery(picture: Gray) -> bool:
    """A photograph's tones run off its edges. So may a logo's, but they are even."""
    runs_off = np.mean(rim(picture) < 0.8 * quantile(picture, 0.95)) > 0.3
    return bool(runs_off and is_photo(picture) and plain_share(picture) < 0.7)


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

    def fit(mark: Mark) -> float:
        return mark.score * mark.box.iou(content) * (LONE_STAMP if mark.kind == "stamp" else 1)

    return max(placed, key=fit, default=None)


def _settle_kinds(marks: list[Mark], top: int, bottom: int) -> list[Mark]:
    """One place holds one mark, except that a seal may cover a signature."""

    def claim(mark: Mark) -> float:
        down = (mark.box.y + mark.box.h / 2 - top) / max(1, bottom - top)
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

"""The ways in which a mark is shown to the embedder."""

from collections.abc import Sequence

import numpy as np

from inkdex.marks import Box, Kind, Mark, size_of
from inkdex.methods.ink import tilt
from inkdex.methods.learned import runtime
from inkdex.methods.learned.detector import marks_in
from inkdex.methods.learned.inputs import extent, framed
from inkdex.pixels import Floats, Ink, rescale, turn

LEVEL_ENOUGH = 3  # degrees of tilt that the embedder overlooks
USUAL_SIDE = 72  # geometric mean of a mark's sides, in the detector's pixels
MARGIN = 32  # the detector's pixels of bare paper around a query
ROUNDISH = 1.3  # most ratio of the sides of a stamp that may have no level at all
ROUND_STEP = 15  # degrees between the views of such a stamp


def embed(views: Sequence[Ink]) -> Floats:
    return runtime.run("embedder", np.stack([framed(view) for view in views])[:, None])


def stored_views(ink: Ink, kind: Kind) -> list[Ink]:
    """As the mark lies, after a level view if it is a tilted stamp or logo."""
    if kind == "signature" or abs(angle := tilt(ink)) <= LEVEL_ENOUGH:
        return [ink]
    views = [turn(ink, angle), ink]
    return views if kind == "stamp" else views[::-1]


def query_views(cuts: Sequence[Ink], kind: Kind) -> list[Ink]:
    """Each cut as it lies and level, and the first one at every turn that a page may give it."""
    views = [view for cut in cuts for view in stored_views(cut, "stamp")]
    main = cuts[0] if kind == "signature" else views[0]
    rows, columns = extent(main)
    main = main[rows, columns]
    roundish = (
        kind != "signature" and max(main.shape) < ROUNDISH * min(main.shape) and _is_round(main)
    )
    step = ROUND_STEP if roundish else 90
    return views + [turn(main, angle) for angle in range(step, 360, step)]


def _is_round(ink: Ink) -> bool:
    """Whether the ink keeps out of the corners."""
    down, across = np.ogrid[-1 : 1 : ink.shape[0] * 1j, -1 : 1 : ink.shape[1] * 1j]  # type: ignore[misc]
    return bool(ink[down**2 + across**2 > 1.15].sum() < 0.01 * ink.sum())


def locate(ink: Ink) -> Mark | None:
    """The mark in a crop, as the detector sees it on a bare page."""
    rows, columns = extent(ink)
    area = (rows.stop - rows.start) * (columns.stop - columns.start)
    small = rescale(ink, min(USUAL_SIDE / np.sqrt(area), 320 / max(ink.shape)))
    page = np.pad(small, MARGIN)
    whole = Box(MARGIN, MARGIN, *size_of(small))
    marks = marks_in(page, size_of(page), 0.03)
    if not marks:
        return None
    best = max(marks, key=lambda mark: mark.score * np.sqrt(mark.box.iou(whole)))
    x, y, w, h = best.box.grown(1, 1) & whole
    box = Box(x - MARGIN, y - MARGIN, w, h).reframed(size_of(small), size_of(ink))
    return Mark(best.kind, box, best.score) if box.area else None

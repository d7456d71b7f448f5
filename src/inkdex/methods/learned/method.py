"""The `learned` method behind the common interface."""

from collections.abc import Sequence

import numpy as np

from inkdex.marks import Box, Kind, Mark
from inkdex.methods.ink import extent, is_dark_around, lift, lift_from_page, without_intruders
from inkdex.methods.interface import Candidate, Probe, Thresholds
from inkdex.methods.learned import ranking, views
from inkdex.methods.learned.detector import find_marks
from inkdex.pixels import Floats, Gray, Ink, shrink

DOUBTFUL = 0.08  # least score of a candidate; a missed mark is lost for good
MOST_CANDIDATES = 12  # doubtful ones stop here; sure ones never do
SAME_PLACE = 0.7  # IoU from which two candidates would give the same picture
MARGIN = 0.0025  # of the page's long side, added round a box since its edges are coarse
PICTURE_SIDE = 288  # pixels, at most
GRAY_STEP = 51  # six levels of gray pack into half the bytes and describe as well
SAME_CUT = 0.9  # IoU from which another cut of a query adds nothing

# From `python -m training.calibrate`.
THRESHOLDS: dict[Kind, Thresholds] = {
    "logo": Thresholds(match=0.7, name=0.7, doubt=0.5, group=0.7),
    "signature": Thresholds(match=0.6, name=0.6, doubt=0.5, group=0.6),
    "stamp": Thresholds(match=0.7, name=0.7, doubt=0.5, group=0.7),
}


class Learned:
    version = "learned-1"
    width = 256
    sure = 0.4
    thresholds = THRESHOLDS

    def detect(self, page: Gray, min_score: float) -> list[Mark]:
        return find_marks(page, min_score)

    def candidates(self, page: Gray) -> list[Candidate]:
        kept: list[Candidate] = []
        margin = max(page.shape) * MARGIN
        for mark in find_marks(page, DOUBTFUL):
            if mark.score < self.sure and len(kept) >= MOST_CANDIDATES:
                break
            if all(mark.box.iou(other.mark.box) < SAME_PLACE for other in kept):
                ink = lift_from_page(page, mark.box, mark.box.grown(margin, margin), PICTURE_SIDE)
                if ink.any():
                    kept.append(Candidate(mark, _picture(ink)))
        return kept

    def describe(self, picture: Gray, kind: Kind) -> Floats:
        return views.embed(views.stored_views(255 - picture, kind))

    def probe(self, crop: Gray) -> Probe | None:
        ink = lift(crop)
        # A dark rim is either a dark page or the logo's own field, so try both.
        negative = [lift(255 - crop)] if is_dark_around(crop) else []
        if not ink.any():
            return None
        found = views.locate(ink)
        cuts = _distinct([ink, without_intruders(ink), _within(ink, found)])
        kind = found.kind if found else "logo"
        vectors = views.query_vectors([*cuts, *negative], kind)
        return Probe(kind, crop, cuts[0], vectors)

    def rank(self, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats) -> Floats:
        return ranking.rank(examples, wrong, rows)


def _picture(ink: Ink) -> Gray:
    levels = np.round(np.arange(256) / GRAY_STEP) * GRAY_STEP
    return np.asarray((255 - levels.astype(np.uint8))[shrink(ink, PICTURE_SIDE)])


def _within(ink: Ink, mark: Mark | None) -> Ink:
    if mark is None:
        return ink
    kept = np.zeros_like(ink)
    mark.box.cut(kept)[:] = mark.box.cut(ink)
    return kept


def _distinct(cuts: list[Ink]) -> list[Ink]:
    """The cuts that differ in extent, trimmed, the last first."""
    kept: dict[Box, Ink] = {}
    for cut in cuts:
        box = extent(cut)
        if cut.any() and all(box.iou(other) < SAME_CUT for other in kept):
            kept[box] = box.grown(2, 2).cut(cut)
    return list(kept.values())[::-1]

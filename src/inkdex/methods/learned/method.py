"""The `learned` method behind the common interface."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np

from inkdex.marks import Box, Kind, Mark
from inkdex.methods.classifiers import nearest_neighbour
from inkdex.methods.ink import (
    dominant_ink,
    extent,
    ink_on_page,
    is_dark_around,
    normalise_background,
    stored_picture,
    without_intruders,
)
from inkdex.methods.interface import Candidate, QueryFeatures
from inkdex.methods.learned import ranking, views
from inkdex.methods.learned.detector import find_marks, locate
from inkdex.methods.learned.manifest import load_manifest
from inkdex.methods.learned.segmentation import signature_ink
from inkdex.methods.spotting.extraction import is_scene
from inkdex.methods.spotting.voting import Voting
from inkdex.pixels import Floats, Ink, Pixels, to_gray, turn

DOUBTFUL = 0.21  # least score of a candidate; a missed mark is lost for good
MOST_CANDIDATES = 12  # doubtful ones stop here; sure ones never do
SAME_PLACE = 0.7  # IoU from which two candidates would give the same picture
MARGIN = 0.0025  # of the page's long side, added round a box since its edges are coarse
PICTURE_SIDE = 288  # pixels, at most
MOST = 0.6  # share of a query's ink that a cut must keep to pass for the whole mark
SAME_CUT = 0.9  # IoU from which another cut of a query adds nothing

MANIFEST = load_manifest()


class Learned(Voting):
    layer = "learned"
    version = MANIFEST.embedder_version
    detector_version = MANIFEST.detector_version
    width = 256
    sure = MANIFEST.sure
    thresholds = MANIFEST.thresholds
    classifiers = MappingProxyType({"nn": nearest_neighbour})

    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        return find_marks(page, min_score).marks

    def candidates(self, page: Pixels) -> list[Candidate]:
        kept: list[Candidate] = []
        margin = max(page.shape) * MARGIN
        # In a photograph the doubtful ones are scenery, and keypoints find the rest.
        found = find_marks(page, self.sure if is_scene(page) else DOUBTFUL)
        for mark in found.marks:
            if mark.score < self.sure and len(kept) >= MOST_CANDIDATES:
                break
            if all(mark.box.iou(other.mark.box) < SAME_PLACE for other in kept):
                reach = mark.box.grown(margin, margin)
                if (ink := ink_on_page(page, mark.box, reach, PICTURE_SIDE, mark.kind)).any():
                    picture = stored_picture(turn(ink, found.turn))
                    strokes = found.strokes.get(mark.box) if mark.kind == "signature" else None
                    kept.append(Candidate(mark, picture, found.turn, strokes))
        return kept

    def describe(self, picture: Pixels, kind: Kind) -> Floats:
        return views.stored_vectors([(_own_ink(picture, kind), kind)])[0]

    def describe_found(self, found: Sequence[Candidate]) -> list[Floats]:
        return views.stored_vectors([(_ink_of(one), one.mark.kind) for one in found])

    def describe_query(self, crop: Pixels) -> QueryFeatures | None:
        gray = to_gray(crop)
        ink = normalise_background(gray)
        # A dark rim is either a dark page or the logo's own field, so try both.
        negative = [normalise_background(255 - gray)] if is_dark_around(gray) else []
        if not ink.any():
            return None
        found = locate(ink)
        kind, alone, cuts = "logo" if found is None else found.kind, extent(ink), [ink]
        if found:
            cleaned = without_intruders(ink, found.box)
            boxed = np.zeros_like(ink)
            found.box.cut(boxed)[:] = found.box.cut(ink)
            if _holds_most(cleaned, ink):
                alone, cuts = extent(cleaned), [cleaned, ink]
            if _holds_most(boxed, ink) or found.score >= self.sure:
                cuts.append(boxed)
        cuts = _distinct(cuts)
        if kind == "signature":
            cuts = [signature_ink(crop), cuts[0]]
        elif kind == "stamp" and crop.ndim == 3:
            # As it is stored, but a fax has the other inks too.
            ink = normalise_background(dominant_ink(crop))
            cuts = [*_distinct([ink]), *cuts]
        vectors = views.query_vectors([*cuts, *negative], kind)
        return QueryFeatures(kind, crop, alone.grown(2, 2).cut(ink), vectors)

    def pooled(self, examples: Sequence[Floats], kind: Kind) -> Sequence[Floats]:
        # Signatures scatter round the signer's habit, whereas a second logo is another design.
        return ranking.towards_mean(examples) if kind == "signature" else examples

    def rank(
        self, examples: Sequence[Floats], weights: Floats, rows: Floats, scores: Floats
    ) -> Floats:
        return ranking.rank(examples, weights, rows, np.minimum(scores / self.sure, 1))


def _own_ink(picture: Pixels, kind: Kind) -> Ink:
    return signature_ink(picture) if kind == "signature" else 255 - to_gray(picture)


def _ink_of(found: Candidate) -> Ink:
    return _own_ink(found.picture, found.mark.kind) if found.isolated is None else found.isolated


def _holds_most(part: Ink, ink: Ink) -> bool:
    return bool(part.sum() >= MOST * ink.sum())


def _distinct(cuts: list[Ink]) -> list[Ink]:
    """The cuts that differ in extent, trimmed."""
    kept: dict[Box, Ink] = {}
    for cut in cuts:
        box = extent(cut)
        if cut.any() and all(box.iou(other) < SAME_CUT for other in kept):
            kept[box] = box.grown(2, 2).cut(cut)
    return list(kept.values())

"""The frame of a published method: find boxes, and describe each with one fixed list of numbers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

import numpy as np

from inkdex.marks import Kind, Mark
from inkdex.methods.feedback import judged
from inkdex.methods.ink import extent, lift, stored_picture
from inkdex.methods.interface import Candidate, Probe, Thresholds
from inkdex.methods.published.fitted import fitted, squared_distances, standardised
from inkdex.methods.published.regions import find_regions
from inkdex.pixels import Floats, Gray, Pixels, shrink, to_gray

PICTURE_SIDE = 256  # pixels, at most
MOST_CANDIDATES = 6  # on a page


class Recogniser(ABC):
    thresholds: ClassVar[Mapping[Kind, Thresholds]]
    layer: str
    spotter = None
    sure = 0.3
    doubtful = 0.04
    """The least score of a candidate."""

    @property
    def describer(self) -> Self:
        return self

    @abstractmethod
    def detect(self, page: Pixels, min_score: float) -> list[Mark]: ...

    @abstractmethod
    def describe(self, picture: Gray, kind: Kind) -> Floats: ...

    def candidates(self, page: Pixels) -> list[Candidate]:
        page = to_gray(page)
        marks = self.detect(page, self.doubtful)
        marks = [
            mark for n, mark in enumerate(marks) if n < MOST_CANDIDATES or mark.score >= self.sure
        ]
        inks = (lift(shrink(mark.box.grown(2, 2).cut(page), PICTURE_SIDE)) for mark in marks)
        return [
            Candidate(mark, stored_picture(ink))
            for mark, ink in zip(marks, inks, strict=True)
            if ink.any()
        ]

    def pooled(self, examples: Sequence[Floats], kind: Kind) -> Sequence[Floats]:
        """The papers leave that to their classifiers."""
        return examples

    def probe(self, crop: Gray) -> Probe | None:
        ink, kind = lift(shrink(crop, PICTURE_SIDE)), next(iter(self.thresholds))
        if not ink.any():
            return None
        return Probe(
            kind, crop, extent(ink).grown(2, 2).cut(ink), self.describe(stored_picture(ink), kind)
        )


class RegionRecogniser(Recogniser):
    """Finds large regions, and ranks by the distance between their standardised features."""

    @abstractmethod
    def features(self, picture: Gray) -> Floats: ...

    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        return find_regions(to_gray(page), self.thresholds.keys(), min_score)

    def describe(self, picture: Gray, kind: Kind) -> Floats:
        return standardised(self.features(picture)[None], fitted(self.layer))

    def similarity(self, queries: Floats, rows: Floats) -> Floats:
        """1 for equal features, falling with their root mean square difference."""
        return np.asarray(np.exp(-np.sqrt(squared_distances(queries, rows) / rows.shape[1])))

    def rank(
        self, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats, scores: Floats
    ) -> Floats:
        return judged(self.similarity, examples, wrong, rows)

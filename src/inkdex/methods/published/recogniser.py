"""The base of the published methods that find boxes, and describe each with one vector."""

from abc import abstractmethod

import numpy as np

from inkdex.marks import Kind, Mark
from inkdex.methods.ink import extent, normalise_background
from inkdex.methods.interface import Candidate, Method, QueryFeatures
from inkdex.methods.published.fitted import fitted, squared_distances, standardised
from inkdex.methods.published.regions import find_regions
from inkdex.pixels import Floats, Gray, Pixels, shrink, to_gray

PICTURE_SIDE = 256  # pixels, at most
MOST_CANDIDATES = 6  # on a page


class Recogniser(Method):
    detector_version = "regions-2"
    sure = 0.3
    doubtful = 0.04
    """The least score of a candidate."""

    @abstractmethod
    def describe_gray(self, picture: Gray) -> Floats:
        """(1, width) for a dark mark on white paper."""

    def describe(self, picture: Pixels, kind: Kind) -> Floats:
        return self.describe_gray(to_gray(picture))

    def candidates(self, page: Pixels) -> list[Candidate]:
        found = []
        for n, mark in enumerate(self.detect(to_gray(page), self.doubtful)):
            if n < MOST_CANDIDATES or mark.score >= self.sure:
                crop = shrink(mark.box.grown(2, 2).cut(page), PICTURE_SIDE)
                if (ink := normalise_background(to_gray(crop))).any():
                    found.append(Candidate(mark, 255 - ink))
        return found

    def describe_query(self, crop: Pixels) -> QueryFeatures | None:
        if not (ink := normalise_background(to_gray(shrink(crop, PICTURE_SIDE)))).any():
            return None
        kind, alone = next(iter(self.thresholds)), extent(ink).grown(2, 2).cut(ink)
        return QueryFeatures(kind, crop, alone, self.describe_gray(255 - ink))


class RegionRecogniser(Recogniser):
    """Finds large regions, and ranks by the distance between their standardised features."""

    @abstractmethod
    def features(self, picture: Gray) -> Floats: ...

    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        return find_regions(to_gray(page), self.thresholds.keys(), min_score)

    def describe_gray(self, picture: Gray) -> Floats:
        return standardised(self.features(picture)[None], fitted(self.layer))

    def similarity(self, queries: Floats, rows: Floats) -> Floats:
        """1 for equal features, falling with their root mean square difference."""
        return np.asarray(np.exp(-np.sqrt(squared_distances(queries, rows) / rows.shape[1])))

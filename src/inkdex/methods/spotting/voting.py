"""Spots a reference by letting loose matches vote on its pose. It is made for photographs."""

import numpy as np

from inkdex.methods.interface import Method
from inkdex.methods.spotting.extraction import Extractor, is_scene
from inkdex.methods.spotting.geometry import MOST_PAIRS, Spot, apart, crowds, nearest, placed
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats, Gray

CANDIDATES = 2  # matches for each keypoint, since a logo may occur twice or repeat its letters
RATIO = 0.92  # of a candidate's distance to that of the next after all the candidates
FURTHEST = 0.62  # distance between unit RootSIFT vectors that can still be a match
MOST_INSTANCES = 4
SLANTS = ((1, 1), (0.55, 1))  # a logo on a wall or a can is mostly narrowed
SURE = 12  # matches that make an instance certain; hatching can find 9 in a busy texture


def loose_matches(likeness: Floats) -> tuple[Floats, Floats]:
    """Rows and columns of the likeliest pairs, best first."""
    columns, distances = nearest(likeness, CANDIDATES + 1)
    ratios = distances[:, :-1] / (distances[:, -1:] + 1e-6)
    rows, ranks = np.nonzero((ratios < RATIO) & (distances[:, :-1] < FURTHEST))
    best = np.argsort(ratios[rows, ranks])[:MOST_PAIRS]
    return rows[best], columns[rows, ranks][best]


def vote(reference: Points, page: Points, projective: bool) -> list[Spot]:
    """The poses on which most loose matches agree."""
    rows, columns = loose_matches(reference.sift @ page.sift.T)
    ours, theirs = reference[rows], page[columns]
    agreeing = crowds(ours, theirs, MOST_INSTANCES)
    return apart(placed(ours[c], theirs[c], len(reference), projective) for c in agreeing)


class Voting(Method):
    """The keypoint half of the default method. Only photographs get keypoints."""

    expands = True
    _extractor = Extractor(detail=1.5)

    def extract(self, page: Gray) -> Points | None:
        return self._extractor.of_photo(page) if is_scene(page) else None

    def references(self, crop: Gray) -> list[Points]:
        views = [self._extractor.of_crop(crop, slant) for slant in SLANTS]
        return [*views, views[0].inverted()]

    def spot(self, reference: Points, page: Points) -> list[Spot]:
        return vote(reference, page, projective=True)

    def strength(self, spot: Spot) -> float:
        return len(spot.places) / SURE

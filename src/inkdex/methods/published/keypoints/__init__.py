"""Logo spotting on the non-text layer (after Le and others, 2014 and 2015)."""

from inkdex.methods.published.keypoints.matching import (
    clusters,
    exact_neighbours,
    tree_neighbours,
    two_stage,
)
from inkdex.methods.spotting.extraction import Extractor
from inkdex.methods.spotting.geometry import Spot, apart, placed
from inkdex.methods.spotting.method import Spotting
from inkdex.methods.spotting.points import Points

HOLDS = 0.025  # share of the query's keypoints that must match, as in the paper
FEWEST = 8  # matches; a small query's share is met by chance


class Keypoints(Spotting):
    neighbours = staticmethod(exact_neighbours)

    def spot(self, reference: Points, page: Points) -> list[Spot]:
        rows, columns = two_stage(reference, page, *self.neighbours(reference, page))
        ours, theirs = reference[rows], page[columns]
        spots = (
            placed(ours[cluster], theirs[cluster], len(reference), True)
            for cluster in clusters(ours, theirs)
        )
        return apart(spots)

    def strength(self, spot: Spot) -> float:
        return min(spot.share / HOLDS, len(spot.places) / FEWEST)


class WithTrees(Keypoints):
    neighbours = staticmethod(tree_neighbours)


class WholePage(Keypoints):
    layer = "keypoints-page"
    extractor = Extractor(remove_text=None)

"""Logo spotting on the non-text layer (after Le and others, 2014 and 2015)."""

from inkdex.methods.published.keypoints.matching import (
    exact_neighbours,
    tree_neighbours,
    two_stage,
)
from inkdex.methods.spotting.extraction import Extractor
from inkdex.methods.spotting.geometry import Spot, apart, crowds, placed
from inkdex.methods.spotting.method import Spotting
from inkdex.methods.spotting.points import Points

MATCHED_SHARE = 0.025  # of the query's keypoints that must match, as in the paper
MOST_CLUSTERS = 3  # on a page, densest first
FEWEST_MATCHES = 8  # a small query's share is met by chance


class Keypoints(Spotting):
    expands = True
    neighbours = staticmethod(exact_neighbours)

    def spot(self, reference: Points, page: Points) -> list[Spot]:
        rows, columns = two_stage(reference, page, *self.neighbours(reference, page))
        ours, theirs = reference[rows], page[columns]
        spots = (
            placed(ours[cluster], theirs[cluster], len(reference), True, for_homography=4)
            for cluster in crowds(ours, theirs, MOST_CLUSTERS)
        )
        return apart(spots)

    def strength(self, spot: Spot) -> float:
        return min(spot.share / MATCHED_SHARE, len(spot.places) / FEWEST_MATCHES)


class WithTrees(Keypoints):
    neighbours = staticmethod(tree_neighbours)


class WholePage(Keypoints):
    layer = "keypoints-page"
    extractor = Extractor(remove_text=None)

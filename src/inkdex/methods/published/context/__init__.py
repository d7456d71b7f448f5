"""Logos by context-dependent similarity (Bharathidevi and others)."""

from inkdex.methods.published.context.corners import corner_points
from inkdex.methods.published.context.similarity import context_matches
from inkdex.methods.spotting.extraction import Extractor
from inkdex.methods.spotting.geometry import Spot, apart, placed
from inkdex.methods.spotting.method import Spotting
from inkdex.methods.spotting.points import Points
from inkdex.methods.spotting.voting import vote
from inkdex.pixels import Gray

TAU = 0.03  # share of the reference's keypoints that must match
FEWEST = 9  # matches; a small reference's share is met by chance


class Context(Spotting):
    def references(self, crop: Gray) -> list[Points]:
        points = self.extractor.of_crop(crop)
        return [points, points.inverted()]

    def regions(self, reference: Points, page: Points) -> list[Points]:
        """The page's keypoints around each place where the reference may lie."""
        boxes = [guess.box for guess in vote(reference, page, projective=False)]
        return [page.within(box.grown(box.w / 8, box.h / 8)) for box in boxes]

    def spot(self, reference: Points, page: Points) -> list[Spot]:
        spots = []
        for region in self.regions(reference, page):
            rows, columns = context_matches(reference, region)
            spots.append(placed(reference[rows], region[columns], len(reference), True))
        return apart(spots)

    def strength(self, spot: Spot) -> float:
        return min(spot.share / TAU, len(spot.places) / FEWEST)


class WithCorners(Context):
    layer = "corners"
    extractor = Extractor(find=corner_points)

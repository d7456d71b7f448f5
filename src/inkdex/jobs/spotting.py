"""Looks for a crop among stored keypoints, verifying only a shortlist of pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from inkdex.locations import Location, is_below
from inkdex.marks import Box, Size
from inkdex.methods.interface import Spotter
from inkdex.methods.spotting.extraction import MOST_IN_CROP
from inkdex.methods.spotting.geometry import Spot, apart
from inkdex.methods.spotting.points import FEWEST_POINTS, Points
from inkdex.store.keypoints import KeypointIndex
from inkdex.store.records import Place

PATIENCE = 20  # pages without a match, in a row, after which the shortlist is dropped
BATCH = 5  # pages fetched at a time
EXPANSIONS = 3  # matches that are searched for in turn
ITSELF = 0.6  # share of matched keypoints from which an instance is the query's own source
HEARSAY = 0.75  # factor on the strength of what only such an instance finds


@dataclass(frozen=True, eq=False)
class Sighting:
    """The instances on one page, best first. A strength of 1 or more is a match."""

    place: Place
    points: Points
    spots: list[Spot]
    strength: float


def box_on_page(spot: Spot, points: Points, page_size: Size) -> Box:
    return spot.box.reframed(points.frame, page_size) & Box(0, 0, *page_size)


def score_of(strength: float, threshold: float) -> float:
    """A strength on a method's scale of scores, where `threshold` is the least match."""
    return float(threshold * strength**0.5 if strength < 1 else 1 - (1 - threshold) / strength**0.5)


def instances(spotter: Spotter, references: Iterable[Points], page: Points) -> list[Spot]:
    """Every instance of any of a mark's views on one page."""
    usable = (view for view in references if min(len(view), len(page)) >= FEWEST_POINTS)
    return apart([spot for view in usable for spot in spotter.spot(view, page)])


def sightings(
    spotter: Spotter, index: KeypointIndex, references: Sequence[Points], folder: Location | None
) -> list[Sighting]:
    best: dict[Place, Sighting] = {}

    def look(views: Iterable[Points], credit: float) -> None:
        for view in views:
            for seen in _verified(spotter, index, view, credit, folder):
                earlier = best.get(seen.place, seen)
                spots = (
                    apart(earlier.spots + seen.spots)
                    if credit == 1 or seen.strength > earlier.strength
                    else earlier.spots
                )
                best[seen.place] = replace(
                    seen, spots=spots, strength=max(seen.strength, earlier.strength)
                )

    look(references, 1)
    if spotter.expands:
        sure = [s for s in best.values() if s.strength >= 1 and s.spots[0].share < ITSELF]
        look(
            [_as_reference(s) for s in sorted(sure, key=lambda s: -s.strength)[:EXPANSIONS]],
            HEARSAY,
        )
    return list(best.values())


def _verified(
    spotter: Spotter, index: KeypointIndex, view: Points, credit: float, folder: Location | None
) -> Iterator[Sighting]:
    shortlist, missed = index.shortlist(view.sift) if len(view) >= FEWEST_POINTS else [], 0
    for start in range(0, len(shortlist), BATCH):
        for stored in index.fetch(shortlist[start : start + BATCH]):
            if folder and not is_below(stored.place.path, folder):
                continue
            page = Points.from_bytes(stored.blob)
            spots = instances(spotter, [view], page)
            strength = credit * max(map(spotter.strength, spots), default=0)
            missed = 0 if strength >= 1 else missed + 1
            if spots:
                yield Sighting(stored.place, page, spots, strength)
        if missed >= PATIENCE:
            return


def _as_reference(seen: Sighting) -> Points:
    box = seen.spots[0].box
    inside = seen.points.within(box)[:MOST_IN_CROP]
    return replace(inside, frame=(box.w, box.h), places=inside.places - complex(box.x, box.y))

"""Finds a query among pages' keypoints: shortlist by votes, then verify geometrically."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from inkdex.marks import Box, Size
from inkdex.matching.decision import keypoint_score, same_mark
from inkdex.matching.index import Index
from inkdex.methods.interface import Method
from inkdex.methods.spotting.extraction import MOST_IN_CROP
from inkdex.methods.spotting.geometry import Spot, apart
from inkdex.methods.spotting.points import FEWEST_POINTS, Points
from inkdex.store.records import Place
from inkdex.store.vectors import Scope

NEIGHBOURS = 64  # that each query keypoint votes for at first
CROWDED = 0.9  # share of that number of matches and copies, from which the shortlist is widened
MOST_MISSES = 20  # pages without a match, in a row, after which the shortlist is dropped
BATCH = 5  # pages fetched at a time
EXPANSIONS = 3  # matches that are searched for in turn
OWN_SOURCE = 0.6  # share of matched keypoints from which an instance is the query's own source
EXPANSION_PENALTY = 0.75  # factor on the strength of what only an expanded query finds


@dataclass(frozen=True, eq=False)
class Instances:
    """Where a query's keypoints were found on one page."""

    spots: list[Spot]
    """Best first."""
    frame: Size
    """In which the spots are measured."""
    score: float
    """Of the best."""
    as_query: Points
    """The page's own keypoints within the best."""


def box_on_page(spot: Spot, frame: Size, page_size: Size) -> Box:
    return spot.box.reframed(frame, page_size) & Box(0, 0, *page_size)


def spot_score(method: Method, spot: Spot, factor: float = 1) -> float:
    return keypoint_score(method, factor * method.strength(spot))


def find_spots(method: Method, references: Iterable[Points], page: Points) -> list[Spot]:
    """Every instance of any of a mark's views on one page, best first."""
    usable = (view for view in references if min(len(view), len(page)) >= FEWEST_POINTS)
    return apart([spot for view in usable for spot in method.spot(view, page)])


def search_keypoints(
    index: Index, references: Sequence[Points], scope: Scope
) -> dict[Place, Instances]:
    best: dict[Place, Instances] = {}

    def look_for(views: Iterable[Points], factor: float) -> None:
        for view in views:
            for place, found in _verified(index, view, factor, scope):
                earlier = best.setdefault(place, found)
                if earlier is not found and (factor == 1 or found.score > earlier.score):
                    better = max(earlier, found, key=lambda instances: instances.score)
                    best[place] = replace(better, spots=apart(earlier.spots + found.spots))

    look_for(references, 1)
    if index.method.expands:
        strong = [
            found.as_query
            for found in sorted(best.values(), key=lambda found: -found.score)
            if same_mark(index.method, "logo", found.score) and found.spots[0].share < OWN_SOURCE
        ]
        look_for(list(dict.fromkeys(strong))[:EXPANSIONS], EXPANSION_PENALTY)
    return best


def _verified(
    index: Index, view: Points, factor: float, scope: Scope
) -> Iterator[tuple[Place, Instances]]:
    """Verify a shortlist until it stops giving matches. Identical pages are verified once.

    Matches and copies use up each keypoint's neighbours, so many of them lengthen the shortlist.
    """
    by_content: dict[int, Instances | None] = {}
    fetched: set[int] = set()
    neighbours, crowd = NEIGHBOURS, 0
    while len(view) >= FEWEST_POINTS:
        pages = [p for p in index.keypoints.shortlist(view.sift, neighbours) if p not in fetched]
        misses = 0
        for start in range(0, len(pages), BATCH):
            fetched.update(batch := pages[start : start + BATCH])
            for stored in index.keypoints.fetch(batch):
                if not scope.holds(stored.place.path):
                    continue
                if not (is_copy := (content := hash(stored.blob)) in by_content):
                    by_content[content] = _instances(index.method, view, stored.blob, factor)
                found = by_content[content]
                is_match = found is not None and same_mark(index.method, "logo", found.score)
                misses = 0 if is_match else misses + (not is_copy)
                crowd += is_match or is_copy
                if found:
                    yield stored.place, found
            if misses >= MOST_MISSES:
                break
        if crowd < CROWDED * neighbours:
            return
        neighbours *= 4


def _instances(method: Method, view: Points, blob: bytes, factor: float) -> Instances | None:
    page = Points.from_bytes(blob)
    if not (spots := find_spots(method, [view], page)):
        return None
    box = spots[0].box
    inside = page.within(box)[:MOST_IN_CROP]
    as_query = replace(inside, frame=(box.w, box.h), places=inside.places - complex(box.x, box.y))
    score = max(spot_score(method, spot, factor) for spot in spots)
    return Instances(spots, page.frame, score, as_query)

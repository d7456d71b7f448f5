"""Ranks an index for a query: shortlist, re-rank, decide."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from inkdex.errors import NotFoundError
from inkdex.locations import Location
from inkdex.marks import KINDS, Box, Kind, Size
from inkdex.matching.decision import same_mark
from inkdex.matching.index import Index
from inkdex.matching.keypoints import Instances, box_on_page, search_keypoints, spot_score
from inkdex.methods.feedback import nearest
from inkdex.methods.interface import QueryFeatures
from inkdex.pixels import Floats, to_gray
from inkdex.store.records import Place
from inkdex.store.vectors import Scope, Shortlist

SHORTLIST = 600  # vectors that are re-ranked, at the least
NEAR_MISSES = 5  # hits after the last match, when no number is asked for
VOTERS = 5  # best hits whose kinds decide the query's
SAME_PLACE = 0.5  # share of the smaller box from which two matches on a page are one


@dataclass(frozen=True)
class Hit:
    query: str
    rank: int
    path: Location
    page: int
    page_size: Size
    kind: Kind
    box: Box
    score: float
    match: bool
    mark: int | None
    """The id by which feedback refers to this hit. None if keypoints found it."""
    instances: list[Box]
    """The best place on the page, and any other that matches."""
    file: int
    """The id by which `Archive.page` and `Archive.original` refer to the file."""
    _keypoints: Instances | None = field(default=None, repr=False, compare=False)

    @property
    def keypoints(self) -> Instances | None:
        """The matched keypoints, if they found this hit."""
        return self._keypoints


@dataclass(frozen=True)
class Request:
    top: int | None = None
    """The number of hits. None asks for every match, and a few near misses."""
    scope: Scope = field(default_factory=Scope)
    right: Sequence[int] = ()
    """The ids of marks that the user has called right."""
    wrong: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Ranking:
    """A shortlist, best first, with the score and the decision for each of its vectors."""

    shortlist: Shortlist
    scores: Floats
    matches: NDArray[np.bool]


def rank_pages(
    index: Index, label: str, marks: Sequence[Sequence[QueryFeatures]], request: Request
) -> list[Hit]:
    """One hit for each page, matches first. `marks` holds the examples of each mark to look for."""
    hits: list[Hit] = []
    for examples in marks:
        hits += _vector_hits(index, examples, request)
        hits += _keypoint_hits(index, examples, request.scope)
    best: dict[tuple[int, int], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (not hit.match, -hit.score)):
        best.setdefault((hit.file, hit.page), hit)
    ranked = list(best.values())[: request.top or sum(h.match for h in best.values()) + NEAR_MISSES]
    return [replace(hit, query=label, rank=rank) for rank, hit in enumerate(ranked, 1)]


def rank_marks(index: Index, examples: Sequence[Floats], request: Request) -> Ranking:
    """Rank the stored marks. The shortlist grows until it holds all that was asked for."""
    method, stored, count = index.method, index.vectors, SHORTLIST
    examples = [*examples, *_vectors_of(index, request.right)]
    wrong = _vectors_of(index, request.wrong)
    likeness = partial(nearest, method.similarity, examples)
    while len(shortlist := stored.nearest(np.vstack(examples), likeness, count, request.scope)):
        scores = method.rank(examples, wrong, shortlist.rows, shortlist.scores).astype(float)
        scores[np.isin(shortlist.marks, request.right)] = 1
        scores[np.isin(shortlist.marks, request.wrong)] = -1
        order = np.argsort(-scores, kind="stable")
        shortlist, scores = shortlist[order], scores[order]
        kind = request.scope.kind or _voted_kind(shortlist, scores)
        matches = same_mark(method, kind, scores, among=len(stored))
        pages = len(set(shortlist.pages.tolist()))
        enough = pages >= request.top if request.top else matches.sum() <= count / 2
        if enough or len(shortlist) < count:
            return Ranking(shortlist, scores, matches)
        count *= 4
    return Ranking(shortlist, np.zeros(0), np.zeros(0, bool))


def _vectors_of(index: Index, marks: Sequence[int]) -> list[Floats]:
    found = index.vectors.of_marks(marks).by_mark() if marks else {}
    if unknown := [mark for mark in marks if mark not in found]:
        raise NotFoundError(
            f"The index has no mark {unknown[0]}. Take the id from a search's hits."
        )
    return list(found.values())


def _voted_kind(shortlist: Shortlist, scores: Floats) -> Kind:
    """Marks seen on their pages tell their kind better than a crop does."""
    votes = np.bincount(shortlist.kinds[:VOTERS], scores[:VOTERS].clip(0.01) ** 4)
    return KINDS[int(votes.argmax())]


def _vector_hits(
    index: Index, examples: Sequence[QueryFeatures], request: Request
) -> Iterator[Hit]:
    """The best mark of each of the best pages."""
    ranking = rank_marks(index, [example.vectors for example in examples], request)
    marks, pages = ranking.shortlist.marks, ranking.shortlist.pages
    best = np.sort(np.unique(pages, return_index=True)[1])
    best = best[: request.top or ranking.matches.sum() + NEAR_MISSES]
    matching = marks[ranking.matches & np.isin(pages, pages[best])].tolist()
    stored = index.lookup.marks({*marks[best].tolist(), *matching})
    boxes: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for mark in filter(None, map(stored.get, matching)):
        others = boxes[mark.file, mark.page]
        if all(mark.box.overlap(other) < SAME_PLACE for other in others):
            others.append(mark.box)
    for row in best:
        if found := stored.get(marks[row]):  # another process may have just removed it
            instances = boxes.get((found.file, found.page), [found.box])
            hit = _hit(found, found.kind, ranking.scores[row], ranking.matches[row], instances)
            yield replace(hit, mark=found.id)


def _keypoint_hits(index: Index, examples: Sequence[QueryFeatures], scope: Scope) -> Iterator[Hit]:
    if scope.kind not in (None, "logo") or not index.keypoints:
        return
    method = index.method
    references = [view for one in examples for view in method.references(to_gray(one.crop))]
    for place, found in search_keypoints(index, references, scope.folder).items():
        best, *others = found.spots
        spots = [best, *(s for s in others if same_mark(method, "logo", spot_score(method, s)))]
        boxes = [box_on_page(spot, found.frame, place.page_size) for spot in spots]
        hit = _hit(place, "logo", found.score, same_mark(method, "logo", found.score), boxes)
        yield replace(hit, _keypoints=replace(found, spots=spots))


def _hit(place: Place, kind: Kind, score: float, match: bool, boxes: list[Box]) -> Hit:
    """Without its query and rank."""
    where, score = (place.path, place.page, place.page_size), round(float(score), 4)
    return Hit("", 0, *where, kind, boxes[0], score, bool(match), None, boxes, place.file)

"""Ranks an index for a query: shortlist, re-rank, decide."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from inkdex.locations import Location
from inkdex.marks import KINDS, Box, Kind, Size
from inkdex.matching.checking import Sample, check_shortlist, stored_samples
from inkdex.matching.decision import same_mark
from inkdex.matching.examples import usable_examples
from inkdex.matching.feedback import Request, StoredFeedback
from inkdex.matching.index import Index
from inkdex.matching.keypoints import Instances, box_on_page, search_keypoints, spot_score
from inkdex.matching.naming import BY_KEYPOINTS, current_names
from inkdex.methods.feedback import feedback_weights, nearest
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.pixels import Floats, Pixels, from_png, to_gray
from inkdex.store.records import Place, StoredMark
from inkdex.store.vectors import Mask, Scope, Shortlist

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
    same_picture: StoredMark | None = None
    """Another hit that is the very same signature picture, in a different document."""
    keypoints: Instances | None = field(default=None, repr=False, compare=False)
    """The matched keypoints, if they found this hit."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """A shortlist, best first, with the score and the decision for each of its marks."""

    shortlist: Shortlist
    scores: Floats
    matches: Mask


def rank_pages(
    index: Index, label: str, marks: Sequence[Sequence[QueryFeatures]], request: Request
) -> list[Hit]:
    """One hit for each page, matches first. `marks` holds the examples of each mark to look for."""
    feedback, hits = StoredFeedback(index), list[Hit]()
    for examples in marks:
        found = [*_vector_hits(index, examples, feedback.added_to(request, examples[0]))]
        # Keypoints find only logos. A script logo can pass for a signature, but matches none.
        if not any(hit.match and hit.kind == examples[0].kind == "signature" for hit in found):
            found += _keypoint_hits(index, [example.crop for example in examples], request.scope)
        hits += found
    return _best_of_each_page(hits, label, request.top)


def pages_with_name(index: Index, name: str, top: int | None, scope: Scope) -> list[Hit]:
    """The pages whose marks have a name, all as matches. Photographs are searched for its logos."""
    scores = {
        named.mark: named.score for named in current_names(index).marks_of(name, index.layer())
    }
    in_scope = index.vectors.of_marks(scores, scope).marks.tolist()
    by_page: dict[tuple[int, int], list[StoredMark]] = defaultdict(list)
    for mark in sorted(index.lookup.marks(set(in_scope)).values(), key=lambda m: -scores[m.id]):
        by_page[mark.file, mark.page].append(mark)
    hits = [
        replace(
            _hit(best, best.kind, scores[best.id], True, _distinct([best, *rest])), mark=best.id
        )
        for best, *rest in by_page.values()
    ]
    logos = [
        from_png(index.names.png(e.id)) for e in usable_examples(index, name) if e.kind == "logo"
    ]
    hits += (hit for hit in _keypoint_hits(index, logos, scope, BY_KEYPOINTS) if hit.match)
    return _best_of_each_page(hits, name, top)


def _best_of_each_page(hits: Sequence[Hit], label: str, top: int | None) -> list[Hit]:
    best: dict[tuple[int, int], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (not hit.match, -hit.score)):
        best.setdefault((hit.file, hit.page), hit)
    ranked = list(best.values())[: top or sum(h.match for h in best.values()) + NEAR_MISSES]
    return [replace(hit, query=label, rank=rank) for rank, hit in enumerate(ranked, 1)]


def rank_marks(index: Index, samples: Sequence[Sample], request: Request) -> Ranking:
    """Rank the stored marks. The shortlist grows until it holds all that was asked for."""
    method, stored, count = index.method, index.vectors, SHORTLIST
    samples = [*samples, *stored_samples(index, request.right)]
    examples = [sample.vectors for sample in samples]
    wrong = [sample.vectors for sample in stored_samples(index, request.wrong)]
    likeness = partial(nearest, method.similarity, examples)
    while len(shortlist := stored.nearest(np.vstack(examples), likeness, count, request.scope)):
        weights = feedback_weights(
            method.similarity, examples, wrong, shortlist.rows, shortlist.marks
        )
        scores = method.rank(examples, weights, shortlist.rows, shortlist.scores).astype(float)
        scores[np.isin(shortlist.marks, request.right)] = 1
        scores[np.isin(shortlist.marks, request.wrong)] = -1
        order, is_all = np.argsort(-scores, kind="stable"), len(shortlist) < count
        order = order[~np.isin(shortlist.marks[order], list(request.dismissed))]
        shortlist, scores = shortlist[order], scores[order]
        kind = request.scope.kind or _voted_kind(method, shortlist, scores)
        matches = same_mark(method, kind, scores, among=len(stored))
        pages = len(set(shortlist.pages.tolist()))
        if is_all or (pages >= request.top if request.top else matches.sum() <= count / 2):
            shortlist, scores = check_shortlist(index, samples, kind, shortlist, scores)
            return Ranking(shortlist, scores, same_mark(method, kind, scores, among=len(stored)))
        count *= 4
    return Ranking(shortlist, np.zeros(0), np.zeros(0, bool))


def _voted_kind(method: Method, shortlist: Shortlist, scores: Floats) -> Kind:
    """Marks seen on their pages tell their kind better than a crop does."""
    votes = np.bincount(shortlist.kinds[:VOTERS], scores[:VOTERS].clip(0.01) ** 4, len(KINDS))
    return max(method.thresholds, key=lambda kind: votes[KINDS.index(kind)])


def _vector_hits(
    index: Index, examples: Sequence[QueryFeatures], request: Request
) -> Iterator[Hit]:
    """The best mark of each of the best pages."""
    ranking = rank_marks(index, [*map(Sample.of_query, examples)], request)
    marks, pages = ranking.shortlist.marks, ranking.shortlist.pages
    best = np.sort(np.unique(pages, return_index=True)[1])
    best = best[: request.top or ranking.matches.sum() + NEAR_MISSES]
    matching = marks[ranking.matches & np.isin(pages, pages[best])].tolist()
    stored = index.lookup.marks({*marks[best].tolist(), *matching})
    by_page: dict[tuple[int, int], list[StoredMark]] = defaultdict(list)
    for mark in filter(None, map(stored.get, matching)):
        by_page[mark.file, mark.page].append(mark)
    for row in best:
        if found := stored.get(marks[row]):  # another process may have just removed it
            instances = _distinct([found, *by_page[found.file, found.page]])
            hit = _hit(found, found.kind, ranking.scores[row], ranking.matches[row], instances)
            yield replace(hit, mark=found.id)


def _distinct(marks: Sequence[StoredMark]) -> list[Box]:
    """Their boxes, without second readings of one place."""
    boxes: list[Box] = []
    for mark in marks:
        if all(mark.box.overlap(other) < SAME_PLACE for other in boxes):
            boxes.append(mark.box)
    return boxes


def _keypoint_hits(
    index: Index, crops: Sequence[Pixels], scope: Scope, certainty: float = 0
) -> Iterator[Hit]:
    if scope.kind not in (None, "logo") or not index.keypoints:
        return
    method = index.method
    is_match = partial(same_mark, method, "logo", certainty=certainty)
    references = [view for crop in crops for view in method.references(to_gray(crop))]
    for place, found in search_keypoints(index, references, scope).items():
        best, *others = found.spots
        spots = [best, *(spot for spot in others if is_match(spot_score(method, spot)))]
        boxes = [box_on_page(spot, found.frame, place.page_size) for spot in spots]
        hit = _hit(place, "logo", found.score, is_match(found.score), boxes)
        yield replace(hit, keypoints=replace(found, spots=spots))


def _hit(place: Place, kind: Kind, score: float, match: bool, boxes: list[Box]) -> Hit:
    """Without its query and rank."""
    where, score = (place.path, place.page, place.page_size), round(float(score), 4)
    return Hit("", 0, *where, kind, boxes[0], score, bool(match), None, boxes, place.file)

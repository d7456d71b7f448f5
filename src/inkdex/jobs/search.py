"""Ranks an index's pages for a query."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from inkdex.errors import NotFoundError, UsageError
from inkdex.jobs.queries import Query, read_example, read_query
from inkdex.jobs.spotting import Sighting, box_on_page, score_of, sightings
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import KINDS, Box, Kind, Size
from inkdex.methods import load_describer
from inkdex.methods.feedback import nearest
from inkdex.methods.interface import Method, Probe
from inkdex.pixels import Floats
from inkdex.runtime.batches import Reader
from inkdex.store.records import Place
from inkdex.store.vectors import Scope, Shortlist

SHORTLIST = 600  # vectors ranked exactly, at the least
NEAR_MISSES = 5  # hits after the last match, when no number is asked for
VOTERS = 5  # best hits whose kinds decide the query's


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
    """The id by which `Archive.page` and `Archive.open` refer to the file."""
    _sighting: Sighting | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Request:
    """`right` and `wrong` are the ids of marks that the user has judged."""

    top: int | None = None
    scope: Scope = field(default_factory=Scope)
    right: Sequence[int] = ()
    wrong: Sequence[int] = ()

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise UsageError("Ask for at least one hit.")
        if set(self.right) & set(self.wrong):
            raise UsageError("A hit cannot be both right and wrong.")


@dataclass(frozen=True, eq=False)
class Sought:
    label: str
    marks: list[list[Probe]]
    """The examples of each."""


def read_sought(
    queries: Sequence[Query], method: Method, reader: Reader, kind: Kind | None
) -> Sought:
    """Several queries are examples of one mark. A lone page is searched for each of its marks."""
    if not queries:
        raise UsageError("Give at least one query.")
    if len(queries) > 1:
        marks = [[read_example(query, method, reader, kind) for query in queries]]
    else:
        marks = [[probe] for probe in read_query(queries[0], method, reader, kind)]
    return Sought(" + ".join(query.label for query in queries), marks)


def search(space: Workspace, sought: Sought, request: Request) -> list[Hit]:
    if request.right or request.wrong:
        load_describer(space.method_name)  # refuses a method whose hits have no ids
    best: dict[tuple[int, int], Hit] = {}
    hits: list[Hit] = []
    for probes in sought.marks:
        hits += _described(space, sought.label, probes, request)
        hits += _spotted(space, sought.label, probes, request.scope)
    for hit in sorted(hits, key=lambda hit: (not hit.match, -hit.score)):
        best.setdefault((hit.file, hit.page), hit)
    ranked = list(best.values())[: request.top or sum(h.match for h in best.values()) + NEAR_MISSES]
    return [replace(hit, rank=rank) for rank, hit in enumerate(ranked, 1)]


def _hit(
    label: str, at: Place, kind: Kind, score: float, match: bool, mark: int | None, boxes: list[Box]
) -> Hit:
    where = at.path, at.page, at.page_size
    return Hit(label, 0, *where, kind, boxes[0], round(score, 4), match, mark, boxes, at.file)


def _spotted(space: Workspace, label: str, probes: Sequence[Probe], scope: Scope) -> Iterator[Hit]:
    spotter = space.method.spotter
    if not (spotter and scope.kind in (None, "logo") and space.keypoints):
        return
    references = [view for probe in probes for view in spotter.references(probe.crop)]
    for seen in sightings(spotter, space.keypoints, references, scope.folder):
        score = score_of(seen.strength, space.method.thresholds["logo"].match)
        spots = [seen.spots[0], *(spot for spot in seen.spots[1:] if spotter.strength(spot) >= 1)]
        boxes = [box_on_page(spot, seen.points, seen.place.page_size) for spot in spots]
        hit = _hit(label, seen.place, "logo", score, seen.strength >= 1, None, boxes)
        yield replace(hit, _sighting=replace(seen, spots=spots))


def _described(
    space: Workspace, label: str, probes: Sequence[Probe], request: Request
) -> Iterator[Hit]:
    """The best mark of each of the best pages."""
    if not space.method.describer:
        return
    shortlist, scores, least = _rated(space, [probe.vectors for probe in probes], request)
    order = np.argsort(-scores, kind="stable")
    matching = order[scores[order] >= least]
    order = order[np.sort(np.unique(shortlist.pages[order], return_index=True)[1])]
    order = order[: request.top or len(matching) + NEAR_MISSES]
    shown = set(shortlist.pages[order].tolist())
    matching = matching[[page in shown for page in shortlist.pages[matching].tolist()]]
    stored = space.lookup.marks(set(shortlist.marks[[*order, *matching]].tolist()))
    boxes: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for mark in filter(None, map(stored.get, shortlist.marks[matching].tolist())):
        others = boxes[mark.file, mark.page]
        others += [mark.box] * all(mark.box.overlap(other) < 0.5 for other in others)
    for number, score in zip(shortlist.marks[order].tolist(), scores[order].tolist(), strict=True):
        if m := stored.get(number):  # another process may have just removed it
            every = boxes.get((m.file, m.page), [m.box])
            yield _hit(label, m, m.kind, score, score >= least, m.id, every)


def _rated(
    space: Workspace, examples: list[Floats], request: Request
) -> tuple[Shortlist, Floats, float]:
    """A shortlist that holds the hits asked for, its scores, and the least score of a match."""
    index, describer, top = space.vectors, space.describer, request.top
    judged = {mark: index.of_marks([mark]).rows for mark in (*request.right, *request.wrong)}
    if unknown := [mark for mark, rows in judged.items() if not len(rows)]:
        raise NotFoundError(
            f"The index has no mark {unknown[0]}. Take the id from a search's hits."
        )
    examples = [*examples, *(judged[mark] for mark in request.right)]
    wrong, count = [judged[mark] for mark in request.wrong], SHORTLIST
    likeness = partial(nearest, describer.similarity, examples)
    while len(shortlist := index.nearest(np.vstack(examples), likeness, count, request.scope)):
        scores = describer.rank(examples, wrong, shortlist.rows, shortlist.scores).astype(float)
        for mark in judged:
            scores[shortlist.marks == mark] = 1 if mark in request.right else -1
        thresholds = space.method.thresholds[request.scope.kind or _voted_kind(shortlist, scores)]
        least = thresholds.match_among(len(index))
        enough = (
            len(set(shortlist.pages.tolist())) >= top
            if top
            else np.sum(scores >= least) <= count / 2
        )
        if enough or len(shortlist) < count:
            return shortlist, scores, least
        count *= 4
    return shortlist, np.zeros(0), 1


def _voted_kind(shortlist: Shortlist, scores: Floats) -> Kind:
    """Marks seen on their pages tell their kind better than a crop does."""
    best = np.argsort(-scores)[:VOTERS]
    return KINDS[int(np.bincount(shortlist.kinds[best], scores[best].clip(0.01) ** 4).argmax())]

"""Ranks an index's pages for a query."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from inkdex.errors import UsageError
from inkdex.jobs.queries import Query, read_example, read_query
from inkdex.jobs.spotting import Sighting, box_on_page, score_of, sightings
from inkdex.jobs.workspace import Workspace
from inkdex.marks import KINDS, Box, Kind, Size
from inkdex.methods import load_describer
from inkdex.methods.feedback import nearest
from inkdex.methods.interface import Probe
from inkdex.pixels import Floats
from inkdex.store.vectors import Shortlist

SHORTLIST = 600  # vectors ranked exactly, at the least
NEAR_MISSES = 5  # hits after the last match, when no number is asked for
VOTERS = 5  # best hits whose kinds decide the query's


@dataclass(frozen=True)
class Hit:
    query: str
    rank: int
    path: Path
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
    _sighting: Sighting | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Feedback:
    """Ids of marks that the user has judged."""

    right: Sequence[int] = ()
    wrong: Sequence[int] = ()


def search(
    space: Workspace,
    queries: Sequence[Query],
    top: int | None,
    kind: Kind | None,
    feedback: Feedback,
) -> list[Hit]:
    """Several queries are examples of one mark. A lone page is searched for each of its marks."""
    if not queries:
        raise UsageError("Give at least one query.")
    if top is not None and top < 1:
        raise UsageError("Ask for at least one hit.")
    if set(feedback.right) & set(feedback.wrong):
        raise UsageError("A hit cannot be both right and wrong.")
    if feedback.right or feedback.wrong:
        load_describer(space.method_name)  # refuses a method whose hits have no ids
    how = space.method, space.reader.passwords, kind
    if len(queries) > 1:
        wanted = [[read_example(query, *how) for query in queries]]
    else:
        wanted = [[probe] for probe in read_query(queries[0], *how)]
    label = " + ".join(query.label for query in queries)
    best: dict[tuple[Path, int], Hit] = {}
    hits: list[Hit] = []
    for probes in wanted:
        hits += _described(space, label, probes, top, kind, feedback)
        hits += _spotted(space, label, probes, kind)
    for hit in sorted(hits, key=lambda hit: (not hit.match, -hit.score)):
        best.setdefault((hit.path, hit.page), hit)
    count = top or sum(hit.match for hit in best.values()) + NEAR_MISSES
    return [
        replace(hit, rank=rank)
        for rank, hit in zip(range(1, count + 1), best.values(), strict=False)
    ]


def _spotted(
    space: Workspace, label: str, probes: Sequence[Probe], kind: Kind | None
) -> Iterator[Hit]:
    spotter = space.method.spotter
    if not (spotter and kind in (None, "logo") and len(space.keypoints())):
        return
    references = [view for probe in probes for view in spotter.references(probe.crop)]
    for seen in sightings(spotter, space.keypoints(), references):
        place, score = seen.place, score_of(seen.strength, space.method.thresholds["logo"].match)
        spots = [seen.spots[0], *(spot for spot in seen.spots[1:] if spotter.strength(spot) >= 1)]
        boxes = [box_on_page(spot, seen.points, place.page_size) for spot in spots]
        verdict = round(score, 4), seen.strength >= 1
        yield Hit(
            label,
            0,
            place.path,
            place.page,
            place.page_size,
            "logo",
            boxes[0],
            *verdict,
            None,
            boxes,
            replace(seen, spots=spots),
        )


def _described(
    space: Workspace,
    label: str,
    probes: Sequence[Probe],
    top: int | None,
    kind: Kind | None,
    feedback: Feedback,
) -> Iterator[Hit]:
    """The best mark of each of the best pages."""
    if not space.method.describer:
        return
    shortlist, scores, least = _rated(
        space, [probe.vectors for probe in probes], top or 0, kind, feedback
    )
    order = np.argsort(-scores, kind="stable")
    matching = order[scores[order] >= least]
    order = order[np.sort(np.unique(shortlist.pages[order], return_index=True)[1])]
    order = order[: top or len(matching) + NEAR_MISSES]
    stored = space.catalogue.marks(shortlist.marks[[*order, *matching]].tolist())
    boxes: dict[tuple[Path, int], list[Box]] = defaultdict(list)
    for mark in filter(None, map(stored.get, shortlist.marks[matching].tolist())):
        others = boxes[mark.path, mark.page]
        others += [mark.box] * all(mark.box.overlap(other) < 0.5 for other in others)
    for number, score in zip(shortlist.marks[order].tolist(), scores[order].tolist(), strict=True):
        if m := stored.get(number):  # another process may have just removed it
            every = boxes.get((m.path, m.page), [m.box])
            yield Hit(
                label,
                0,
                m.path,
                m.page,
                m.page_size,
                m.kind,
                m.box,
                round(score, 4),
                score >= least,
                m.id,
                every,
            )


def _rated(
    space: Workspace, examples: list[Floats], top: int, kind: Kind | None, feedback: Feedback
) -> tuple[Shortlist, Floats, float]:
    """A shortlist that holds every match, its scores, and the least score of a match."""
    index, describer = space.vectors(), space.describer
    judged = {mark: index.of_mark(mark) for mark in (*feedback.right, *feedback.wrong)}
    if unknown := [mark for mark, rows in judged.items() if not len(rows)]:
        raise UsageError(f"The index has no mark {unknown[0]}. Take the id from a search's hits.")
    examples = [*examples, *(judged[mark] for mark in feedback.right)]
    wrong, count = [judged[mark] for mark in feedback.wrong], SHORTLIST
    while len(
        shortlist := index.nearest(partial(nearest, describer.similarity, examples), count, kind)
    ):
        scores = describer.rank(examples, wrong, shortlist.rows, shortlist.scores).astype(float)
        scores[np.isin(shortlist.marks, feedback.right)] = 1
        scores[np.isin(shortlist.marks, feedback.wrong)] = -1
        least = space.method.thresholds[kind or _voted_kind(shortlist, scores)].match
        enough = len(np.unique(shortlist.pages)) >= top and np.sum(scores >= least) <= count / 2
        if enough or len(shortlist) < count:
            return shortlist, scores, least
        count *= 4
    return shortlist, np.zeros(0), 1


def _voted_kind(shortlist: Shortlist, scores: Floats) -> Kind:
    """Marks seen on their pages tell their kind better than a crop does."""
    best = np.argsort(-scores)[:VOTERS]
    return KINDS[int(np.bincount(shortlist.kinds[best], scores[best].clip(0.01) ** 4).argmax())]

"""Groups the marks that recur in an index.

This is leader clustering: a group is what a search for its most typical mark matches, so the two
agree. Only marks whose nearest neighbour is the same mark start a search.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkdex.marks import KINDS, Kind
from inkdex.matching.checking import Sample
from inkdex.matching.decision import pair_score, same_mark
from inkdex.matching.feedback import Request, StoredFeedback
from inkdex.matching.index import Index, mark_as_query
from inkdex.matching.ranking import rank_marks
from inkdex.store.records import StoredMark
from inkdex.store.vectors import Shortlist

CLEAR_ENOUGH = 0.7  # share of the method's sure score; recurring makes a doubtful mark likelier
LONE_SEARCHES = 300  # marks without such a neighbour that are searched for, to find turned copies


@dataclass(frozen=True)
class Group:
    number: int
    """From 1, largest first."""
    kind: Kind
    pages: int
    marks: list[StoredMark]
    """The most typical first."""
    name: str | None = None
    """What `identify` calls its most typical mark."""


@dataclass(frozen=True)
class Cluster:
    kind: Kind
    pages: int
    marks: list[int]
    """Ids, the most typical first."""


@dataclass(frozen=True)
class _Seed:
    mark: int
    kind: Kind
    score: float
    """Against its nearest neighbour."""
    recurs: bool
    is_sure: bool


def cluster(index: Index) -> list[Cluster]:
    """Largest first. Every clear mark is in one, if only by itself.

    A cluster is dropped if larger ones hold half of its marks. Otherwise it stays whole, so a mark
    that matches two leaders is in both clusters.
    """
    feedback = StoredFeedback(index)
    seeds = [seed for seed in _seeds(index) if seed.mark not in feedback.dismissed]
    seeds.sort(key=lambda seed: -seed.score)
    clusters: list[Cluster] = []
    taken: set[int] = set()
    for found in sorted(_proposed(index, seeds, feedback), key=lambda c: (-c.pages, min(c.marks))):
        if 2 * len(taken.intersection(found.marks)) < len(found.marks):
            clusters.append(found)
            taken.update(found.marks)
    alone = sorted((s for s in seeds if s.is_sure and s.mark not in taken), key=lambda s: s.mark)
    return clusters + [Cluster(seed.kind, 1, [seed.mark]) for seed in alone]


def _proposed(index: Index, seeds: list[_Seed], feedback: StoredFeedback) -> Iterator[Cluster]:
    """Search from each seed that no earlier search has matched."""
    lone = sorted((s for s in seeds if s.is_sure and not s.recurs), key=lambda s: s.kind != "stamp")
    matched: set[int] = set()
    leaders: set[int] = set()
    searched = [*(seed for seed in seeds if seed.recurs), *lone[:LONE_SEARCHES]]
    meter = index.reader.meter(len(searched))
    for seed in searched:
        meter.add(files=1)
        if seed.mark in matched or (leader := _most_typical(index, seed.mark, feedback)) in leaders:
            continue
        leaders.add(leader)
        if not (query := mark_as_query(index, leader)):
            continue
        members = _matches(index, Sample.of_query(query), feedback.added_to(Request(), query))
        if leader in members.marks:
            marks = list(dict.fromkeys([leader, *members.marks.tolist()]))
            matched.update(marks)
            kind = KINDS[int(np.bincount(members.kinds).argmax())]
            yield Cluster(kind, len(set(members.pages.tolist())), marks)


def _seeds(index: Index) -> Iterator[_Seed]:
    method, stored = index.method, index.vectors
    among = len(stored)
    for batch in stored.batches(min_score=CLEAR_ENOUGH * method.sure):
        marks = batch.typical()
        neighbours = stored.neighbours(marks).tolist()
        vectors = stored.of_marks(set(neighbours)).by_mark()
        for n, neighbour in enumerate(neighbours):
            kind, score = KINDS[marks.kinds[n]], 0.0
            if neighbour in vectors:
                similarity = method.similarity(marks.rows[n, None], vectors[neighbour]).max()
                score = pair_score(method, kind, similarity, marks.scores[n])
            recurs = same_mark(method, kind, score, among=among)
            yield _Seed(int(marks.marks[n]), kind, score, recurs, marks.scores[n] >= method.sure)


def _matches(index: Index, sample: Sample, request: Request) -> Shortlist:
    """One row for each mark that a search matches, best first."""
    ranking = rank_marks(index, [sample], request)
    return ranking.shortlist[ranking.matches]


def _most_typical(index: Index, seed: int, feedback: StoredFeedback) -> int:
    """Of the marks that a mark's stored vectors match, the one nearest to their mean."""
    own, request = index.vectors.of_marks([seed]), Request(dismissed=feedback.dismissed)
    sample = Sample.of_stored(own.rows, index.lookup.encoded_picture, seed)
    if not len(own) or not len(members := _matches(index, sample, request)):
        return seed
    alike = index.method.similarity(members.rows.mean(axis=0, keepdims=True), members.rows)
    return int(members.marks[alike.argmax()])

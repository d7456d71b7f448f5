"""Ranks an index's pages for a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from inkdex.errors import UsageError
from inkdex.jobs.queries import Query, read_example, read_query
from inkdex.jobs.workspace import Workspace
from inkdex.marks import KINDS, Box, Kind, Size
from inkdex.methods.feedback import nearest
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
    mark: int
    """The id by which feedback refers to this hit."""


@dataclass(frozen=True)
class Feedback:
    """Ids of marks that the user has judged."""

    right: Sequence[int] = ()
    wrong: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class _Scored:
    marks: Floats
    pages: Floats
    scores: Floats
    matches: Floats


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
    space.vectors()  # a missing index is the first thing to report
    how = space.method, space.reader.passwords, kind
    if len(queries) > 1:
        wanted = [[read_example(query, *how).vectors for query in queries]]
    else:
        wanted = [[probe.vectors] for probe in read_query(queries[0], *how)]
    parts = [_score(space, examples, top or 0, kind, feedback) for examples in wanted]
    return _hits(space, " + ".join(query.label for query in queries), parts, top)


def _score(
    space: Workspace, examples: list[Floats], top: int, kind: Kind | None, feedback: Feedback
) -> _Scored:
    index = space.vectors()
    judged = {mark: index.of_mark(mark) for mark in (*feedback.right, *feedback.wrong)}
    if unknown := [mark for mark, rows in judged.items() if not len(rows)]:
        raise UsageError(f"The index has no mark {unknown[0]}. Take the id from a search's hits.")
    examples = [*examples, *(judged[mark] for mark in feedback.right)]
    wrong, count = [judged[mark] for mark in feedback.wrong], SHORTLIST
    while True:
        shortlist = index.nearest(partial(nearest, space.method.similarity, examples), count, kind)
        if not len(shortlist):
            return _Scored(shortlist.marks, shortlist.pages, np.zeros(0), np.zeros(0, bool))
        scores = space.method.rank(examples, wrong, shortlist.rows, shortlist.scores)
        scores[np.isin(shortlist.marks, feedback.right)] = 1
        scores[np.isin(shortlist.marks, feedback.wrong)] = -1
        matches = scores >= space.method.thresholds[kind or _voted_kind(shortlist, scores)].match
        enough = len(np.unique(shortlist.pages)) >= top and matches.sum() <= count / 2
        if enough or len(shortlist) < count:
            return _Scored(shortlist.marks, shortlist.pages, scores, matches)
        count *= 4


def _voted_kind(shortlist: Shortlist, scores: Floats) -> Kind:
    """Marks seen on their pages tell their kind better than a crop does."""
    best = np.argsort(-scores)[:VOTERS]
    return KINDS[int(np.bincount(shortlist.kinds[best], scores[best].clip(0.01) ** 4).argmax())]


def _hits(space: Workspace, label: str, parts: list[_Scored], top: int | None) -> list[Hit]:
    """Each page once, by its best mark, with matches first."""
    columns = zip(*((p.marks, p.pages, p.scores, p.matches) for p in parts), strict=True)
    marks, pages, scores, matches = (np.concatenate(column) for column in columns)
    order = np.lexsort((marks, -scores, ~matches))
    order = order[np.sort(np.unique(pages[order], return_index=True)[1])]
    order = order[: top or matches[order].sum() + NEAR_MISSES]
    stored = space.catalogue.marks(marks[order].tolist())
    kept = [
        (stored[mark], round(score, 4), match, mark)
        for mark, score, match in zip(
            marks[order].tolist(), scores[order].tolist(), matches[order].tolist(), strict=True
        )
        if mark in stored  # another process may have just removed it
    ]
    return [
        Hit(label, rank, m.path, m.page, m.page_size, m.kind, m.box, *verdict)
        for rank, (m, *verdict) in enumerate(kept, 1)
    ]

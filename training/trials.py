"""Searches of the training pages, kept so that many thresholds can be tried on them.

The embedder has seen no real logo or stamp, no signature of `office` or `seals`, and no held-out
signer. So these stand in for a user's marks.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from inkdex.jobs.describing import describe_marks
from inkdex.jobs.queries import LARGEST_QUERY
from inkdex.marks import Box, Kind
from inkdex.matching.checking import Sample
from inkdex.matching.decision import discounted
from inkdex.methods import load_method
from inkdex.methods.interface import Method
from inkdex.pixels import Floats, shrink
from inkdex.reading.documents import read_page
from training.labelled import Label, LabelledPage

DEPTH = 60  # marks that are kept of each search
STRANGERS = 6  # the best ones, whose details are checked
HOPELESS = 0.33  # score below which none are
QUERIES = 8  # of one identity, at most, so that the frequent ones do not decide


@dataclass(frozen=True)
class Trial:
    """The best marks for one query, on pages that are known to be right or wrong."""

    kind: Kind
    wanted: int
    """Right pages in the index. 0 if they were left out, to provoke a false alarm."""
    pages: Floats
    right: Floats
    scores: Floats
    """After re-ranking."""
    similarities: Floats
    """Of the lone pair."""
    correlations: Floats


@dataclass(frozen=True)
class Crowd:
    """The marks that a method finds on some pages. The arrays have an entry for each vector."""

    samples: list[Sample]
    rows: Floats
    marks: Floats
    pages: Floats
    detections: Floats

    @classmethod
    def on(cls, method_name: str, pages: list[LabelledPage]) -> "Crowd":
        samples, rows = [], []
        for number, page in enumerate(pages):
            for record in describe_marks(method_name, read_page(page.path)):
                rows += [(row, len(samples), number, record.mark.score) for row in record.vectors]
                samples.append(Sample.of_record(record))
        return cls(samples, *map(np.array, zip(*rows, strict=True)))


def trials_on(method_name: str, pages: list[LabelledPage], learned: set[str]) -> Iterator[Trial]:
    """Search for each named mark twice: among all other pages, and among its strangers alone."""
    method, crowd = load_method(method_name), Crowd.on(method_name, pages)
    asked: list[str] = []
    for number, page in enumerate(pages):
        for label in page.labels:
            usable = label.kind in method.thresholds and label.identity not in {"", *learned}
            if usable and asked.count(label.identity) < QUERIES:
                asked.append(label.identity)
                yield from _searches(method, crowd, pages, number, label)


def _searches(
    method: Method, crowd: Crowd, pages: list[LabelledPage], own: int, label: Label
) -> Iterator[Trial]:
    crop = shrink(Box(*label.box).cut(pages[own].pixels()), LARGEST_QUERY).copy()
    if not (features := method.describe_query(crop)):
        return
    query, kind = Sample.of_query(features), label.kind
    rivals = [[m for m in page.labels if m.kind == kind] for page in pages]
    right = np.array([any(m.identity == label.identity for m in marks) for marks in rivals])
    wrong = np.array([all(m.family not in ("", label.family) for m in marks) for marks in rivals])
    right[own] = False

    @cache
    def correlation(mark: int) -> float:
        return query.correlation(crowd.samples[mark], kind)

    def search(allowed: Floats) -> Trial:
        kept = np.flatnonzero(allowed[crowd.pages])
        rows, detections = crowd.rows[kept], crowd.detections[kept]
        scores = method.rank([query.vectors], np.ones(len(rows)), rows, detections)
        plain = discounted(method, method.similarity(query.vectors, rows).max(axis=0), detections)
        order = np.argsort(-scores)
        best = order[np.sort(np.unique(crowd.marks[kept][order], return_index=True)[1])][:DEPTH]
        marks, found, scores = crowd.marks[kept][best], crowd.pages[kept][best], scores[best]
        checked = (right[found] | (np.cumsum(~right[found]) <= STRANGERS)) & (scores >= HOPELESS)
        correlations = np.zeros(len(marks))
        if method.thresholds[kind].detail_weight:
            correlations[checked] = [*map(correlation, marks[checked])]
        return Trial(kind, 0, found, right[found], scores, plain[best], correlations)

    yield search(wrong)
    if right.any():
        yield replace(search(right | wrong), wanted=int(right.sum()))

"""Checks the details of the marks that the vectors leave in doubt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from inkdex.errors import NotFoundError
from inkdex.marks import Kind
from inkdex.matching.decision import checked_scores, is_certain
from inkdex.matching.index import Index
from inkdex.methods.details import Details, correlation, details_of, stored_details
from inkdex.methods.interface import QueryFeatures
from inkdex.pixels import Floats
from inkdex.store.records import MarkRecord
from inkdex.store.vectors import Shortlist


@dataclass(frozen=True, eq=False)
class Sample:
    """One picture of a mark, as matching compares it."""

    vectors: Floats
    details: Callable[[Kind], list[Details]]
    """Derived when first asked for, since most comparisons need none."""

    @classmethod
    def of_query(cls, query: QueryFeatures) -> "Sample":
        return cls(query.vectors, cache(partial(details_of, query.crop)))

    @classmethod
    def of_record(cls, record: MarkRecord) -> "Sample":
        return cls(record.vectors, partial(stored_details, record.colour or record.png))

    @classmethod
    def of_stored(cls, vectors: Floats, picture_of: Callable[[int], bytes], key: int) -> "Sample":
        """Of an indexed mark or an example. If it is removed meanwhile, it has no details."""

        def details(kind: Kind) -> list[Details]:
            try:
                return stored_details(picture_of(key), kind)
            except NotFoundError:
                return []

        return cls(vectors, details)

    def correlation(self, other: "Sample", kind: Kind) -> float:
        return correlation(self.details(kind), other.details(kind))


def stored_samples(index: Index, marks: Sequence[int]) -> list[Sample]:
    found = index.vectors.of_marks(marks).by_mark() if marks else {}
    if unknown := [mark for mark in marks if mark not in found]:
        raise NotFoundError(
            f"The index has no mark {unknown[0]}. Take the id from a search's hits."
        )
    return [Sample.of_stored(found[mark], index.lookup.encoded_picture, mark) for mark in found]


def check_shortlist(
    index: Index, samples: Sequence[Sample], kind: Kind, shortlist: Shortlist, scores: Floats
) -> tuple[Shortlist, Floats]:
    """Keep the best row of each mark in a sorted shortlist, check it, and sort again.

    Copies of one mark share one check.
    """
    best = np.sort(np.unique(shortlist.marks, return_index=True)[1])
    marks, similarity = shortlist[best], index.method.similarity
    known = np.full(len(marks), np.nan)

    def correlation_of(n: int) -> float:
        if np.isnan(known[n]):
            row = marks.rows[n, None]
            mark = Sample.of_stored(row, index.lookup.encoded_picture, int(marks.marks[n]))
            nearest = max(samples, key=lambda sample: similarity(sample.vectors, row).max())
            known[n] = nearest.correlation(mark, kind)
            copies = is_certain(index.method, kind, similarity(row, marks.rows)[0])
            known[copies & np.isnan(known)] = known[n]
        return float(known[n])

    scores = checked_scores(index.method, kind, scores[best], correlation_of)
    order = np.argsort(-scores, kind="stable")
    return marks[order], scores[order]

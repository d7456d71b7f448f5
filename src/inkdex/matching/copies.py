"""Finds signatures that are the very same picture as one in a different document."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from inkdex.errors import UnreadableError
from inkdex.matching.decision import pair_score, same_mark
from inkdex.matching.index import Index
from inkdex.matching.ranking import Hit
from inkdex.methods.feedback import nearest
from inkdex.methods.same_picture import is_same_picture
from inkdex.methods.same_sheet import Sheet, is_same_sheet
from inkdex.pixels import Floats, from_png
from inkdex.reading.files import FileState, blaming, stamp
from inkdex.store.records import StoredFile, StoredMark
from inkdex.store.vectors import Scope, Shortlist

NEIGHBOURS = 24  # vectors that are looked up; copies of the mark's own file may be among them
MOST_COMPARED = 4  # marks of other documents, the nearest first
NEARLY_EQUAL = 0.75  # certainty from which a search compares two hits; it has to stay quick
CACHED = 32  # pages, of 0.8 MB each
CACHED_PAIRS = 4096


class Copies:
    """Similar vectors propose a pair, and the stored pictures decide.

    Only then are the two pages read, to rule out two scans of one sheet. If either file is missing
    or has changed, nothing is claimed.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._page = lru_cache(CACHED)(self._read_page)
        self._is_copy = lru_cache(CACHED_PAIRS)(self._compare)

    def in_index(self, mark: int) -> StoredMark | None:
        """The nearest copy of a signature, anywhere in the index."""
        index = self._index
        if not len(own := index.vectors.of_marks([mark])):
            return None
        likeness = partial(nearest, index.method.similarity, [own.rows])
        return self._among(
            mark,
            own.rows,
            index.vectors.nearest(own.rows, likeness, NEIGHBOURS, Scope("signature")),
        )

    def of_hits(self, hits: Sequence[Hit]) -> list[Hit]:
        """Tell each signature that matches of another hit that is the same picture."""
        marks = {hit.mark for hit in hits if hit.mark and hit.match and hit.kind == "signature"}
        if len(marks) < 2:
            return [*hits]
        pool = self._index.vectors.of_marks(marks)
        found = {m: self._among(m, own, pool, NEARLY_EQUAL) for m, own in pool.by_mark().items()}
        return [replace(hit, same_picture=found.get(hit.mark or 0)) for hit in hits]

    def _among(
        self, mark: int, vectors: Floats, others: Shortlist, certainty: float = 0
    ) -> StoredMark | None:
        """The nearest copy of a signature among some others, which may include itself."""
        method = self._index.method
        scores = pair_score(
            method, "signature", method.similarity(vectors, others.rows).max(axis=0)
        )
        order = np.argsort(-scores, kind="stable")[:NEIGHBOURS]
        near = others.marks[
            order[same_mark(method, "signature", scores[order], certainty=certainty)]
        ].tolist()
        if set(near) <= {mark}:
            return None
        stored = self._index.lookup.marks([mark, *near])
        if not (own := stored.get(mark)):
            return None
        digest = self._digest(own)
        candidates = (stored[n] for n in dict.fromkeys(near) if n in stored)
        foreign = (other for other in candidates if self._digest(other) != digest)
        for other in islice(foreign, MOST_COMPARED):
            with suppress(UnreadableError):
                if self._is_copy(*sorted((own, other), key=lambda one: one.id)):
                    return other
        return None

    def _digest(self, mark: StoredMark) -> bytes:
        return self._state(mark).digest

    def _state(self, mark: StoredMark) -> FileState:
        return self._index.lookup.state(StoredFile(mark.file, mark.path, mark.page))

    def _compare(self, one: StoredMark, other: StoredMark) -> bool:
        pictures = [self._index.lookup.png(mark.id) for mark in (one, other)]
        if not (all(pictures) and is_same_picture(*map(from_png, filter(None, pictures)))):
            return False
        return not is_same_sheet(self._page(one), self._page(other))

    def _read_page(self, mark: StoredMark) -> Sheet:
        state = self._state(mark)
        with blaming(mark.path):
            if stamp(mark.path) != (state.size, state.modified):
                raise ValueError("it has changed since it was indexed")
            return Sheet.of(self._index.reader.page(mark.path, mark.page).image)

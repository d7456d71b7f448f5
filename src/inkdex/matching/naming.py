"""Gives marks the names of the enrolled examples. A wrong name is far worse than none."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inkdex.marks import Box, Kind, Mark
from inkdex.matching.decision import PLAUSIBLE, pair_score, same_mark
from inkdex.matching.index import Index
from inkdex.matching.pairs import KeypointExamples
from inkdex.methods.interface import QueryFeatures
from inkdex.pixels import Floats, from_png
from inkdex.store.database import unpack
from inkdex.store.names import Example
from inkdex.store.records import PageRecord

# Certainties. On the training pages, the best of a stranger's scores rises by about CROWDING for
# each tenfold of names past ten. No number of names asks for more than SURE.
CROWDING, SURE = 0.13, 0.3
BY_KEYPOINTS = 0.18  # half as many keypoints again as a match needs
SUGGESTION = PLAUSIBLE / 2
SAME_PLACE = 0.6  # share of the smaller box from which two marks are one
Cue = Literal["mark", "print", "both"]


@dataclass(frozen=True)
class Found:
    name: str
    kind: Kind
    box: Box
    score: float
    """Against the nearest example, on the scale of a hit's. 0 for a name that was only read."""
    cue: Cue


@dataclass(frozen=True)
class Opinion:
    """What the examples say of one mark."""

    found: Found | None = None
    suggestion: str | None = None
    """The name that it resembles, but not enough to be given it."""


class Gallery:
    """The enrolled examples, with the method's classifier fitted on them.

    With `kind`, only names of that kind are given.
    """

    def __init__(self, index: Index, kind: Kind | None = None) -> None:
        self._method, self._kind = index.method, kind
        examples = usable_examples(index, None)
        self._logos = [e for e in examples if e.kind == "logo" and kind in (None, "logo")]
        self._keypoints = KeypointExamples(
            index.method, lambda: (from_png(index.names.png(e.id)) for e in self._logos)
        )
        groups = _vectors_by_name(index, examples)
        self._names = list(dict.fromkeys(name for name, _ in groups))
        self._numbers = {name: number for number, name in enumerate(self._names)}
        rows = {key: np.vstack(index.method.pooled(group, key[1])) for key, group in groups.items()}
        self._rows = np.vstack([np.zeros((0, index.method.width), np.float32), *rows.values()])
        self._row_names = np.array([self._numbers[key[0]] for key in rows for _ in rows[key]], int)
        self._row_kinds = [key[1] for key in rows for _ in rows[key]]
        self._certainty = min(SURE, CROWDING * math.log10(max(1, len(self._names) / 10)))
        if len(self._rows):
            self._choose = index.classifier(self._rows, self._row_names)

    def name_page(
        self, page: PageRecord, printed: Mapping[str, Box]
    ) -> tuple[list[Found], list[Mark]]:
        """The names on a page, best first, and its clear marks that get none.

        `printed` holds the enrolled names that the letterhead prints.
        """
        read = next(iter(printed)) if len(printed) == 1 else None
        marks = [record.mark for record in page.marks]
        opinions = self.opinions(marks, [record.vectors for record in page.marks], read)
        guesses = [*(o.found for o in opinions if o.found), *self._by_keypoints(page)]
        found: list[Found] = []
        for guess in sorted(guesses, key=lambda guess: -guess.score):
            rivals = [f.box for f in found if f.name == guess.name or f.kind == guess.kind]
            if all(guess.box.overlap(box) < SAME_PLACE for box in rivals):
                found.append(guess)
        if read and not any(f.kind == "logo" for f in found):
            found.append(Found(read, "logo", printed[read], 0.0, "print"))
        clear = [m for m in marks if m.score >= self._method.sure and self._kind in (None, m.kind)]
        return found, [m for m in clear if all(m.box.overlap(f.box) < SAME_PLACE for f in found)]

    def opinions(
        self, marks: Sequence[Mark], vectors: Sequence[Floats], read: str | None = None
    ) -> list[Opinion]:
        """One for each mark. `read` is the one name that their page's letterhead prints."""
        if not (marks and len(self._rows)):
            return [Opinion()] * len(marks)
        # One product for all, since its time goes on reading the gallery.
        alike = self._method.similarity(np.vstack(vectors), self._rows)
        parts = np.split(alike, np.cumsum([*map(len, vectors)])[:-1])
        return [
            self._opinion(mark, views, part.max(axis=0), read)
            for mark, views, part in zip(marks, vectors, parts, strict=True)
        ]

    def _opinion(self, mark: Mark, views: Floats, alike: Floats, read: str | None) -> Opinion:
        method = self._method

        def nearest_row(name: int | None, certainty: float) -> int | None:
            """A name's nearest row, if that is the same mark."""
            own = np.where(self._row_names == name, alike, 0)
            score = pair_score(method, mark, own.max())
            same = same_mark(method, mark.kind, score, certainty=certainty)
            return int(own.argmax()) if same else None

        nearest = self._row_names[alike.argmax()]
        if nearest_row(nearest, PLAUSIBLE) is None:
            return Opinion()
        row = nearest_row(self._choose(views, alike), self._certainty)
        if row is None and read and mark.kind == "logo":
            row = nearest_row(self._numbers.get(read), PLAUSIBLE)
        if row is None:
            row = nearest_row(nearest, SUGGESTION)
            close = row is not None and self._row_kinds[row] == mark.kind
            return Opinion(suggestion=self._names[nearest] if close else None)
        name, enrolled_as = self._names[self._row_names[row]], self._row_kinds[row]
        kind = self._kind or (mark.kind if mark.score >= method.sure else enrolled_as)
        if kind not in (mark.kind, enrolled_as):
            return Opinion()
        cue: Cue = "both" if kind == "logo" and name == read else "mark"
        score = round(pair_score(method, mark, alike[row]), 4)
        return Opinion(Found(name, kind, mark.box, score, cue))

    def _by_keypoints(self, page: PageRecord) -> Iterator[Found]:
        for pair in self._keypoints.pairs(page):
            if same_mark(self._method, "logo", pair.score, certainty=BY_KEYPOINTS):
                name = self._logos[pair.example].name
                yield Found(name, "logo", pair.mark.box, round(pair.score, 4), "mark")


def usable_examples(index: Index, name: str | None) -> list[Example]:
    """The examples of one name, or of all, that are of a kind that the method covers."""
    examples = index.names.examples(index.method.version, name)
    return [example for example in examples if example.kind in index.method.thresholds]


def example_as_query(index: Index, example: Example) -> QueryFeatures | None:
    return index.method.describe_query(from_png(index.names.png(example.id)))


def _vectors_by_name(
    index: Index, examples: Sequence[Example]
) -> dict[tuple[str, Kind], list[Floats]]:
    """Examples that this method has not seen yet are described now."""
    groups: dict[tuple[str, Kind], list[Floats]] = defaultdict(list)
    for example in examples:
        if example._vectors is not None:
            vectors = unpack([example._vectors], index.method.width)[0]
        elif features := example_as_query(index, example):
            index.names.keep_vectors(example.id, index.method.version, vectors := features.vectors)
        else:
            continue
        groups[example.name, example.kind].append(vectors)
    return groups

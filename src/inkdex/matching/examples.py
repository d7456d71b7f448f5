"""The vectors that names are given by: the enrolled examples, and the marks that were judged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkdex.marks import KINDS, Kind
from inkdex.matching.checking import Sample
from inkdex.matching.index import Index
from inkdex.methods.interface import QueryFeatures
from inkdex.pixels import Floats, from_png
from inkdex.store.database import unpack
from inkdex.store.decisions import Decision
from inkdex.store.names import Example
from inkdex.store.vectors import Integers


@dataclass(frozen=True, eq=False)
class Entry:
    """An example, or a mark that the user has judged."""

    name: str | None
    kind: Kind
    vectors: Floats
    id: int
    """Of the example, or of the mark."""
    judged: bool = False

    def sample(self, index: Index) -> Sample:
        picture_of = index.lookup.encoded_picture if self.judged else index.names.png
        return Sample.of_stored(self.vectors, picture_of, self.id)


class Rows:
    """Entries' vectors in one array, and for each row its entry and the number of its name."""

    def __init__(self, entries: Sequence[Entry], names: Sequence[str], width: int) -> None:
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
        self.vectors = np.vstack([np.zeros((0, width), np.float32), *(e.vectors for e in entries)])
        self.entries = [entry for entry in entries for _ in entry.vectors]
        self.names: Integers = np.array([numbers.get(e.name, -1) for e in self.entries], int)


def usable_examples(index: Index, name: str | None) -> list[Example]:
    """The examples of one name, or of all, that are of a kind that the method covers."""
    examples = index.names.examples(name)
    return [example for example in examples if example.kind in index.method.thresholds]


def example_as_query(index: Index, example: Example) -> QueryFeatures | None:
    return index.method.describe_query(from_png(index.names.png(example.id)))


def enrolled_entries(index: Index, examples: Sequence[Example]) -> list[Entry]:
    """Examples that this method has not seen yet are described now."""
    method, stored = index.method, index.names.vectors(index.method.version)
    groups: dict[tuple[str, Kind], dict[int, Floats]] = defaultdict(dict)
    for example in examples:
        if example.id in stored:
            vectors = unpack([stored[example.id]], method.width)[0]
        elif features := example_as_query(index, example):
            index.names.keep_vectors(example.id, method.version, features.vectors)
            vectors = features.vectors
        else:
            continue
        groups[example.name, example.kind][example.id] = vectors
    return [
        Entry(name, kind, vectors, key)
        for (name, kind), group in groups.items()
        for key, vectors in zip(group, method.pooled([*group.values()], kind), strict=True)
    ]


def judged_entries(index: Index, decisions: Sequence[Decision], *verdicts: str) -> list[Entry]:
    """One for each decision with such a verdict, however many copies its file has."""
    chosen = {d.id: d for d in decisions if d.verdict in verdicts}.values()
    marks = index.vectors.of_marks({decision.mark for decision in chosen})
    kinds, vectors = dict(zip(marks.marks, marks.kinds, strict=True)), marks.by_mark()
    return [
        Entry(d.name, KINDS[kinds[d.mark]], vectors[d.mark], d.mark, judged=True)
        for d in chosen
        if d.mark in vectors
    ]

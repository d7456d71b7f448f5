"""Finds the indexed marks that await a name."""

from collections.abc import Iterator
from dataclasses import dataclass

from inkdex.jobs.workspace import Workspace
from inkdex.marks import Mark
from inkdex.matching.naming import Gallery
from inkdex.store.records import StoredMark

BATCH = 256  # marks judged at a time
NEWEST = 2**62  # above every id


@dataclass(frozen=True)
class Unnamed:
    mark: StoredMark
    suggestion: str | None
    """The name that it resembles, but not enough to be given it."""


def review(space: Workspace, before: int | None) -> Iterator[list[Unnamed]]:
    """Batches of the clear marks that `identify` would leave unknown, newest first."""
    gallery, before = Gallery(space), before or NEWEST
    while vectors := space.vectors.newest(space.method.sure, before, BATCH).by_mark():
        marks = list(space.lookup.marks(vectors).values())
        opinions = gallery.opinions(
            [Mark(m.kind, m.box, m.score) for m in marks], [vectors[m.id] for m in marks]
        )
        yield [
            Unnamed(mark, opinion.suggestion)
            for mark, opinion in zip(marks, opinions, strict=True)
            if not opinion.found
        ]
        before = min(vectors)

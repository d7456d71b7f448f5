"""Finds the indexed marks that await a name."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkdex.jobs.identify import VectorNamer
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Mark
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
    namer, before = VectorNamer(space, None), before or NEWEST
    while len(batch := space.vectors.newest(space.method.sure, before, BATCH)):
        ids = list(dict.fromkeys(batch.marks.tolist()))
        stored, unnamed = space.lookup.marks(ids), []
        for mark in filter(None, map(stored.get, ids)):
            vectors = batch.rows[np.equal(batch.marks, mark.id)]
            name, sure = namer.opinion(Mark(mark.kind, mark.box, mark.score), vectors)
            if not sure:
                unnamed.append(Unnamed(mark, name))
        yield unnamed
        before = ids[-1]

"""Finds the indexed marks that await a name, and keeps what the user decides of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

from inkdex.errors import UsageError
from inkdex.jobs.workspace import Workspace
from inkdex.matching.naming import Gallery, Opinion
from inkdex.store.decisions import Decision, Verdict
from inkdex.store.records import StoredMark

BATCH = 256  # marks judged at a time
NEWEST = 2**62  # above every id


@dataclass(frozen=True)
class Unnamed:
    mark: StoredMark
    suggestion: str | None
    """The name that it resembles, but not enough to be given it."""


@dataclass(frozen=True)
class NamedMark:
    """An indexed mark, and what the examples and the user's decisions make of it."""

    mark: StoredMark
    name: str | None
    suggestion: str | None
    dismissed: bool
    """Whether it, or a copy of it, was called no mark."""
    decisions: list[Decision]


def named(space: Workspace, marks: Iterable[int]) -> list[NamedMark]:
    """In the order given. The time does not depend on the size of the index."""
    stored = space.lookup.marks(marks)
    opinions = Gallery(space).name_stored(space.vectors.of_marks(stored))
    return [
        NamedMark(mark, o.name, o.suggestion, o.dismissed, space.decisions.of_mark(mark.id))
        for mark in stored.values()
        if (o := opinions.get(mark.id))
    ]


def review(space: Workspace, before: int | None) -> Iterator[list[Unnamed]]:
    """Batches of the clear marks that `identify` would leave unknown, newest first."""
    for waiting in _waiting(space, before):
        yield [Unnamed(m, waiting[m.id].suggestion) for m in space.lookup.marks(waiting).values()]


def count_unnamed(space: Workspace) -> int:
    return _count_unnamed(space, space.database.revision())


@lru_cache(1)
def _count_unnamed(space: Workspace, revision: tuple[int, ...]) -> int:
    return sum(map(len, _waiting(space, None)))


def _waiting(space: Workspace, before: int | None) -> Iterator[dict[int, Opinion]]:
    gallery, before = Gallery(space), before or NEWEST
    skipped = {d.mark for d in space.decisions.of_layer(space.layer()) if d.verdict == "skipped"}
    while opinions := gallery.name_stored(space.vectors.newest(space.method.sure, before, BATCH)):
        yield {m: o for m, o in opinions.items() if not (o.name or o.dismissed or m in skipped)}
        before = min(opinions)


def decide(space: Workspace, mark: int, verdict: Verdict, name: str | None) -> None:
    if verdict not in get_args(Verdict):
        raise UsageError(f"{verdict!r} is no verdict. Use one of {get_args(Verdict)}.")
    if (verdict in ("right", "wrong")) != (name is not None):
        raise UsageError("Give a name with the verdicts right and wrong, and with no other.")
    space.decisions.put(mark, verdict, name)

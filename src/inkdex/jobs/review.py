"""Finds the indexed marks that await a name, and keeps what the user decides of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from inkdex.errors import UsageError
from inkdex.jobs.workspace import Workspace
from inkdex.matching.naming import Gallery
from inkdex.store.decisions import Verdict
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
    skipped = {d.mark for d in space.decisions.of_layer(space.layer()) if d.verdict == "skipped"}
    while opinions := gallery.name_stored(space.vectors.newest(space.method.sure, before, BATCH)):
        waiting = [m for m, o in opinions.items() if not (o.name or o.dismissed or m in skipped)]
        yield [Unnamed(m, opinions[m.id].suggestion) for m in space.lookup.marks(waiting).values()]
        before = min(opinions)


def decide(space: Workspace, mark: int, verdict: Verdict, name: str | None) -> None:
    if verdict not in get_args(Verdict):
        raise UsageError(f"{verdict!r} is no verdict. Use one of {get_args(Verdict)}.")
    if (verdict in ("right", "wrong")) != (name is not None):
        raise UsageError("Give a name with the verdicts right and wrong, and with no other.")
    space.decisions.put(mark, verdict, name)

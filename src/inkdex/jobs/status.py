"""What an index holds."""

from dataclasses import dataclass
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location


@dataclass(frozen=True)
class Status:
    folder: Path
    files: int
    pages: int
    marks: dict[str, int]
    """For each layer, doubtful ones included."""
    names: int
    bytes: int
    failures: list[UnreadableError]
    passed_over_files: list[Location]
    outdated: int
    """Pages that an older detector read. They would gain from being indexed again."""


def status(space: Workspace) -> Status:
    lookup, database = space.lookup, space.database
    return Status(
        database.folder,
        lookup.count_files(),
        lookup.count_pages(),
        lookup.count_marks(),
        len(space.names.all()),
        database.size(),
        space.catalogue.failures(),
        space.catalogue.passed_over(),
        lookup.count_outdated(space.method.layer, space.method.detector_version),
    )

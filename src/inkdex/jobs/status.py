"""What an index holds."""

from dataclasses import dataclass
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.jobs.workspace import Workspace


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


def status(space: Workspace) -> Status:
    catalogue, database = space.catalogue, space.database
    return Status(
        database.folder,
        catalogue.count_files(),
        catalogue.count_pages(),
        catalogue.count_marks(),
        len(space.names.all()),
        database.size(),
        catalogue.failures(),
    )

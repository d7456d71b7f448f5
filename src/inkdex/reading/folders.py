"""Finds the files to read."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.reading.documents import PathLike, cause_of

SUFFIXES = frozenset(
    {".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".heic", ".heif", ".webp"}
    | {".bmp", ".gif", ".jp2", ".j2k", ".jpf", ".jpx"}
)


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    """Absolute, each once, in the order given and by name within a folder."""
    passed_over: int = 0
    closed: list[UnreadableError] = field(default_factory=list)
    """Folders that could not be listed."""


def list_files(paths: Iterable[PathLike], leaving_out: Path | None = None) -> Listing:
    """Walk folders for known suffixes. A file named outright is taken whatever its suffix."""
    listing, visited = Listing(), {leaving_out.resolve()} if leaving_out else set()
    for path in map(Path, paths):
        if path.is_dir():
            _walk(path.resolve(), listing, visited)
        elif path.is_file():
            listing.files.append(path.parent.resolve() / path.name)
        else:
            raise UnreadableError(
                path, "it is not a regular file" if path.exists() else "no such file or folder"
            )
    listing.files = list(dict.fromkeys(listing.files))
    return listing


def _walk(top: Path, listing: Listing, visited: set[Path]) -> None:
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if folder in visited:  # links can lead in circles
            continue
        visited.add(folder)
        try:
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            listing.closed.append(UnreadableError(folder, cause_of(error)))
            continue
        below = []
        for entry in entries:
            # macOS leaves a "._" twin of each file on foreign disks, which holds no picture.
            wanted = os.path.splitext(entry.name)[
                1
            ].lower() in SUFFIXES and not entry.name.startswith("._")
            if wanted and os.path.isfile(entry):
                listing.files.append(folder / entry.name)
            elif os.path.isdir(entry):
                below.append(Path(entry).resolve())
            else:
                listing.passed_over += 1
        waiting += reversed(below)

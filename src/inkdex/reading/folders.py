"""Finds the files to read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from stat import S_ISREG

from inkdex.errors import UnreadableError
from inkdex.locations import Location, PathLike, Url, absolute, locate
from inkdex.reading import remote
from inkdex.reading.files import blaming, cause_of, stamp

SUFFIXES = frozenset(
    {"pdf", "tif", "tiff", "jpg", "jpeg", "jpe", "jfif", "png", "heic", "heif", "webp", "bmp"}
    | {"gif", "jp2", "j2k", "jpf", "jpx"}
)
Entry = tuple[str, int, int]
"""A file's absolute path and its stamp. Path objects would cost more than the walk itself."""


class Walk:
    """Yields the files of known suffixes in folders, and any file that is named outright."""

    def __init__(self, paths: Iterable[PathLike], leaving_out: Path | None = None) -> None:
        self.tops: list[Location] = []
        for path in map(locate, paths):
            if isinstance(path, Path) and not (os.path.isdir(path) or os.path.isfile(path)):
                with blaming(path):
                    path.stat()
                raise UnreadableError(path, "it is not a regular file")
            self.tops.append(absolute(path))
        self._leaving_out = {os.path.realpath(leaving_out)} if leaving_out else set()
        self.passed_over = 0
        self.closed: list[UnreadableError] = []
        """Folders that could not be listed."""

    def __iter__(self) -> Iterator[Entry]:
        self.passed_over, self.closed, visited = 0, [], set(self._leaving_out)
        for top in self.tops:
            if isinstance(top, Url):
                yield from self._remote(top)
            elif top.is_file():
                with blaming(top):
                    yield str(top), *stamp(top)
            else:
                yield from self._local(str(top), visited)

    def _remote(self, top: Url) -> Iterator[Entry]:
        with blaming(top):
            for entry in remote.files_at(top):
                if entry[0] == top or is_scan(entry[0].rpartition("/")[2]):
                    yield entry
                else:
                    self.passed_over += 1

    def _local(self, top: str, visited: set[str]) -> Iterator[Entry]:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            if folder in visited:  # links can lead in circles
                continue
            visited.add(folder)
            try:
                with os.scandir(folder) as found:
                    entries = sorted(found, key=attrgetter("name"))
            except OSError as error:
                self.closed.append(UnreadableError(Path(folder), cause_of(error)))
                continue
            below = []
            for entry in entries:
                if is_scan(entry.name) and (listed := _regular(entry)):
                    yield listed
                elif _is_folder(entry):
                    below.append(os.path.realpath(entry) if entry.is_symlink() else entry.path)
                else:
                    self.passed_over += 1
            waiting += reversed(below)


def is_scan(name: str) -> bool:
    stem, _, suffix = name.rpartition(".")
    # macOS leaves a "._" twin of each file on foreign disks, which holds no picture.
    return bool(stem) and suffix.lower() in SUFFIXES and not name.startswith("._")


def _regular(entry: os.DirEntry[str]) -> Entry | None:
    try:
        stat = os.stat(entry.path)  # the entry's own `stat` would keep every result in memory
    except PermissionError:
        return entry.path, -1, -1  # reading it will report the cause
    except OSError:
        return None
    return (entry.path, stat.st_size, stat.st_mtime_ns) if S_ISREG(stat.st_mode) else None


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a link that leads to itself
        return entry.is_dir()
    return False


@dataclass(frozen=True)
class Listing:
    files: list[Location]
    """Absolute, each once, in the order given and by name within a folder."""
    passed_over: int
    closed: list[UnreadableError]


def list_files(paths: Iterable[PathLike], leaving_out: Path | None = None) -> Listing:
    walk = Walk(paths, leaving_out)
    files = [locate(path) for path in dict.fromkeys(path for path, _, _ in walk)]
    return Listing(files, walk.passed_over, walk.closed)

"""Finds the files to read."""

import mimetypes
import os
import re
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
from inkdex.reading.formats import HEAD_BYTES, has_scan_suffix, is_scan_content

# These start like scans: unfinished transfers, cameras' raw files and Illustrator's drawings.
LOOKALIKE_SUFFIXES = (
    *(".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp"),
    *(".arw", ".cr2", ".dng", ".nef", ".pef", ".ai"),
)
# Thumbnails, snapshots and recycle bins of Synology, QNAP, Samba, NetApp, Windows, macOS and Linux.
SYSTEM_FOLDERS = re.compile(
    r"@eaDir|#recycle|#snapshot|\.@__thumb|@Recycle|@Recently-Snapshot|\.recycle|[.~]snapshots?"
    r"|\$RECYCLE\.BIN|System Volume Information|\.AppleDouble|__MACOSX|\.Trash(es|-\d+)?"
    r"|\.thumbnails",
    re.IGNORECASE,
)
Entry = tuple[str, int, int]
"""A file's absolute path and its stamp. Path objects would cost more than the walk itself."""


class Walk:
    """Yields the scans in folders, and any file that is named outright.

    A scan is known by its suffix, or else by its first bytes. Without `follow_links`, links to
    folders are passed over, unless they are among `paths`.
    """

    def __init__(
        self, paths: Iterable[PathLike], leaving_out: Path | None = None, follow_links: bool = True
    ) -> None:
        self.tops: list[Location] = []
        self._linked_tops: dict[str, str] = {}
        for path in map(locate, paths):
            if isinstance(path, Path) and not (os.path.isdir(path) or os.path.isfile(path)):
                with blaming(path):
                    path.stat()
                raise UnreadableError(path, "it is not a regular file")
            self.tops.append(absolute(path))
            if isinstance(path, Path) and path.is_dir() and path.is_symlink():
                self._linked_tops[str(path.parent.resolve() / path.name)] = str(self.tops[-1])
        self._leaving_out = {os.path.realpath(leaving_out)} if leaving_out else set()
        self._follow_links = follow_links
        self.passed_over: list[str] = []
        """Files that are no scans, and folders that were not entered."""
        self.closed: list[UnreadableError] = []
        """Folders that could not be listed."""
        self.links: dict[str, str] = {}
        """The links to folders that were followed, and their targets."""

    def __iter__(self) -> Iterator[Entry]:
        self.passed_over, self.closed, self.links = [], [], dict(self._linked_tops)
        visited = set(self._leaving_out)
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
            for url, size, modified in remote.files_at(top):
                if url == top or _is_remote_scan(Url(url), size, top):
                    yield url, size, modified
                else:
                    self.passed_over.append(url)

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
                if scan := _as_scan(entry):
                    yield scan
                elif not _is_folder(entry) or SYSTEM_FOLDERS.fullmatch(entry.name):
                    self.passed_over.append(entry.path)
                elif (target := os.path.realpath(entry)) == entry.path:
                    below.append(target)
                elif self._follow_links:
                    self.links[entry.path] = target
                    below.append(target)
                else:
                    self.passed_over.append(entry.path)
            waiting += reversed(below)


def _is_scan_name(name: str) -> bool | None:
    """None where only the content can tell."""
    if has_scan_suffix(name):
        return not name.startswith("._")  # macOS keeps a file's attributes in such a twin
    return False if name.startswith(".") or name.lower().endswith(LOOKALIKE_SUFFIXES) else None


def _as_scan(entry: os.DirEntry[str]) -> Entry | None:
    if (by_name := _is_scan_name(entry.name)) is False:
        return None
    try:
        stat = os.stat(entry.path)  # the entry's own `stat` would keep every result in memory
        if S_ISREG(stat.st_mode) and (by_name or _starts_like_a_scan(entry.path)):
            return entry.path, stat.st_size, stat.st_mtime_ns
    except PermissionError:
        return (entry.path, -1, -1) if by_name else None  # reading it will report the cause
    except OSError:
        pass
    return None


def _starts_like_a_scan(path: str) -> bool:
    with open(path, "rb", buffering=0) as file:
        return is_scan_content(file.read(HEAD_BYTES))


def _is_remote_scan(url: Url, size: int, top: Url) -> bool:
    *folders, name = url.removeprefix(top).split("/")
    if any(map(SYSTEM_FOLDERS.fullmatch, folders)):
        return False
    if (by_name := _is_scan_name(name)) is not None:
        return by_name
    if mimetypes.guess_type(name)[0] not in (None, "application/octet-stream"):
        return False  # a request for each text file beside the scans would take too long
    with suppress(OSError):  # an object that may not be read fails no listing
        return size > 0 and is_scan_content(remote.head(url, HEAD_BYTES))
    return False


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a link that leads to itself
        return entry.is_dir()
    return False


@dataclass(frozen=True)
class Listing:
    files: list[Location]
    """Absolute, each once, in the order given and by name within a folder."""
    passed_over: list[Location]
    closed: list[UnreadableError]


def list_files(
    paths: Iterable[PathLike], leaving_out: Path | None = None, follow_links: bool = True
) -> Listing:
    walk = Walk(paths, leaving_out, follow_links)
    files = dict.fromkeys(path for path, _, _ in walk)
    others = [locate(path) for path in walk.passed_over if path not in files]
    return Listing([*map(locate, files)], others, walk.closed)

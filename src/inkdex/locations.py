"""Where a file lies: on a disk, or behind a URL."""

import os
import re
from pathlib import Path

from inkdex.errors import UsageError

PathLike = str | os.PathLike[str]
SCHEME = re.compile(r"[a-z][a-z0-9+]+://")


class Url(str):
    """An address that fsspec reads, such as s3://bucket/scan.pdf."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return self.rpartition("/")[2]


Location = Path | Url


def locate(given: PathLike | bytes) -> Location:
    text = _checked(given)
    return Url(text) if SCHEME.match(text) else Path(text)


def local_path(given: PathLike) -> Path:
    """Use this in place of `Path` for what a user gives: `Path("")` is the current folder."""
    if isinstance(place := locate(given), Url):
        raise UsageError(f"{place} is a URL. Give a path on this machine.")
    return place


def _checked(given: object) -> str:
    if not isinstance(given, str | bytes | os.PathLike):
        raise UsageError(f"{given!r} is not a path.")
    if not (text := os.fsdecode(given)):
        raise UsageError('A path is empty. For the current folder, write ".".')
    if "\0" in text:
        raise UsageError("A path cannot hold a null character.")
    return text


def absolute(given: PathLike) -> Location:
    """As the index spells it. A link to a file keeps its own name."""
    place = locate(given)
    if isinstance(place, Url):
        return Url(place.rstrip("/"))
    return (
        Path(os.path.realpath(place.parent), place.name)
        if os.path.isfile(place)
        else Path(os.path.realpath(place))
    )


def span(folder: Location) -> tuple[bytes, bytes]:
    """The bounds between which the encoded path of everything below a folder sorts."""
    separator = b"/" if isinstance(folder, Url) else os.sep.encode()
    stem = os.fsencode(folder).rstrip(separator)
    return stem + separator, stem + bytes([separator[0] + 1])


def is_below(place: PathLike, folder: Location) -> bool:
    return os.fsencode(place).startswith(span(folder)[0])

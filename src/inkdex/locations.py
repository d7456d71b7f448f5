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
    """As the index spells it. A link keeps its own name, unless it leads to a folder."""
    place = locate(given)
    if isinstance(place, Url):
        return Url(place.rstrip("/"))
    if os.path.isdir(place):
        return Path(os.path.realpath(place))
    return Path(os.path.realpath(place.parent), place.name)


def spellings(given: PathLike) -> list[Location]:
    """`absolute`, and then what that was before any folder on the way became a link."""
    found = [absolute(given)]
    if isinstance(place := locate(given), Path):
        place = place.absolute()
        found += [Path(os.path.realpath(top), place.relative_to(top)) for top in place.parents]
    return list(dict.fromkeys(found))


def rebased(place: Location, old: Location, new: Location) -> Location:
    """Where something at or below `old` lies once that has moved to `new`."""
    if place == old:
        return new
    return locate(span(new)[0] + os.fsencode(place).removeprefix(span(old)[0]))


def span(folder: Location) -> tuple[bytes, bytes]:
    """The bounds between which the encoded path of everything below a folder sorts."""
    separator = b"/" if isinstance(folder, Url) else os.sep.encode()
    stem = os.fsencode(folder).rstrip(separator)
    return stem + separator, stem + bytes([separator[0] + 1])


def is_below(place: PathLike, folder: Location) -> bool:
    return os.fsencode(place).startswith(span(folder)[0])

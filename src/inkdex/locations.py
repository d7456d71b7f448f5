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
    text = os.fsdecode(given)
    return Url(text) if SCHEME.match(text) else Path(text)


def absolute(given: PathLike) -> Location:
    """As the index spells it. A link to a file keeps its own name."""
    if "\0" in os.fspath(given):
        raise UsageError("A path cannot hold a null character.")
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

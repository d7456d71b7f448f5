"""A file's bytes, wherever they lie, and what tells one version of them from another."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from inkdex.errors import InkdexError, UnreadableError
from inkdex.locations import Location, Url
from inkdex.reading import remote

MOST_BYTES = 8 << 30  # in one file


@dataclass(frozen=True)
class FileState:
    size: int
    modified: int
    """Nanoseconds since 1970; for a URL, any number that changes with the content."""
    digest: bytes


def stamp(place: Location) -> tuple[int, int]:
    """The `size` and `modified` of a file's state, which need no reading."""
    if isinstance(place, Url):
        return remote.stamp(place)
    stat = place.stat()
    return stat.st_size, stat.st_mtime_ns


def digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@dataclass(frozen=True)
class LocalFile:
    path: Path
    stamp: tuple[int, int]
    """Of the original, from before it was read."""

    def state(self) -> FileState:
        return FileState(*self.stamp, digest_of(self.path))


@contextmanager
def on_disk(place: Location) -> Iterator[LocalFile]:
    """The file, or a temporary copy of a remote one. Faults in the block are blamed on it."""
    with blaming(place):
        before = stamp(place)
        if before[0] > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES >> 30} GiB")
        if isinstance(place, Url):
            with remote.fetched(place) as copy:
                yield LocalFile(copy, before)
        else:
            yield LocalFile(place, before)


@contextmanager
def blaming(place: Location) -> Iterator[None]:
    """Turn any exception into an `UnreadableError` that names the file."""
    try:
        yield
    except InkdexError:
        raise
    except Exception as error:  # decoders answer damaged input with nearly any exception
        raise UnreadableError(place, cause_of(error)) from error


def cause_of(error: BaseException) -> str:
    if isinstance(error, UnidentifiedImageError):
        return "it is damaged, cut off, or not a PDF or image"
    if isinstance(error, Image.DecompressionBombError):
        return f"a page has over {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels"
    if isinstance(error, FileNotFoundError):
        return "no such file or folder"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    detail = " ".join(str(error).split()).rstrip(".")
    return detail if detail.startswith("it ") else f"it is damaged or cut off ({detail})"

"""Reads the scans themselves, for a viewer or an export."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from inkdex.errors import UnreadableError, UsageError
from inkdex.locations import Location, PathLike, locate
from inkdex.marks import Box, Mark, Size, size_of
from inkdex.methods.interface import Method
from inkdex.pixels import Pixels, shrink
from inkdex.reading.documents import ImageLike, opened, read_page
from inkdex.reading.files import FileState, on_disk
from inkdex.runtime.batches import Reader


@dataclass(frozen=True)
class Preview:
    """A page of a file that need not be indexed."""

    page: int
    pages: int
    """Of the whole file."""
    page_size: Size
    marks: list[Mark]
    """The clear ones."""


@contextmanager
def unchanged(path: Location, indexed: FileState) -> Iterator[Path]:
    """The file on this machine, provided that it still has the content that was indexed."""
    with ExitStack() as held:  # closed apart, so that the caller's faults are not the file's
        with ExitStack() as checking:
            file = checking.enter_context(on_disk(path))
            same = file.stamp == (indexed.size, indexed.modified) or (
                file.stamp[0] == indexed.size and file.state().digest == indexed.digest
            )
            if not same:
                raise UnreadableError(path, "it has changed since it was indexed; index it again")
            held.callback(checking.pop_all().close)
        yield file.path


def render(
    number: int, passwords: Sequence[str], side: int, box: Box | None, image: ImageLike
) -> Pixels:
    pixels = read_page(image, number, passwords, draft=False).image
    if box and not (pixels := box.cut(pixels)).size:
        raise UsageError("The box lies outside the page.")
    return shrink(pixels, side)


def count_pages(passwords: Sequence[str], path: PathLike) -> int:
    with on_disk(locate(path)) as file, opened(file, passwords) as source:
        return len(source)


def preview(path: PathLike, number: int, pages: int, reader: Reader, method: Method) -> Preview:
    page = reader.page(path, number)
    marks = [
        replace(mark, box=mark.box.reframed(size_of(page.image), page.size))
        for mark in method.detect(page.image, method.sure)
    ]
    return Preview(number, pages, page.size, marks)


def has_left(path: Location) -> bool:
    """Whether a file is gone from a disk that is there. An empty folder may be a mount point."""
    if not isinstance(path, Path) or os.path.lexists(path):
        return False
    nearest = next(folder for folder in path.parents if os.path.isdir(folder))
    return os.access(nearest, os.R_OK | os.X_OK) and bool(os.listdir(nearest))

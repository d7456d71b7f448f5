"""Reads the scans themselves, for a viewer or an export."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from inkdex.errors import UnreadableError, UsageError
from inkdex.locations import Location
from inkdex.marks import Box
from inkdex.pixels import Pixels, shrink
from inkdex.reading.documents import ImageLike, read_page
from inkdex.reading.files import FileState, on_disk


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

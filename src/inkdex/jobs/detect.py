"""Lists the marks on pages, with no index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real

from inkdex.errors import UsageError
from inkdex.locations import Location
from inkdex.marks import Kind, Mark, Size, size_of
from inkdex.methods import load_method
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch, Reader
from inkdex.runtime.inputs import each_page


@dataclass(frozen=True)
class PageMarks:
    path: Location | None
    """None for an image in memory."""
    page: int
    page_size: Size
    marks: list[Mark]


def detect_marks(
    images: Sequence[ImageLike],
    method_name: str,
    reader: Reader,
    min_score: float | None,
    kind: Kind | None,
) -> Batch[PageMarks]:
    least = load_method(method_name).sure if min_score is None else min_score
    if not isinstance(least, Real) or not 0 <= float(least) <= 1:
        raise UsageError(f"The least score must be a number from 0 to 1, not {least!r}.")
    work = partial(_detect_page, method_name, least, kind)
    return each_page(images, reader, work, lambda path, page: replace(page, path=path))


def _detect_page(
    method_name: str, min_score: float, kind: Kind | None, _: Source | None, page: Page
) -> PageMarks:
    marks = [
        replace(mark, box=mark.box.reframed(size_of(page.image), page.size))
        for mark in load_method(method_name).detect(page.image, min_score)
        if kind in (None, mark.kind)
    ]
    return PageMarks(None, page.number, page.size, marks)

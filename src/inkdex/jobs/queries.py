"""Turns whatever the user has, a crop or a whole page, into query features."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.errors import NoMarkError, UsageError
from inkdex.marks import Box, Kind, as_box, as_count, size_of
from inkdex.methods.ink import normalise_background
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.pixels import VISIBLE_INK, Gray, Pixels, fit, shrink, to_gray
from inkdex.reading.documents import ImageLike, is_path
from inkdex.runtime.batches import Reader

SMALLEST_PAGE = 450  # pixels on the short side
SMALLEST_QUERY = 8  # pixels on either side
LARGEST_QUERY = 400  # pixels on the long side; it leaves room for a sloppy margin
PRINT_SCALE = 1000  # pixels on the long side at which letters are counted
LETTER_HEIGHT = (4, 20)  # pixels at that scale: 3 to 16 points
# What tells a page from a large crop, set between the training pages and their marks enlarged.
FEWEST_LETTERS, MOSTLY_PRINT = 20, 0.5  # a sparse page: letters, and their share of the ink
FULL_OF_PRINT, SOME_PRINT = 260, 0.1  # a full page
SMALL_MARK = 0.2  # most share of a page that one of its marks covers


@dataclass(frozen=True, eq=False)
class Query:
    """An image, and where on it the mark is if that is known."""

    image: ImageLike
    page: int | None = None
    box: Box | Sequence[int] | None = None
    name: str | None = None
    """What hits and errors call it, instead of its path."""

    @property
    def label(self) -> str:
        return self.name or (os.fspath(self.image) if is_path(self.image) else "<image>")


def read_query(
    query: Query, method: Method, reader: Reader, kind: Kind | None
) -> list[QueryFeatures]:
    """The marks that a query shows: one for a crop, and perhaps several for a page."""
    page = reader.page(query.image, 1 if query.page is None else as_count(query.page, "page"))
    crops = [page.image]
    if query.box is not None:
        box = as_box(query.box) & Box(0, 0, *page.size)
        if not box.area:
            raise UsageError(
                f"The box lies outside {query.label},"
                f" which is {page.size[0]} by {page.size[1]} pixels."
            )
        crops = [box.reframed(page.size, size_of(page.image)).cut(page.image)]
    elif boxes := _marks_on_page(page.image, query, method, kind):
        crops = [box.grown(box.h / 25, box.h / 25).cut(page.image) for box in boxes]
    crops = [shrink(crop, LARGEST_QUERY) for crop in crops if min(crop.shape[:2]) >= SMALLEST_QUERY]
    marks = [features for crop in crops if (features := method.describe_query(crop))]
    if not marks:
        raise NoMarkError(
            query.label, f"is {'blank' if crops else 'too small'}: there is no mark to look for"
        )
    return marks


def read_example(query: Query, method: Method, reader: Reader, kind: Kind | None) -> QueryFeatures:
    """The one mark that a query shows."""
    marks = read_query(query, method, reader, kind)
    if len(marks) > 1:
        raise NoMarkError(
            query.label, f"shows {len(marks)} marks. Choose one with --kind or --box, or crop it"
        )
    return marks[0]


def _marks_on_page(image: Pixels, query: Query, method: Method, kind: Kind | None) -> list[Box]:
    """Nothing if the image is itself one mark, however large."""
    certain = query.page is not None
    if not certain:
        letters, share = (
            _print_in(to_gray(image)) if min(image.shape[:2]) >= SMALLEST_PAGE else (0, 0.0)
        )
        certain = letters >= FULL_OF_PRINT and share >= SOME_PRINT
        if not certain and (letters < FEWEST_LETTERS or share < MOSTLY_PRINT):
            return []
    marks = [m for m in method.detect(image, method.sure) if kind in (None, m.kind)]
    if certain and not marks:
        raise NoMarkError(
            query.label,
            f"shows no {kind or 'logo, signature or stamp'} that inkdex can find."
            " Point to one with --box X,Y,W,H",
        )
    return [
        mark.box
        for mark in marks
        if certain or mark.box.area < SMALL_MARK * np.prod(size_of(image))
    ]


def _print_in(image: Gray) -> tuple[int, float]:
    """The number of blobs that are the size of letters on a page, and their share of the ink."""
    ink = normalise_background(fit(image, PRINT_SCALE)) > VISIBLE_INK
    stats = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    heights, areas = stats[:, cv2.CC_STAT_HEIGHT], stats[:, cv2.CC_STAT_AREA]
    letters = (heights >= LETTER_HEIGHT[0]) & (heights <= LETTER_HEIGHT[1])
    return int(letters.sum()), float(areas[letters].sum() / max(1, areas.sum()))

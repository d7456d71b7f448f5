"""Opens a file by its content, whatever its name says."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeGuard

import numpy as np
from PIL import Image

from inkdex.errors import UnreadableError, UsageError
from inkdex.locations import PathLike, locate
from inkdex.pixels import Pixels
from inkdex.reading.files import LocalFile, on_disk
from inkdex.reading.page import Page, Source
from inkdex.reading.raster import BigEndianBigTiff, RasterFile, as_page

ImageLike = PathLike | Image.Image | Pixels
MOST_PAGES = 100_000  # in one file
PDF_HEADER = b"%PDF-"
PDF_HEADER_REACH = 1024  # bytes of other matter that PDFium allows before the header


def is_path(image: object) -> TypeGuard[PathLike]:
    return isinstance(image, str | os.PathLike)


def read_pages(path: PathLike, passwords: Sequence[str] = ()) -> Iterator[Page]:
    """Yield a file's pages one at a time, as a viewer shows them on white.

    Raises `InkdexError`, with the cause, for a file that cannot be read.
    """
    with on_disk(locate(path)) as file, opened(file, passwords) as source:
        for number in range(1, len(source) + 1):
            yield source.page(number, draft=False)


def read_page(
    image: ImageLike, number: int = 1, passwords: Sequence[str] = (), draft: bool = True
) -> Page:
    """One page of a file, or an image in memory as a page."""
    if isinstance(image, np.ndarray):
        image = _from_array(image)
    if isinstance(image, Image.Image):
        if 0 in image.size:
            raise UsageError("The image has no pixels.")
        return as_page(image, 1, draft)
    with on_disk(locate(image)) as file, opened(file, passwords) as source:
        if not 1 <= number <= len(source):
            raise UsageError(f"{os.fspath(image)} has no page {number}: it has {len(source)}.")
        return source.page(number, draft)


def _from_array(array: Pixels) -> Image.Image:
    try:
        return Image.fromarray(array)
    except TypeError as error:
        raise UsageError(
            f"An array of {array.dtype} {array.shape} is no image: use uint8 gray or RGB."
        ) from error


@contextmanager
def opened(file: LocalFile, passwords: Sequence[str] = ()) -> Iterator[Source]:
    with closing(_open(file.path, passwords)) as source:
        if not 0 < len(source) <= MOST_PAGES:
            raise ValueError(
                f"it has over {MOST_PAGES:,} pages" if len(source) else "it has no pages"
            )
        yield source


def is_pdf(path: Path) -> bool:
    return PDF_HEADER in _head(path)


def save_pages(path: Path, numbers: Sequence[int], to: Path) -> None:
    """Write some pages of a PDF as a PDF of their own, without drawing them again."""
    from inkdex.reading.pdf import PdfFile

    try:
        pdf = PdfFile(path, ())
    except ValueError as error:
        raise UnreadableError(
            path, "it is locked, and its parts would not be; sort it without --split"
        ) from error
    with closing(pdf), to.open("wb") as file:
        pdf.copy_pages(numbers, file)
    shutil.copymode(path, to)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(PDF_HEADER_REACH + len(PDF_HEADER))


def _open(path: Path, passwords: Sequence[str]) -> Source:
    head = _head(path)
    if not head:
        raise ValueError("it is empty")
    if PDF_HEADER in head:
        from inkdex.reading.pdf import PdfFile

        return PdfFile(path, passwords)
    if head.startswith(b"MM\0+"):
        return BigEndianBigTiff(path)
    return RasterFile(path, heif=head[4:8] == b"ftyp")

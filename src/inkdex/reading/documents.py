"""Opens a file by its content, whatever its name says."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeGuard

import numpy as np
from PIL import Image, UnidentifiedImageError

from inkdex.errors import UsageError
from inkdex.locations import PathLike, locate
from inkdex.pixels import Pixels
from inkdex.reading.containers import Container, Opener
from inkdex.reading.files import LocalFile, on_disk
from inkdex.reading.formats import HEAD_BYTES, Format, format_of
from inkdex.reading.page import Page, Source
from inkdex.reading.raster import RasterFile, as_page

ImageLike = PathLike | Image.Image | Pixels
Passwords = str | Iterable[str] | None
MAX_PAGES = 100_000  # in one file
MAX_NESTING = 4  # containers around a document; a file can be made to contain itself


def is_path(image: object) -> TypeGuard[PathLike]:
    return isinstance(image, str | os.PathLike)


def as_passwords(passwords: Passwords) -> tuple[str, ...]:
    """One password, several, or None."""
    if passwords is None:
        return ()
    if isinstance(passwords, str) or not isinstance(passwords, Iterable):
        passwords = [passwords]
    given = tuple(passwords)
    if not all(isinstance(password, str) for password in given):
        raise UsageError("Give passwords as a string, or as a list of strings.")
    return given


def read_pages(path: PathLike, passwords: Passwords = ()) -> Iterator[Page]:
    """Yield a file's pages one at a time, as a viewer shows them on white.

    Raises `InkdexError`, with the cause, for a file that cannot be read.
    """
    with on_disk(locate(path)) as file, opened(file, passwords) as source:
        for number in range(1, len(source) + 1):
            yield source.page(number, draft=False)


def read_page(
    image: ImageLike, number: int = 1, passwords: Passwords = (), draft: bool = True
) -> Page:
    """One page of a file, or an image in memory as a page."""
    with opened_page(image, number, passwords, draft) as (_, page):
        return page


@contextmanager
def opened_page(
    image: ImageLike, number: int = 1, passwords: Passwords = (), draft: bool = True
) -> Iterator[tuple[Source | None, Page]]:
    """A page with its open file, if it has one."""
    if not is_path(image):
        _check_page_number(number, 1, "The image")
        yield None, _read_from_memory(image, draft)
        return
    with on_disk(locate(image)) as file, opened(file, passwords) as source:
        _check_page_number(number, len(source), os.fspath(image))
        yield source, source.page(int(number), draft)


@contextmanager
def opened(file: LocalFile, passwords: Passwords = ()) -> Iterator[Source]:
    with closing(_open(file.path, as_passwords(passwords))) as source:
        yield source


def _check_page_number(number: object, count: int, subject: str) -> None:
    if not isinstance(number, int | np.integer) or not 1 <= number <= count:
        raise UsageError(f"{subject} has no page {number!r}: it has {count}.")


def _read_from_memory(image: object, draft: bool) -> Page:
    if isinstance(image, np.ndarray):
        image = _from_array(image)
    if not isinstance(image, Image.Image):
        raise UsageError(
            f"An image is a path, a PIL image or an array, not {type(image).__name__}."
        )
    if 0 in image.size:
        raise UsageError("The image has no pixels.")
    try:
        return as_page(image, 1, draft)
    except (OSError, ValueError, AssertionError) as error:  # Pillow asserts that a file is open
        raise UsageError("The PIL image has been closed, or its file is damaged.") from error


def _from_array(array: Pixels) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim in (2, 3):
        with suppress(TypeError):
            return Image.fromarray(array)
    raise UsageError(f"An array of {array.dtype} {array.shape} is no image: use uint8 gray or RGB.")


def _format_of_file(path: Path) -> Format | None:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head:
        raise ValueError("it is empty")
    return format_of(head) or ("PDF" if b"%PDF-" in head else None)


def _open(path: Path, passwords: Sequence[str], depth: int = 0) -> Source:
    if depth > MAX_NESTING:
        raise ValueError(f"it lies inside more than {MAX_NESTING} e-mails or portfolios")
    source = _open_format(path, passwords, partial(_open, passwords=passwords, depth=depth + 1))
    if not 0 < (count := len(source)) <= MAX_PAGES:
        source.close()
        raise ValueError(f"it has over {MAX_PAGES:,} pages" if count else "it has no pages")
    return source


def _open_format(path: Path, passwords: Sequence[str], open_member: Opener) -> Source:
    match _format_of_file(path):
        case None:
            raise UnidentifiedImageError
        case "PDF":
            from inkdex.reading.portfolios import open_pdf

            return open_pdf(path, passwords, open_member)
        case "EMAIL":
            from inkdex.reading.mail import attachments

            return Container(attachments(path), open_member)
        case "TIFF":
            from inkdex.reading.tiff import TiffFile

            return TiffFile(path)
        case image_format:
            return RasterFile(path, image_format)

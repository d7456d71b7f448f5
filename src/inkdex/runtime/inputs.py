"""Treats files, folders and images in memory alike."""

import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from inkdex.locations import Location, PathLike
from inkdex.reading.documents import ImageLike, is_path, read_page
from inkdex.reading.folders import list_files
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch, Reader

T = TypeVar("T")
U = TypeVar("U")


def each_document(
    images: Sequence[ImageLike],
    reader: Reader,
    work: Callable[[Source | None, Page], T],
    finish: Callable[[Location | None, list[T]], list[U]],
    whole_only: bool = True,
) -> Batch[U]:
    """Run `work` on every page, in workers where it comes from a file, and `finish` here."""
    batch: Batch[U] = Batch()
    for on_disk, group in itertools.groupby(images, is_path):
        if not on_disk:
            for image in group:
                batch.extend(finish(None, [work(None, read_page(image))]))
            continue
        listing = list_files(cast(list[PathLike], list(group)))
        part = reader.batch(listing, work, lambda file: finish(file.path, file.pages), whole_only)
        batch.extend(part)
        batch.failures += part.failures
        batch.passed_over_files += part.passed_over_files
    return batch


def each_page(
    images: Sequence[ImageLike],
    reader: Reader,
    work: Callable[[Source | None, Page], T],
    finish: Callable[[Location | None, T], U],
) -> Batch[U]:
    return each_document(
        images,
        reader,
        work,
        lambda path, pages: [finish(path, page) for page in pages],
        whole_only=False,
    )

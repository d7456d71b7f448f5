"""The calls that show what an index holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from inkdex import jobs
from inkdex.archive.base import Base
from inkdex.locations import Location, PathLike, locate
from inkdex.marks import Box, as_box, as_count
from inkdex.methods import load_method, require_marks
from inkdex.reading.documents import ImageLike
from inkdex.reading.folders import list_files
from inkdex.store.records import StoredFile, StoredMark, StoredPage

if TYPE_CHECKING:
    from inkdex.matching.clustering import Group
    from inkdex.matching.ranking import Hit

FILES_AT_ONCE = 500
NAMESAKES = 20  # folders of one name that are listed


class Browsing(Base):
    def files(
        self, folder: PathLike | None = None, *, after: int | None = None, named: str = ""
    ) -> Iterator[StoredFile]:
        """The indexed files in the order of their paths, or those that follow a file's id.

        `named` is a part of the path, in any letter case.
        """
        below = None if folder is None else locate(folder)
        last = after and self.file(after).path
        while True:
            with self._opened() as space:
                batch = space.lookup.files(below, last or None, FILES_AT_ONCE, named)
            if not batch:
                return
            yield from batch
            last = batch[-1].path

    def folders(self, named: str = "") -> list[Location]:
        """Folders that hold indexed files, or those with a name. Of many, a selection."""
        with self._opened() as space:
            return space.lookup.folders_named(named, NAMESAKES) if named else space.lookup.folders()

    def count_unindexed(self, folder: PathLike) -> int:
        """The scans that the index lacks, in or below the folders of its files in `folder`."""
        held = {file.path for file in self.files(folder)}
        tops = {path.parent for path in held if isinstance(path, Path) and path.parent.is_dir()}
        return len(set(list_files(sorted(tops), self.folder, follow_links=False).files) - held)

    def file(self, file: int) -> StoredFile:
        with self._opened() as space:
            return space.lookup.file(file)

    def page(self, file: int, number: int) -> StoredPage:
        """A page's size and marks, as they are stored."""
        with self._opened() as space:
            return space.lookup.page(file, number, space.layer(), space.method.sure)

    def marks(self, ids: Iterable[int]) -> list[StoredMark]:
        """In the order given, without those that have left the index."""
        with self._opened() as space:
            return list(space.lookup.marks(ids).values())

    def named(self, ids: Iterable[int]) -> list[jobs.review.NamedMark]:
        """`marks`, each with its name and the decisions on it."""
        with self._opened() as space:
            return jobs.review.named(space, ids)

    def count_unnamed(self) -> int:
        """The number of marks that `review` yields."""
        require_marks(self._method)
        with self._opened() as space:
            return jobs.review.count_unnamed(space)

    def count_pages(self, path: PathLike) -> int:
        """Of any file."""
        count = partial(jobs.originals.count_pages, self._reader.passwords)
        return self._reader.decoded(path, count)

    def preview(self, path: PathLike, page: int = 1) -> jobs.originals.Preview:
        """The size and the marks of one page of any file."""
        page, method = as_count(page, "page"), load_method(self._method)
        return jobs.originals.preview(path, page, self.count_pages(path), self._reader, method)

    def original(self, file: int) -> AbstractContextManager[Path]:
        """For a `with` block: the scan on this machine, if it still is what was indexed."""
        with self._opened() as space:
            stored = space.lookup.file(file)
            return jobs.originals.unchanged(stored.path, space.lookup.state(stored))

    def render(
        self, image: ImageLike, page: int = 1, *, side: int = 2400, box: Box | None = None
    ) -> Image.Image:
        """A page of any file, or its part in `box`, in colour and at most `side` pixels long."""
        page, side = as_count(page, "page"), as_count(side, "side")
        box = None if box is None else as_box(box)
        draw = partial(jobs.originals.render, page, self._reader.passwords, side, box)
        return Image.fromarray(self._reader.decoded(image, draw))

    def export(self, files: Iterable[int], to: PathLike) -> None:
        """Write a ZIP of indexed files."""
        from inkdex.export.zips import Zip

        with Zip(to) as bundle:
            for file in dict.fromkeys(files):
                with self.original(file) as scan:
                    bundle.add(scan, self.file(file).path.name)

    def sheet(self, results: Iterable[Hit] | Iterable[Group]) -> Image.Image:
        """A contact sheet of hits or of groups."""
        from inkdex.export import sheets

        with self._opened() as space:
            return sheets.sheet(space, list(results))

    def picture(self, mark: int | Hit) -> Image.Image:
        """A small picture of a mark or a hit, with the matched keypoints if they found it."""
        from inkdex.export import sheets
        from inkdex.matching.ranking import Hit

        with self._opened() as space:
            if isinstance(mark, Hit):
                return Image.fromarray(sheets.picture_of_hit(space, mark))
            return Image.fromarray(space.lookup.picture(mark))

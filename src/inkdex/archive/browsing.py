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
from inkdex.reading.documents import ImageLike
from inkdex.store.records import StoredFile, StoredPage

if TYPE_CHECKING:
    from inkdex.matching.clustering import Group
    from inkdex.matching.ranking import Hit

FILES_AT_ONCE = 500


class Browsing(Base):
    def files(
        self, folder: PathLike | None = None, *, after: int | None = None
    ) -> Iterator[StoredFile]:
        """The indexed files in the order of their paths, or those that follow a file's id."""
        below = None if folder is None else locate(folder)
        last = after and self.file(after).path
        while True:
            with self._opened() as space:
                batch = space.lookup.files(below, last or None, FILES_AT_ONCE)
            if not batch:
                return
            yield from batch
            last = batch[-1].path

    def folders(self) -> list[Location]:
        """Folders that hold indexed files; of a large index, a selection."""
        with self._opened() as space:
            return space.lookup.folders()

    def file(self, file: int) -> StoredFile:
        with self._opened() as space:
            return space.lookup.file(file)

    def page(self, file: int, number: int) -> StoredPage:
        """A page's size and marks, as they are stored."""
        with self._opened() as space:
            return space.lookup.page(file, number, space.layer(), space.method.sure)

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

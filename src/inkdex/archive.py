"""The public face of inkdex. The command line calls nothing else."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from PIL import Image

from inkdex.errors import InkdexError
from inkdex.jobs import sheets
from inkdex.jobs.indexing import IndexReport, index
from inkdex.jobs.search import Feedback, Hit, search
from inkdex.jobs.status import Status, status
from inkdex.jobs.batches import Batch, Progress, Reader
from inkdex.jobs.demo import Demo, write_samples
from inkdex.jobs.detect import PageMarks, detect_marks
from inkdex.jobs.queries import Query
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Box, Kind, as_kind
from inkdex.methods import DEFAULT_METHOD
from inkdex.reading.documents import ImageLike, PathLike, cause_of
from inkdex.reading.folders import list_files

Paths = PathLike | Iterable[PathLike]
Images = ImageLike | Iterable[ImageLike]
Queries = ImageLike | Query | Iterable[ImageLike | Query]
OnProgress = Callable[[Progress], None] | None


class Archive:
    """An index of pages, with the names enrolled in it.

    `folder` defaults to `INKDEX_INDEX`, and then to the user's data folder. It is made by the
    first call that adds something. `passwords` are tried on every locked PDF.
    """

    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        method: str = DEFAULT_METHOD,
        passwords: str | Sequence[str] = (),
        progress: OnProgress = None,
    ) -> None:
        self.folder = (
            Path(folder or os.environ.get("INKDEX_INDEX") or _default_folder())
            .expanduser()
            .resolve()
        )
        self._method, self._reader = method, Reader(_several(passwords), progress)
        self._space: Workspace | None = None
        self._turn = threading.RLock()

    def index(self, paths: Paths) -> IndexReport:
        """Add files and folders. New and changed files are read; vanished ones are dropped."""
        tops = [Path(path) for path in _several(paths)]
        listing = list_files(tops, leaving_out=self.folder)
        with self._opened(create=True) as space:
            return index(space, tops, listing)

    def search(
        self,
        query: Queries,
        *,
        top: int | None = None,
        kind: Kind | None = None,
        page: int | None = None,
        box: Box | Sequence[int] | None = None,
        right: Iterable[int] = (),
        wrong: Iterable[int] = (),
    ) -> list[Hit]:
        """Rank the pages, one hit for each. A list of images is pooled as examples of one mark.

        Without `top`, the result is every match and a few near misses. `right` and `wrong` take
        the `mark` ids of earlier hits.
        """
        feedback = Feedback(tuple(right), tuple(wrong))
        with self._opened() as space:
            return search(space, _queries(query, page, box), top, _kind(kind), feedback)

    def sheet(self, hits: Iterable[Hit]) -> Image.Image:
        """A contact sheet of hits."""
        with self._opened() as space:
            return sheets.sheet_of_hits(space, hits)

    def picture(self, mark: int) -> Image.Image:
        """The small picture that the index keeps of a mark."""
        with self._opened() as space:
            return Image.fromarray(sheets.picture(space, mark))

    def status(self) -> Status:
        """What the index holds, and which files failed."""
        with self._opened() as space:
            return status(space)

    def close(self) -> None:
        """Let go of the index's file. The next call opens it again."""
        with self._turn:
            if self._space:
                self._space.database.close()
            self._space = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _opened(self, create: bool = False) -> Iterator[Workspace]:
        with self._turn:
            try:
                self._space = self._space or Workspace(
                    self.folder, self._method, self._reader, create
                )
            except OSError as error:
                raise InkdexError(
                    f"Cannot open an index in {self.folder}: {cause_of(error)}."
                ) from error
            yield self._space


def detect(
    images: Images,
    *,
    min_score: float | None = None,
    kind: Kind | None = None,
    method: str = DEFAULT_METHOD,
    passwords: str | Sequence[str] = (),
    progress: OnProgress = None,
) -> Batch[PageMarks]:
    """List the marks on each page of files, folders or images. It needs no index."""
    reader = Reader(_several(passwords), progress)
    return detect_marks(_several(images), method, reader, min_score, _kind(kind))


def demo(folder: PathLike = "inkdex-demo", *, progress: OnProgress = None) -> Demo:
    """Generate letters in a folder, index them there, and search for a mark of each kind."""
    folder = Path(folder)
    crops = write_samples(folder)
    with Archive(folder / "index", progress=progress) as archive:
        archive.index(folder / "letters")
        hits = [hit for crop in crops for hit in archive.search(crop, top=6)]
        archive.sheet(replace(hit, query=Path(hit.query).name) for hit in hits).save(
            folder / "hits.png"
        )
    return Demo(folder / "letters", folder / "index", folder / "hits.png", hits)


def _default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("inkdex", appauthor=False)


def _several(given: Any) -> list[Any]:
    """One thing or many, as a list. A string or an array is one thing."""
    one = isinstance(given, str) or hasattr(given, "shape") or not isinstance(given, Iterable)
    return [given] if one else list(given)


def _queries(given: Queries, page: int | None, box: Box | Sequence[int] | None) -> list[Query]:
    return [one if isinstance(one, Query) else Query(one, page, box) for one in _several(given)]


def _kind(kind: str | None) -> Kind | None:
    return None if kind is None else as_kind(kind)

"""The public face of inkdex. The command line calls nothing else."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from PIL import Image

from inkdex.errors import InkdexError
from inkdex.jobs import sheets
from inkdex.jobs.batches import Batch, Progress, Reader
from inkdex.jobs.demo import Demo, write_samples
from inkdex.jobs.detect import PageMarks, detect_marks
from inkdex.jobs.discover import Group, discover, examples_of
from inkdex.jobs.enroll import enroll, enroll_folder, enroll_probes, tidy
from inkdex.jobs.evaluate import Evaluation, evaluate_set
from inkdex.jobs.identify import PageNames, identify
from inkdex.jobs.indexing import IndexReport, complete_layer, index
from inkdex.jobs.queries import Query
from inkdex.jobs.search import Feedback, Hit, search
from inkdex.jobs.sort import Filed, Mode, SortPlan, sort
from inkdex.jobs.status import Status, status
from inkdex.jobs.verify import Check, Demand, examples_to_verify, verify
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Box, Kind, as_kind
from inkdex.methods import DEFAULT_METHOD, load_describer, require_kind
from inkdex.reading.documents import ImageLike, PathLike, cause_of
from inkdex.reading.folders import list_files
from inkdex.store.names import Name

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
        classifier: str | None = None,
        passwords: str | Sequence[str] = (),
        progress: OnProgress = None,
    ) -> None:
        self.folder = (
            Path(folder or os.environ.get("INKDEX_INDEX") or _default_folder())
            .expanduser()
            .resolve()
        )
        self._method, self._reader = method, Reader(_several(passwords), progress)
        self._classifier = classifier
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
        feedback, kind = Feedback(tuple(right), tuple(wrong)), self._kind(kind)
        with self._opened() as space:
            complete_layer(space)
            return search(space, _queries(query, page, box), top, kind, feedback)

    def enroll(
        self,
        name: str,
        examples: Queries | Group = (),
        *,
        kind: Kind | None = None,
        printed: str | None = None,
        page: int | None = None,
        box: Box | Sequence[int] | None = None,
    ) -> Name:
        """Teach a name from crops, or from a group that `discover` found. Call again to add more.

        `printed` is the name as its letterhead spells it; an empty string takes that away.
        """
        with self._opened(create=True) as space:
            if isinstance(examples, Group):
                return enroll_probes(
                    space,
                    name,
                    examples_of(space, examples),
                    self._kind(kind) or examples.kind,
                    printed,
                )
            return enroll(space, name, _queries(examples, page, box), self._kind(kind), printed)

    def enroll_folder(self, folder: PathLike, *, kind: Kind | None = None) -> Batch[Name]:
        """Enroll each subfolder's files under the subfolder's name."""
        with self._opened(create=True) as space:
            return enroll_folder(space, Path(folder), self._kind(kind))

    def names(self) -> list[Name]:
        """The enrolled names, in order."""
        with self._opened() as space:
            return space.names.all()

    def rename(self, old: str, new: str) -> None:
        with self._opened() as space:
            space.names.rename(tidy(old), tidy(new))

    def remove(self, name: str) -> None:
        """Forget a name and its examples."""
        with self._opened() as space:
            space.names.remove(tidy(name))

    def identify(self, images: Images, *, kind: Kind | None = None) -> Batch[PageNames]:
        """Name the enrolled marks on each page of files, folders or images."""
        with self._opened() as space:
            return identify(space, _several(images), self._kind(kind))

    def sort(
        self,
        paths: Paths,
        to: PathLike,
        *,
        by: Kind | None = None,
        mode: Mode = "copy",
        split: bool = False,
        dry_run: bool = False,
    ) -> Batch[Filed]:
        """Copy, move or link each document into its name's folder, and strangers into `unknown`."""
        plan = SortPlan(Path(to).resolve(), self._kind(by), mode, split, dry_run)
        with self._opened() as space:
            return sort(space, [Path(path) for path in _several(paths)], plan)

    def verify(
        self,
        images: Images,
        name: str | None = None,
        *,
        require: Kind | Iterable[Kind] | Mapping[Kind, int] = (),
        kind: Kind | None = None,
    ) -> Batch[Check]:
        """Check each document's mark against a name's, or that it has the kinds in `require`.

        Without a name, no index is needed.
        """
        counts = require if isinstance(require, Mapping) else Counter(_several(require))
        for required in counts:
            self._kind(required)
        wanted = Demand(dict(counts), self._kind(kind))
        if name is not None:
            with self._opened() as space:
                wanted = replace(wanted, examples=examples_to_verify(space, tidy(name)))
        return verify(_several(images), self._method, self._reader, wanted)

    def discover(self, *, kind: Kind | None = None, min_pages: int = 2) -> list[Group]:
        """Group the marks that recur in the index, largest group first."""
        kind = self._kind(kind)
        with self._opened() as space:
            load_describer(self._method)  # refuses before a useless layer is built
            complete_layer(space)
            return discover(space, kind, min_pages)

    def sheet(self, results: Iterable[Hit] | Iterable[Group]) -> Image.Image:
        """A contact sheet of hits or of groups."""
        with self._opened() as space:
            return sheets.sheet(space, list(results))

    def picture(self, mark: int | Hit) -> Image.Image:
        """A small picture of a mark or a hit, with the matched keypoints if they found it."""
        with self._opened() as space:
            if isinstance(mark, Hit):
                return Image.fromarray(sheets.picture_of_hit(space, mark))
            return Image.fromarray(sheets.picture(space, mark))

    def detect(
        self, images: Images, *, min_score: float | None = None, kind: Kind | None = None
    ) -> Batch[PageMarks]:
        """`inkdex.detect` with this archive's method and passwords."""
        return detect_marks(
            _several(images), self._method, self._reader, min_score, self._kind(kind)
        )

    def evaluate(
        self, labelled_set: PathLike, *, split: str | None = None, kind: Kind | None = None
    ) -> Evaluation:
        """Measure the method on a labelled set, without touching this archive's index."""
        return evaluate_set(Path(labelled_set), self._method, self._reader, split, self._kind(kind))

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

    def _kind(self, kind: Kind | None) -> Kind | None:
        require_kind(self._method, kind and as_kind(kind))
        return kind

    @contextmanager
    def _opened(self, create: bool = False) -> Iterator[Workspace]:
        with self._turn:
            try:
                self._space = self._space or Workspace(
                    self.folder, self._method, self._reader, create, self._classifier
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
    archive = Archive(method=method, passwords=passwords, progress=progress)
    return archive.detect(images, min_score=min_score, kind=kind)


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

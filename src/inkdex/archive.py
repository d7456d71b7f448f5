"""The public API. The command line, the web app and the paperless hook call nothing else."""

from __future__ import annotations

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from PIL import Image

from inkdex import jobs
from inkdex.errors import InkdexError, UsageError
from inkdex.jobs.queries import Query
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location, PathLike, absolute, local_path, locate
from inkdex.marks import Box, Kind, as_box, as_count, as_kind
from inkdex.methods import DEFAULT_METHOD, load_method, require_kind, require_marks
from inkdex.methods.networks import PROVIDERS, Device
from inkdex.pixels import from_png
from inkdex.reading.documents import ImageLike, Passwords, as_passwords
from inkdex.reading.files import cause_of
from inkdex.reading.folders import Walk, list_files
from inkdex.runtime import local, watching
from inkdex.runtime.batches import Batch, Progress, Reader
from inkdex.store.decisions import Decision, Verdict
from inkdex.store.jobs import Jobs
from inkdex.store.names import Example, Name
from inkdex.store.records import StoredFile, StoredMark, StoredPage
from inkdex.store.vectors import Scope

if TYPE_CHECKING:
    from inkdex.jobs.workspace import Workspace
    from inkdex.matching.clustering import Group
    from inkdex.matching.copies import Copies
    from inkdex.matching.ranking import Hit

Paths = PathLike | Iterable[PathLike]
Images = ImageLike | Iterable[ImageLike]
Queries = ImageLike | Query | Iterable[ImageLike | Query]
OnProgress = Callable[[Progress], None] | None
ROWS_AT_ONCE = 64  # of a report; other calls on the archive wait meanwhile
FILES_AT_ONCE = 500
NAMESAKES = 20  # folders of one name that are listed


class Archive:
    """An index of pages, with the names enrolled in it.

    `folder` defaults to `INKDEX_INDEX`, and then to the user's data folder. It is made by the
    first call that adds something. `passwords` are tried on every locked PDF. With `serving`,
    even a query is decoded in another process, and long jobs yield the cores to short ones.
    """

    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        method: str = DEFAULT_METHOD,
        classifier: str | None = None,
        passwords: Passwords = (),
        progress: OnProgress = None,
        serving: bool = False,
    ) -> None:
        if folder is None:
            folder = os.environ.get("INKDEX_INDEX") or _default_folder()
        self.folder = local_path(folder).expanduser().resolve()
        pools = (local.BACKGROUND, local.DECODERS) if serving else (local.EVERY_CORE, None)
        self._reader = Reader(as_passwords(passwords), progress, *pools)
        self._method, self._classifier = method, classifier
        self._space: Workspace | None = None
        self._lock, self._process = threading.RLock(), os.getpid()

    def close(self) -> None:
        """Let go of the index's file. The next call opens it again."""
        with self._lock:
            if self._space:
                self._space.database.close()
            self._space = None

    def add_password(self, password: str) -> None:
        """Try one more password on every locked PDF."""
        with self._lock:
            passwords = (*self._reader.passwords, *as_passwords(password))
            self._reader = replace(self._reader, passwords=passwords)
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _kind(self, kind: Kind | None) -> Kind | None:
        require_kind(self._method, kind and as_kind(kind))
        return kind

    @contextmanager
    def _opened(self, create: bool = False) -> Iterator[Workspace]:
        if self._process != os.getpid():  # SQLite's locks do not pass to a forked child
            self._lock, self._process = threading.RLock(), os.getpid()
            self.close()
        with self._lock:
            if create and self._space and self._space.database.unwritable:
                self.close()  # there may be room again
            try:
                self._space = self._space or Workspace(
                    self.folder, self._method, self._reader, create, self._classifier
                )
            except OSError as error:
                raise InkdexError(
                    f"Cannot open an index in {self.folder}: {cause_of(error)}."
                ) from error
            yield self._space

    # The indexed files

    def index(
        self,
        paths: Paths,
        *,
        only: Paths | None = None,
        scheduler: str | None = None,
        device: Device = "cpu",
    ) -> jobs.indexing.IndexReport:
        """Add files, folders and URLs, and follow what was changed, moved, copied or deleted.

        `only` limits the files that are read. `scheduler` is the address of a Dask cluster.
        """
        if device not in PROVIDERS:
            raise UsageError(f"{device!r} is no device. Use {' or '.join(PROVIDERS)}.")
        walk, reader = Walk(_listed(paths), leaving_out=self.folder), self._reader
        chosen = None if only is None else set(map(absolute, _listed(only)))
        with ExitStack() as stack:
            if scheduler:
                from inkdex.runtime.cluster import Cluster

                reader = replace(reader, pool=stack.enter_context(closing(Cluster(scheduler))))
            space = stack.enter_context(self._opened(create=True))
            return jobs.indexing.index(space, walk, reader, device, chosen)

    def watch(
        self,
        paths: Paths,
        *,
        leaving_out: PathLike | None = None,
        quiet: float = watching.QUIET,
        follow_links: bool = True,
    ) -> Iterator[list[Location]]:
        """Yield, for ever, the files that have arrived or changed and then lain `quiet` seconds.

        An empty list means that some have left.
        """
        left_out = self.folder if leaving_out is None else local_path(leaving_out)
        walk = Walk(_listed(paths), left_out, follow_links)
        if left_out.resolve() in walk.tops:
            raise UsageError(f"{left_out} cannot be watched and written to at once.")
        return watching.watch(walk, quiet)

    def remove_files(self, paths: Paths) -> int:
        """Take files and folders out of the index, with their stored pictures. The scans stay."""
        places = [*map(locate, _listed(paths))]
        with self._opened() as space:
            return jobs.indexing.remove(space, places)

    def relocate(self, old: PathLike, new: PathLike) -> int:
        """Point the files that were below `old` to the same files below `new`."""
        with self._opened() as space:
            return jobs.indexing.relocate(space, old, new)

    def remove_moved(self, folder: PathLike) -> int:
        """Take out the files that have left their place, and whose content is now in `folder`."""
        with self._opened() as space:
            copies = space.lookup.copies_elsewhere(absolute(folder))
            moved = [*filter(jobs.originals.has_left, copies)]
            return jobs.indexing.remove(space, moved) if moved else 0

    @contextmanager
    def job_log(self) -> Iterator[Jobs]:
        """For a `with` block: the jobs that the web app keeps in the index."""
        with self._opened() as space:
            yield space.jobs.opened()

    def link(self, name: str, url: str) -> None:
        """Record the address of what a name stands for in another system."""
        with self._opened() as space:
            space.names.link(name, url)

    def links(self) -> dict[str, list[str]]:
        """The addresses of the names that have some."""
        with self._opened() as space:
            return space.names.links()

    def status(self) -> jobs.status.Status:
        """What the index holds, and which files failed."""
        with self._opened() as space:
            return jobs.status.status(space)

    # Finding and checking marks

    _copies: tuple[Workspace, Copies] | None = None

    def search(
        self,
        query: Queries = (),
        *,
        name: str | None = None,
        top: int | None = None,
        kind: Kind | None = None,
        page: int | None = None,
        box: Box | Sequence[int] | None = None,
        right: int | Iterable[int] = (),
        wrong: int | Iterable[int] = (),
        folder: PathLike | None = None,
    ) -> list[Hit]:
        """Rank the pages, one hit for each. A list of images is pooled as examples of one mark.

        Without `top`, the result is every match and a few near misses. `right` and `wrong` take
        the `mark` ids of earlier hits. `folder` leaves out the files that are not below it.
        With `name` instead of a query, the result is the pages that carry an enrolled name.
        """
        given = _queries(query, page, box)
        if given and name is not None:
            raise UsageError("Search for a query or for a name, not both.")
        with self._opened() as space:
            scope = Scope(self._kind(kind), () if folder is None else space.lookup.places(folder))
            request = jobs.search.checked_request(top, scope, _listed(right), _listed(wrong))
            if request.right or request.wrong:
                require_marks(self._method)
            jobs.indexing.complete_layer(space)
            if name is not None:
                hits = jobs.search.search_name(space, jobs.enroll.tidy(name), request)
                return self._copies_in(space).of_hits(hits)
        marks = jobs.search.read_marks(given, space.method, self._reader, kind)
        with self._opened() as space:  # a slow query has kept no other thread waiting
            return self._copies_in(space).of_hits(jobs.search.search(space, given, marks, request))

    def _copies_in(self, space: Workspace) -> Copies:
        """Kept between searches, since those for one signer meet the same pairs."""
        from inkdex.matching.copies import Copies

        if self._copies is None or self._copies[0] is not space:
            self._copies = space, Copies(space)
        return self._copies[1]

    def detect(
        self, images: Images, *, min_score: float | None = None, kind: Kind | None = None
    ) -> Batch[jobs.detect.PageMarks]:
        """`inkdex.detect` with this archive's method and passwords."""
        return jobs.detect.detect_marks(
            _listed(images), self._method, self._reader, min_score, self._kind(kind)
        )

    def verify(
        self,
        images: Images,
        name: str | None = None,
        *,
        require: Kind | Iterable[Kind] | Mapping[Kind, int] = (),
        kind: Kind | None = None,
    ) -> Batch[jobs.verify.Check]:
        """Check each document's mark against a name's, or that it has the kinds in `require`.

        Without a name, no index is needed.
        """
        given = require if isinstance(require, Mapping) else Counter(map(as_kind, _listed(require)))
        counts = {as_kind(k): as_count(n, f"The number of {k}s") for k, n in given.items()}
        for required in counts:
            self._kind(required)
        wanted = jobs.verify.Demand(counts, self._kind(kind))
        if name is not None:
            with self._opened() as space:
                wanted = replace(
                    wanted, examples=jobs.verify.examples_to_verify(space, jobs.enroll.tidy(name))
                )
        return jobs.verify.verify(_listed(images), self._method, self._reader, wanted)

    def discover(self, *, kind: Kind | None = None, min_pages: int = 2) -> list[Group]:
        """Group the marks that recur in the index, largest group first."""
        kind, min_pages = self._kind(kind), as_count(min_pages, "min_pages")
        with self._opened() as space:
            require_marks(self._method)  # refuses before a useless layer is built
            jobs.indexing.complete_layer(space)
            return jobs.discover.discover(space, kind, min_pages)

    def report(
        self, folder: PathLike | None = None, *, after: int | None = None
    ) -> Iterator[jobs.report.ReportRow]:
        """The sender, signers, stamps and certificates of each file that `files` lists."""
        with self._opened() as space:
            require_marks(self._method)
            jobs.indexing.complete_layer(space)
            reporter = jobs.report.Reporter(space)

        def rows() -> Iterator[jobs.report.ReportRow]:
            files = self.files(folder, after=after)
            while some := [*islice(files, ROWS_AT_ONCE)]:
                with self._opened():
                    done = reporter.rows(some)
                yield from done

        return rows()

    def write_report(
        self,
        rows: Iterable[jobs.report.ReportRow],
        *,
        csv: PathLike | None = None,
        html: PathLike | None = None,
    ) -> None:
        """Write the rows of `report` as CSV, as one self-contained page, or as both in one pass."""
        jobs.report.write_report(rows, csv, html, self.picture)

    def evaluate(
        self, labelled_set: PathLike, *, split: str | None = None, kind: Kind | None = None
    ) -> jobs.evaluate.Evaluation:
        """Measure the method on a labelled set, without touching this archive's index."""
        return jobs.evaluate.evaluate_set(
            local_path(labelled_set), self._method, self._reader, split, self._kind(kind)
        )

    # Names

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
        """Teach a name from whole documents, crops, or a group that `discover` found.

        A document teaches its sender; `kind` or `box` picks one mark of it. Call again to add more.
        `printed` is the name as its letterhead spells it; an empty string takes that away.
        """
        from inkdex.matching.clustering import Group

        kind = self._kind(kind)
        with self._opened(create=True) as space:
            if isinstance(examples, Group):
                features = jobs.discover.examples_of(space, examples)
                added = jobs.enroll.enroll_features(
                    space, name, features, kind or examples.kind, printed
                )
            else:
                added = jobs.enroll.enroll(
                    space, name, _queries(examples, page, box), kind, printed
                )
            jobs.enroll.warn_of_rivals(space, [added])
        return added

    def enroll_folder(self, folder: PathLike, *, kind: Kind | None = None) -> Batch[Name]:
        """Enroll each subfolder's files under the subfolder's name."""
        return self.enroll_many(jobs.enroll.examples_by_name(local_path(folder)), kind=kind)

    def enroll_many(
        self, examples: Mapping[str, Sequence[PathLike]], *, kind: Kind | None = None
    ) -> Batch[Name]:
        """Enroll each name's files. Those that teach nothing are listed in `failures`."""
        with self._opened(create=True) as space:
            added = jobs.enroll.enroll_many(space, examples, self._kind(kind))
            jobs.enroll.warn_of_rivals(space, added)
        return added

    def rivals(self, name: str) -> list[str]:
        """The other names that have one of this name's marks, which therefore gets no name."""
        with self._opened() as space:
            return jobs.enroll.rivals(space, name)

    def names(self, *, count: bool = False) -> list[Name]:
        """The enrolled names, in order. `count` fills in their `documents`, which takes longer."""
        with self._opened() as space:
            return jobs.enroll.counted_names(space) if count else space.names.all()

    def rename(self, old: str, new: str) -> None:
        with self._opened() as space:
            space.names.rename(jobs.enroll.tidy(old), jobs.enroll.tidy(new))

    def merge(self, old: str, new: str) -> None:
        """Give `new` the examples and decisions of `old`, and forget `old`."""
        with self._opened() as space:
            space.names.merge(jobs.enroll.tidy(old), jobs.enroll.tidy(new))

    def remove(self, name: str) -> None:
        """Forget a name and its examples."""
        with self._opened() as space:
            space.names.remove(jobs.enroll.tidy(name))

    def examples(self, name: str) -> list[Example]:
        with self._opened() as space:
            space.names.id_of(jobs.enroll.tidy(name))
            return space.names.examples(jobs.enroll.tidy(name))

    def example_documents(self, name: str) -> list[jobs.enroll.ExampleDocument]:
        """The whole documents that teach a sender, oldest first."""
        with self._opened() as space:
            return jobs.enroll.example_documents(space, name)

    def remove_example_document(self, document: int) -> None:
        """Forget its cues and logos. A name that has nothing else goes too."""
        with self._opened() as space:
            space.names.remove_document(document)

    def example_picture(self, example: int) -> Image.Image:
        with self._opened() as space:
            return Image.fromarray(from_png(space.names.png(example)))

    def remove_example(self, example: int) -> None:
        """A name goes with its last example, unless it has a printed name."""
        with self._opened() as space:
            space.names.remove_example(example)

    def review(self, *, before: int | None = None) -> Iterator[jobs.review.Unnamed]:
        """The index's clear marks that get no name, newest first, or those before a mark's id."""
        require_marks(self._method)
        with self._opened() as space:
            batches = jobs.review.review(space, before)
        while True:
            with self._opened():
                batch = next(batches, None)
            if batch is None:
                return
            yield from batch

    def decide(self, mark: int, verdict: Verdict, name: str | None = None) -> None:
        """Store that a name is right or wrong for a mark, or that it is not a mark, or skipped.

        It counts in every later search and naming, and outlasts moves and new weights.
        """
        name = None if name is None else jobs.enroll.tidy(name)
        with self._opened() as space:
            jobs.review.decide(space, as_count(mark, "The id of a mark"), verdict, name)

    def decisions(self) -> list[Decision]:
        """The stored decisions on indexed marks, oldest first."""
        with self._opened() as space:
            return space.decisions.of_layer(space.layer())

    def remove_decisions(self, mark: int) -> None:
        with self._opened() as space:
            space.decisions.clear(as_count(mark, "The id of a mark"))

    def identify(
        self, images: Images, *, kind: Kind | None = None
    ) -> Batch[jobs.identify.PageNames]:
        """Name the enrolled marks on each page of files, folders or images."""
        with self._opened() as space:
            return jobs.identify.identify(space, _listed(images), self._kind(kind))

    def sort(
        self,
        paths: Paths,
        to: PathLike,
        *,
        by: Kind | None = None,
        mode: jobs.sort.Mode = "copy",
        split: bool = False,
        dry_run: bool = False,
    ) -> Batch[jobs.sort.Filed]:
        """Copy, move or link each document into its name's folder, and strangers into `unknown`."""
        plan = jobs.sort.SortPlan(local_path(to).resolve(), self._kind(by), mode, split, dry_run)
        with self._opened() as space:
            return jobs.sort.sort(space, _listed(paths), plan)

    # Showing what the index holds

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


def detect(
    images: Images,
    *,
    min_score: float | None = None,
    kind: Kind | None = None,
    method: str = DEFAULT_METHOD,
    passwords: str | Sequence[str] = (),
    progress: OnProgress = None,
) -> Batch[jobs.detect.PageMarks]:
    """List the marks on each page of files, folders or images. It needs no index."""
    archive = Archive(method=method, passwords=passwords, progress=progress)
    return archive.detect(images, min_score=min_score, kind=kind)


def demo(folder: PathLike = "inkdex-demo", *, progress: OnProgress = None) -> jobs.demo.Demo:
    """Generate letters in a folder, index them there, and search for a mark of each kind."""
    folder = local_path(folder)
    crops = jobs.demo.write_samples(folder)
    with Archive(folder / "index", progress=progress) as archive:
        archive.index(folder / "letters")
        hits = [hit for crop in crops for hit in archive.search(crop, top=6)]
        archive.sheet(replace(hit, query=Path(hit.query).name) for hit in hits).save(
            folder / "hits.png"
        )
    return jobs.demo.Demo(folder / "letters", folder / "index", folder / "hits.png", hits)


def _default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("inkdex", appauthor=False)


def _listed(given: Any) -> list[Any]:
    """One thing or many, as a list. A string or an array is one thing."""
    one = (
        isinstance(given, str | bytes) or hasattr(given, "shape") or not isinstance(given, Iterable)
    )
    return [given] if one else list(given)


def _queries(given: Queries, page: int | None, box: Box | Sequence[int] | None) -> list[Query]:
    return [one if isinstance(one, Query) else Query(one, page, box) for one in _listed(given)]

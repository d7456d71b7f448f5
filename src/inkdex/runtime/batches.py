"""Applies a function to every page of many files, in workers."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

from inkdex.errors import UnreadableError
from inkdex.locations import Location, Url, locate
from inkdex.reading.documents import ImageLike, is_path, opened, read_page
from inkdex.reading.files import FileState, cause_of, on_disk, stamp
from inkdex.reading.folders import Listing
from inkdex.reading.page import Page, Source
from inkdex.runtime.local import EVERY_CORE
from inkdex.runtime.pool import Lost, Pool

T = TypeVar("T")
U = TypeVar("U")
Shortcut = Callable[[Source, int], T | None]
"""From a page's number to its result, where that needs no drawing of the page."""
MIN_RUN_PAGES, MAX_RUN_PAGES = 8, 128  # a long file is cut into runs, so that it uses every core
RUNS_PER_FILE = 48  # few, since each run opens the file anew
FILES_PER_BUNDLE = 16  # that a worker reads at a time, at most
HASHES_PER_BUNDLE = 64


@dataclass(frozen=True)
class Progress:
    files_done: int
    files: int
    pages_done: int


class Meter:
    def __init__(self, files: int, listener: Callable[[Progress], None] | None) -> None:
        self.now, self._listener = Progress(0, files, 0), listener

    def add(self, files: int = 0, pages: int = 0) -> None:
        self.now = Progress(
            self.now.files_done + files, self.now.files, self.now.pages_done + pages
        )
        if self._listener:
            self._listener(self.now)


class Batch(list[T]):
    """A list of results, which also knows what could not be read."""

    def __init__(
        self,
        results: Iterable[T] = (),
        failures: Iterable[UnreadableError] = (),
        passed_over_files: Iterable[Location] = (),
    ) -> None:
        super().__init__(results)
        self.failures = list(failures)
        self.passed_over_files = list(passed_over_files)
        """Files in the folders that are no PDF or image, and folders that were not entered."""

    @property
    def passed_over(self) -> int:
        return len(self.passed_over_files)


@dataclass(frozen=True)
class Task:
    """A file to read, with what is known of it."""

    path: Location
    state: FileState | None = None
    """Spares hashing the file again, as long as its stamp stays."""
    numbers: Sequence[int] = ()
    """The pages to read, if not all."""


@dataclass(frozen=True)
class FileResult(Generic[T]):
    path: Location
    state: FileState
    page_count: int
    pages: list[T]
    refused: dict[int, str] = field(default_factory=dict)
    """The cause for each page that could not be read."""
    is_final: bool = True
    """False for a part of a long file, which others follow."""

    def refusal(self) -> UnreadableError | None:
        """One error for all the pages that were refused."""
        for number, cause in self.refused.items():
            more = f" and {len(self.refused) - 1:,} more were" if len(self.refused) > 1 else " was"
            which = f"page {number}{more} refused: " if self.page_count > 1 else ""
            return UnreadableError(self.path, which + cause)
        return None


@dataclass(frozen=True)
class Reader:
    """How and where files are read, and where progress is reported."""

    passwords: Sequence[str] = field(default=(), repr=False)
    progress: Callable[[Progress], None] | None = None
    pool: Pool = EVERY_CORE
    decoders: Pool | None = None
    """For single pages, which are otherwise decoded in this process."""

    def meter(self, files: int) -> Meter:
        return Meter(files, self.progress)

    def page(self, image: ImageLike, number: int = 1) -> Page:
        """A page in draft quality, which may be reduced."""
        return self.decoded(image, partial(read_page, number=number, passwords=self.passwords))

    def decoded(self, image: ImageLike, decode: Callable[[ImageLike], T]) -> T:
        if not (self.decoders and is_path(image)):
            return decode(image)
        ((_, result),) = self.decoders.each(decode, [image])
        if isinstance(result, Lost):
            raise UnreadableError(locate(image), result.cause)
        return result

    def states(
        self, files: Iterable[Location]
    ) -> Iterator[tuple[Location, FileState | UnreadableError]]:
        """Hash each file."""
        for path, state in self.pool.each(_state_of, files, HASHES_PER_BUNDLE):
            yield path, _blamed(path, state)

    def each_file(
        self,
        files: Iterable[Location | Task],
        work: Callable[[Source, Page], T],
        meter: Meter,
        part_pages: float = math.inf,
        shortcut: Shortcut[T] | None = None,
    ) -> Iterator[FileResult[T] | UnreadableError]:
        """Yield files in order, and those longer than `part_pages` in parts of about that size."""
        read = partial(_read_run, work, shortcut, self.passwords)
        bundle_size = min(FILES_PER_BUNDLE, 1 + meter.now.files // (64 * self.pool.size()))
        tasks = (file if isinstance(file, Task) else Task(file) for file in files)
        for task, first in self.pool.each(read, tasks, bundle_size):
            result = _blamed(task.path, first)
            if isinstance(result, FileResult):
                result = yield from self._read_on(task, result, read, meter, part_pages)
            yield result
            meter.add(files=1, pages=len(first.pages) if isinstance(first, FileResult) else 0)

    def _read_on(
        self,
        task: Task,
        result: FileResult[T],
        read: Callable[[Task], FileResult[T] | UnreadableError],
        meter: Meter,
        part_pages: float,
    ) -> Generator[FileResult[T], None, FileResult[T] | UnreadableError]:
        """Add the later runs of pages to a file's first. Returns the last part."""
        rest = [Task(task.path, result.state, run) for run in _runs(task, result.page_count)[1:]]
        for _, later in self.pool.each(read, rest):
            run = _blamed(task.path, later)
            if isinstance(run, UnreadableError):
                return run
            result = replace(
                result, pages=result.pages + run.pages, refused=result.refused | run.refused
            )
            if len(result.pages) > part_pages:
                yield replace(result, is_final=False)
                result = replace(result, pages=[])
            meter.add(pages=len(run.pages))
        return result

    def batch(
        self,
        listing: Listing,
        work: Callable[[Source, Page], T],
        convert: Callable[[FileResult[T]], Iterable[U]],
        whole_only: bool = True,
        shortcut: Shortcut[T] | None = None,
    ) -> Batch[U]:
        """Gather what `convert` makes of each file that can be read.

        A file with a refused page is a failure. Unless `whole_only`, its other pages count too.
        """
        from threadpoolctl import threadpool_limits

        batch: Batch[U] = Batch((), listing.closed, listing.passed_over)
        with threadpool_limits(1, "blas"):  # idle BLAS threads spin, on cores that the workers need
            meter = self.meter(len(listing.files))
            for result in self.each_file(listing.files, work, meter, shortcut=shortcut):
                try:
                    if isinstance(result, UnreadableError):
                        raise result
                    if not (result.refused and whole_only):
                        batch.extend(convert(result))
                    if refusal := result.refusal():
                        raise refusal
                except UnreadableError as error:
                    batch.failures.append(error)
        return batch


def _blamed(path: Location, result: T | Lost) -> T | UnreadableError:
    return UnreadableError(path, result.cause) if isinstance(result, Lost) else result


def _runs(task: Task, page_count: int) -> list[Sequence[int]]:
    """A task's pages, cut into runs. Each run downloads a URL again, so those are long."""
    numbers = task.numbers or range(1, page_count + 1)
    step = min(max(MIN_RUN_PAGES, page_count // RUNS_PER_FILE), MAX_RUN_PAGES)
    step = MAX_RUN_PAGES if isinstance(task.path, Url) else step
    return [numbers[start : start + step] for start in range(0, len(numbers), step)]


def _state_of(path: Location) -> FileState | UnreadableError:
    try:
        with on_disk(path) as file:
            return file.state()
    except UnreadableError as error:
        return error


def _read_run(
    work: Callable[[Source, Page], T],
    shortcut: Shortcut[T] | None,
    passwords: Sequence[str],
    task: Task,
) -> FileResult[T] | UnreadableError:
    """What every worker does: apply `work` to a task's first run of pages."""
    try:
        with on_disk(task.path) as file, opened(file, passwords) as source:
            result: FileResult[T] = FileResult(
                task.path, task.state or file.state(), len(source), []
            )
            for number in _runs(task, len(source))[0]:
                try:
                    if shortcut and (known := shortcut(source, number)) is not None:
                        result.pages.append(known)
                        continue
                    page = source.page(number, draft=True)
                except Exception as error:  # decoders answer damaged input with nearly any
                    result.refused[number] = cause_of(error)
                else:
                    result.pages.append(work(source, page))
            # A download is a copy of its own, and cannot change once it is made.
            now = file.stamp if isinstance(task.path, Url) else stamp(task.path)
            if now != (result.state.size, result.state.modified):
                raise ValueError("it changed while it was being read")
            return result
    except UnreadableError as error:
        return error

"""Applies a function to every page of many files, in workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

from inkdex.errors import UnreadableError
from inkdex.locations import Location, Url, locate
from inkdex.reading.documents import ImageLike, is_path, opened, read_page
from inkdex.reading.files import FileState, on_disk
from inkdex.reading.folders import Listing
from inkdex.reading.page import Page, Source
from inkdex.runtime.local import EVERY_CORE
from inkdex.runtime.pool import Lost, Pool

T = TypeVar("T")
U = TypeVar("U")
RUN = (8, 128)  # pages in one task, least and most, so that a long file uses every core
RUNS = 48  # that a long file is cut into, since each opens it anew
TOGETHER = 16  # files that a worker gets at a time, at most
HASHED_TOGETHER = 64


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
class FileResult(Generic[T]):
    path: Location
    state: FileState
    page_count: int
    pages: list[T]


@dataclass(frozen=True)
class Reader:
    """How and where files are read, and who hears of the progress."""

    passwords: Sequence[str] = field(default=(), repr=False)
    progress: Callable[[Progress], None] | None = None
    pool: Pool = EVERY_CORE
    decoders: Pool | None = None
    """For single pages, which are otherwise decoded in this process."""

    def meter(self, files: int) -> Meter:
        return Meter(files, self.progress)

    def page(self, image: ImageLike, number: int = 1) -> Page:
        """A draft."""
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
        for path, state in self.pool.each(_state_of, files, HASHED_TOGETHER):
            yield path, _blamed(path, state)

    def each_file(
        self, files: Iterable[Location], work: Callable[[Source, Page], T], meter: Meter
    ) -> Iterator[FileResult[T] | UnreadableError]:
        """Yield whole files in order."""
        read = partial(_read_run, work, self.passwords)
        together = min(TOGETHER, 1 + meter.now.files // (32 * self.pool.size()))
        for (path, _), first in self.pool.each(read, ((path, 1) for path in files), together):
            result = _blamed(path, first)
            pages = len(result.pages) if isinstance(result, FileResult) else 0
            if isinstance(result, FileResult):
                step = _run_length(path, result.page_count)
                rest = [(path, number) for number in range(1 + step, result.page_count + 1, step)]
                for _, run in self.pool.each(read, rest):
                    part = _checked(result, _blamed(path, run))
                    if isinstance(part, UnreadableError):
                        result = part
                        break
                    result.pages.extend(part.pages)
                    meter.add(pages=len(part.pages))
            yield result
            meter.add(files=1, pages=pages)

    def batch(
        self,
        listing: Listing,
        work: Callable[[Source, Page], T],
        convert: Callable[[FileResult[T]], Iterable[U]],
    ) -> Batch[U]:
        """Gather what `convert` makes of each file that can be read."""
        from threadpoolctl import threadpool_limits

        batch: Batch[U] = Batch((), listing.closed, listing.passed_over)
        with threadpool_limits(1, "blas"):  # idle BLAS threads spin, on cores that the workers need
            for result in self.each_file(listing.files, work, self.meter(len(listing.files))):
                try:
                    if isinstance(result, UnreadableError):
                        raise result
                    batch.extend(convert(result))
                except UnreadableError as error:
                    batch.failures.append(error)
        return batch


def _blamed(path: Location, result: T | Lost) -> T | UnreadableError:
    return UnreadableError(path, result.cause) if isinstance(result, Lost) else result


def _checked(
    first: FileResult[T], later: FileResult[T] | UnreadableError
) -> FileResult[T] | UnreadableError:
    if isinstance(later, FileResult) and later.state != replace(first.state, digest=b""):
        return UnreadableError(first.path, "it changed while it was being read")
    return later


def _run_length(path: Location, pages: int) -> int:
    """Every task downloads a URL again, so its runs are long."""
    return RUN[1] if isinstance(path, Url) else min(max(RUN[0], pages // RUNS), RUN[1])


def _state_of(path: Location) -> FileState | UnreadableError:
    try:
        with on_disk(path) as file:
            return file.state()
    except UnreadableError as error:
        return error


def _read_run(
    work: Callable[[Source, Page], T], passwords: Sequence[str], run: tuple[Location, int]
) -> FileResult[T] | UnreadableError:
    """The function that every worker runs: from a file and a page number to a run of records."""
    path, first = run
    try:
        with on_disk(path) as file, opened(file, passwords) as source:
            state = file.state() if first == 1 else FileState(*file.stamp, b"")
            numbers = range(first, min(first + _run_length(path, len(source)), len(source) + 1))
            pages = [work(source, source.page(number, draft=True)) for number in numbers]
            return FileResult(path, state, len(source), pages)
    except UnreadableError as error:
        return error

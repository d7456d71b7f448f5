"""Applies a function to every page of many files, in workers."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

from inkdex.errors import UnreadableError
from inkdex.jobs.workers import Lost, in_workers
from inkdex.reading.documents import opened
from inkdex.reading.folders import Listing
from inkdex.reading.page import Page, Source
from inkdex.store.catalogue import FileState

T = TypeVar("T")
U = TypeVar("U")
RUN = 8  # pages in one task, so that a long file uses every core


@dataclass(frozen=True)
class Progress:
    files_done: int
    files: int
    pages_done: int


class Batch(list[T]):
    """A list of results, which also knows what could not be read."""

    def __init__(
        self,
        results: Iterable[T] = (),
        failures: Iterable[UnreadableError] = (),
        passed_over: int = 0,
    ) -> None:
        super().__init__(results)
        self.failures = list(failures)
        self.passed_over = passed_over
        """Files in the folders that are no PDF or image."""


@dataclass(frozen=True)
class FileResult(Generic[T]):
    path: Path
    state: FileState
    page_count: int
    pages: list[T]
    """Empty if the file's content was known."""


@dataclass(frozen=True)
class _Run(Generic[T]):
    work: Callable[[Source, Page], T]
    path: Path
    passwords: Sequence[str]
    known_digest: bytes | None
    first: int = 1


@dataclass(frozen=True)
class Reader:
    """How files are opened, and who hears of the progress."""

    passwords: Sequence[str] = field(default=(), repr=False)
    progress: Callable[[Progress], None] | None = None

    def each_file(
        self,
        files: Sequence[Path],
        work: Callable[[Source, Page], T],
        known: Mapping[Path, bytes] | None = None,
    ) -> Iterator[FileResult[T] | UnreadableError]:
        """Yield whole files in order. One whose digest is in `known` is not decoded."""
        report, pages_done = self.progress or (lambda _: None), 0
        firsts = (_Run(work, path, self.passwords, (known or {}).get(path)) for path in files)
        for done, (run, result) in enumerate(in_workers(_read_run, firsts) if files else ()):
            if isinstance(result, FileResult) and result.pages:
                pages_done += len(result.pages)
                rest = (replace(run, first=n) for n in range(1 + RUN, result.page_count + 1, RUN))
                for _, part in in_workers(_read_run, rest) if result.page_count > RUN else ():
                    if not isinstance(part, FileResult):
                        result = part
                        break
                    result.pages.extend(part.pages)
                    pages_done += len(part.pages)
                    report(Progress(done, len(files), pages_done))
            yield UnreadableError(run.path, result.cause) if isinstance(result, Lost) else result
            report(Progress(done + 1, len(files), pages_done))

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
            for result in self.each_file(listing.files, work):
                try:
                    if isinstance(result, UnreadableError):
                        raise result
                    batch.extend(convert(result))
                except UnreadableError as error:
                    batch.failures.append(error)
        return batch


def digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _read_run(run: _Run[T]) -> FileResult[T] | UnreadableError:
    try:
        with opened(run.path, run.passwords) as source:
            stat = run.path.stat()
            digest = digest_of(run.path) if run.first == 1 else b""
            numbers = range(run.first, min(run.first + RUN, len(source) + 1))
            wanted = () if digest == run.known_digest else numbers
            pages = [run.work(source, source.page(number, draft=True)) for number in wanted]
            return FileResult(
                run.path, FileState(stat.st_size, stat.st_mtime_ns, digest), len(source), pages
            )
    except UnreadableError as error:
        return error

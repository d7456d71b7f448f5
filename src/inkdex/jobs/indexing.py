"""Adds files to an index, and keeps it in step with their folders."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.jobs.describing import describe_for_layer
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location, is_below, locate
from inkdex.methods.networks import Device
from inkdex.reading.files import FileState
from inkdex.reading.folders import Walk, is_scan_name
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Reader
from inkdex.store.records import PageRecord
from inkdex.store.survey import Survey

Describe = Callable[[Source, Page], PageRecord]


@dataclass(frozen=True)
class IndexReport:
    """What one run did. All but `pages` count files."""

    indexed: int
    pages: int
    unchanged: int
    removed: int
    passed_over: int
    failures: list[UnreadableError]
    moved: int = 0
    copied: int = 0
    """New files whose content was known. They also count as `indexed`, and their pages too."""
    offline: int = 0
    """Kept, although they are not there, because their folder looks unmounted."""
    passed_over_files: list[Location] = field(default_factory=list)


def index(
    space: Workspace, walk: Walk, reader: Reader, device: Device, only: Collection[Location] | None
) -> IndexReport:
    """Read the files that are new, changed or failed last time, and commit each as it is done."""
    with closing(Survey(space.database, walk, space.layer())) as survey:
        closed = [locate(error.path) for error in walk.closed]
        absent, unmounted = set(), []
        for top in walk.tops:
            absent |= {raw for raw in survey.unlisted(top) if _is_absent(locate(raw), closed)}
            unmounted += [] if survey.has_files_in(top) else [top]
        chosen = None if only is None else [path for path in survey.unread() if path in only]
        count = survey.to_read if chosen is None else len(chosen)
        intake = Intake(space, reader, _describer(space, device), absent)
        report = intake.run(survey.unread() if chosen is None else chosen, count)
    is_bare = cache(_is_bare)
    gone = [
        path
        for path in map(locate, absent)
        if not any(is_below(path, top) for top in unmounted)
        and not (isinstance(path, Path) and is_bare(path.parent))
    ]
    removed = space.catalogue.forget(gone) if gone else 0
    space.tend(changed=bool(count or removed))
    return replace(
        report,
        unchanged=report.unchanged + survey.listed - survey.to_read,
        removed=removed,
        passed_over=len(walk.passed_over),
        passed_over_files=[*map(locate, walk.passed_over)],
        failures=walk.closed + report.failures,
        offline=len(absent) - len(gone),
    )


class Intake:
    """Hashes files first, so that no content is described twice."""

    def __init__(
        self, space: Workspace, reader: Reader, describe: Describe, absent: set[bytes] | None = None
    ) -> None:
        """A file in `absent` whose content turns up has moved, and is taken out of that set."""
        self._catalogue, self._layer = space.catalogue, space.layer()
        self._reader, self._describe, self._absent = reader, describe, absent or set()
        self._tally: Counter[str] = Counter()
        self._failures: list[UnreadableError] = []

    def run(self, files: Iterable[Location], count: int) -> IndexReport:
        self._meter = self._reader.meter(count)
        flying: dict[Location, bytes] = {}
        twins: list[tuple[Location, FileState]] = []

        def firsts() -> Iterator[Location]:
            for path, state in self._reader.states(files):
                if isinstance(state, UnreadableError):
                    self._fail(state)
                    self._meter.add(files=1)
                elif state.digest in flying.values():
                    twins.append((path, state))
                elif not self._adopted(path, state):
                    flying[path] = state.digest
                    yield path

        if count:
            for path in self._read(firsts()):
                del flying[path]
        if orphans := [path for path, state in twins if not self._adopted(path, state)]:
            list(self._read(orphans))
        tally = self._tally
        return IndexReport(
            tally["read"] + tally["copied"],
            tally["pages"],
            tally["unchanged"],
            *(0, 0, self._failures, tally["moved"], tally["copied"]),
        )

    def _read(self, files: Iterable[Location]) -> Iterator[Location]:
        for result in self._reader.each_file(files, self._describe, self._meter):
            if isinstance(result, UnreadableError):
                self._fail(result)
            else:
                self._catalogue.put(result.path, result.state, self._layer, result.pages)
                self._tally.update(read=1, pages=len(result.pages))
            yield locate(result.path)

    def _adopted(self, path: Location, state: FileState) -> bool:
        adoption = self._catalogue.adopt(path, state, self._layer, self._absent)
        if adoption:
            self._tally.update({adoption.how: 1, "pages": adoption.copied_pages})
            self._absent.discard(adoption.former_path)
            self._meter.add(files=1)
        return bool(adoption)

    def _fail(self, error: UnreadableError) -> None:
        self._catalogue.fail(error)
        self._failures.append(error)


def complete_layer(space: Workspace) -> None:
    """Read the files that only other methods have seen."""
    space.require_pages()
    if files := space.uncovered():
        report = Intake(space, space.reader, _describer(space, "cpu")).run(files, len(files))
        if report.failures:
            warnings.warn(
                f"The {space.method_name} method leaves out {len(report.failures)} of the index's"
                f" files. {report.failures[0]} `inkdex status` lists them all.",
                stacklevel=3,
            )


def _describer(space: Workspace, device: Device) -> Describe:
    return partial(describe_for_layer, space.method_name, space.method.version, device)


def _is_absent(path: Location, closed: Iterable[Location]) -> bool:
    """The walk also misses files of other suffixes, and those in folders that it cannot list."""
    if isinstance(path, Path):
        return not any(is_below(path, folder) for folder in closed) and not os.path.exists(path)
    return bool(is_scan_name(path.name))


def _is_bare(folder: Path) -> bool:
    """Whether the nearest folder that exists is empty, as a mount point without its disk is."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except (FileNotFoundError, NotADirectoryError):
        return _is_bare(folder.parent)
    except OSError:
        return True

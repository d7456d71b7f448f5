"""Adds files to an index, and keeps it in step with their folders."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from inkdex.errors import NotFoundError, UnreadableError, UsageError
from inkdex.jobs.describing import describe_for_layer
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location, PathLike, Url, absolute, is_below, locate, rebased, spellings
from inkdex.methods.networks import Device
from inkdex.reading.files import FileState, blaming, stamp
from inkdex.reading.folders import Walk
from inkdex.reading.page import Page, SignatureField, Source
from inkdex.runtime.batches import FileResult, Reader, Task
from inkdex.store.records import PageRecord
from inkdex.store.survey import Survey

Describe = Callable[[Source, Page], PageRecord]
LARGE_TYPE = 0.019  # of a page, or 15 points; larger type may be a word mark or e-signing script
COMMIT_PAGES = 16  # a longer file is stored in parts, so that an interrupted run resumes within it


@dataclass(frozen=True)
class IndexReport:
    """What one run did. All but `pages` and `outdated` count files."""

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
    outdated: int = 0
    """Pages of the index that an older detector read, and that this run did not read again."""


def index(
    space: Workspace, walk: Walk, reader: Reader, device: Device, only: Collection[Location] | None
) -> IndexReport:
    """Read the files that are new, changed, outdated or failed, and commit each as it is done."""
    with closing(Survey(space.database, walk, space.layer())) as survey:
        if _follow_new_links(space, survey.former_folders() | set(map(Path, walk.links))):
            survey.compare()
        tops = [*walk.tops, *map(Path, walk.links.values())]
        folders = {place for top in tops for place in space.lookup.places(top)}
        unlisted = {raw for folder in folders for raw in survey.unlisted(folder)}
        closed = [locate(error.path) for error in walk.closed]
        absent = {raw for raw in unlisted if _is_absent(locate(raw), closed)}
        absent -= set(map(os.fsencode, walk.passed_over))
        unmounted = [top for top in walk.tops if not survey.has_files_in(top)]
        survey.record(folders)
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
    if count:
        space.database.purge()  # of the files that moved or were replaced
    return replace(
        report,
        unchanged=report.unchanged + survey.listed - survey.to_read,
        removed=removed,
        passed_over=len(walk.passed_over),
        passed_over_files=[*map(locate, walk.passed_over)],
        failures=walk.closed + report.failures,
        offline=len(absent) - len(gone),
        outdated=space.lookup.count_outdated(space.method.layer, space.method.detector_version),
    )


def _follow_new_links(space: Workspace, folders: set[Path]) -> bool:
    """Where a stored folder has become a link, store its files under the link's target."""
    paths = sorted({path for folder in folders for path in (folder, *folder.parents)}, reverse=True)
    links = [path for path in paths if os.path.islink(path) and space.catalogue.count(path)]
    for link in links:  # the innermost first
        if os.path.isdir(link) and not _is_bare(link):
            target = link.resolve()
            space.catalogue.relocate(link, target, _found_again(space, link, target))
            space.catalogue.forget([link])
    return bool(links)


@dataclass(frozen=True)
class _ReadPage:
    record: PageRecord
    certificates: Sequence[SignatureField]
    """Of the whole file, with its first page."""


def _read_page(describe: Describe, source: Source, page: Page) -> _ReadPage:
    """Runs in workers."""
    fields = source.signature_fields() if page.number == 1 else ()
    return _ReadPage(describe(source, page), [one for one in fields if one.kind == "signature"])


def _plain_page(source: Source, number: int) -> _ReadPage | None:
    """A PDF's later page of ordinary type and rules has no marks, so it is not even drawn."""
    if source.starts_document(number) or source.artwork(number) != frozenset():
        return None
    size = source.size(number)
    if source.text(number, lambda box: box.h > LARGE_TYPE * max(size)):
        return None
    return _ReadPage(PageRecord(number, size, []), ())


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
        being_read: dict[Location, bytes] = {}
        twins: list[tuple[Location, FileState]] = []

        def new_contents() -> Iterator[Task]:
            for path, state in self._reader.states(files):
                if isinstance(state, UnreadableError):
                    self._fail(state)
                    self._meter.add(files=1)
                elif state.digest in being_read.values():
                    twins.append((path, state))
                elif not self._adopted(path, state):
                    being_read[path] = state.digest
                    yield self._task(path, state)

        if count:
            for path in self._read(new_contents()):
                del being_read[path]
        if rest := [self._task(*twin) for twin in twins if not self._adopted(*twin)]:
            list(self._read(rest))
        tally = self._tally
        return IndexReport(
            indexed=tally["read"] + tally["copied"],
            pages=tally["pages"],
            unchanged=tally["unchanged"],
            removed=0,
            passed_over=0,
            failures=self._failures,
            moved=tally["moved"],
            copied=tally["copied"],
        )

    def _task(self, path: Location, state: FileState) -> Task:
        return Task(path, state, self._catalogue.unread_pages(path, state, self._layer))

    def _read(self, tasks: Iterable[Task]) -> Iterator[Location]:
        """Yield each file once it is stored or has failed."""
        pages = 0
        work = partial(_read_page, self._describe)
        for part in self._reader.each_file(tasks, work, self._meter, COMMIT_PAGES, _plain_page):
            if isinstance(part, FileResult):
                if records := [page.record for page in part.pages]:
                    signed = [one for page in part.pages for one in page.certificates]
                    self._catalogue.put(
                        part.path, part.state, self._layer, records, part.page_count, signed
                    )
                pages += len(part.pages)
                if not part.is_final:
                    continue
            self._tally.update(read=int(pages > 0), pages=pages)
            pages = 0
            if error := part.refusal() if isinstance(part, FileResult) else part:
                self._fail(error)
            yield locate(part.path)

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


def remove(space: Workspace, paths: Iterable[PathLike]) -> int:
    """Take files and folders out of the index. Returns the number of files."""
    places: list[Location] = []
    for path in paths:
        places += (found := space.lookup.places(path))
        if not any(map(space.catalogue.count, found)):
            raise NotFoundError(f"The index holds nothing at {absolute(path)}.")
    removed = space.catalogue.forget(places)
    space.tend(changed=True)
    return removed


def relocate(space: Workspace, old: PathLike, new: PathLike) -> int:
    """Point stored files to their new place, if they are there. Returns their number."""
    (target,) = Walk([new]).tops
    held = [place for place in spellings(old) if space.catalogue.count(place)]
    if not held:
        raise NotFoundError(f"The index holds nothing at {absolute(old)}.")
    source = held[-1]
    if is_below(target, source) or is_below(source, target):
        raise UsageError("One folder lies in the other. Index the outer one, to find the moves.")
    found = _found_again(space, source, target)
    missing = len(space.catalogue.states(source)) - len(found)
    if missing and not found:
        raise UsageError(f"None of the files that were indexed at {source} is at {target}.")
    if missing:
        warnings.warn(
            f"{missing:,} of the files are missing or different at {target},"
            f" so the index keeps them at {source}.",
            stacklevel=3,
        )
    moved = space.catalogue.count(source) - missing
    space.catalogue.relocate(source, target, found)
    return moved


def _found_again(space: Workspace, old: Location, new: Location) -> dict[Location, int]:
    """The stored files that have the same content below `new`, and their times there.

    Only a file of the right size and another time is hashed.
    """
    found, doubtful = {}, {}
    for stored, state in space.catalogue.states(old).items():
        path = rebased(stored, old, new)
        with suppress(UnreadableError), blaming(path):
            size, modified = stamp(path)
            if (size, modified) == (state.size, state.modified):
                found[stored] = modified
            elif size == state.size:
                doubtful[path] = stored, state.digest
    for path, now in space.reader.states(doubtful):
        stored, digest = doubtful[path]
        if isinstance(now, FileState) and now.digest == digest:
            found[stored] = now.modified
    return found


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
    versions = space.method.version, space.method.detector_version
    return partial(describe_for_layer, space.method_name, versions, device)


def _is_absent(path: Location, closed: Iterable[Location]) -> bool:
    """The walk also misses files that are hidden, or in folders that it cannot list."""
    if isinstance(path, Url):
        return True
    return not any(is_below(path, folder) for folder in closed) and not os.path.exists(path)


def _is_bare(folder: Path) -> bool:
    """Whether the nearest folder that exists is empty, as a mount point without its disk is."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except (FileNotFoundError, NotADirectoryError):
        return _is_bare(folder.parent)
    except OSError:
        return True

"""Adds files to an index, and keeps it in step with their folders."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.jobs.workspace import Workspace
from inkdex.marks import size_of
from inkdex.methods import load_describer, load_method
from inkdex.methods.spotting.points import FEWEST_POINTS
from inkdex.pixels import to_png
from inkdex.reading.folders import Listing
from inkdex.reading.page import Page, Source
from inkdex.store.catalogue import FileState, MarkRecord, PageRecord


@dataclass(frozen=True)
class IndexReport:
    """What one run did. All but `pages` count files."""

    indexed: int
    pages: int
    unchanged: int
    removed: int
    passed_over: int
    failures: list[UnreadableError]


def describe_page(method_name: str, _: Source | None, page: Page) -> PageRecord:
    marks = describe_marks(method_name, page) if load_method(method_name).describer else []
    return PageRecord(page.number, page.size, marks, keypoints_of(method_name, page))


def describe_marks(method_name: str, page: Page) -> list[MarkRecord]:
    describer, records = load_describer(method_name), []
    for found in describer.candidates(page.image):
        mark = replace(found.mark, box=found.mark.box.reframed(size_of(page.image), page.size))
        records.append(
            MarkRecord(mark, to_png(found.picture), describer.describe(found.picture, mark.kind))
        )
    return records


def keypoints_of(method_name: str, page: Page) -> bytes | None:
    spotter = load_method(method_name).spotter
    points = spotter.extract(page.image) if spotter else None
    return points.to_bytes() if points is not None and len(points) >= FEWEST_POINTS else None


def index(space: Workspace, paths: Sequence[Path], listing: Listing) -> IndexReport:
    gone = _gone(space, paths, listing)
    space.catalogue.forget(gone)
    report = index_files(space, listing.files, partial(describe_page, space.method_name))
    return replace(
        report,
        removed=len(gone),
        passed_over=listing.passed_over,
        failures=listing.closed + report.failures,
    )


def index_files(
    space: Workspace, files: Sequence[Path], describe: Callable[[Source, Page], PageRecord]
) -> IndexReport:
    """Read the files that are new, changed or failed last time, and commit each as it is done."""
    catalogue, layer = space.catalogue, space.layer()
    failed_before = {Path(error.path) for error in catalogue.failures()}
    todo, known = [], {}
    for path in files:
        state = catalogue.state(path, layer)
        if state is None or path in failed_before or _touched(path, state):
            todo.append(path)
            if state:
                known[path] = state.digest
    indexed, pages, failures = 0, 0, []
    for result in space.reader.each_file(todo, describe, known):
        if isinstance(result, UnreadableError):
            catalogue.fail(result)
            failures.append(result)
        else:
            catalogue.put(result.path, result.state, layer, result.pages)
            indexed, pages = indexed + bool(result.pages), pages + len(result.pages)
    unchanged = len(files) - indexed - len(failures)
    return IndexReport(indexed, pages, unchanged, 0, 0, failures)


def complete_layer(space: Workspace) -> None:
    """Read the files that only other methods have seen."""
    space.require_pages()
    if files := space.catalogue.uncovered(space.layer()):
        report = index_files(space, files, partial(describe_page, space.method_name))
        if report.failures:
            warnings.warn(
                f"The {space.method_name} method leaves out {len(report.failures)} of the index's"
                f" files. {report.failures[0]} `inkdex status` lists them all.",
                stacklevel=3,
            )


def _touched(path: Path, state: FileState) -> bool:
    try:
        stat = path.stat()
    except OSError:
        return True  # reading it will report why
    return (stat.st_size, stat.st_mtime_ns) != (state.size, state.modified)


def _gone(space: Workspace, paths: Sequence[Path], listing: Listing) -> list[Path]:
    """Files that have left the folders. An empty folder is taken for an unmounted disk."""
    present, gone = set(listing.files), set()
    for folder in (path.resolve() for path in paths if path.is_dir()):
        if any(file.is_relative_to(folder) for file in listing.files):
            gone |= set(space.catalogue.paths_under(folder)) - present
    closed = [error.path for error in listing.closed]
    return [
        path for path in gone if not any(map(path.is_relative_to, closed)) and not path.exists()
    ]

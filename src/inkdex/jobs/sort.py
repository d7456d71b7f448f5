"""Files documents under their names.

A source is removed only when the very bytes that were read and named are safe in another file.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from inkdex.errors import InkdexError, UsageError
from inkdex.export import safe_files
from inkdex.export.filing import ORIGINALS, FilingFolder, entry_id, folder_names
from inkdex.export.manifest import HEADER, MANIFEST
from inkdex.export.parts import Part, Stack
from inkdex.export.safe_files import NotFiledError, Version
from inkdex.export.tables import write_csv
from inkdex.export.zips import Zip
from inkdex.jobs.enroll import tidy
from inkdex.jobs.identify import Namer, PageNames, Seen
from inkdex.jobs.workspace import Workspace
from inkdex.locations import PathLike, Url, local_path, locate
from inkdex.marks import Kind
from inkdex.matching.naming import Found
from inkdex.reading.files import blaming, cause_of
from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Batch, FileResult
from inkdex.runtime.watching import QuietPeriod

CUES: tuple[Kind, ...] = ("logo", "stamp", "signature")  # the order in which they name a sender
LETTERHEAD = 0.25  # share of a page's height within which a logo starts a document
Mode = Literal["copy", "move", "link"]
Action = Literal[Mode, "split", "present"]


@dataclass(frozen=True)
class SortPlan:
    to: Path
    by: Kind | None
    mode: Mode
    split: bool
    dry_run: bool

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise UsageError(
                f"{self.mode!r} is not a filing mode. Use {', '.join(get_args(Mode))}."
            )


@dataclass(frozen=True)
class Filed:
    """Where a document went, or in a dry run would go."""

    source: Path
    pages: tuple[int, int]
    """The first and the last."""
    name: str | None
    kind: Kind | None
    score: float | None
    other_names: list[str]
    destination: Path
    action: Action
    sha256: str
    """Of the source, as it was read."""


def deciding(pages: Sequence[PageNames], by: Kind | None) -> Found | None:
    """The best name of the first cue that has one, on the first page that shows that cue."""
    for kind in (by,) if by else CUES:
        for page in pages:
            if named := [found for found in page.found if found.kind == kind]:
                return named[0]
            if kind == "logo" and _has_letterhead(page):
                break  # a stranger's letter is not filed under its enclosure
    return None


def _has_letterhead(page: PageNames) -> bool:
    boxes = [f.box for f in page.found if f.kind == "logo"] + [
        m.box for m in page.strangers if m.kind == "logo"
    ]
    return any(box.y < LETTERHEAD * page.page_size[1] for box in boxes)


def documents_in(pages: Sequence[PageNames]) -> list[Sequence[PageNames]]:
    """Cut a stack before each letterhead."""
    starts = [n for n, page in enumerate(pages) if n == 0 or _has_letterhead(page)]
    return [pages[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def sort(space: Workspace, paths: Sequence[PathLike], plan: SortPlan) -> Batch[Filed]:
    if any(isinstance(locate(path), Url) for path in paths):
        raise UsageError("Only files on this machine can be sorted. Download them first.")
    listing = list_files(paths, leaving_out=plan.to, follow_links=False)
    if plan.to.exists() and any(plan.to.samefile(path) for path in paths):
        raise InkdexError(
            f"{plan.to} is the folder being sorted. File into another, or into a subfolder."
        )
    sorter = _Sorter(space, plan, [Path(path) for path in listing.files])
    batch = space.reader.batch(
        replace(listing, files=[*sorter.files]), sorter.namer.see, sorter.file
    )
    if not plan.dry_run:
        sorter.folder.manifest.add_passed_over(batch.passed_over_files)
    return batch


class _Sorter:
    def __init__(self, space: Workspace, plan: SortPlan, sources: Sequence[Path]) -> None:
        # Splitting needs the logos, whatever names the parts.
        self.namer = Namer(space, None if plan.split else plan.by)
        names = [name.name for name in space.names.all()]
        self.folder = FilingFolder(plan.to, names, sources, plan.dry_run)
        self.files = _with_their_links(sources)
        self._plan, self._passwords = plan, space.reader.passwords
        self._quiet = QuietPeriod(() if plan.dry_run else self.files)

    def file(self, result: FileResult[Seen]) -> Iterator[Filed]:
        source = Version(Path(result.path), result.state.digest)
        pages = [self.namer.name(source.path, seen) for seen in result.pages]
        with blaming(source.path):
            if not (self._plan.dry_run or self._quiet.wait_for(source.path)):
                raise NotFiledError(source.path, "it is still being written; sort it again")
        try:
            with Stack(source) as stack:
                parts = self._parts(stack, pages)
                for part, document in parts.items():
                    yield self._file_part(stack, part, document)
                if self._plan.split:
                    self.folder.remove_other_parts(stack, parts)
            # Parts lack the digital signatures, so a stack that is moved is also kept whole.
            if not parts or self._plan.mode == "move" or self.folder.holds(source):
                yield from self._file_whole(source, pages, was_cut=bool(parts))
        except OSError as error:
            raise InkdexError(
                f"Cannot file {source.path} in {self._plan.to}: {cause_of(error)}."
                " It is still in place."
            ) from error

    def _parts(self, stack: Stack, pages: Sequence[PageNames]) -> dict[Part, Sequence[PageNames]]:
        """Empty for a file that stays whole."""
        documents = documents_in(pages) if self._plan.split else [pages]
        if len(documents) == 1 or not stack.can_be_cut(self._passwords):
            return {}
        return {stack.part(one[0].page, one[-1].page): one for one in documents}

    def _file_part(self, stack: Stack, part: Part, pages: Sequence[PageNames]) -> Filed:
        found = deciding(pages, self._plan.by)
        with self.folder.adding_part(stack, part, self._folder_of(found)) as placed:
            action: Action = "split" if placed.is_new else "present"
            return self._record(_filed(stack.file, pages, found, placed.path, action))

    def _file_whole(
        self, source: Version, pages: Sequence[PageNames], was_cut: bool
    ) -> list[Filed]:
        mode, found = self._plan.mode, None if was_cut else deciding(pages, self._plan.by)
        folder = self.folder.subfolder(ORIGINALS) if was_cut else self._folder_of(found)
        filed = []
        with self.folder.adding(source, folder, as_link=mode == "link") as placed:
            for path in (source.path, *self.files[source.path]):
                action: Action = "present"
                if mode == "move" and entry_id(path) != entry_id(placed.path):
                    action = "move"
                elif placed.is_new and path == source.path:
                    action = "link" if placed.is_link else "copy"
                file = Version(path, source.digest)
                filed.append(self._record(_filed(file, pages, found, placed.path, action)))
        for one in reversed(filed):  # links first, so that an interruption leaves none dangling
            if one.action == "move" and not self._plan.dry_run:
                _remove_source(Version(one.source, source.digest), placed.path)
        return filed

    def _folder_of(self, found: Found | None) -> Path:
        return self.folder.folder_of(found.name if found else None)

    def _record(self, filed: Filed) -> Filed:
        """The row comes before the file, so the manifest lists all that `sort` has made."""
        if filed.action != "present" and not self._plan.dry_run:
            self.folder.manifest.add(_row(filed, filed.destination.relative_to(self._plan.to)))
        return filed


def _with_their_links(sources: Sequence[Path]) -> dict[Path, list[Path]]:
    """The files to read, each with those other sources that are only links to it."""
    listed = set(sources)
    files: dict[Path, list[Path]] = defaultdict(list)
    for path in sources:
        target = Path(os.path.realpath(path))
        if target != path and target in listed:
            files[target].append(path)
        else:
            files.setdefault(path, [])
    return files


def _remove_source(source: Version, copy: Path) -> None:
    try:
        if not safe_files.remove(source, Version(copy, source.digest)):
            raise NotFiledError(source.path, f"{copy} is not a separate, identical copy of it")
    except OSError as error:
        cause = f"it was copied to {copy}, but cannot be removed ({cause_of(error)})"
        raise NotFiledError(source.path, cause) from error


def write_filed(to: PathLike, filed: Sequence[Filed]) -> None:
    """Write documents to a ZIP file, in a folder for each `name`, with their manifest.

    Raises `UnreadableError`, and writes nothing, if a source has changed since it was named.
    """
    names = {document.name: tidy(document.name) for document in filed if document.name}
    folders, rows = folder_names(set(names.values())), []
    with TemporaryDirectory() as scratch:
        with Zip(draft := Path(scratch, "filed.zip")) as bundle:
            for (path, sha256), documents in groupby(filed, attrgetter("source", "sha256")):
                with Stack(Version(path, bytes.fromhex(sha256))) as stack:
                    for document in documents:
                        folder = folders[names[document.name] if document.name else None]
                        rows.append(_row(document, _add_to_zip(bundle, stack, document, folder)))
            write_csv(manifest := Path(scratch, MANIFEST), HEADER, rows)
            bundle.add(manifest, MANIFEST)
        shutil.copyfile(draft, local_path(to))


def _add_to_zip(bundle: Zip, stack: Stack, document: Filed, folder: str) -> str:
    """Returns the document's path in the ZIP file."""
    with TemporaryDirectory() as scratch:
        copy, part = Path(scratch, "document"), stack.part(*document.pages)
        if Part.named_in(document.destination) == part:
            stack.write(part, copy)
            return bundle.add(copy, stack.name_of(part), folder)
        stack.file.copy_to(copy)
        return bundle.add(copy, document.source.name, folder)


def _filed(
    source: Version, pages: Sequence[PageNames], found: Found | None, target: Path, action: Action
) -> Filed:
    name, kind, score = (found.name, found.kind, found.score) if found else (None, None, None)
    others = sorted({other.name for page in pages for other in page.found if other.name != name})
    span, sha256 = (pages[0].page, pages[-1].page), source.digest.hex()
    return Filed(source.path, span, name, kind, score, others, target, action, sha256)


def _row(filed: Filed, destination: PathLike) -> tuple[object, ...]:
    pages, others = "{} to {}".format(*filed.pages), "; ".join(filed.other_names)
    return (
        filed.source,
        pages,
        filed.name,
        filed.kind,
        filed.score,
        others,
        destination,
        filed.action,
    )

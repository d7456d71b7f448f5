"""Files documents under their names.

A source is removed only when the very bytes that were read and named are safe in another file.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
from inkdex.jobs.identify import Namer
from inkdex.jobs.inspecting import Inspection
from inkdex.jobs.stacks import Decider, Decision, Pages, documents_in
from inkdex.jobs.workspace import Workspace
from inkdex.locations import PathLike, Url, local_path, locate
from inkdex.marks import Kind
from inkdex.reading.documents import Passwords, as_passwords
from inkdex.reading.files import blaming, cause_of
from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Batch, FileResult
from inkdex.runtime.watching import QuietPeriod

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
    reasons: list[str] = field(default_factory=list)
    """The cues that speak for and against the name, or the suggestion."""
    suggestion: str | None = None
    """The likeliest sender of an unknown document."""
    group: int | None = None
    """Unknown documents of one run that have the same number seem to be from one sender."""
    senders: list[str] = field(default_factory=list)
    """Empty, unless it plainly holds the letters of several."""


def sort(space: Workspace, paths: Sequence[PathLike], plan: SortPlan) -> Batch[Filed]:
    if any(isinstance(locate(path), Url) for path in paths):
        raise UsageError("Only files on this machine can be sorted. Download them first.")
    listing = list_files(paths, leaving_out=plan.to, follow_links=False)
    if plan.to.exists() and any(plan.to.samefile(path) for path in paths):
        raise InkdexError(
            f"{plan.to} is the folder being sorted. File into another, or into a subfolder."
        )
    # Splitting needs the senders, whatever names the parts.
    with Namer(space, None if plan.split else plan.by) as namer:
        sorter = _Sorter(space, plan, namer, [Path(path) for path in listing.files])
        inspector = namer.inspector
        batch = space.reader.batch(
            replace(listing, files=[*sorter.files]),
            inspector.page_of_stack if plan.split else inspector.page_of_document,
            sorter.file,
            shortcut=None if plan.split else inspector.text_layer,
        )
    if not plan.dry_run:
        sorter.folder.manifest.add_passed_over(batch.passed_over_files)
    return batch


class _Sorter:
    def __init__(
        self, space: Workspace, plan: SortPlan, namer: Namer, sources: Sequence[Path]
    ) -> None:
        self._namer, self._method, self._decider = (
            namer,
            space.method,
            Decider(space.method, plan.by),
        )
        names = [name.name for name in space.names.all()]
        self.folder = FilingFolder(plan.to, names, sources, plan.dry_run)
        self.files = _with_their_links(sources)
        self._plan, self._passwords = plan, space.reader.passwords
        self._quiet = QuietPeriod(() if plan.dry_run else self.files)

    def file(self, result: FileResult[Inspection]) -> Iterator[Filed]:
        source = Version(Path(result.path), result.state.digest)
        pages = [self._namer.name(seen) for seen in result.pages]
        with blaming(source.path):
            if not (self._plan.dry_run or self._quiet.wait_for(source.path)):
                raise NotFiledError(source.path, "it is still being written; sort it again")
        try:
            with Stack(source, self._passwords) as stack:
                parts = self._parts(stack, pages)
                for part, document in parts.items():
                    yield self._file_part(stack, part, document)
                if self._plan.split or parts:
                    self.folder.remove_other_parts(stack, parts)
            # Parts lack the digital signatures, so a stack that is moved is also kept whole.
            if not parts or self._plan.mode == "move" or self.folder.holds(source):
                yield from self._file_whole(source, pages, was_cut=bool(parts))
        except OSError as error:
            raise InkdexError(
                f"Cannot file {source.path} in {self._plan.to}: {cause_of(error)}."
                " It is still in place."
            ) from error

    def _parts(self, stack: Stack, pages: Pages) -> dict[Part, Pages]:
        """Empty for a file that stays whole."""
        documents = documents_in(self._method, pages, self._plan.split)
        is_container = pages[0].inspection.member is not None
        if not (is_container and stack.is_mail()) and (len(documents) == 1 or not self._plan.split):
            return {}
        return {stack.part(*_span(document)): document for document in documents}

    def _file_part(self, stack: Stack, part: Part, pages: Pages) -> Filed:
        decision = self._decider.decide(pages)
        with self.folder.adding_part(stack, part, self._folder_of(decision)) as placed:
            action: Action = "split" if placed.is_new else "present"
            return self._record(_filed(stack.file, pages, decision, placed.path, action))

    def _file_whole(self, source: Version, pages: Pages, was_cut: bool) -> list[Filed]:
        mode, decision = self._plan.mode, Decision() if was_cut else self._decider.decide(pages)
        folder = self.folder.subfolder(ORIGINALS) if was_cut else self._folder_of(decision)
        filed = []
        with self.folder.adding(source, folder, as_link=mode == "link") as placed:
            for path in (source.path, *self.files[source.path]):
                action: Action = "present"
                if mode == "move" and entry_id(path) != entry_id(placed.path):
                    action = "move"
                elif placed.is_new and path == source.path:
                    action = "link" if placed.is_link else "copy"
                file = Version(path, source.digest)
                filed.append(self._record(_filed(file, pages, decision, placed.path, action)))
        for one in reversed(filed):  # links first, so that an interruption leaves none dangling
            if one.action == "move" and not self._plan.dry_run:
                _remove_source(Version(one.source, source.digest), placed.path)
        return filed

    def _folder_of(self, decision: Decision) -> Path:
        return self.folder.folder_of(decision.found.name if decision.found else None)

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


def write_filed(to: PathLike, filed: Sequence[Filed], passwords: Passwords = ()) -> None:
    """Write documents to a ZIP file, in a folder for each `name`, with their manifest.

    Raises `UnreadableError`, and writes nothing, if a source has changed since it was named.
    """
    names = {document.name: tidy(document.name) for document in filed if document.name}
    folders, rows = folder_names(set(names.values())), []
    with TemporaryDirectory() as scratch:
        with Zip(draft := Path(scratch, "filed.zip")) as bundle:
            for (path, sha256), documents in groupby(filed, attrgetter("source", "sha256")):
                with Stack(Version(path, bytes.fromhex(sha256)), as_passwords(passwords)) as stack:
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
        if document.action == "split" or Part.named_in(document.destination) == part:
            stack.write(part, copy)
            return bundle.add(copy, stack.name_of(part), folder)
        stack.file.copy_to(copy)
        return bundle.add(copy, document.source.name, folder)


def _span(pages: Pages) -> tuple[int, int]:
    return pages[0].inspection.record.number, pages[-1].inspection.record.number


def _filed(
    source: Version, pages: Pages, decision: Decision, target: Path, action: Action
) -> Filed:
    found = decision.found
    name, kind, score = (found.name, found.kind, found.score) if found else (None, None, None)
    others = sorted({other.name for page in pages for other in page.found if other.name != name})
    return Filed(
        *(source.path, _span(pages), name, kind, score, others, target, action),
        source.digest.hex(),
        decision.reasons,
        decision.suggestion,
        decision.group,
        decision.senders,
    )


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
        "; ".join(filed.reasons),
        filed.suggestion,
    )

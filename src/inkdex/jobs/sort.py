"""Files documents under their names."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from inkdex.errors import InkdexError, UnreadableError, UsageError
from inkdex.export import filing
from inkdex.jobs.enroll import tidy
from inkdex.jobs.exports import Zip, write_csv
from inkdex.jobs.identify import Found, Namer, PageNames, Seen
from inkdex.jobs.workspace import Workspace
from inkdex.locations import PathLike, Url, locate
from inkdex.marks import Kind
from inkdex.reading.documents import is_pdf, save_pages
from inkdex.reading.files import cause_of, digest_of
from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Batch, FileResult

CUES: tuple[Kind, ...] = ("logo", "stamp", "signature")  # the order in which they name a sender
LETTERHEAD = 0.25  # share of a page's height within which a logo starts a document
HEADER = ("source", "pages", "name", "kind", "score", "other_names", "destination", "action")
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
            raise UsageError(f"{self.mode!r} is no way to file. Use {', '.join(get_args(Mode))}.")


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
    starts = [n for n, page in enumerate(pages) if n == 0 or _has_letterhead(page)]
    return [pages[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def sort(space: Workspace, paths: Sequence[PathLike], plan: SortPlan) -> Batch[Filed]:
    if any(isinstance(locate(path), Url) for path in paths):
        raise UsageError("Only files on this machine can be sorted. Download them first.")
    clerk = _Clerk(space, plan)
    listing = list_files(paths, leaving_out=plan.to)
    if any(Path(path).resolve() == plan.to for path in paths):
        raise InkdexError(
            f"{plan.to} is the folder being sorted. File into another, or into a subfolder."
        )
    return space.reader.batch(listing, clerk.namer.see, clerk.file)


def write_filed(to: PathLike, filed: Sequence[Filed]) -> None:
    """Write whole documents to a ZIP file, in a folder for each `name`, with their manifest."""
    names = [tidy(document.name) if document.name else "" for document in filed]
    folders = filing.folder_names(set(names) - {""}) | {"": filing.UNKNOWN}
    with Zip(to) as bundle, TemporaryDirectory() as scratch:
        rows = [
            _row(document, bundle.add(document.source, document.source.name, folders[name]))
            for document, name in zip(filed, names, strict=True)
        ]
        write_csv(manifest := Path(scratch, filing.MANIFEST), HEADER, rows)
        bundle.add(manifest, filing.MANIFEST)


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


class _Clerk:
    def __init__(self, space: Workspace, plan: SortPlan) -> None:
        # Splitting needs the logos, whatever names the parts.
        self.namer = Namer(space, None if plan.split else plan.by)
        self._plan = plan
        self._folders = filing.folder_names(name.name for name in space.names.all())
        self._planned: dict[Path, bytes] = {}

    def file(self, result: FileResult[Seen]) -> Iterator[Filed]:
        source, digest = Path(result.path), result.state.digest
        pages = [self.namer.name(source, seen) for seen in result.pages]
        try:
            parts = documents_in(pages) if self._plan.split and is_pdf(source) else [pages]
            if len(parts) == 1:
                yield self._whole(source, digest, pages, None)
                return
            for part in parts:
                yield self._part(source, digest, part)
            if self._plan.mode == "move":  # parts lack the original's forms and digital signatures
                yield self._whole(source, digest, pages, filing.ORIGINALS)
        except OSError as error:
            raise InkdexError(
                f"Cannot file {source} in {self._plan.to}: {cause_of(error)}. It is still in place."
            ) from error

    def _folder(self, found: Found | None, special: str | None = None) -> Path:
        folder = self._plan.to / (
            special or (self._folders[found.name] if found else filing.UNKNOWN)
        )
        if not folder.resolve().is_relative_to(self._plan.to):
            raise InkdexError(f"{folder} is a link that leads out of {self._plan.to}. Remove it.")
        return folder

    def _whole(
        self, source: Path, digest: bytes, pages: Sequence[PageNames], special: str | None
    ) -> Filed:
        mode, found = self._plan.mode, None if special else deciding(pages, self._plan.by)
        target, present = self._place(self._folder(found, special), source, digest)
        in_place = target.parent.resolve() / target.name == source
        filed = _filed(
            source,
            pages,
            found,
            target,
            "present" if in_place or (present and mode != "move") else mode,
        )
        if self._plan.dry_run:
            self._planned[target] = digest
        if self._plan.dry_run or filed.action == "present":
            return filed
        if not present:
            (filing.link if mode == "link" else filing.copy)(source, target)
        if mode == "move" and digest_of(source) != digest_of(target):
            raise UnreadableError(
                source, "it changed while it was being filed, and is still in place"
            )
        self._record(filed)
        if found:
            stale, was_unknown = self._place(self._folder(None), source, digest)
            if (
                was_unknown
                and stale != source
                and stale.is_symlink() == target.is_symlink()
                and source.resolve() != stale
            ):
                stale.unlink()  # an earlier run's copy, from before the name was enrolled
        if mode == "move":
            source.unlink()
        return filed

    def _place(self, folder: Path, source: Path, digest: bytes) -> tuple[Path, bool]:
        """A free path in a folder, or the one that holds the document already."""
        for path in filing.spellings(folder, source.stem, source.suffix):
            if path in self._planned:
                same = self._planned[path] == digest
            elif not os.path.lexists(path):
                return path, False
            else:
                # A link is no copy: moving its target would lose the document.
                counts = path.is_file() and (self._plan.mode == "link" or not path.is_symlink())
                same = (
                    counts
                    and path.stat().st_size == source.stat().st_size
                    and digest_of(path) == digest
                )
            if same:
                return path, True
        raise AssertionError("the spellings never end")

    def _part(self, source: Path, digest: bytes, pages: Sequence[PageNames]) -> Filed:
        """A part is named after its source's content, since its own bytes differ on every run."""
        found, numbers = deciding(pages, self._plan.by), [page.page for page in pages]
        label = f"-p{numbers[0]}-{numbers[-1]}-{digest.hex()[:10]}.pdf"
        target = next(filing.spellings(self._folder(found), source.stem, label))
        filed = _filed(source, pages, found, target, "present" if target.exists() else "split")
        if filed.action == "split" and not self._plan.dry_run:
            filing.create(target, lambda draft: save_pages(source, numbers, draft))
            self._record(filed)
        return filed

    def _record(self, filed: Filed) -> None:
        row = _row(filed, filed.destination.relative_to(self._plan.to))
        write_csv(self._plan.to / filing.MANIFEST, HEADER, [row], append=True)


def _filed(
    source: Path, pages: Sequence[PageNames], found: Found | None, target: Path, action: Action
) -> Filed:
    name, kind, score = (found.name, found.kind, found.score) if found else (None, None, None)
    others = sorted({other.name for page in pages for other in page.found if other.name != name})
    return Filed(source, (pages[0].page, pages[-1].page), name, kind, score, others, target, action)

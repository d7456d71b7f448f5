"""The commands that teach names and apply them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import click

import inkdex
from inkdex import Archive, Box, Group, Kind, Name, UsageError
from inkdex.cli import options, output
from inkdex.cli.output import counted, say, show, shown
from inkdex.cli.results import print_batch


@click.command
@click.argument("name")
@click.argument("examples", metavar="[EXAMPLE]...", nargs=-1, type=options.PATH)
@options.value("--printed", "TEXT", "The name as its letterhead prints it.")
@options.value("--group", "N", "Take the examples from this group of `discover`.", options.COUNT)
@options.page
@options.box
@options.kind
@options.reading
def enroll(
    name: str,
    examples: Sequence[Path],
    printed: str | None,
    group: int | None,
    page: int | None,
    box: Box | None,
    kind: Kind | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Teach a name from whole documents, or from crops of its marks.

    A document teaches its sender, unless --kind or --box picks one mark of it. An EXAMPLE may be a
    folder. NAME alone may be a folder with a subfolder for each name.
    """
    enrolled: inkdex.Batch[Name] = inkdex.Batch()
    if group and examples:
        raise UsageError("Give examples or --group, not both.")
    with Archive(index, method=method, passwords=password) as archive:
        if group:
            enrolled.append(
                archive.enroll(name, _group(archive, group), kind=kind, printed=printed)
            )
        elif not examples and printed is None and Path(name).is_dir():
            enrolled = archive.enroll_folder(name, kind=kind)
        else:
            enrolled.append(
                archive.enroll(name, examples, kind=kind, printed=printed, page=page, box=box)
            )
    print_names(enrolled, json)
    output.finish(enrolled.failures)


def _group(archive: Archive, number: int) -> Group:
    groups = archive.discover(min_pages=1)
    if number > len(groups):
        raise UsageError(f"There is no group {number}. List them with: inkdex discover")
    return groups[number - 1]


@click.command
@options.value("--rename", "OLD NEW", "Change a name.", nargs=2)
@options.value("--merge", "OLD NEW", "Give NEW the examples of OLD, and forget OLD.", nargs=2)
@options.value("--remove", "NAME", "Forget a name and its examples.")
@options.index
@options.json
def names(
    rename: tuple[str, str] | None,
    merge: tuple[str, str] | None,
    remove: str | None,
    index: Path | None,
    json: bool,
) -> None:
    """List, rename, merge or remove the enrolled names."""
    with Archive(index) as archive:
        if rename:
            archive.rename(*rename)
            say(f"Renamed {rename[0]} to {rename[1]}.")
        if merge:
            archive.merge(*merge)
            say(f"Merged {merge[0]} into {merge[1]}.")
        if remove is not None:
            archive.remove(remove)
            say(f"Removed {remove}.")
        if json or not (rename or merge or remove):
            print_names(archive.names(count=True), json)


def print_names(enrolled: Iterable[Name], json: bool) -> None:
    if json:
        output.print_json(enrolled)
    elif rows := [
        (n.name, ", ".join(n.kinds), n.examples, n.example_documents, n.printed, n.documents)
        for n in enrolled
    ]:
        output.print_table(
            ("name", "kind", "example marks", "example documents", "printed name", "documents"),
            rows,
        )
    else:
        show("No names are enrolled.")


@click.command
@options.paths
@options.kind
@options.classifier
@options.reading
def identify(
    paths: Sequence[str],
    kind: Kind | None,
    classifier: str | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Name the enrolled marks on each page."""
    with output.working("Identifying", index, method, password, classifier) as archive:
        pages = archive.identify(paths, kind=kind)
    if json:
        print_batch(pages, inkdex.PageNames, found=[], strangers=[], reasons=[])
    elif pages:
        rows = [
            (page.path, page.page, *cells)
            for page in pages
            for cells in [[f.name, f.kind, f.score, f.cue, f.box] for f in page.found]
            or [["(unknown)"]]
        ]
        output.print_table(("file", "page", "name", "kind", "score", "cue", "box"), rows)
    output.conclude(pages)


@click.command
@options.paths
@options.value("--to", "DIR", "Where the folders go.", options.PATH, required=True)
@click.option(
    "--by",
    "--kind",
    "by",
    type=options.KIND,
    help="Default: sender (logo and print), else stamp, else signature.",
)
@options.flag("--move", "Move the files instead of copying.")
@options.flag("--link", "Make symbolic links instead of copies.")
@options.flag("--split", "Cut a PDF or TIFF wherever a document starts.")
@options.flag("--dry-run", "Show the result and change nothing.")
@options.watch
@options.classifier
@options.reading
def sort(
    paths: Sequence[str],
    to: Path,
    by: Kind | None,
    move: bool,
    link: bool,
    split: bool,
    dry_run: bool,
    watch: bool,
    classifier: str | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """File documents by name, and strangers into `unknown`."""
    if move and link:
        raise UsageError("Choose --move or --link, not both.")
    mode: Literal["copy", "move", "link"] = "move" if move else "link" if link else "copy"
    with output.working("Sorting", index, method, password, classifier) as archive:
        file = partial(archive.sort, to=to, by=by, mode=mode, split=split, dry_run=dry_run)
        if not watch:
            _print_filed(file(paths), to, dry_run, json)
            return
        file([])  # without names, say so now
        for files in output.watching(
            filter(None, archive.watch(paths, leaving_out=to, follow_links=False))
        ):
            with output.going_on():
                _print_filed(
                    file([path for path in files if os.path.exists(path)]), to, dry_run, json
                )


def _print_filed(filed: inkdex.Batch[inkdex.Filed], to: Path, dry_run: bool, json: bool) -> None:
    if json:
        print_batch(
            filed, inkdex.Filed, other_names=[], reasons=[], senders=[], action="passed over"
        )
    elif filed:
        rows = (
            (f.source, "-".join(map(str, dict.fromkeys(f.pages))), f.action, f.destination)
            for f in filed
        )
        output.print_table(("file", "pages", "action", "destination"), rows)
    folders = Counter(
        "present" if f.action == "present" else f.destination.parent.name for f in filed
    )
    say(
        f"{'Would file' if dry_run else 'Filed'}"
        f" {counted(len(filed) - folders['present'], 'document')}"
        f" in {shown(to)}: {folders['unknown']:,} unknown; {folders['present']:,} already there."
    )
    _advise(filed)
    output.conclude(filed)


def _advise(filed: Sequence[inkdex.Filed]) -> None:
    groups = defaultdict(list)
    for document in filed:
        if document.senders:
            senders = ", ".join(document.senders)
            say(f"{shown(document.source)} holds letters of {senders}. Cut it with --split.")
        if document.suggestion:
            say(f"{shown(document.destination)} may be from {document.suggestion}.")
        if document.group:
            groups[document.group].append(document)
    for first, *others in groups.values():
        if others:
            say(
                f"{shown(first.destination)} and {counted(len(others), 'other')} seem to be from"
                " one sender. Enroll one of them, and sort again."
            )


@click.command
@options.value("--min-pages", "N", "Leave out groups on fewer pages.", options.COUNT, default=2)
@options.sheet
@options.kind
@options.reading
def discover(
    min_pages: int,
    sheet: Path | None,
    kind: Kind | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Group the marks that recur in the index, largest group first."""
    with output.working("Updating the index", index, method, password) as archive:
        groups = archive.discover(kind=kind, min_pages=min_pages)
        if json:
            output.print_json(groups)
        elif groups:
            rows = (
                (
                    g.number,
                    g.kind,
                    g.pages,
                    g.name,
                    g.marks[0].path,
                    g.marks[0].page,
                    g.marks[0].box,
                )
                for g in groups
            )
            output.print_table(
                ("group", "kind", "pages", "name", "typical file", "page", "box"), rows
            )
            say(
                ("" if sheet else "See them with --sheet groups.png. ")
                + "Name one with: inkdex enroll NAME --group N"
            )
        else:
            show("No mark recurs.")
        if sheet:
            output.save_picture(archive.sheet(groups), sheet)

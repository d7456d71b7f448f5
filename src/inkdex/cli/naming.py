"""The commands that teach names and apply them."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import inkdex
from inkdex import DEFAULT_METHOD, Archive, Group, Name, UsageError
from inkdex.cli import options, output
from inkdex.cli.output import counted, say, show, shown

MinPages = Annotated[int, typer.Option(min=1, metavar="N", help="Leave out groups on fewer pages.")]


def enroll(
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="Or, alone, a folder with a subfolder for each name."),
    ],
    examples: Annotated[
        list[Path] | None, typer.Argument(metavar="EXAMPLE", help="Crops, or folders of them.")
    ] = None,
    printed: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The name as its letterhead prints it.")
    ] = None,
    group: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Take the examples from this group of `discover`."),
    ] = None,
    page: options.PageNumber = None,
    box: options.Region = None,
    kind: options.Kind = None,
    index: options.Index = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
    json: options.Json = False,
) -> None:
    """Teach a name from one or more crops."""
    enrolled: inkdex.Batch[Name] = inkdex.Batch()
    if group and examples:
        raise UsageError("Give examples or --group, not both.")
    with Archive(index, method=method, passwords=password or ()) as archive:
        if group:
            enrolled.append(
                archive.enroll(name, _group(archive, group), kind=kind, printed=printed)
            )
        elif not examples and printed is None and Path(name).is_dir():
            enrolled = archive.enroll_folder(name, kind=kind)
        else:
            enrolled.append(
                archive.enroll(name, examples or (), kind=kind, printed=printed, page=page, box=box)
            )
    print_names(enrolled, json)
    if printed and not inkdex.ocr_installed():
        say("The printed name is read from PDFs with text. For scans, install the ocr extra.")
    output.finish(enrolled.failures)


def _group(archive: Archive, number: int) -> Group:
    groups = archive.discover(min_pages=1)
    if number > len(groups):
        raise UsageError(f"There is no group {number}. List them with: inkdex discover")
    return groups[number - 1]


def names(
    rename: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="Change a name.")
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="NAME", help="Forget a name and its examples.")
    ] = None,
    index: options.Index = None,
    json: options.Json = False,
) -> None:
    """List, rename or remove the enrolled names."""
    with Archive(index) as archive:
        if rename:
            archive.rename(*rename)
            say(f"Renamed {rename[0]} to {rename[1]}.")
        if remove is not None:
            archive.remove(remove)
            say(f"Removed {remove}.")
        if json or not (rename or remove):
            print_names(archive.names(), json)


def print_names(enrolled: Iterable[Name], json: bool) -> None:
    if json:
        output.print_json(enrolled)
    elif rows := [(n.name, ", ".join(n.kinds), n.examples, n.printed) for n in enrolled]:
        output.print_table(("name", "kind", "examples", "printed name"), rows)
    else:
        show("No names are enrolled.")


def identify(
    paths: options.Paths,
    kind: options.Kind = None,
    index: options.Index = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
    classifier: options.Classifier = None,
    json: options.Json = False,
) -> None:
    """Name the enrolled marks on each page."""
    with output.working("Identifying", index, method, password, classifier) as archive:
        pages = archive.identify(paths, kind=kind)
    if json:
        output.print_json(pages)
    elif pages:
        rows = [
            (page.path, page.page, *cells)
            for page in pages
            for cells in [[f.name, f.kind, f.score, f.cue, f.box] for f in page.found]
            or [["(unknown)"]]
        ]
        output.print_table(("file", "page", "name", "kind", "score", "cue", "box"), rows)
    output.finish(pages.failures, pages.passed_over)


def sort(
    paths: options.Paths,
    to: Annotated[Path, typer.Option(metavar="DIR", help="Where the folders go.")],
    by: Annotated[
        inkdex.Kind | None,
        typer.Option("--by", "--kind", help="Default: logo, else stamp, else signature."),
    ] = None,
    move: Annotated[
        bool, typer.Option("--move", help="Move the files instead of copying.")
    ] = False,
    link: Annotated[
        bool, typer.Option("--link", help="Make symbolic links instead of copies.")
    ] = False,
    split: Annotated[
        bool, typer.Option("--split", help="Cut a PDF where a letterhead starts a document.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the result and change nothing.")
    ] = False,
    watch: options.Watch = False,
    index: options.Index = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
    classifier: options.Classifier = None,
    json: options.Json = False,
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
        for files in output.watching(filter(None, archive.watch(paths, leaving_out=to))):
            with output.going_on():
                _print_filed(
                    file([path for path in files if os.path.exists(path)]), to, dry_run, json
                )


def _print_filed(filed: inkdex.Batch[inkdex.Filed], to: Path, dry_run: bool, json: bool) -> None:
    if json:
        output.print_json(filed)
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
    output.finish(filed.failures, filed.passed_over)


def discover(
    min_pages: MinPages = 2,
    sheet: options.Sheet = None,
    kind: options.Kind = None,
    index: options.Index = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
    json: options.Json = False,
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

"""The commands that keep an index in step with the scans."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from inkdex import Archive, Device, IndexReport
from inkdex.cli import options, output
from inkdex.cli.output import counted, say, show, shown


@click.command
@options.paths
@options.watch
@options.value("--scheduler", "ADDRESS", "Read the files on this Dask cluster.")
@click.option(
    "--device", type=click.Choice(get_args(Device)), default="cpu", help="Where the networks run."
)
@options.reading
def index(
    paths: Sequence[str],
    watch: bool,
    scheduler: str | None,
    device: Device,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Add files and folders to the index. Run it again to update or resume."""
    try:
        with output.working("Indexing", index, method, password) as archive:
            if not watch:
                report = archive.index(paths, scheduler=scheduler, device=device)
                _print_report(report, json)
                output.conclude(report)
                return
            for files in output.watching(archive.watch(paths)):
                with output.going_on():
                    report = archive.index(paths, only=files, scheduler=scheduler, device=device)
                    _print_report(report, json)
                    output.finish(report.failures)
    except KeyboardInterrupt:
        say("Stopped. Finished files are kept: run the same command to go on.")
        raise


def _outdated(pages: int) -> str:
    return (
        f"{counted(pages, 'page')} came from an older detector, and would gain from being read"
        " again. To do that, index their folders. Names and decisions are kept."
    )


def _print_report(report: IndexReport, json: bool) -> None:
    others = {
        "of them copies": report.copied,
        "unchanged": report.unchanged,
        "moved": report.moved,
        "removed": report.removed,
        "failed": len(report.failures),
    }
    rest = "".join(f", {count:,} {word}" for word, count in others.items() if count)
    if json:
        output.print_json([report])
    else:
        show(f"Indexed {counted(report.pages, 'page')} in {counted(report.indexed, 'file')}{rest}.")
    if report.outdated:
        say(_outdated(report.outdated))
    if report.offline:
        say(
            f"Kept {counted(report.offline, 'file')} of empty folders, which may be unmounted."
            " If they are gone for good, use: inkdex remove FOLDER"
        )


@click.command
@options.paths
@options.index
@options.json
def remove(paths: Sequence[str], index: Path | None, json: bool) -> None:
    """Take files out of the index, with their stored pictures. The scans stay."""
    with Archive(index) as archive:
        removed = archive.remove_files(paths)
    if json:
        output.print_json([{"removed": removed}])
    else:
        show(f"Removed {counted(removed, 'file')} from the index.")


@click.command
@click.argument("old")
@click.argument("new")
@options.index
@options.json
def relocate(old: str, new: str, index: Path | None, json: bool) -> None:
    """Point the index at scans that have moved from OLD to NEW."""
    with Archive(index) as archive:
        moved = archive.relocate(old, new)
    if json:
        output.print_json([{"moved": moved}])
    else:
        show(f"Pointed {counted(moved, 'file')} to {new}.")


@click.command
@options.index
@options.json
def status(index: Path | None, json: bool) -> None:
    """Show what the index holds, and which files failed."""
    with Archive(index) as archive:
        state = archive.status()
    if json:
        output.print_json([state])
        return
    show(f"{shown(state.folder)}, {state.bytes / 1e6:,.1f} MB")
    show(
        f"{counted(state.pages, 'page')} in {counted(state.files, 'file')},"
        f" {counted(state.names, 'name')}"
    )
    for layer, marks in state.marks.items():
        show(f"Layer {layer}" + f": {counted(marks, 'mark')}, doubtful ones included" * bool(marks))
    if state.outdated:
        show(_outdated(state.outdated))
    if state.passed_over_files:
        show(f"{counted(len(state.passed_over_files), 'file')} of other types passed over")
        output.print_table(("file",), ((path,) for path in state.passed_over_files))
    if state.failures:
        show(f"{counted(len(state.failures), 'file')} failed")
        output.print_table(
            ("file", "cause"), ((error.path, error.cause) for error in state.failures)
        )

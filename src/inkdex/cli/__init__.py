"""The `inkdex` command: parse, call the public API, present."""

import sys
import warnings
from importlib import metadata
from typing import Annotated

import typer

from inkdex import InkdexError
from inkdex.cli import checking, finding, keeping, naming, services
from inkdex.cli.output import say, shown

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(finding.demo, keeping.index, finding.search, finding.detect),
    *(naming.enroll, naming.names, naming.identify, naming.sort, naming.discover),
    *(checking.verify, checking.evaluate),
    *(keeping.status, keeping.remove, keeping.relocate, services.serve),
):
    app.command()(command)
app.add_typer(services.paperless, name="paperless")


def _print_version(wanted: bool) -> None:
    if wanted:
        print("inkdex", metadata.version("inkdex"))
        raise typer.Exit


@app.callback()
def _inkdex(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find, name and sort scanned documents by their logos, signatures and stamps."""


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"{shown(message)}\n"
    try:
        app(prog_name="inkdex")
    except InkdexError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"Cannot use {error.filename or 'a file'}: {(error.strerror or str(error)).lower()}.")
        sys.exit(1)

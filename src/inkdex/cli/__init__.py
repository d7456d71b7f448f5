"""The `inkdex` command: parse, call the public API, present."""

import gc
import os
import sys
import warnings
from pkgutil import resolve_name
from typing import Annotated

import typer

from inkdex import InkdexError

# Each command's module. Only the one that is asked for is loaded, as all would double the start.
COMMANDS = {
    "demo": "finding",
    "serve": "serving",
    "index": "keeping",
    "search": "finding",
    "detect": "finding",
    "discover": "naming",
    "enroll": "naming",
    "names": "naming",
    "identify": "naming",
    "sort": "naming",
    "verify": "checking",
    "evaluate": "checking",
    "status": "keeping",
    "remove": "keeping",
    "relocate": "keeping",
    "paperless": "paperless",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print("inkdex", metadata.version("inkdex"))
        raise typer.Exit


def _inkdex(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find, name and sort scanned documents by their logos, signatures and stamps."""


def application(asked: str = "") -> typer.Typer:
    app = typer.Typer(
        callback=_inkdex,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in [asked] if asked in COMMANDS else COMMANDS:
        command = resolve_name(f"inkdex.cli.{COMMANDS[name]}:{name}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    asked = "".join(sys.argv[1:2])
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    if asked != "discover":  # only it multiplies large matrices, and idle BLAS threads spin
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from inkdex.cli.output import say, shown

    warnings.formatwarning = lambda message, *_, **__: f"{shown(message)}\n"
    try:
        application(asked)(prog_name="inkdex")
    except InkdexError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"Cannot use {error.filename or 'a file'}: {(error.strerror or str(error)).lower()}.")
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would search them all for garbage once more, only to exit

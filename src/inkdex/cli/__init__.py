"""The `inkdex` command: parse, call the public API, present."""

import gc
import io
import os
import sys
import warnings
from pkgutil import resolve_name

import click

from inkdex import InkdexError

INTERRUPTED = 130  # exit status, as shells report Ctrl-C
# Each command's module, which is loaded only when it is asked for.
COMMANDS = {
    "demo": "search",
    "serve": "serve",
    "index": "index",
    "search": "search",
    "detect": "search",
    "discover": "names",
    "enroll": "names",
    "names": "names",
    "identify": "names",
    "sort": "names",
    "verify": "verify",
    "report": "report",
    "evaluate": "verify",
    "status": "index",
    "remove": "index",
    "relocate": "index",
    "paperless": "paperless",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = COMMANDS.get(cmd_name)
        return resolve_name(f"inkdex.cli.{module}:{cmd_name}") if module else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands)
@click.version_option(package_name="inkdex", message="inkdex %(version)s")
def app() -> None:
    """Find, name and sort scanned documents by their logos, signatures and stamps."""


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    # Only discover multiplies large matrices, and idle BLAS threads spin.
    if sys.argv[1:2] != ["discover"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):  # on Windows a pipe's code page lacks most letters
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    from inkdex.cli.output import say, shown

    warnings.formatwarning = lambda message, *_, **__: f"{shown(message)}\n"
    try:
        app(prog_name="inkdex")
    except InkdexError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"Cannot use {error.filename or 'a file'}: {(error.strerror or str(error)).lower()}.")
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would search them all for garbage once more, only to exit

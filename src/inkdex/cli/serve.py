"""The command that opens the web app."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from inkdex.cli import options
from inkdex.cli.output import say


@click.command
@options.value(
    "--port", "N", "Default: 8471. 0 takes a free one.", click.IntRange(0, 65535), default=8471
)
@options.value(
    "--host", "ADDRESS", "Any but a loopback address needs a token.", default="127.0.0.1"
)
@options.value(
    "--token", "TEXT", "Default: INKDEX_TOKEN, or a random one if needed.", envvar="INKDEX_TOKEN"
)
@options.value("--allow-host", "NAME", "A name that clients use; repeatable.", multiple=True)
@options.index
@options.method
@options.password
def serve(
    port: int,
    host: str,
    token: str | None,
    allow_host: Sequence[str],
    index: Path | None,
    method: str,
    password: Sequence[str],
) -> None:
    """Open the web app and the HTTP API."""
    from inkdex import web

    def ready(address: str) -> None:
        say(f"inkdex is at {address}")
        if sys.stderr.isatty() and host == "127.0.0.1" and "token" not in address:
            click.launch(address)

    # Exit in order, or the workers would be left to clean up after the server, and complain.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    settings = web.Settings(index, method, password)
    web.serve(settings, web.Access.of(host, token, allow_host), port, ready)

"""The command that opens the web app."""

import sys
from typing import Annotated

import typer

from inkdex import DEFAULT_METHOD
from inkdex.cli import options
from inkdex.cli.output import say


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8471,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(envvar="INKDEX_TOKEN", help="Default: a random one, where one is needed."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients use; repeatable.")
    ] = None,
    index: options.Index = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
) -> None:
    """Open the web app and the HTTP API."""
    from inkdex import web

    def ready(address: str) -> None:
        say(f"inkdex is at {address}")
        if sys.stderr.isatty() and host == "127.0.0.1" and "token" not in address:
            typer.launch(address)

    settings = web.Settings(index, method, password or ())
    web.serve(settings, web.Access.of(host, token, allow_host or ()), port, ready)

"""Flags that mean the same in every command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import inkdex

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class _LocalPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return Path(inkdex.locate(value))  # which refuses the empty path


PATH = _LocalPath()
KIND = click.Choice(inkdex.KINDS)
COUNT = click.IntRange(min=1)


def flag(name: str, help: str) -> Decorator:
    return click.option(name, is_flag=True, help=help)


def value(name: str, metavar: str, help: str, type: Any = str, **more: Any) -> Decorator:
    return click.option(name, metavar=metavar, help=help, type=type, **more)


paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
index = value("--index", "DIR", "The index. Default: INKDEX_INDEX, else your data folder.", PATH)
method = value(
    "--method",
    "NAME",
    "learned (the default), keypoints, context, shape, texture or gsc.",
    default=inkdex.DEFAULT_METHOD,
)
classifier = value("--classifier", "NAME", "For the shape method: svm, nn or knn.")
kind = click.option("--kind", type=KIND, help="Only marks of this kind.")
json = flag("--json", "Print JSON Lines.")
password = value(
    "--password", "TEXT", "A password to try on locked PDFs; repeatable.", multiple=True
)
page = value("--page", "N", "Take the mark from this page of the file.", COUNT)
box = value("--box", "X,Y,W,H", "Where the mark is, in pixels.", inkdex.Box.parse)
sheet = value("--sheet", "FILE", "Draw a contact sheet, such as hits.png.", PATH)
watch = flag("--watch", "Go on, and take each file once it is fully written.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """The flags of every command that reads scans with an index."""
    return index(method(password(json(command))))

"""Flags that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

import inkdex

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH", help="Files, folders and URLs such as s3://bucket.")
]
Index = Annotated[
    Path | None,
    typer.Option(
        "--index", metavar="DIR", help="The index. Default: INKDEX_INDEX, else your data folder."
    ),
]
Method = Annotated[
    str,
    typer.Option(
        "--method", metavar="NAME", help="learned, keypoints, context, shape, texture or gsc."
    ),
]
Watch = Annotated[
    bool, typer.Option("--watch", help="Go on, and take each file once it is fully written.")
]
Classifier = Annotated[
    str | None,
    typer.Option("--classifier", metavar="NAME", help="For the shape method: svm, nn or knn."),
]
Kind = Annotated[inkdex.Kind | None, typer.Option("--kind", help="Only marks of this kind.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Passwords = Annotated[
    list[str] | None,
    typer.Option(
        "--password", metavar="TEXT", help="A password to try on locked PDFs; repeatable."
    ),
]
PageNumber = Annotated[
    int | None,
    typer.Option("--page", min=1, metavar="N", help="Take the mark from this page of the file."),
]


Region = Annotated[
    inkdex.Box | None,
    typer.Option(
        "--box", parser=inkdex.Box.parse, metavar="X,Y,W,H", help="Where the mark is, in pixels."
    ),
]
Sheet = Annotated[
    Path | None,
    typer.Option("--sheet", metavar="FILE", help="Draw a contact sheet, such as hits.png."),
]

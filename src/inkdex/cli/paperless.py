"""The commands for paperless-ngx."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from inkdex import Archive, InkdexError, Kind
from inkdex.cli import options
from inkdex.cli.names import print_names
from inkdex.cli.output import say, show

paperless = click.Group(help="File paperless-ngx documents by their marks.")


def _given(
    name: str, metavar: str, type: Any, *variables: str, required: bool = True
) -> options.Decorator:
    return options.value(
        name,
        metavar,
        f"Default: {', else '.join(variables)}.",
        type,
        envvar=variables,
        required=required,
    )


_url = _given("--url", "URL", str, "INKDEX_PAPERLESS_URL", "PAPERLESS_URL")
_token = _given("--token", "TEXT", str, "INKDEX_PAPERLESS_TOKEN")


@paperless.command(
    "file", context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
@_url
@_token
@_given("--document", "ID", int, "DOCUMENT_ID")
@_given("--source", "FILE", options.PATH, "DOCUMENT_SOURCE_PATH")
@_given("--archived", "FILE", options.PATH, "DOCUMENT_ARCHIVE_PATH", required=False)
@options.flag("--tags", "Add a tag for each name, instead of a correspondent.")
@options.flag("--replace", "Replace a correspondent that is already set.")
@options.kind
@options.index
@options.password
def file_document(
    url: str,
    token: str,
    document: int,
    source: Path,
    archived: Path | None,
    tags: bool,
    replace: bool,
    kind: Kind | None,
    index: Path | None,
    password: Sequence[str],
) -> None:
    """Set a new document's correspondent. Run it as the post-consume script."""
    from inkdex.paperless import Paperless, filing

    try:
        with Archive(index, passwords=password) as archive:
            names = filing.names_on(archive, source, archived, kind)
    except InkdexError as error:  # a status other than 0 would mark the import as failed
        show(f"Left as it is. {error}")
        return
    with Paperless(url, token) as server:
        if tags:
            show(filing.add_tags(server, document, names))
        else:
            show(filing.set_correspondent(server, document, names, replace))


@paperless.command()
@_url
@_token
@options.value(
    "--documents", "N", "Newest ones of each correspondent.", click.IntRange(1, 100), default=8
)
@click.option("--kind", type=options.KIND, default="logo", help="The marks to learn.")
@options.index
@options.password
@options.json
def learn(
    url: str,
    token: str,
    documents: int,
    kind: Kind,
    index: Path | None,
    password: Sequence[str],
    json: bool,
) -> None:
    """Learn each correspondent's mark from the documents already filed."""
    from inkdex.paperless import Paperless, learning

    with Paperless(url, token) as server, Archive(index) as archive:
        lesson = learning.learn(archive, server, documents, kind, password)
    print_names(lesson.names, json)
    for name, reason in lesson.skipped.items():
        say(f"Learned nothing for {name}: {reason}.")

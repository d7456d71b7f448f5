"""The commands for paperless-ngx."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from inkdex import Archive, InkdexError, Kind, UsageError
from inkdex.cli import options
from inkdex.cli.names import print_names
from inkdex.cli.output import finish, say, show

paperless = click.Group(help="File paperless-ngx documents by their marks.")


def _from_environment(
    name: str, metavar: str, type: Any, variable: str, required: bool = True
) -> options.Decorator:
    help = f"Default: {variable}."
    return options.value(name, metavar, help, type, envvar=variable, required=required)


_url = _from_environment("--url", "URL", str, "INKDEX_PAPERLESS_URL", required=False)
_token = _from_environment("--token", "TEXT", str, "INKDEX_PAPERLESS_TOKEN", required=False)


def _address(url: str | None, token: str | None) -> tuple[str, str]:
    if not url and (origin := os.environ.get("PAPERLESS_URL", "").rstrip("/")):
        subpath = os.environ.get("PAPERLESS_FORCE_SCRIPT_NAME", "").rstrip("/")
        url = origin.removesuffix(subpath) + subpath
    if not url or not token:
        raise UsageError("Set INKDEX_PAPERLESS_URL and INKDEX_PAPERLESS_TOKEN.")
    return url, token


@paperless.command(
    "file", context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
@_url
@_token
@_from_environment("--document", "ID", int, "DOCUMENT_ID")
@_from_environment("--source", "FILE", options.PATH, "DOCUMENT_SOURCE_PATH")
@_from_environment("--archived", "FILE", options.PATH, "DOCUMENT_ARCHIVE_PATH", required=False)
@options.flag("--tags", "Add a tag for each name, instead of a correspondent.")
@options.flag("--replace", "Replace a correspondent that is already set.")
@options.kind
@options.index
@options.password
def file_document(
    url: str | None,
    token: str | None,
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
        with (
            Paperless(*_address(url, token)) as server,
            Archive(index, passwords=password) as archive,
        ):
            names = filing.read_names(archive, source, archived, kind)
            if tags:
                show(filing.add_tags(archive, server, document, names))
            else:
                show(filing.set_correspondent(archive, server, document, names, replace))
    except Exception as error:
        # The document is stored by now, but any other status than 0 marks its import as failed.
        # paperless logs stderr as warnings.
        say(f"Left as it is. {error if isinstance(error, InkdexError) else repr(error)}")


@paperless.command()
@_url
@_token
@options.value(
    "--documents", "N", "Newest ones of each correspondent.", click.IntRange(1, 100), default=8
)
@click.option("--kind", type=options.KIND, help="Learn only the marks of this kind.")
@options.index
@options.password
@options.json
def learn(
    url: str | None,
    token: str | None,
    documents: int,
    kind: Kind | None,
    index: Path | None,
    password: Sequence[str],
    json: bool,
) -> None:
    """Learn each correspondent from the documents already filed."""
    from inkdex.paperless import Paperless, learning, ownership

    archive = Archive(index)
    try:
        with Paperless(*_address(url, token)) as server, archive:
            report = learning.learn(archive, server, documents, kind, password)
    finally:
        ownership.give_to_worker(archive.folder)
    print_names(report.names, json)
    for name, reason in report.skipped:
        say(f"Learned nothing for {name}: {reason}.")
    finish(report.failures)

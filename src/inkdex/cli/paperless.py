"""The commands for paperless-ngx."""

from pathlib import Path
from typing import Annotated

import typer

from inkdex import Archive, InkdexError, Kind
from inkdex.cli import options
from inkdex.cli.naming import print_names
from inkdex.cli.output import say, show

paperless = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="File paperless-ngx documents by their marks."
)
Address = Annotated[
    str,
    typer.Option(
        "--url", envvar=["INKDEX_PAPERLESS_URL", "PAPERLESS_URL"], help="Where paperless runs."
    ),
]
Token = Annotated[
    str, typer.Option("--token", envvar="INKDEX_PAPERLESS_TOKEN", help="A user's API token.")
]


@paperless.command(
    "file", context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
def file_document(
    url: Address,
    token: Token,
    document: Annotated[int, typer.Option(envvar="DOCUMENT_ID", help="Set by paperless.")],
    source: Annotated[Path, typer.Option(envvar="DOCUMENT_SOURCE_PATH", help="Set by paperless.")],
    archived: Annotated[
        Path | None, typer.Option(envvar="DOCUMENT_ARCHIVE_PATH", help="Set by paperless.")
    ] = None,
    tags: Annotated[
        bool, typer.Option("--tags", help="Add a tag for each name, instead of a correspondent.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a correspondent that is already set.")
    ] = False,
    kind: options.Kind = None,
    index: options.Index = None,
    password: options.Passwords = None,
) -> None:
    """Set a new document's correspondent. Run it as the post-consume script."""
    from inkdex.paperless import Paperless, filing

    try:
        with Archive(index, passwords=password or ()) as archive:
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
def learn(
    url: Address,
    token: Token,
    documents: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Newest ones of each correspondent.")
    ] = 8,
    kind: Annotated[Kind, typer.Option(help="The marks to learn.")] = "logo",
    index: options.Index = None,
    password: options.Passwords = None,
    json: options.Json = False,
) -> None:
    """Learn each correspondent's mark from the documents already filed."""
    from inkdex.paperless import Paperless, learning

    with Paperless(url, token) as server, Archive(index) as archive:
        lesson = learning.learn(archive, server, documents, kind, password or ())
    print_names(lesson.names, json)
    for name, reason in lesson.skipped.items():
        say(f"Learned nothing for {name}: {reason}.")

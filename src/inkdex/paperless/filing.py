"""Gives a newly consumed document its correspondent or tags."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex import Archive, Kind
from inkdex.paperless.client import Paperless


@dataclass(frozen=True)
class Names:
    sender: str | None
    """What `sort` would file the document under."""
    others: list[str]


def names_on(archive: Archive, source: Path, archived: Path | None, kind: Kind | None) -> Names:
    """An office document or a mail is read from the PDF that paperless made of it."""
    with TemporaryDirectory() as nowhere:
        filed = archive.sort(source, nowhere, by=kind, dry_run=True)
        if not filed and archived and archived.is_file():  # without one, the path reads None
            filed = archive.sort(archived, nowhere, by=kind, dry_run=True)
    if not filed:
        raise filed.failures[0]
    return Names(filed[0].name, filed[0].other_names)


def set_correspondent(server: Paperless, document: int, names: Names, replace: bool) -> str:
    """Returns a line for paperless's log."""
    if names.sender is None:
        return "Left as it is. The sender is unknown."
    if not replace and server.correspondent_of(document) is not None:
        return f"Left as it is. It has a correspondent; its marks say {names.sender}."
    correspondent = server.id_of("correspondents", names.sender)
    server.edit(document, "set_correspondent", correspondent=correspondent)
    return f"Set the correspondent to {names.sender}."


def add_tags(server: Paperless, document: int, names: Names) -> str:
    """Returns a line for paperless's log."""
    if not (every := [*filter(None, [names.sender, *names.others])]):
        return "Left as it is. It has no known mark."
    tags = [server.id_of("tags", name) for name in every]
    server.edit(document, "modify_tags", add_tags=tags, remove_tags=[])
    return f"Added the tags {', '.join(every)}."

"""Gives a newly consumed document its correspondent or tags. Each returns a line for the log."""

from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex import Archive, Filed, Kind
from inkdex.paperless.client import Paperless
from inkdex.paperless.labels import label_for


def read_names(archive: Archive, source: Path, archived: Path | None, kind: Kind | None) -> Filed:
    """An office document or a mail is read from the PDF that paperless made of it."""
    with TemporaryDirectory() as nowhere:
        filed = archive.sort(source, nowhere, by=kind, dry_run=True)
        if not filed and archived and archived.is_file():  # without one, the path is "None"
            filed = archive.sort(archived, nowhere, by=kind, dry_run=True)
    if not filed:
        raise filed.failures[0]
    return filed[0]


def set_correspondent(
    archive: Archive, server: Paperless, number: int, names: Filed, replace: bool
) -> str:
    if names.name is None:
        return "Left as it is. The sender is unknown."
    document = server.document(number)
    if document.correspondent is not None and not replace:
        return f"Left as it is. It has a correspondent; its letterhead says {names.name}."
    correspondent = label_for(archive, server, "correspondents", names.name, document.owner)
    server.edit(document, "set_correspondent", correspondent=correspondent.id)
    return f"Set the correspondent to {correspondent.name}."


def add_tags(archive: Archive, server: Paperless, number: int, names: Filed) -> str:
    if not (every := [*filter(None, [names.name, *names.other_names])]):
        return "Left as it is. It has no known mark."
    document = server.document(number)
    tags = [label_for(archive, server, "tags", name, document.owner) for name in every]
    server.edit(document, "modify_tags", add_tags=[*{tag.id for tag in tags}], remove_tags=[])
    return f"Added the tags {', '.join(tag.name for tag in tags)}."

"""Finds or creates the correspondent or tag that an enrolled name stands for."""

import unicodedata
from contextlib import suppress

from inkdex import Archive, InkdexError
from inkdex.paperless.client import Collection, Label, Paperless, RefusedError

LONGEST_NAME = 128  # characters that paperless allows


def label_for(
    archive: Archive, server: Paperless, collection: Collection, name: str, owner: int | None
) -> Label:
    """A label that the document's `owner` can see.

    The index links the name to it, so that it is found again after a rename on either side.
    """
    links = archive.links()
    try:
        label = _find_or_create(server, collection, name, links.get(name, []), owner)
    except RefusedError:  # another worker may have just created it
        label = _find_or_create(server, collection, name, links.get(name, []), owner)
    if not any(label.url in urls for urls in links.values()):
        with suppress(InkdexError):  # a read-only index goes by the name alone
            archive.link(name, label.url)
    return label


def _find_or_create(
    server: Paperless, collection: Collection, name: str, urls: list[str], owner: int | None
) -> Label:
    labels = server.labels(collection)
    linked = [label for label in labels if label.url in urls]
    name = linked[0].name if linked else name[:LONGEST_NAME].strip()
    candidates = linked + [label for label in labels if folded(label.name) == folded(name)]
    candidates.sort(
        key=lambda label: (
            label not in linked,
            label.owner != owner,
            label.owner is not None,
            label.name != name,
        )
    )
    for label in candidates:
        if server.is_visible(label, owner):
            return label
    # A label without an owner is everyone's. A name that another user keeps private stays private.
    return server.create(collection, name, owner if candidates else None)


def folded(name: str) -> str:
    """Equal for names that differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())

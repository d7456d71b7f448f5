"""Names the enrolled marks on pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from inkdex.errors import InkdexError
from inkdex.jobs.describing import describe_page
from inkdex.jobs.letterheads import Heading, key_of, read_headings
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Kind, Mark, Size
from inkdex.matching.naming import Found, Gallery
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch
from inkdex.runtime.inputs import each_page
from inkdex.store.records import PageRecord

Seen = tuple[PageRecord, list[Heading]]


@dataclass(frozen=True)
class PageNames:
    path: Location | None
    """None for an image in memory."""
    page: int
    page_size: Size
    found: list[Found]
    """Best first. Empty means unknown."""
    strangers: list[Mark]
    """Clear marks that got no name."""


class Namer:
    """`see` describes a page in a worker, and `name` names what it saw."""

    def __init__(self, space: Workspace, kind: Kind | None) -> None:
        if not (names := space.names.all()):
            raise InkdexError(
                f"No names are enrolled in {space.database.folder}."
                " Add one with: inkdex enroll NAME EXAMPLE"
            )
        self._gallery = Gallery(space, kind)
        self._printed = defaultdict(list)
        for name in names:
            if name.printed and kind in (None, "logo"):
                self._printed[key_of(name.printed)].append(name.name)
        self.see = partial(_see, space.method_name, bool(self._printed))

    def name(self, path: Location | None, seen: Seen) -> PageNames:
        page, headings = seen
        printed = {name: h.box for h in headings for name in self._printed.get(h.key, ())}
        return PageNames(path, page.number, page.size, *self._gallery.name_page(page, printed))


def _see(method_name: str, with_print: bool, source: Source | None, page: Page) -> Seen:
    headings = read_headings(source, page) if with_print else []
    return describe_page(method_name, source, page), headings


def identify(space: Workspace, images: Sequence[ImageLike], kind: Kind | None) -> Batch[PageNames]:
    namer = Namer(space, kind)
    return each_page(images, space.reader, namer.see, namer.name)

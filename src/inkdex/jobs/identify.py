"""Names the enrolled marks on pages, and each page's sender."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex.errors import InkdexError
from inkdex.jobs.inspecting import Inspection, Inspector, KnownSenders
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Box, Kind, Mark, Size
from inkdex.matching.examples import enrolled_entries, usable_examples
from inkdex.matching.naming import Found, Gallery
from inkdex.matching.senders.cues import Cue
from inkdex.matching.senders.directory import Verdict
from inkdex.matching.senders.emblems import emblem_of_mark
from inkdex.reading.documents import ImageLike
from inkdex.runtime.batches import Batch
from inkdex.runtime.inputs import each_page
from inkdex.store.records import PageRecord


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
    sender: str | None
    """By the page's logos and print together."""
    suggestion: str | None
    """The likeliest sender, where the cues are too weak or in conflict."""
    reasons: list[str]


@dataclass(frozen=True)
class NamedPage:
    inspection: Inspection
    found: list[Found]
    strangers: list[Mark]
    verdict: Verdict


class Namer(ExitStack):
    """`inspector` looks at a page in a worker, and `name` names what it saw."""

    def __init__(self, space: Workspace, kind: Kind | None) -> None:
        super().__init__()
        if not (names := space.names.all()):
            raise InkdexError(
                f"No names are enrolled in {space.database.folder}."
                " Add one with: inkdex enroll NAME EXAMPLE"
            )
        self._gallery, self._finds_senders = Gallery(space, kind), kind in (None, "logo")
        self._method = space.method
        examples = usable_examples(space, None)
        picked = [example for example in examples if example.document is None]
        self._picked = {example.name for example in picked if example.kind == "logo"}
        known = KnownSenders([], {}, [], frozenset(example.kind for example in picked))
        if self._finds_senders:
            known = KnownSenders(
                space.names.documents(),
                {name.name: name.printed for name in names},
                enrolled_entries(space, [e for e in examples if e.kind == "logo"]),
                known.picked_kinds,
            )
        self._directory = known.directory
        file = Path(self.enter_context(TemporaryDirectory(prefix="inkdex-")), "senders")
        self.inspector = Inspector(space.method_name, known.save(file))

    def name(self, page: Inspection) -> NamedPage:
        in_print = self._directory.decide(page.cues)
        printed = in_print.name or in_print.suggestion
        found, strangers = self._gallery.name_page(page.record, printed)
        logos = [one for one in found if one.kind == "logo"]
        cues = _cues_of(logos, page) or self._emblem_cues(page, printed)
        verdict = self._directory.decide([*page.cues, *cues])
        # A logo that was learned with a document may be its invoicing program's.
        refuted = [f for f in logos if f.name != verdict.name and f.name not in self._picked]
        found = [one for one in found if one not in refuted]
        strangers += [Mark("logo", one.box, one.score) for one in refuted]
        if verdict.name and all(one.name != verdict.name for one in logos):
            boxes = (r.box for r in verdict.reasons if r.box and r.weight > 0)
            whole_page = Box(0, 0, *page.record.size)
            found.append(Found(verdict.name, "logo", next(boxes, whole_page), 0.0, "print"))
        return NamedPage(page, found, strangers, verdict)

    def _emblem_cues(self, page: Inspection, printed: str | None) -> list[Cue]:
        """A known emblem beside other words than its example has."""
        logos = [one for one in page.record.marks if one.mark.kind == "logo"]
        emblems = [emblem for one in logos if (emblem := emblem_of_mark(self._method, one))]
        found, _ = self._gallery.name_page(PageRecord(1, page.record.size, emblems), printed)
        return [Cue("emblem", one.name, "", one.box) for one in found[:1] if one.kind == "logo"]


def _cues_of(logos: Sequence[Found], page: Inspection) -> list[Cue]:
    """Logos further down count only where none at the top has a name."""
    at_top = [
        Cue("logo", one.name, "", one.box) for one in logos if page.placement.is_at_top(one.box)
    ]
    return at_top or [Cue("emblem", one.name, "", one.box) for one in logos[:1]]


def identify(space: Workspace, images: Sequence[ImageLike], kind: Kind | None) -> Batch[PageNames]:
    def names(path: Location | None, inspection: Inspection) -> PageNames:
        page, record = namer.name(inspection), inspection.record
        sender, suggestion = page.verdict.name, page.verdict.suggestion
        reasons = [str(reason) for reason in page.verdict.reasons]
        return PageNames(
            path,
            record.number,
            record.size,
            page.found,
            page.strangers,
            sender,
            suggestion,
            reasons,
        )

    with Namer(space, kind) as namer:
        return each_page(images, space.reader, namer.inspector.page_alone, names)

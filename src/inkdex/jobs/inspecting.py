"""From a page to its marks and the cues to its sender. This runs in workers."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from inkdex.jobs.describing import describe_marks, keypoints_of
from inkdex.marks import Kind
from inkdex.matching.decision import pair_score, same_mark
from inkdex.matching.examples import Entry, Rows
from inkdex.matching.layout import Layout, Placement, reads_upright
from inkdex.matching.senders import gathering
from inkdex.matching.senders.cues import Cue, from_json, name_key
from inkdex.matching.senders.directory import Directory
from inkdex.matching.senders.letterhead import Letterhead, in_margins
from inkdex.matching.splitting.outline import Outline, outline_of
from inkdex.methods import load_method
from inkdex.methods.interface import Method
from inkdex.reading.lines import typed_lines
from inkdex.reading.page import Page, Source
from inkdex.store.names import DocumentRecord
from inkdex.store.records import MarkRecord, PageRecord


@dataclass(frozen=True)
class KnownSenders:
    """What workers need of the index, to tell when they have read enough."""

    documents: Sequence[DocumentRecord]
    printed: Mapping[str, str | None]
    """For every name."""
    logos: Sequence[Entry]
    picked_kinds: frozenset[Kind]
    """Of the marks that the user enrolled as such. These are looked for on every page."""

    def save(self, file: Path) -> Path:
        """A file spares sending them along with every task."""
        file.write_bytes(pickle.dumps(replace(self)))
        return file

    @cached_property
    def directory(self) -> Directory:
        directory = Directory()
        for document in self.documents:
            directory.add_example(document.name, from_json(document.cues))
        for name, printed in self.printed.items():
            typed = [Cue("printed", name_key(printed), printed)] if printed else []
            directory.add(name, [Cue("logo", name, ""), *typed])
        return directory

    @property
    def have_print(self) -> bool:
        return bool(self.documents) or any(self.printed.values())

    def likely_logo(self, method: Method, marks: Sequence[MarkRecord]) -> list[Cue]:
        """The name of the logo that is nearest to one of these, if it is the same mark."""
        for record in marks if self.logos else ():
            alike = method.similarity(record.vectors, self._rows.vectors).max(axis=0)
            if same_mark(
                method, "logo", pair_score(method, "logo", alike.max(), record.mark.score)
            ):
                return [Cue("logo", str(self._rows.entries[np.argmax(alike)].name), "")]
        return []

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.logos, [], self.logos[0].vectors.shape[1])


@lru_cache(maxsize=1)
def _load(file: Path) -> KnownSenders:
    known: KnownSenders = pickle.loads(file.read_bytes())  # from this job's own private folder
    return known


@dataclass(frozen=True)
class Inspection:
    record: PageRecord
    cues: Sequence[Cue]
    placement: Placement
    member: int | None = None
    """The position of its document in an e-mail or a portfolio."""
    outline: Outline | None = None
    """Only for splitting, and None for a blank page."""
    logo: MarkRecord | None = None
    """The letterhead's, if the page was read."""


@dataclass(frozen=True)
class Inspector:
    method_name: str
    senders_file: Path

    def page_alone(self, source: Source | None, page: Page) -> Inspection:
        """Any page may be a first page. Print is read only if some name has any."""
        budgets = gathering.FIRST_PAGE if _load(self.senders_file).have_print else None
        return self._inspect(source, page, budgets, with_outline=False)

    def page_of_document(self, source: Source, page: Page) -> Inspection:
        """A stranger's first page is always read, so that it can be grouped."""
        later = gathering.LATER_PAGE if _load(self.senders_file).have_print else None
        budgets = gathering.FIRST_PAGE if source.starts_document(page.number) else later
        return self._inspect(source, page, budgets, with_outline=False)

    def page_of_stack(self, source: Source, page: Page) -> Inspection:
        return self._inspect(source, page, gathering.FIRST_PAGE, with_outline=True)

    def text_layer(self, source: Source, number: int) -> Inspection | None:
        """A page's cues without drawing it, or None if its marks could change the answer."""
        known = _load(self.senders_file)
        if known.picked_kinds - {"logo"} or (artwork := source.artwork(number)) is None:
            return None
        size, is_first = source.size(number), source.starts_document(number)
        text = source.text(number, None if is_first else partial(in_margins, size))
        if artwork and is_first and not reads_upright(text):
            return None  # a scan
        cues = gathering.mail_cues(source, number) + Letterhead(typed_lines(text), size).cues()
        sender = known.directory.decide(cues).name
        owners = known.directory.owners(gathering.artwork_cue(artwork))
        if not is_first:  # of interest only if it shows that the file holds another letter
            is_typed = text or not artwork or source.text(number)
            suffices = bool(is_typed and not known.picked_kinds and (sender or not owners))
        elif artwork:
            suffices = sender in owners
        else:  # a logo that the user picked may be set in type, and type may lie sideways
            suffices = bool(sender) or (reads_upright(text) and not known.picked_kinds)
        record, member = PageRecord(number, size, []), _member_of(source, number)
        return Inspection(record, cues, Placement.upright(size), member) if suffices else None

    def _inspect(
        self, source: Source | None, page: Page, budgets: Sequence[int] | None, with_outline: bool
    ) -> Inspection:
        known, method = _load(self.senders_file), load_method(self.method_name)
        # Keypoints are only compared with the logos that the user picked.
        points = keypoints_of(self.method_name, page) if "logo" in known.picked_kinds else None
        record = PageRecord(page.number, page.size, describe_marks(self.method_name, page), points)
        cues, member = gathering.mail_cues(source, page.number), _member_of(source, page.number)
        if budgets is None:
            return Inspection(record, cues, Placement.upright(page.size), member)
        layout = Layout.of(page, source.text(page.number) if source else ())
        placement = layout.placement
        at_top = [one for one in record.marks if placement.is_at_top(one.mark.box)]
        logo = known.likely_logo(method, at_top)
        if known.have_print or not logo:
            clear = [one.mark.box for one in record.marks if one.mark.score >= method.sure]
            read = gathering.gather(layout, clear, known.directory, [*cues, *logo], budgets)
            cues += [replace(cue, box=cue.box and placement.to_page(cue.box)) for cue in read]
        outline = outline_of(layout, record.marks) if with_outline else None
        return Inspection(
            record, cues, placement, member, outline, layout.letterhead_logo(record.marks)
        )


def _member_of(source: Source | None, number: int) -> int | None:
    members = source.members if source else ()
    return next((place for place, member in enumerate(members) if number in member.pages), None)

"""What the index knows of each document: who sent it, who signed it and who stamped it."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from inkdex.errors import NotFoundError
from inkdex.jobs.identify import Namer
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Box, Kind, Size
from inkdex.matching.clustering import cluster
from inkdex.matching.copies import Copies
from inkdex.matching.evidence import block_of, certain_marks, is_service
from inkdex.matching.feedback import StoredFeedback
from inkdex.matching.naming import current_names
from inkdex.reading.page import SignatureField
from inkdex.runtime.batches import FileResult, Meter, Task
from inkdex.store.certificates import certificates_of
from inkdex.store.mark_groups import LabelledMark, MarkGroups
from inkdex.store.records import StoredFile, StoredMark


@dataclass(frozen=True)
class ReportedMark:
    id: int
    kind: Kind
    page: int
    page_size: Size
    box: Box
    name: str | None
    group: int | None
    """The number that `discover` gives its group."""
    same_picture: StoredMark | None
    """A signature in a different document that is the very same picture."""

    @property
    def label(self) -> str:
        return self.name or (f"group {self.group}" if self.group else "unnamed")


@dataclass(frozen=True)
class ReportRow:
    path: Location
    sha256: str
    pages: int
    sender: str | None
    signers: list[str]
    """The names of its signatures and intact certificates. An unnamed mark is "group N"."""
    stamps: list[str]
    certificates: list[SignatureField]
    """Its digital signatures, including the broken ones."""
    marks: list[ReportedMark]
    """The named marks, and the others that `verify` would count."""
    file: int
    """The id by which `Archive.page` and `Archive.original` refer to the file."""


class Reporter:
    """Brings the marks' names and groups up to date, and then gives rows, a few at a time."""

    def __init__(self, space: Workspace) -> None:
        self._space, self._copies = space, Copies(space)
        self._dismissed = StoredFeedback(space).dismissed
        names, examples = space.names.all(), space.names.examples(None)
        self._kinds = {name.name: name.kinds for name in names}
        self._senders_have_print = any(name.printed or name.example_documents for name in names)
        self._picked_logos = {e.name for e in examples if e.kind == "logo" and e.document is None}
        current_names(space)
        self._groups = _current_groups(space)
        _warn_of_gaps(space)

    def rows(self, files: Sequence[StoredFile]) -> list[ReportRow]:
        """A file that another process has just removed has none."""
        rows = []
        for file in files:
            with suppress(NotFoundError):
                rows.append(self._row(file))
        return self._with_printed_senders(rows) if self._senders_have_print else rows

    def _row(self, file: StoredFile) -> ReportRow:
        certificates = certificates_of(self._space.database, file.id)
        marks = [*self._marks(file, certificates)]
        signers = [
            *(one.signer for one in certificates if one.intact and not is_service(one.signer)),
            *(m.label for m in marks if m.kind == "signature" and _is_own(m, certificates)),
        ]
        return ReportRow(
            file.path,
            self._space.lookup.state(file).digest.hex(),
            file.pages,
            logo.name if (logo := _heading_logo(marks)) else None,
            [*dict.fromkeys(filter(None, signers))],
            [*dict.fromkeys(mark.label for mark in marks if mark.kind == "stamp")],
            certificates,
            marks,
            file.id,
        )

    def _with_printed_senders(self, rows: Sequence[ReportRow]) -> list[ReportRow]:
        """The index keeps no print, so read first pages as `identify` does.

        A logo that the user picked needs no reading. A file that is missing keeps its logo's name.
        """
        space, by_path = self._space, {row.path: row for row in rows}
        tasks = [Task(row.path, None, [1]) for row in rows if row.sender not in self._picked_logos]
        with Namer(space, None) as namer:
            work, shortcut = namer.inspector.page_alone, namer.inspector.text_layer
            for read in space.reader.each_file(
                tasks, work, Meter(len(tasks), None), shortcut=shortcut
            ):
                if isinstance(read, FileResult) and read.pages:
                    row, name = by_path[read.path], namer.name(read.pages[0]).verdict.name
                    logo = _heading_logo(row.marks)
                    if read.state.digest.hex() == row.sha256 and (
                        name or (logo and logo.page == 1)
                    ):
                        by_path[read.path] = replace(row, sender=name)
        return [*by_path.values()]

    def _marks(
        self, file: StoredFile, certificates: Sequence[SignatureField]
    ) -> Iterator[ReportedMark]:
        stored = (m for m in self._groups.marks_of_file(file.id) if m.id not in self._dismissed)
        for page, marks in groupby(map(self._with_kind_of_name, stored), lambda one: one.page):
            for one in self._worth_listing([*marks]):
                kind, box = one.mark.kind, one.mark.box
                block = block_of(page, box, certificates)
                if not block or (block.intact and kind == "signature"):
                    copy = self._copies.in_index(one.id) if kind == "signature" else None
                    yield ReportedMark(
                        one.id, kind, page, one.page_size, box, one.name, one.group, copy
                    )

    def _with_kind_of_name(self, one: LabelledMark) -> LabelledMark:
        """As in `identify`, a doubtful mark is of the kind of its name's examples."""
        kinds = self._kinds.get(one.name or "")
        if kinds and one.mark.kind not in kinds and one.mark.score < self._space.method.sure:
            return replace(one, mark=replace(one.mark, kind=kinds[0]))
        return one

    def _worth_listing(self, marks: Sequence[LabelledMark]) -> list[LabelledMark]:
        """Of one page. Having a name makes a mark certain, and the first choice for its place."""
        rated = [replace(one.mark, score=one.mark.score + bool(one.name)) for one in marks]
        certain = certain_marks(self._space.method, rated)
        return [one for one, mark in zip(marks, rated, strict=True) if mark in certain]


def _is_own(mark: ReportedMark, certificates: Sequence[SignatureField]) -> bool:
    """False for the unnamed script in a person's signature block, whom the certificate names."""
    block = block_of(mark.page, mark.box, certificates)
    return bool(mark.name or not block or is_service(block.signer))


def _heading_logo(marks: Sequence[ReportedMark]) -> ReportedMark | None:
    """The highest named logo on the first page that has any logo."""
    logos = [mark for mark in marks if mark.kind == "logo"]
    return next((logo for logo in logos if logo.name and logo.page == logos[0].page), None)


def _current_groups(space: Workspace) -> MarkGroups:
    """The groups of `discover`, which are stored until the marks or the decisions change."""
    layer = space.layer()
    stored, decisions = MarkGroups(space.database, layer), space.decisions.of_layer(layer)
    causes = stored.marks_stamp(), layer.version, dict(space.method.thresholds), decisions
    if stored.stamp() != (stamp := hashlib.sha256(repr(causes).encode()).hexdigest()):
        stored.put(stamp, [found.marks for found in cluster(space)])
    return stored


def _warn_of_gaps(space: Workspace) -> None:
    method = space.method
    if failed := len(space.catalogue.failures()):
        warnings.warn(
            f"The report lacks what could not be read, in {failed:,} of the files."
            " `inkdex status` lists them.",
            stacklevel=4,
        )
    if outdated := space.lookup.count_outdated(method.layer, method.detector_version):
        warnings.warn(
            f"An older inkdex read {outdated:,} of the pages, so the report may lack marks and"
            " certificates. Index them again.",
            stacklevel=4,
        )

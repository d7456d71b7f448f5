"""Decides which of a document's marks and digital signatures count, and how many they are.

A wrong pass is the costly error, so a mark needs a higher score here than to be listed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from inkdex.marks import Box, Kind, Mark, Size, size_of
from inkdex.matching.decision import same_mark
from inkdex.matching.pairs import vector_pairs
from inkdex.methods.interface import Method
from inkdex.methods.networks import WEIGHTS
from inkdex.methods.same_picture import is_same_picture
from inkdex.pixels import from_png, quantile, to_gray
from inkdex.reading.page import Page, SignatureField, Source
from inkdex.store.database import fold
from inkdex.store.records import MarkRecord

LEVELS_FILE = WEIGHTS / "require.json"
SAME_PLACE = 0.4  # share of the smaller box from which two boxes of one kind show one mark
IN_BLOCK = 0.5  # share of the smaller box from which a mark belongs to a signature's visible block
TYPED = 0.5  # share of a typed name's box that its letters' boxes cover, at the least
SHOW_THROUGH = 0.55  # share of a mark's contrast that it keeps, at most, through the paper
SERVICES = re.compile(
    r"\b(docusign|(adobe|acrobat|dropbox|zoho) sign|echosign|hellosign|pandadoc|signnow|onespan"
    r"|yousign|signaturit|scrive|documenso|docuseal)\b"
)


@dataclass(frozen=True)
class Evidence:
    """A mark or a digital signature that was counted."""

    kind: Kind
    page: int
    page_size: Size
    box: Box | None
    """None for an invisible digital signature."""
    how: Literal["ink", "certificate"]
    score: float | None = None
    """The detector's, for ink."""
    signer: str | None = None
    """The name in the certificate."""

    def __str__(self) -> str:
        what = self.kind if self.how == "ink" else f"certificate of {self.signer or 'no name'}"
        where = f" on page {self.page} at {','.join(map(str, self.box))}" if self.box else ""
        return what + where


@dataclass(frozen=True, eq=False)
class Sighting:
    """A mark on one of a document's pages."""

    page: int
    page_size: Size
    record: MarkRecord
    contrast: int
    """Gray levels between its paper and its darkest ink."""
    is_type: bool
    """Whether the PDF sets it in type."""
    is_certain: bool

    @classmethod
    def on(
        cls, source: Source | None, page: Page, record: MarkRecord, is_certain: bool
    ) -> "Sighting":
        box = record.mark.box
        crop = to_gray(box.reframed(page.size, size_of(page.image)).grown(1, 1).cut(page.image))
        contrast = quantile(crop, 0.9) - quantile(crop, 0.02)
        is_type = source is not None and _is_type(source, page.number, box)
        return cls(page.number, page.size, record, contrast, is_type, is_certain)

    def shows_through_as(self, other: "Sighting") -> bool:
        """Whether the other is this mark seen from the back of the sheet: mirrored, and fainter."""
        (width, height), (x, y, w, h) = self.page_size, self.record.mark.box
        mirrored = Box(width - x - w, y, w, h), Box(x, height - y - h, w, h)
        place = other.record.mark.box.reframed(other.page_size, self.page_size)
        return (
            abs(self.page - other.page) == 1
            and other.contrast < SHOW_THROUGH * self.contrast
            and any(place.overlap(box) >= SAME_PLACE for box in mirrored)
        )


@dataclass(frozen=True)
class Tally:
    count: int
    evidence: list[Evidence]
    """A script and the certificate that covers it are both listed, and count once."""


@dataclass(frozen=True)
class Levels:
    """The least detection scores that count. Fitted by `python -m training.require`."""

    first: float
    """Of a page's best mark of the kind."""
    further: float


@cache
def _fitted_levels() -> dict[str, dict[Kind, dict[str, float]]]:
    return dict(json.loads(LEVELS_FILE.read_bytes()))


def levels_of(method: Method, kind: Kind) -> Levels:
    fitted = _fitted_levels().get(method.layer, {}).get(kind)
    return Levels(**fitted) if fitted else Levels(method.sure, method.sure)


def one_for_each_place(marks: Iterable[Mark]) -> list[Mark]:
    """A page's marks, best first, without the second box of a mark that was boxed twice."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: -mark.score):
        if all(o.kind != mark.kind or mark.box.overlap(o.box) < SAME_PLACE for o in kept):
            kept.append(mark)
    return kept


def certain_marks(method: Method, marks: Iterable[Mark]) -> list[Mark]:
    """Those of a page's marks that are certain enough to count, best first."""
    kept: list[Mark] = []
    for mark in one_for_each_place(marks):
        levels, is_further = levels_of(method, mark.kind), any(o.kind == mark.kind for o in kept)
        if mark.score >= (levels.further if is_further else levels.first):
            kept.append(mark)
    return kept


def _is_type(source: Source, number: int, box: Box) -> bool:
    """Whether a PDF's page has text there and no picture or drawing, so not a scan's OCR text."""
    lettered = sum((box & run.box).area for run in source.text(number))
    return lettered >= TYPED * box.area and not any(
        (box & artwork).area >= TYPED * box.area for artwork in source.artwork_boxes(number)
    )


def block_of(page: int, box: Box, fields: Iterable[SignatureField]) -> SignatureField | None:
    """The digital signature or timestamp whose visible block a mark is part of."""
    for field in fields:
        if field.page == page and field.box and field.box.overlap(box) >= IN_BLOCK:
            return field
    return None


def is_service(signer: str | None) -> bool:
    """Whether a certificate's name is that of a well-known e-signing service."""
    return bool(SERVICES.search(fold(signer or "")))


def tally(
    method: Method,
    kind: Kind,
    sightings: Iterable[Sighting],
    fields: Sequence[SignatureField],
    sizes: Mapping[int, Size],
) -> Tally:
    """Count the different marks of a kind or, for signatures, the people who signed."""
    signed = [field for field in fields if field.is_signed and kind == "signature"]
    by_signer: dict[str, list[Sighting]] = {_signer(field): [] for field in signed if field.box}
    unseen = {_signer(field) for field in signed} - by_signer.keys()
    people = [signer for signer in unseen if not is_service(signer)]
    outside = []
    # A service's certificate says that people signed in script, so a doubtful script is one.
    vouched = any(is_service(field.signer) for field in signed)
    own = [one for one in sightings if one.record.mark.kind == kind and (one.is_certain or vouched)]
    for one in _without_show_through(own):
        if block := block_of(one.page, one.record.mark.box, fields):
            if block in signed:
                by_signer[_signer(block)].append(one)
        elif unseen or not one.is_type:  # an e-signing service may set its script in type
            outside.append(one)
    # An invisible certificate may be that of anyone who signed in ink, or a service's for them all.
    ink = _distinct(method, outside, by_service=len(people) < len(unseen))
    count = max(len(ink), len(people))
    for signer, in_blocks in by_signer.items():
        scripts = _distinct(method, in_blocks, is_service(signer))
        count += max(1, len(scripts))
        ink += scripts if len(scripts) > 1 else []
    evidence = [
        Evidence(kind, field.page, sizes[field.page], field.box, "certificate", None, field.signer)
        for field in signed
    ]
    for one in ink:
        mark = one.record.mark
        evidence.append(
            Evidence(kind, one.page, one.page_size, mark.box, "ink", round(mark.score, 4))
        )
    return Tally(max(count, 1) if signed else count, sorted(evidence, key=lambda one: one.page))


def _signer(field: SignatureField) -> str:
    return fold(field.signer or "")


def _without_show_through(sightings: Sequence[Sighting]) -> list[Sighting]:
    by_page: dict[int, list[Sighting]] = defaultdict(list)
    for one in sightings:
        by_page[one.page].append(one)
    return [
        one
        for one in sightings
        if not any(
            o.shows_through_as(one) for o in (*by_page[one.page - 1], *by_page[one.page + 1])
        )
    ]


def _distinct(method: Method, sightings: Iterable[Sighting], by_service: bool) -> list[Sighting]:
    """The clearest of each mark: one party who signs twice counts once.

    A service gives everyone's script a similar frame and font, and repeats each exactly.
    """
    kept: list[Sighting] = []
    for one in sorted(sightings, key=lambda one: -one.record.mark.score):
        pairs = vector_pairs(method, [other.record.vectors for other in kept], [one.record])
        alike = (kept[p.example] for p in pairs if same_mark(method, p.mark.kind, p.score))
        if not any(
            not by_service or is_same_picture(from_png(one.record.png), from_png(other.record.png))
            for other in alike
        ):
            kept.append(one)
    return kept

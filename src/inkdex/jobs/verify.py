"""Checks that documents carry the marks that they should, unaltered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from PIL import Image

from inkdex.errors import UsageError
from inkdex.export.drawings import draw_differences
from inkdex.jobs.describing import describe_marks
from inkdex.jobs.enroll import examples_of_name, probe_of
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import KINDS, Box, Kind, Size, size_of
from inkdex.methods import load_describer, load_method
from inkdex.methods.comparison import ALTERED, RELATED, Comparison, compare
from inkdex.methods.ink import lift_from_page
from inkdex.methods.interface import Describer, Method, Probe
from inkdex.pixels import Floats, to_gray
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch, Reader
from inkdex.runtime.inputs import each_document
from inkdex.store.records import MarkRecord

Verdict = Literal["consistent", "altered", "alike", "unlike", "absent"]
PRECEDENCE: tuple[Verdict, ...] = (
    "altered",
    "consistent",
    "alike",
    "unlike",
)  # among a document's pages
REACH = 0.3  # share of a mark's size that is cut out around it, since a removal shrinks its box
SURROUNDINGS_SIDE = 480  # pixels, at most
EXAMPLES_TRIED = 3  # the nearest ones; a mark is altered only if it differs from each


@dataclass(frozen=True, eq=False)
class Check:
    """The outcome for one document. The place and scores are those of the deciding mark."""

    path: Location | None = None
    ok: bool = False
    verdict: Verdict | None = None
    """None without a name. A signature is `alike` or `unlike`, never called genuine."""
    missing: dict[Kind, int] = field(default_factory=dict)
    """How many of each required kind are lacking."""
    page: int | None = None
    page_size: Size | None = None
    kind: Kind | None = None
    box: Box | None = None
    score: float | None = None
    """Similarity to the example."""
    change: float | None = None
    """From 0 to 1: how surely some detail differs by more than wear."""
    _comparison: Comparison | None = field(default=None, repr=False)

    def picture(self) -> Image.Image | None:
        """The example, the document's mark, and where they differ. None if there is no mark."""
        return (
            draw_differences(self._comparison, self.verdict == "altered")
            if self._comparison
            else None
        )


@dataclass(frozen=True)
class Demand:
    counts: Mapping[Kind, int]
    kind: Kind | None
    """Of the marks that are compared with the examples."""
    examples: Sequence[Probe] = ()


@dataclass(frozen=True)
class _Inspected:
    check: Check | None
    clear: list[MarkRecord]


@dataclass(frozen=True)
class _Inspector:
    """Runs in workers."""

    method_name: str
    examples: Sequence[Probe]
    kind: Kind | None

    def __call__(self, source: Source | None, page: Page) -> _Inspected:
        method, describer = load_method(self.method_name), load_describer(self.method_name)
        records = describe_marks(self.method_name, page)
        clear = [record for record in records if record.mark.score >= method.sure]
        pairs = [
            (float(describer.similarity(example.vectors, record.vectors).max()), example, record)
            for example in self.examples
            for record in records
            if self.kind in (None, example.kind, record.mark.kind)
        ]
        pairs.sort(key=lambda pair: -pair[0])
        checks = [
            check
            for record in records
            for pair in [pair for pair in pairs if pair[2] is record][:EXAMPLES_TRIED]
            if (check := _judge(method, page, *pair))
        ]
        if not checks and (
            signed := [
                p for p in pairs if p[1].kind == p[2].mark.kind == "signature" and p[2] in clear
            ]
        ):
            return _Inspected(_compared(page, *signed[0], "unlike"), clear)
        return _Inspected(_deciding(method, checks), clear)


def _deciding(method: Method, checks: list[Check]) -> Check | None:
    """A mark need agree with only one example, but a true copy does not excuse an altered one."""
    checks = sorted(checks, key=lambda check: (check.verdict == "altered", -(check.score or 0)))
    agreeing = [check.box for check in checks if check.box and check.verdict != "altered"]
    for check in checks:
        assert check.box and check.kind and check.score is not None
        elsewhere = not any((check.box & box).area for box in agreeing)
        if elsewhere and check.score >= method.thresholds[check.kind].name:
            return check
    return checks[0] if checks else None


def _judge(
    method: Method, page: Page, score: float, example: Probe, record: MarkRecord
) -> Check | None:
    """None if the mark is not the example's at all."""
    limits = method.thresholds[record.mark.kind]
    if record.mark.kind == "signature" and (
        example.kind == "signature" or record.mark.score >= method.sure
    ):
        return _compared(page, score, example, record, "alike") if score >= limits.name else None
    if score < limits.doubt:
        return None
    check = _compared(page, score, example, record, "consistent")
    assert check._comparison is not None
    if check._comparison.correlation < RELATED and score < limits.name:
        return None
    change = check._comparison.change
    return replace(
        check, verdict="altered" if change >= ALTERED else "consistent", change=round(change, 4)
    )


def _compared(
    page: Page, score: float, example: Probe, record: MarkRecord, verdict: Verdict
) -> Check:
    box = record.mark.box.reframed(page.size, size_of(page.image))
    margin = REACH * (box.w + box.h) / 2
    reach = box.grown(margin, margin) & Box(0, 0, *size_of(page.image))
    ink = lift_from_page(to_gray(page.image), box, reach, SURROUNDINGS_SIDE)
    within = Box(box.x - reach.x, box.y - reach.y, box.w, box.h).reframed(
        (reach.w, reach.h), size_of(ink)
    )
    return Check(
        verdict=verdict,
        page=page.number,
        page_size=page.size,
        kind=record.mark.kind,
        box=record.mark.box,
        score=round(score, 4),
        _comparison=compare(example.ink, ink, within),
    )


def verify(
    images: Sequence[ImageLike], method_name: str, reader: Reader, demand: Demand
) -> Batch[Check]:
    require, examples = demand.counts, demand.examples
    if not examples and not require:
        raise UsageError("Say what to verify: a name with --as, kinds with --require, or both.")
    if any(count < 1 for count in require.values()):
        raise UsageError("Require at least one of a kind.")
    method, describer = load_method(method_name), load_describer(method_name)

    def conclude(path: Location | None, pages: list[_Inspected]) -> list[Check]:
        checks = [page.check for page in pages if page.check]
        check = min(
            checks,
            key=lambda c: (PRECEDENCE.index(c.verdict or "unlike"), -(c.score or 0)),
            default=Check(verdict="absent" if examples else None),
        )
        clear = [record for page in pages for record in page.clear]
        counts = {
            kind: _count(
                describer, method.thresholds[kind].name, [r for r in clear if r.mark.kind == kind]
            )
            for kind in KINDS
            if kind in require
        }
        missing = {
            kind: require[kind] - count for kind, count in counts.items() if count < require[kind]
        }
        return [
            replace(
                check,
                path=path,
                missing=missing,
                ok=not missing and check.verdict in (None, "consistent", "alike"),
            )
        ]

    return each_document(images, reader, _Inspector(method_name, examples, demand.kind), conclude)


def examples_to_verify(space: Workspace, name: str) -> list[Probe]:
    probes = [
        replace(probe, kind=example.kind)
        for example in examples_of_name(space, name)
        if (probe := probe_of(space, example))
    ]
    if not probes:
        raise UsageError(f"{name!r} has no example that the {space.method_name} method can use.")
    return probes


def _count(describer: Describer, alike: float, records: Sequence[MarkRecord]) -> int:
    """Different marks: one party who signs twice counts once."""
    distinct: list[Floats] = []
    for record in records:
        if all(describer.similarity(record.vectors, other).max() < alike for other in distinct):
            distinct.append(record.vectors)
    return len(distinct)

"""Checks that documents carry the marks that they should, unaltered."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from PIL import Image

from inkdex.errors import UsageError
from inkdex.export.drawings import draw_differences
from inkdex.jobs.describing import describe_marks, describe_page
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Box, Kind, Mark, Size, size_of
from inkdex.matching.decision import PLAUSIBLE, same_mark
from inkdex.matching.examples import example_as_query, usable_examples
from inkdex.matching.pairs import KeypointExamples, Pair, count_distinct, vector_pairs
from inkdex.methods import load_method, require_marks
from inkdex.methods.comparison import ALTERED, RELATED, Comparison, compare
from inkdex.methods.ink import ink_on_page
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch, Reader
from inkdex.runtime.inputs import each_document
from inkdex.store.records import MarkRecord

Verdict = Literal["consistent", "altered", "alike", "unlike", "absent"]
# The verdict on a document is the first of these that any of its pages has.
PRECEDENCE: tuple[Verdict, ...] = ("altered", "consistent", "alike", "unlike")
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
    """Against the example, on the scale of a hit's."""
    change: float | None = None
    """From 0 to 1: how surely some detail differs by more than wear."""
    comparison: Comparison | None = field(default=None, repr=False)
    """What `picture` draws."""

    def picture(self) -> Image.Image | None:
        """The example, the document's mark, and where they differ. None if there is no mark."""
        return (
            draw_differences(self.comparison, self.verdict == "altered")
            if self.comparison
            else None
        )


@dataclass(frozen=True)
class Demand:
    counts: Mapping[Kind, int]
    kind: Kind | None
    """Of the marks that are compared with the examples."""
    examples: Sequence[QueryFeatures] = ()


@dataclass(frozen=True)
class _Inspected:
    check: Check | None
    marks: Sequence[MarkRecord]


def _inspect(method_name: str, demand: Demand, source: Source | None, page: Page) -> _Inspected:
    """Runs in workers."""
    method, examples = load_method(method_name), demand.examples
    if not examples:
        return _Inspected(None, describe_marks(method_name, page))
    record = describe_page(method_name, source, page)
    by_mark: dict[Mark, list[Pair]] = defaultdict(list)
    pairs = [
        *vector_pairs(method, [example.vectors for example in examples], record.marks),
        *KeypointExamples(method, lambda: (example.crop for example in examples)).pairs(record),
    ]
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        if demand.kind in (None, examples[pair.example].kind, pair.mark.kind):
            by_mark[pair.mark].append(pair)
    checks = [
        check
        for nearest in by_mark.values()
        for pair in nearest[:EXAMPLES_TRIED]
        if (check := _judge(method, page, pair, examples[pair.example]))
    ]
    signatures = (
        _compared(page, pair, examples[pair.example], "unlike")
        for mark, nearest in by_mark.items()
        for pair in nearest
        if mark.kind == examples[pair.example].kind == "signature" and mark.score >= method.sure
    )
    return _Inspected(_deciding(method, checks) or next(signatures, None), record.marks)


def _deciding(method: Method, checks: list[Check]) -> Check | None:
    """A mark need agree with only one example, but a true copy does not excuse an altered one."""
    checks = sorted(checks, key=lambda check: (check.verdict != "altered", -(check.score or 0)))
    agreeing = [check for check in checks if check.verdict != "altered"]
    for check in checks:
        assert check.box and check.kind and check.score is not None
        elsewhere = not any(other.box and (check.box & other.box).area for other in agreeing)
        if elsewhere and same_mark(method, check.kind, check.score):
            return check
    return next(iter(agreeing or checks), None)


def _judge(method: Method, page: Page, pair: Pair, example: QueryFeatures) -> Check | None:
    """None if the mark is not the example's at all."""
    mark = pair.mark
    same = same_mark(method, mark.kind, pair.score)
    if mark.kind == "signature" and (example.kind == "signature" or mark.score >= method.sure):
        return _compared(page, pair, example, "alike") if same else None
    # An alteration lowers the score, so a plausible mark counts if the pictures align.
    if not same_mark(method, mark.kind, pair.score, certainty=PLAUSIBLE):
        return None
    check = _compared(page, pair, example, "consistent")
    assert check.comparison is not None
    if not same and check.comparison.correlation < RELATED:
        return None
    change = check.comparison.change
    return replace(
        check, verdict="altered" if change >= ALTERED else "consistent", change=round(change, 4)
    )


def _compared(page: Page, pair: Pair, example: QueryFeatures, verdict: Verdict) -> Check:
    box = pair.mark.box.reframed(page.size, size_of(page.image))
    margin = REACH * (box.w + box.h) / 2
    reach = box.grown(margin, margin) & Box(0, 0, *size_of(page.image))
    ink = ink_on_page(page.image, box, reach, SURROUNDINGS_SIDE)
    within = Box(box.x - reach.x, box.y - reach.y, box.w, box.h).reframed(
        (reach.w, reach.h), size_of(ink)
    )
    return Check(
        verdict=verdict,
        page=page.number,
        page_size=page.size,
        kind=pair.mark.kind,
        box=pair.mark.box,
        score=round(pair.score, 4),
        comparison=compare(example.ink, ink, within),
    )


def verify(
    images: Sequence[ImageLike], method_name: str, reader: Reader, demand: Demand
) -> Batch[Check]:
    if not demand.examples and not demand.counts:
        raise UsageError("Say what to verify: a name with --as, kinds with --require, or both.")
    if demand.counts:
        require_marks(method_name)
    conclude = partial(_conclude, load_method(method_name), demand)
    return each_document(images, reader, partial(_inspect, method_name, demand), conclude)


def _conclude(
    method: Method, demand: Demand, path: Location | None, pages: list[_Inspected]
) -> list[Check]:
    check = min(
        (page.check for page in pages if page.check),
        key=lambda check: (PRECEDENCE.index(check.verdict or "unlike"), -(check.score or 0)),
        default=Check(verdict="absent" if demand.examples else None),
    )
    clear = [record for page in pages for record in page.marks if record.mark.score >= method.sure]
    missing = {}
    for kind in sorted(demand.counts):
        count = count_distinct(method, [record for record in clear if record.mark.kind == kind])
        if count < demand.counts[kind]:
            missing[kind] = demand.counts[kind] - count
    ok = not missing and check.verdict in (None, "consistent", "alike")
    return [replace(check, path=path, missing=missing, ok=ok)]


def examples_to_verify(space: Workspace, name: str) -> list[QueryFeatures]:
    space.names.id_of(name)
    examples = [
        replace(features, kind=example.kind)
        for example in usable_examples(space, name)
        if (features := example_as_query(space, example))
    ]
    if not examples:
        raise UsageError(f"{name!r} has no example that the {space.method_name} method can use.")
    return examples

"""Checks that documents carry the marks that they should, unaltered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from PIL import Image

from inkdex.errors import UsageError
from inkdex.export.drawings import draw_differences
from inkdex.jobs.describing import describe_marks, describe_page
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Box, Kind, Size
from inkdex.matching import verification
from inkdex.matching.pairs import count_distinct
from inkdex.matching.verification import Outcome, Verdict, judge_document, judge_page
from inkdex.methods import load_method, require_marks
from inkdex.methods.comparison import Comparison
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch, Reader
from inkdex.runtime.inputs import each_document
from inkdex.store.records import MarkRecord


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
    outcome: Outcome | None
    marks: Sequence[MarkRecord]


def _inspect(method_name: str, demand: Demand, source: Source | None, page: Page) -> _Inspected:
    """Runs in workers."""
    if not demand.examples:
        return _Inspected(None, describe_marks(method_name, page))
    record = describe_page(method_name, source, page)
    outcome = judge_page(load_method(method_name), page, record, demand.examples, demand.kind)
    return _Inspected(outcome, record.marks)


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
    outcome = judge_document(page.outcome for page in pages)
    check = (
        Check(**vars(outcome)) if outcome else Check(verdict="absent" if demand.examples else None)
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
    if not (examples := verification.examples_to_verify(space, name)):
        raise UsageError(f"{name!r} has no example that the {space.method_name} method can use.")
    return examples

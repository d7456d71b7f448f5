"""Checks that documents carry the marks that they should, unaltered."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from PIL import Image

from inkdex.errors import UsageError
from inkdex.export.drawings import draw_differences
from inkdex.export.tables import certificate_text, joined, write_csv
from inkdex.jobs.describing import describe_marks, describe_page
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location, PathLike
from inkdex.marks import Box, Kind, Size
from inkdex.matching import verification
from inkdex.matching.evidence import Evidence, Sighting, certain_marks, one_for_each_place, tally
from inkdex.matching.verification import Outcome, Verdict, judge_document, judge_page
from inkdex.methods import load_method, require_marks
from inkdex.methods.comparison import Comparison
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, SignatureField, Source
from inkdex.runtime.batches import Batch, Reader
from inkdex.runtime.inputs import each_document

HEADER = (
    *("path", "ok", "verdict", "verdicts", "missing", "counted"),
    *("evidence", "certificates", "unread"),
)


@dataclass(frozen=True, eq=False)
class Check:
    """The outcome for one document. The place and scores are those of the deciding mark."""

    path: Location | None = None
    ok: bool = False
    verdict: Verdict | None = None
    """None without a name. A signature is `alike` or `unlike`, never called genuine."""
    verdicts: dict[Kind, Verdict] = field(default_factory=dict)
    """For each kind that the name has an example of. `verdict` is the worst of these."""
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
    counted: dict[Kind, int] = field(default_factory=dict)
    """How many different marks of each required kind it has. Signatures count people."""
    evidence: list[Evidence] = field(default_factory=list)
    """What was counted, and the deciding mark of each kind."""
    certificates: list[SignatureField] = field(default_factory=list)
    """Its digital signatures, including the broken ones, which do not count."""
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
    size: Size
    outcomes: Sequence[Outcome]
    sightings: Sequence[Sighting]
    fields: Sequence[SignatureField]
    """Of the whole file, on its first page."""


def _inspect(method_name: str, demand: Demand, source: Source | None, page: Page) -> _Inspected:
    """Runs in workers."""
    method, outcomes = load_method(method_name), []
    if demand.examples:
        record = describe_page(method_name, source, page)
        outcomes = judge_page(method, page, record, demand.examples, demand.kind)
        marks = record.marks
    else:
        marks = describe_marks(method_name, page)
    wanted = one_for_each_place(one.mark for one in marks if one.mark.kind in demand.counts)
    certain = certain_marks(method, wanted)
    sightings = [
        Sighting.on(source, page, one, one.mark in certain) for one in marks if one.mark in wanted
    ]
    fields = source.signature_fields() if source and page.number == 1 else ()
    return _Inspected(page.size, outcomes, sightings, fields)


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
    check, outcomes = Check(), []
    if demand.examples:
        found = (outcome for page in pages for outcome in page.outcomes)
        judged = judge_document(found, demand.examples, demand.kind)
        deciding = (vars(one) for one in judged.outcomes if one.verdict == judged.verdict)
        check = Check(**next(deciding, {"verdict": judged.verdict}), verdicts=judged.verdicts)
        outcomes = judged.outcomes
    sightings, fields = [one for page in pages for one in page.sightings], pages[0].fields
    sizes = {number: page.size for number, page in enumerate(pages, 1)}
    tallies = {
        kind: tally(method, kind, sightings, fields, sizes) for kind in sorted(demand.counts)
    }
    counted = {kind: found.count for kind, found in tallies.items()}
    missing = dict(Counter(demand.counts) - Counter(counted))
    evidence = [one for found in tallies.values() for one in found.evidence]
    for outcome in outcomes:
        if all((one.page, one.box) != (outcome.page, outcome.box) for one in evidence):
            evidence += [
                Evidence(outcome.kind, outcome.page, outcome.page_size, outcome.box, "ink")
            ]
    return [
        replace(
            check,
            path=path,
            ok=not missing and check.verdict in (None, "consistent", "alike"),
            missing=dict(sorted(missing.items())),
            counted=counted,
            evidence=evidence,
            certificates=[one for one in fields if one.kind == "signature"],
        )
    ]


def examples_to_verify(space: Workspace, name: str) -> list[QueryFeatures]:
    if not (examples := verification.examples_to_verify(space, name)):
        raise UsageError(f"{name!r} has no example that the {space.method_name} method can use.")
    return examples


def _by_kind(values: Mapping[Kind, object]) -> str:
    return joined(f"{kind}:{value}" for kind, value in values.items())


def write_checks(to: PathLike, checks: Iterable[Check]) -> None:
    """Write a CSV file with a row for each document, and for each file that was not read."""
    rows: list[Sequence[object]] = [
        (
            *(check.path, check.ok, check.verdict),
            *(_by_kind(check.verdicts), _by_kind(check.missing), _by_kind(check.counted)),
            *(joined(check.evidence), joined(map(certificate_text, check.certificates)), None),
        )
        for check in checks
    ]
    if isinstance(checks, Batch):
        unread = [(error.path, error.cause) for error in checks.failures]
        unread += [(path, "it is no PDF or image") for path in checks.passed_over_files]
        rows += [(path, False, *[None] * (len(HEADER) - 3), cause) for path, cause in unread]
    write_csv(to, HEADER, rows)

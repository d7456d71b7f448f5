"""Compares a document's marks with a name's examples, and says whether they were altered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from inkdex.marks import Box, Kind, Mark, Size, size_of
from inkdex.matching.decision import PLAUSIBLE, same_mark
from inkdex.matching.examples import example_as_query, usable_examples
from inkdex.matching.index import Index
from inkdex.matching.pairs import KeypointExamples, Pair, vector_pairs
from inkdex.methods.comparison import ALTERED, RELATED, Comparison, compare
from inkdex.methods.ink import ink_on_page
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.reading.page import Page
from inkdex.store.records import PageRecord

Verdict = Literal["consistent", "altered", "alike", "unlike", "absent"]
# The verdict on a document is the first of these that any of its pages has.
PRECEDENCE: tuple[Verdict, ...] = ("altered", "consistent", "alike", "unlike")
REACH = 0.3  # share of a mark's size that is cut out around it, since a removal shrinks its box
SURROUNDINGS_SIDE = 480  # pixels, at most
EXAMPLES_TRIED = 3  # the nearest ones; a mark is altered only if it differs from each


@dataclass(frozen=True, eq=False)
class Outcome:
    """The verdict on one mark. `verify` reports the deciding one's fields under these names."""

    verdict: Verdict
    page: int
    page_size: Size
    kind: Kind
    box: Box
    score: float
    comparison: Comparison
    change: float | None = None


def examples_to_verify(index: Index, name: str) -> list[QueryFeatures]:
    """The name's examples that the index's method can use."""
    index.names.id_of(name)
    return [
        replace(features, kind=example.kind)
        for example in usable_examples(index, name)
        if (features := example_as_query(index, example))
    ]


def judge_document(pages: Iterable[Outcome | None]) -> Outcome | None:
    """The deciding one of the pages' outcomes."""
    return min(
        filter(None, pages),
        key=lambda outcome: (PRECEDENCE.index(outcome.verdict), -outcome.score),
        default=None,
    )


def judge_page(
    method: Method,
    page: Page,
    record: PageRecord,
    examples: Sequence[QueryFeatures],
    kind: Kind | None,
) -> Outcome | None:
    """The outcome for the page's deciding mark, or None if no mark is the name's."""
    by_mark: dict[Mark, list[Pair]] = defaultdict(list)
    pairs = [
        *vector_pairs(method, [example.vectors for example in examples], record.marks),
        *KeypointExamples(method, lambda: (example.crop for example in examples)).pairs(record),
    ]
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        if kind in (None, examples[pair.example].kind, pair.mark.kind):
            by_mark[pair.mark].append(pair)
    outcomes = [
        outcome
        for nearest in by_mark.values()
        for pair in nearest[:EXAMPLES_TRIED]
        if (outcome := _judge(method, page, pair, examples[pair.example]))
    ]
    signatures = (
        _compared(page, pair, examples[pair.example], "unlike")
        for mark, nearest in by_mark.items()
        for pair in nearest
        if mark.kind == examples[pair.example].kind == "signature" and mark.score >= method.sure
    )
    return _deciding(method, outcomes) or next(signatures, None)


def _deciding(method: Method, outcomes: list[Outcome]) -> Outcome | None:
    """A mark need agree with only one example, but a true copy does not excuse an altered one."""
    outcomes = sorted(outcomes, key=lambda outcome: (outcome.verdict != "altered", -outcome.score))
    agreeing = [outcome for outcome in outcomes if outcome.verdict != "altered"]
    for outcome in outcomes:
        elsewhere = not any((outcome.box & other.box).area for other in agreeing)
        if elsewhere and same_mark(method, outcome.kind, outcome.score):
            return outcome
    return next(iter(agreeing or outcomes), None)


def _judge(method: Method, page: Page, pair: Pair, example: QueryFeatures) -> Outcome | None:
    """None if the mark is not the example's at all."""
    mark = pair.mark
    same = same_mark(method, mark.kind, pair.score)
    if mark.kind == "signature" and (example.kind == "signature" or mark.score >= method.sure):
        return _compared(page, pair, example, "alike") if same else None
    # An alteration lowers the score, so a plausible mark counts if the pictures align.
    if not same_mark(method, mark.kind, pair.score, certainty=PLAUSIBLE):
        return None
    outcome = _compared(page, pair, example, "consistent")
    if not same and outcome.comparison.correlation < RELATED:
        return None
    change = outcome.comparison.change
    return replace(
        outcome, verdict="altered" if change >= ALTERED else "consistent", change=round(change, 4)
    )


def _compared(page: Page, pair: Pair, example: QueryFeatures, verdict: Verdict) -> Outcome:
    box = pair.mark.box.reframed(page.size, size_of(page.image))
    margin = REACH * (box.w + box.h) / 2
    reach = box.grown(margin, margin) & Box(0, 0, *size_of(page.image))
    ink = ink_on_page(page.image, box, reach, SURROUNDINGS_SIDE)
    within = Box(box.x - reach.x, box.y - reach.y, box.w, box.h).reframed(
        (reach.w, reach.h), size_of(ink)
    )
    return Outcome(
        verdict=verdict,
        page=page.number,
        page_size=page.size,
        kind=pair.mark.kind,
        box=pair.mark.box,
        score=round(pair.score, 4),
        comparison=compare(example.ink, ink, within),
    )

"""Compares a document's marks with a name's examples, and says whether they were altered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from inkdex.marks import KINDS, Box, Kind, Mark, Size, size_of
from inkdex.matching.checking import Sample
from inkdex.matching.decision import PLAUSIBLE, checked_scores, same_mark
from inkdex.matching.examples import example_as_query, usable_examples
from inkdex.matching.index import Index
from inkdex.matching.pairs import KeypointExamples, Pair, vector_pairs
from inkdex.methods.comparison import ALTERED, RELATED, Comparison, compare
from inkdex.methods.ink import ink_on_page
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.pixels import Ink, shrink, to_png
from inkdex.reading.page import Page
from inkdex.store.records import MarkRecord, PageRecord

Verdict = Literal["consistent", "altered", "alike", "unlike", "absent"]
# The verdict on a kind is the first of these that any mark of that kind has.
WITHIN_KIND: tuple[Verdict, ...] = ("altered", "consistent", "alike", "unlike")
# The verdict on a document is the first of these that any kind has.
ACROSS_KINDS: tuple[Verdict, ...] = ("altered", "unlike", "absent", "consistent", "alike")
REACH = 0.3  # share of a mark's size that is cut out around it, since a removal shrinks its box
SURROUNDINGS_SIDE = 480  # pixels, at most
VOTERS = 5  # the nearest examples, with which a mark is compared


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


@dataclass(frozen=True)
class Judgement:
    """The verdict on a document, which is the worst of those on the name's kinds of mark."""

    verdict: Verdict
    verdicts: dict[Kind, Verdict]
    outcomes: list[Outcome]
    """One for each kind that is not absent, the worst first."""


def examples_to_verify(index: Index, name: str) -> list[QueryFeatures]:
    """The name's examples that the index's method can use."""
    index.names.id_of(name)
    return [
        replace(features, kind=example.kind)
        for example in usable_examples(index, name)
        if (features := example_as_query(index, example))
    ]


def judge_document(
    outcomes: Iterable[Outcome], examples: Sequence[QueryFeatures], kind: Kind | None
) -> Judgement:
    """Each kind that the name has an example of must be there, or only `kind` if it is given."""
    deciding: dict[Kind, Outcome] = {}
    for outcome in sorted(outcomes, key=lambda one: (WITHIN_KIND.index(one.verdict), -one.score)):
        deciding.setdefault(outcome.kind, outcome)
    wanted = [kind] if kind else [k for k in KINDS if any(e.kind == k for e in examples)]
    verdicts = {k: deciding[k].verdict if k in deciding else "absent" for k in wanted}
    found = sorted(deciding.values(), key=lambda one: ACROSS_KINDS.index(one.verdict))
    return Judgement(min(verdicts.values(), key=ACROSS_KINDS.index), verdicts, found)


def judge_page(
    method: Method,
    page: Page,
    record: PageRecord,
    examples: Sequence[QueryFeatures],
    kind: Kind | None,
) -> list[Outcome]:
    """An outcome for each of the page's marks that is the name's, or is someone's signature."""
    outcomes = _judge_marks(method, page, record, examples, kind)
    if page.number == 1 and all(outcome.verdict == "unlike" for outcome in outcomes):
        whole = replace(record, marks=_as_one_mark(method, page), keypoints=None)
        cut_out = _judge_marks(method, page, whole, examples, kind)
        outcomes += [outcome for outcome in cut_out if outcome.verdict != "unlike"]
    return outcomes


def _as_one_mark(method: Method, page: Page) -> list[MarkRecord]:
    """The picture may be a crop, in which a detector for pages finds nothing."""
    crop = method.describe_query(shrink(page.image, SURROUNDINGS_SIDE))
    if not crop or not len(crop.vectors):
        return []
    return [MarkRecord(Mark(crop.kind, Box(0, 0, *page.size), 1), to_png(crop.crop), crop.vectors)]


def _judge_marks(
    method: Method,
    page: Page,
    record: PageRecord,
    examples: Sequence[QueryFeatures],
    kind: Kind | None,
) -> list[Outcome]:
    by_mark: dict[Mark, dict[int, Pair]] = defaultdict(dict)
    pairs = [
        *vector_pairs(method, [example.vectors for example in examples], record.marks),
        *KeypointExamples(method, lambda: (example.crop for example in examples)).pairs(record),
    ]
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        if kind in (None, examples[pair.example].kind, pair.mark.kind):
            by_mark[pair.mark].setdefault(pair.example, pair)
    judge = _Judge(method, page, record, examples)
    outcomes = [one for pairs in by_mark.values() for one in judge.outcomes([*pairs.values()])]
    # A second box round part of a true copy is no altered copy, but one elsewhere is.
    true = [outcome.box for outcome in outcomes if outcome.verdict == "consistent"]
    return [
        replace(outcome, kind=kind or outcome.kind)
        for outcome in outcomes
        if outcome.verdict != "altered" or not any((outcome.box & box).area for box in true)
    ]


@dataclass(frozen=True, eq=False)
class _Judge:
    method: Method
    page: Page
    record: PageRecord
    examples: Sequence[QueryFeatures]

    def outcomes(self, pairs: list[Pair]) -> Iterator[Outcome]:
        """Of one mark, from its pairs with the examples, best first. It gets their kind.

        Examples of one mark may have been taken for two kinds, so it can pass for both.
        """
        by_kind: dict[Kind, list[Pair]] = defaultdict(list)
        for pair in pairs:
            by_kind[self.examples[pair.example].kind].append(pair)
        mark = pairs[0].mark
        signed = mark.kind == "signature" and mark.score >= self.method.sure
        for rank, (kind, own) in enumerate(by_kind.items()):
            if signed or kind == "signature":
                outcome = self._handwritten(own[0], kind, signed)
            else:
                outcome = self._printed(own[:VOTERS], kind)
            if outcome and (rank == 0 or outcome.verdict != "altered"):
                yield outcome

    def _handwritten(self, pair: Pair, kind: Kind, signed: bool) -> Outcome | None:
        same = same_mark(self.method, "signature", pair.score)
        if not (same or (signed and kind == "signature")):
            return None
        ink, box = self._surroundings(pair.mark, "signature")
        comparison = compare(self.examples[pair.example].ink, ink, box, "signature")
        return self._outcome("alike" if same else "unlike", pair, kind, comparison)

    def _printed(self, pairs: list[Pair], kind: Kind) -> Outcome | None:
        """Only a match can pass. An edit lowers the score, so what aligns can still be altered."""
        if not same_mark(self.method, kind, pairs[0].score, certainty=PLAUSIBLE):
            return None
        ink, box = self._surroundings(pairs[0].mark, kind)
        comparisons = [compare(self.examples[pair.example].ink, ink, box, kind) for pair in pairs]
        same = any(same_mark(self.method, kind, self._checked(pair, kind)) for pair in pairs)
        if not same and max(one.correlation for one in comparisons) < RELATED:
            return None
        voted = _median_vote(comparisons, kind)
        if not same and voted.change < ALTERED:
            return None
        verdict: Verdict = "altered" if voted.change >= ALTERED else "consistent"
        return self._outcome(verdict, pairs[0], kind, voted, round(voted.change, 4))

    def _checked(self, pair: Pair, kind: Kind) -> float:
        """The score as naming has it. A mark that keypoints found has been checked by them."""
        example = Sample.of_query(self.examples[pair.example])
        if not (records := [one for one in self.record.marks if one.mark == pair.mark]):
            return pair.score
        mark, scores = Sample.of_record(records[0]), np.array([pair.score])
        return float(
            checked_scores(self.method, kind, scores, lambda _: example.correlation(mark, kind))[0]
        )

    def _surroundings(self, mark: Mark, kind: Kind) -> tuple[Ink, Box]:
        """The ink around a mark, and the mark's box in it."""
        image = self.page.image
        box = mark.box.reframed(self.page.size, size_of(image))
        margin = REACH * (box.w + box.h) / 2
        reach = box.grown(margin, margin) & Box(0, 0, *size_of(image))
        ink = ink_on_page(image, box, reach, SURROUNDINGS_SIDE, kind)
        within = Box(box.x - reach.x, box.y - reach.y, box.w, box.h)
        return ink, within.reframed((reach.w, reach.h), size_of(ink))

    def _outcome(
        self,
        verdict: Verdict,
        pair: Pair,
        kind: Kind,
        comparison: Comparison,
        change: float | None = None,
    ) -> Outcome:
        place = self.page.number, self.page.size, kind, pair.mark.box
        return Outcome(verdict, *place, round(pair.score, 4), comparison, change)


def _median_vote(comparisons: Sequence[Comparison], kind: Kind) -> Comparison:
    """The median one of the comparisons with the examples of one design.

    That is the design of the example from which the mark differs least. So one blurred example
    excuses no edit, and a name can still have several designs.
    """
    mildest, *others = sorted(comparisons, key=lambda one: one.change)

    def is_same_design(other: Comparison) -> bool:
        whole = Box(0, 0, *size_of(other.example))
        return compare(mildest.example, other.example, whole, kind).change < ALTERED

    if mildest.change >= ALTERED:
        return mildest
    voters = [mildest, *(one for one in others if one.change < ALTERED or is_same_design(one))]
    return voters[len(voters) // 2]

"""Weighs a document's cues against those of the known senders.

This is record linkage after Fellegi and Sunter (1969): each field that agrees adds its weight,
and each that disagrees takes one off. The weights are set by judgement, so that a logo, or a
company's full name, or two lesser cues, name a sender.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from inkdex.marks import Box
from inkdex.matching.senders.cues import Cue, CueKind


@dataclass(frozen=True)
class Weight:
    field: str
    """Cues of one field are compared with each other."""
    agreeing: float
    most: float
    """For all the agreeing cues of this kind together."""
    disagreeing: float = 0
    misread: float = 0
    """For words that agree but for a letter or two."""


WEIGHTS: dict[CueKind, Weight] = {
    "logo": Weight("logo", 5, 5),
    "emblem": Weight("logo", 3, 3),
    "company": Weight("words", 3.5, 3.5, 3, misread=2),
    "printed": Weight("words", 3, 3, misread=1.5),
    "name": Weight("words", 2, 2, 1.5, misread=1.5),
    "tax": Weight("number", 2.5, 3.5, 2),
    "bank": Weight("number", 2, 3, 1),
    "phone": Weight("phone", 1.5, 2, 0.5),
    "domain": Weight("domain", 1.5, 2, 1),
    "mail": Weight("domain", 3, 3),
    "address": Weight("words", 1, 2, misread=0.75),
    "text": Weight("words", 0.5, 0.5, misread=0.25),
    "artwork": Weight("artwork", 0, 0),
}
ENOUGH = 3  # weight that names a sender
CERTAIN = 4.5  # weight, from two fields, after which no more lines are read
SUGGESTED = 1.5
REFUTED = 3.5  # weight against, as of another name and tax number, that no shared emblem outweighs
ALIKE = 0.72  # similarity from which two cues may be one, misread, and so do not disagree
MOST_OWNERS = 8  # of a cue that could still be one sender's name, and small print to the others
STRANGE = 0.65  # similarity below which no misreading explains a name
LONG_NAME = 15  # characters
BLOCK = 4  # characters at either end of a key, one of which a misreading must leave whole
NAMES = ("company", "name")
EXCLUSIVE: frozenset[CueKind] = frozenset({"logo", "company", "printed", "tax", "bank"})
"""A document that has such a cue of a second sender is in conflict."""


@dataclass(frozen=True)
class Reason:
    """A cue that speaks for a sender or, with a negative weight, against."""

    name: str
    kind: CueKind
    text: str
    weight: float
    box: Box | None

    def __str__(self) -> str:
        cue = f'{self.kind} "{self.text}"' if self.text else self.kind
        return f"{cue} {'matches' if self.weight > 0 else 'does not match'} {self.name}"


@dataclass(frozen=True)
class Verdict:
    name: str | None = None
    suggestion: str | None = None
    """The likeliest sender of a document that stays unknown."""
    reasons: tuple[Reason, ...] = ()
    certain: bool = False
    """Whether more cues are unlikely to change it."""
    in_conflict: bool = False


class Directory:
    """The senders' cues, in hash tables, so that a look-up does not slow with their number."""

    def __init__(self) -> None:
        self._cues: dict[str, set[Cue]] = defaultdict(set)
        self._owners: dict[tuple[str, str], dict[str, CueKind]] = defaultdict(dict)
        self._blocks: dict[str, list[str]] = defaultdict(list)
        self._examples: Counter[str] = Counter()
        self._showing: Counter[tuple[str, str]] = Counter()  # examples, by sender and key
        self._misread: dict[str, list[str]] = {}

    def add(self, name: str, cues: Iterable[Cue]) -> None:
        self._misread.clear()
        for cue in cues:
            self._cues[name].add(cue)
            weight = WEIGHTS[cue.kind]
            owners = self._owners[weight.field, cue.key]
            if not owners and weight.field == "words":
                for block in _blocks_of(cue.key):
                    self._blocks[block].append(cue.key)
            if name not in owners or weight.agreeing > WEIGHTS[owners[name]].agreeing:
                owners[name] = cue.kind

    def add_example(self, name: str, cues: Iterable[Cue]) -> None:
        """Add the cues of one of a sender's documents."""
        distinct = [*dict.fromkeys(cues)]
        self.add(name, distinct)
        self._examples[name] += 1
        self._showing.update((name, key) for key in {cue.key for cue in distinct})

    def owners(self, cue: Cue) -> Collection[str]:
        return self._owners.get((WEIGHTS[cue.kind].field, cue.key), {}).keys()

    def is_stranger(self, cue: Cue) -> bool:
        """Whether no sender has words that are even like these."""
        near = self._near(cue.key)
        similarity = Levenshtein.normalized_similarity
        return not process.extractOne(cue.key, near, scorer=similarity, score_cutoff=STRANGE)

    def decide(self, cues: Sequence[Cue]) -> Verdict:
        support: dict[str, dict[tuple[str, str], Reason]] = defaultdict(dict)
        for cue in cues:
            matches = self._matches(cue)
            if len(matches) == 1:  # a cue that several senders share counts for nothing
                ((name, reason),) = matches.items()
                key = (WEIGHTS[cue.kind].field, cue.key)
                if key not in support[name] or reason.weight > support[name][key].weight:
                    support[name][key] = reason
        cases = {
            name: [*_capped(agreeing.values()), *self._objections(name, cues)]
            for name, agreeing in support.items()
        }
        if not cases:
            return Verdict()
        totals = {name: sum(reason.weight for reason in case) for name, case in cases.items()}
        best = max(totals, key=totals.__getitem__)
        conflicts = [
            reason
            for name, case in cases.items()
            for reason in case
            if name != best
            and reason.weight > 0
            and (_is_exclusive(reason) or (totals[name] >= ENOUGH and reason.kind != "emblem"))
        ]
        reasons = (*cases[best], *conflicts)
        against = -sum(reason.weight for reason in reasons if reason.weight < 0)
        if conflicts or totals[best] < ENOUGH or against >= REFUTED:
            suggestion = best if totals[best] >= SUGGESTED else None
            return Verdict(None, suggestion, reasons, in_conflict=bool(conflicts))
        fields = {WEIGHTS[reason.kind].field for reason in cases[best] if reason.weight >= 1}
        certain = not against and totals[best] >= CERTAIN and len(fields) > 1
        return Verdict(best, None, reasons, certain)

    def _matches(self, cue: Cue) -> dict[str, Reason]:
        """The senders that have a cue or, failing any, the same words misread."""
        field = WEIGHTS[cue.kind].field
        exact = (field, cue.key) in self._owners
        if exact and len(self._owners[field, cue.key]) > MOST_OWNERS:
            return {}
        keys = [cue.key] if exact else self._misreadings(cue.key) if field == "words" else []
        matches = {}
        if cue.kind in NAMES:  # "Studio 54" is not "Studio 55"
            keys = [key for key in keys if _digits(key) == _digits(cue.key)]
        for key in keys:
            for name, known in self._regular_owners(field, key).items():
                kind = _kind_of_match(cue, known)
                weight = WEIGHTS[kind].agreeing if exact else WEIGHTS[kind].misread
                matches[name] = Reason(name, kind, cue.text, weight, cue.box)
        named = {name: r for name, r in matches.items() if r.kind in ("company", "printed")}
        return named or matches  # one sender's name may stand in another's small print

    def _regular_owners(self, field: str, key: str) -> dict[str, CueKind]:
        """One document in the wrong folder does not make another sender's cues shared."""
        owners = self._owners[field, key]
        if len(owners) != 2:
            return owners
        strays = [n for n in owners if self._showing[n, key] == 1 and self._examples[n] >= 3]
        return {n: kind for n, kind in owners.items() if [n] != strays}

    def _misreadings(self, key: str) -> list[str]:
        if key not in self._misread:
            found = process.extract(
                key,
                self._near(key),
                scorer=Levenshtein.distance,
                score_cutoff=min(3, len(key) // 7),
            )
            self._misread[key] = [known for known, *_ in found]
        return self._misread[key]

    def _near(self, key: str) -> list[str]:
        """The known words that start or end like these (blocking)."""
        return [*dict.fromkeys(k for block in _blocks_of(key) for k in self._blocks.get(block, ()))]

    def _objections(self, name: str, cues: Sequence[Cue]) -> list[Reason]:
        """A kind disagrees when the document and the sender each have one that the other lacks."""
        own = self._cues[name]
        objections: list[Reason] = []
        names = [cue for cue in cues if cue.kind in NAMES]
        any_name = all(self._unexplained(cue, own) for cue in names)

        def is_of(kind: CueKind, cue: Cue) -> bool:
            if kind == "name":  # slogans and notes pass for names too, but seldom head a page
                return cue.kind in NAMES and (any_name or cue.heads) and not objections
            return cue.kind == kind

        for kind in (kind for kind, weight in WEIGHTS.items() if weight.disagreeing):
            strange = [cue for cue in cues if is_of(kind, cue) and self._unexplained(cue, own)]
            if strange and any(is_of(kind, cue) and self._unexplained(cue, cues) for cue in own):
                weight = -WEIGHTS[kind].disagreeing
                objections.append(Reason(name, kind, strange[0].text, weight, strange[0].box))
        return objections

    def _unexplained(self, cue: Cue, others: Iterable[Cue]) -> bool:
        field = WEIGHTS[cue.kind].field
        keys = [other.key for other in others if WEIGHTS[other.kind].field == field]
        alike = process.extractOne(
            cue.key, keys, scorer=Levenshtein.normalized_similarity, score_cutoff=ALIKE
        )
        return not alike and not any(len(key) > 4 and _nested(cue.key, key) for key in keys)


def _is_exclusive(reason: Reason) -> bool:
    return reason.kind in EXCLUSIVE and reason.weight == WEIGHTS[reason.kind].agreeing


def _kind_of_match(cue: Cue, known: CueKind) -> CueKind:
    """Two cues agree as the weaker of their kinds, unless one of them vouches for the other."""
    if known == "printed" and cue.heads:
        return "printed"
    if cue.kind == "mail":
        return "mail"
    if "text" in (cue.kind, known) and {cue.kind, known} & {*NAMES} and len(cue.key) >= LONG_NAME:
        return "name"  # the same line, in a block that one of the pages arranges otherwise
    known = "name" if known == "printed" else known
    return min(cue.kind, known, key=lambda kind: WEIGHTS[kind].agreeing)


def _capped(reasons: Iterable[Reason]) -> list[Reason]:
    """Weightiest first, cut down where a kind has had its share."""
    left = {kind: weight.most for kind, weight in WEIGHTS.items()}
    kept = []
    for r in sorted(reasons, key=lambda reason: -reason.weight):
        if (weight := round(min(r.weight, left[r.kind]), 2)) > 0:
            left[r.kind] -= weight
            kept.append(Reason(r.name, r.kind, r.text, weight, r.box))
    return kept


def _blocks_of(key: str) -> tuple[str, str]:
    return f"{key[:BLOCK]}>", f"<{key[-BLOCK:]}"


def _digits(key: str) -> list[str]:
    return re.findall(r"\d", key)


def _nested(one: str, other: str) -> bool:
    return one in other or other in one

"""Gives marks the names of the enrolled examples. A wrong name is far worse than none."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from inkdex.marks import KINDS, Box, Kind, Mark
from inkdex.matching.checking import Sample
from inkdex.matching.decision import IDENTICAL, PLAUSIBLE, checked_scores, pair_score, same_mark
from inkdex.matching.examples import Entry, Rows, enrolled_entries, judged_entries, usable_examples
from inkdex.matching.index import Index
from inkdex.matching.pairs import KeypointExamples
from inkdex.methods.interface import Choose, QueryFeatures
from inkdex.pixels import Floats, from_png
from inkdex.store.mark_names import MarkName, MarkNames
from inkdex.store.records import PageRecord
from inkdex.store.vectors import Mask, Shortlist

# Certainties. On the training pages, the best of a stranger's scores rises by about CROWDING for
# each tenfold of names past ten. No number of names asks for more than SURE.
CROWDING, SURE = 0.13, 0.3
BY_KEYPOINTS = 0.18  # half as many keypoints again as a match needs
SUGGESTION = PLAUSIBLE / 2
SAME_PLACE = 0.6  # share of the smaller box from which two marks are one
ROUNDING = 0.002  # of a similarity, as stored vectors have 16 bits
CHECKED = 2  # examples of each name, the nearest ones, whose details are checked
COMPARED = 256  # marks that are compared with the examples in one product
Cue = Literal["mark", "print", "both"]


@dataclass(frozen=True)
class Found:
    name: str
    kind: Kind
    box: Box
    score: float
    """Against the nearest example, on the scale of a hit's. 0 for a name that was only read."""
    cue: Cue


@dataclass(frozen=True, eq=False)
class Described:
    """A mark to be named."""

    kind: Kind
    detection: float
    sample: Sample


@dataclass(frozen=True)
class Opinion:
    """What the examples and decisions say of one mark."""

    name: str | None = None
    kind: Kind = "logo"
    score: float = 0
    suggestion: str | None = None
    """The name that it resembles, but not enough to be given it."""
    dismissed: bool = False
    """Whether the user has called it no mark."""


class Gallery:
    """Names marks by the method's classifier, if they are the same mark as the name's example.

    A mark that the user has called right is one more example. One that was called wrong, or no
    mark, rules a name out for every mark that is nearer to it than to the name's examples.
    With `kind`, only names of that kind are given.
    """

    def __init__(self, index: Index, kind: Kind | None = None) -> None:
        self._index, self._method, self._kind = index, index.method, kind
        self._examples = usable_examples(index, None)
        # Keypoints are matched one example at a time, so only for the logos that the user picked.
        picked = (e for e in self._examples if e.kind == "logo" and e.document is None)
        self._logos = [*picked] if kind in (None, "logo") else []
        self._keypoints = KeypointExamples(
            index.method, lambda: (from_png(index.names.png(e.id)) for e in self._logos)
        )
        self._decisions = index.decisions.of_layer(index.layer())
        self._confirmed = {d.mark: d.name for d in self._decisions if d.verdict == "right"}
        right = judged_entries(index, self._decisions, "right")
        entries = [*enrolled_entries(index, self._examples), *right]
        self._names = list(dict.fromkeys(entry.name for entry in entries if entry.name))
        self._rows = Rows(entries, self._names, index.method.width)
        self._is_right = np.array([entry.judged for entry in self._rows.entries], bool)
        against = judged_entries(index, self._decisions, "wrong", "not a mark")
        against = [entry for entry in against if entry.name in (None, *self._names)]
        self._against = Rows(against, self._names, index.method.width)
        self._certainty = min(SURE, CROWDING * math.log10(max(1, len(self._names) / 10)))

    @cached_property
    def _choose(self) -> Choose:
        return self._index.classifier(self._rows.vectors, self._rows.names)

    def fingerprint(self) -> str:
        """Changes with anything that could change a mark's name."""
        causes = (
            dict(self._method.thresholds),
            self._index.classifier.__name__,
            [(example.id, example.kind) for example in self._examples],
            self._rows.names.tolist(),
            sorted({decision.id for decision in self._decisions}),
        )
        return hashlib.sha256(repr(causes).encode()).hexdigest()

    def name_page(self, page: PageRecord, read: str | None) -> tuple[list[Found], list[Mark]]:
        """The names on a page, best first, and its clear marks that get none.

        `read` is the name that the page's print points to.
        """
        marks = [Described(r.mark.kind, r.mark.score, Sample.of_record(r)) for r in page.marks]
        guesses, clear = list(self._by_keypoints(page)), []
        for record, opinion in zip(page.marks, self.opinions(marks, read), strict=True):
            mark = record.mark
            if opinion.name:
                cue: Cue = "both" if opinion.kind == "logo" and opinion.name == read else "mark"
                guesses.append(Found(opinion.name, opinion.kind, mark.box, opinion.score, cue))
            if mark.score >= self._method.sure and self._kind in (None, mark.kind):
                clear += [] if opinion.dismissed else [mark]
        found: list[Found] = []
        for guess in sorted(guesses, key=lambda guess: -guess.score):
            rivals = [f.box for f in found if f.name == guess.name or f.kind == guess.kind]
            if all(guess.box.overlap(box) < SAME_PLACE for box in rivals):
                found.append(guess)
        return found, [m for m in clear if all(m.box.overlap(f.box) < SAME_PLACE for f in found)]

    def name_query(self, query: QueryFeatures) -> str | None:
        return self.opinions([Described(query.kind, 1, Sample.of_query(query))])[0].name

    def name_stored(self, marks: Shortlist) -> dict[int, Opinion]:
        """By id. A mark that the user has called right has that name, whatever else is like it."""
        marks, others = self._worth_a_look(marks), dict.fromkeys(marks.marks.tolist(), Opinion())
        typical, vectors = marks.typical(), marks.by_mark()
        picture_of = self._index.lookup.encoded_picture
        described = [
            Described(KINDS[kind], detection, Sample.of_stored(vectors[mark], picture_of, mark))
            for mark, kind, detection in zip(vectors, typical.kinds, typical.scores, strict=True)
        ]
        return others | {
            mark: Opinion(name, one.kind, 1.0) if (name := self._confirmed.get(mark)) else opinion
            for mark, one, opinion in zip(vectors, described, self.opinions(described), strict=True)
        }

    def _worth_a_look(self, marks: Shortlist) -> Shortlist:
        """Those that resemble an example or a decided mark. In a large index, few do."""
        known = np.vstack([self._rows.vectors, self._against.vectors])
        parts = np.array_split(marks.rows, 1 + len(marks) // COMPARED)
        alike = np.hstack([self._method.similarity(p, known).max(axis=1, initial=0) for p in parts])
        near = np.zeros(len(marks), bool)
        for kind in self._method.thresholds:
            scores = pair_score(self._method, kind, alike)
            near |= same_mark(self._method, kind, scores, certainty=PLAUSIBLE)
        return marks[np.isin(marks.marks, marks.marks[near])]

    def rivals(self, name: str) -> list[str]:
        """The other names that have one of this name's marks."""
        rows, found = self._rows, set()
        for entry in dict.fromkeys(entry for entry in rows.entries if entry.name == name):
            alike = self._method.similarity(entry.vectors[:1], rows.vectors)[0]
            scores = self._scores(Described(entry.kind, 1, entry.sample(self._index)), alike)
            same = same_mark(self._method, entry.kind, scores)
            found |= {self._names[number] for number in rows.names[same]}
        return sorted(found - {name})

    def opinions(self, marks: Sequence[Described], read: str | None = None) -> list[Opinion]:
        """One for each mark. `read` is the one name that their page's letterhead prints."""
        alike, against = self._compared(marks, self._rows), self._compared(marks, self._against)
        return [self._opinion(*each, read) for each in zip(marks, alike, against, strict=True)]

    def _compared(self, marks: Sequence[Described], rows: Rows) -> Iterator[Floats]:
        """Each mark's similarity to each row."""
        for start in range(0, len(marks), COMPARED):
            views = [mark.sample.vectors for mark in marks[start : start + COMPARED]]
            alike = self._method.similarity(np.vstack(views), rows.vectors)
            for part in np.split(alike, np.cumsum([*map(len, views)])[:-1]):
                yield part.max(axis=0, initial=0)

    def _scores(self, mark: Described, alike: Floats) -> Floats:
        """The mark's score against each row, with the details of the nearest examples checked."""
        entries, scores = (
            self._rows.entries,
            pair_score(self._method, mark.kind, alike, mark.detection),
        )
        order = np.argsort(-scores, kind="stable")
        order = order[same_mark(self._method, mark.kind, scores[order], certainty=PLAUSIBLE)]
        if not len(order) or entries[order[0]].kind == "signature":
            return scores
        nearest: dict[Entry, int] = {}
        taken = Counter[str | None]()
        for row in order.tolist():
            if (entry := entries[row]) not in nearest and taken[entry.name] < CHECKED:
                nearest[entry] = row
                taken[entry.name] += 1
        rows, checked = list(nearest.values()), np.zeros_like(scores)
        checked[rows] = checked_scores(
            self._method,
            mark.kind,
            scores[rows],
            lambda n: entries[rows[n]].sample(self._index).correlation(mark.sample, mark.kind),
        )
        return checked

    def _opinion(
        self, mark: Described, alike: Floats, against: Floats, read: str | None
    ) -> Opinion:
        method, rows = self._method, self._rows

        def is_same(score: float, certainty: float) -> bool:
            return same_mark(method, mark.kind, score, certainty=certainty)

        def nearest(among: Mask, certainty: float) -> int | None:
            """The nearest of some rows, if it is the same mark."""
            own = np.where(among, scores, 0)
            return int(own.argmax()) if is_same(own.max(), certainty) else None

        if len(against):
            floors = np.zeros(len(self._names) + 1)  # the last is for what is no mark
            np.maximum.at(floors, self._against.names, against)
            if is_same(pair_score(method, mark.kind, floors[-1], mark.detection), IDENTICAL):
                return Opinion(dismissed=True)
            alike = alike * (alike > np.maximum(floors[rows.names], floors[-1]) + ROUNDING)
        scores = self._scores(mark, alike)
        if not is_same(scores.max(initial=0), PLAUSIBLE):
            return Opinion()
        row = nearest(self._is_right, IDENTICAL)
        if row is None:
            row = nearest(rows.names == self._choose(mark.sample.vectors, scores), self._certainty)
        if row is None and read in self._names and mark.kind == "logo":
            row = nearest(rows.names == self._names.index(read), PLAUSIBLE)
        if row is None:
            entry = rows.entries[scores.argmax()]
            resembles = entry.kind == mark.kind and is_same(scores.max(), SUGGESTION)
            return Opinion(suggestion=entry.name if resembles else None)
        entry = rows.entries[row]
        kind = self._kind or (mark.kind if mark.detection >= method.sure else entry.kind)
        if kind not in (mark.kind, entry.kind):
            return Opinion()
        return Opinion(entry.name, kind, round(float(scores[row]), 4))

    def _by_keypoints(self, page: PageRecord) -> Iterator[Found]:
        for pair in self._keypoints.pairs(page):
            if same_mark(self._method, "logo", pair.score, certainty=BY_KEYPOINTS):
                name = self._logos[pair.example].name
                yield Found(name, "logo", pair.mark.box, round(pair.score, 4), "mark")


def current_names(index: Index) -> MarkNames:
    """The stored names of the marks, brought up to date. Read them only through this.

    New marks are named by themselves. After a change of examples or decisions, all are named again.
    """
    gallery, layer, stored = Gallery(index), index.layer(), index.mark_names
    fingerprint, progress = gallery.fingerprint(), stored.progress(layer)
    after = progress.last if progress.stamp == fingerprint else 0
    for batch in index.vectors.batches(after):
        opinions = gallery.name_stored(batch)
        names = [MarkName(mark, o.name, o.score) for mark, o in opinions.items() if o.name]
        stored.put(layer, fingerprint, after, max(opinions), names)
        after = max(opinions)
    return stored

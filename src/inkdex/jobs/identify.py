"""Names the enrolled marks on pages. A wrong name is far worse than none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from inkdex.errors import InkdexError
from inkdex.jobs.describing import describe_page
from inkdex.jobs.enroll import examples_of_name, gallery
from inkdex.jobs.letterheads import Heading, key_of, read_headings
from inkdex.jobs.spotting import box_on_page, instances, score_of
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Box, Kind, Mark, Size
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats, from_png
from inkdex.reading.documents import ImageLike
from inkdex.reading.page import Page, Source
from inkdex.runtime.batches import Batch
from inkdex.runtime.inputs import each_page
from inkdex.store.records import MarkRecord, PageRecord

# Shares of the way from the naming threshold to 1. On the training pages, a stranger's best
# similarity rises by about as much for each tenfold of names past ten, and for a doubtful mark.
CROWDING, UNCLEAR = 0.13, 0.25
NAMING_STRENGTH = 1.5  # a name asks for more keypoints than a match does
SAME_PLACE = 0.6  # share of the smaller box from which two marks are one
Cue = Literal["mark", "print", "both"]
Seen = tuple[PageRecord, list[Heading]]


@dataclass(frozen=True)
class Found:
    name: str
    kind: Kind
    box: Box
    score: float
    """Similarity to the nearest example; 0 for a name that was only read."""
    cue: Cue


@dataclass(frozen=True)
class PageNames:
    path: Location | None
    """None for an image in memory."""
    page: int
    page_size: Size
    found: list[Found]
    """Best first. Empty means unknown."""
    strangers: list[Mark]
    """Clear marks that got no name."""


class Namer:
    """`see` runs in workers, and `name` judges what it saw."""

    def __init__(self, space: Workspace, kind: Kind | None) -> None:
        if not space.names.all():
            raise InkdexError(
                f"No names are enrolled in {space.database.folder}."
                " Add one with: inkdex enroll NAME EXAMPLE"
            )
        self._space, self._kind = space, kind
        self._examples = examples_of_name(space, None)
        self._by_vectors = VectorNamer(space, kind) if space.method.describer else None
        self._references: dict[int, list[Points]] = {}
        self._printed = defaultdict(list)
        for name in space.names.all():
            if name.printed and kind in (None, "logo"):
                self._printed[key_of(name.printed)].append(name.name)
        self.see = partial(_see, space.method_name, bool(self._printed))

    def name(self, path: Location | None, seen: Seen) -> PageNames:
        page, headings = seen
        printed = {name: h.box for h in headings for name in self._printed.get(h.key, ())}
        read = next(iter(printed)) if len(printed) == 1 else ""
        guesses = self._by_vectors.guesses(page.marks, read) if self._by_vectors else []
        found: list[Found] = []
        for guess in sorted(
            filter(None, [*guesses, *self._spotted(page)]), key=lambda guess: -guess.score
        ):
            rivals = [f.box for f in found if f.name == guess.name or f.kind == guess.kind]
            if all(guess.box.overlap(box) < SAME_PLACE for box in rivals):
                found.append(guess)
        if read and not any(f.kind == "logo" for f in found):
            found.append(Found(read, "logo", printed[read], 0.0, "print"))
        clear = [
            r.mark
            for r in page.marks
            if r.mark.score >= self._space.method.sure and self._kind in (None, r.mark.kind)
        ]
        strangers = [m for m in clear if all(m.box.overlap(f.box) < SAME_PLACE for f in found)]
        return PageNames(path, page.number, page.size, found, strangers)

    def _spotted(self, page: PageRecord) -> Iterator[Found]:
        """Every instance of every example of a logo, on a page that has keypoints."""
        spotter = self._space.method.spotter
        if not (spotter and page.keypoints and self._kind in (None, "logo")):
            return
        points, least = (
            Points.from_bytes(page.keypoints),
            self._space.method.thresholds["logo"].name,
        )
        for example in (example for example in self._examples if example.kind == "logo"):
            if example.id not in self._references:
                self._references[example.id] = spotter.references(
                    from_png(self._space.names.png(example.id))
                )
            for spot in instances(spotter, self._references[example.id], points):
                if (score := score_of(spotter.strength(spot) / NAMING_STRENGTH, least)) >= least:
                    yield Found(
                        example.name,
                        "logo",
                        box_on_page(spot, points, page.size),
                        round(score, 4),
                        "mark",
                    )


class VectorNamer:
    """The method's classifier, fitted on the examples, behind a limit on the distance."""

    def __init__(self, space: Workspace, kind: Kind | None) -> None:
        self._method, self._similarity, self._kind = space.method, space.describer.similarity, kind
        self._gallery = gallery(space, examples_of_name(space, None))
        names = [example.name for example in self._gallery.examples]
        self._numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self._row_names = np.array([self._numbers[name] for name in names], int)[
            self._gallery.owners
        ]
        if names:
            self._choose = space.classifier(self._gallery.rows, self._row_names)

    def guesses(self, records: Sequence[MarkRecord], read: str) -> list[Found | None]:
        """`read` is the one name that the letterhead prints, or empty."""
        if not (records and self._gallery.examples):
            return []
        # One product for the page, since its time goes on reading the gallery.
        vectors = [record.vectors for record in records]
        parts = np.split(
            self._similarity(np.vstack(vectors), self._gallery.rows),
            np.cumsum([*map(len, vectors)])[:-1],
        )
        return [
            self._guess(r.mark, r.vectors, part.max(axis=0), read)
            for r, part in zip(records, parts, strict=True)
        ]

    def opinion(self, mark: Mark, vectors: Floats) -> tuple[str | None, bool]:
        """A mark's name and True, or else the name that it resembles, if any, and False."""
        if not self._gallery.examples:
            return None, False
        similarities = self._similarity(vectors, self._gallery.rows).max(axis=0)
        if found := self._guess(mark, vectors, similarities, ""):
            return found.name, True
        nearest = self._gallery.examples[self._gallery.owners[similarities.argmax()]]
        limits = self._method.thresholds[mark.kind]
        close = nearest.kind == mark.kind and similarities.max() >= (limits.doubt + limits.name) / 2
        return nearest.name if close else None, False

    def _guess(self, mark: Mark, vectors: Floats, similarities: Floats, read: str) -> Found | None:
        limits = self._method.thresholds[mark.kind]
        if similarities.max() < limits.doubt:
            return None

        def nearest_row(name: int | None, least: float) -> int | None:
            own = np.where(self._row_names == (-1 if name is None else name), similarities, -1)
            return int(own.argmax()) if own.max() >= least else None

        caution = CROWDING * np.log10(max(1, len(self._numbers) / 10))
        caution += UNCLEAR * max(0, 1 - mark.score / self._method.sure)
        best = nearest_row(
            self._choose(vectors, similarities), limits.name + caution * (1 - limits.name)
        )
        if best is None and mark.kind == "logo":
            best = nearest_row(self._numbers.get(read), limits.doubt)
        if best is None:
            return None
        example = self._gallery.examples[self._gallery.owners[best]]
        kind = self._kind or (mark.kind if mark.score >= self._method.sure else example.kind)
        if kind not in (mark.kind, example.kind):
            return None
        cue: Cue = "both" if kind == "logo" and example.name == read else "mark"
        return Found(example.name, kind, mark.box, round(float(similarities[best]), 4), cue)


def _see(method_name: str, with_print: bool, source: Source | None, page: Page) -> Seen:
    return describe_page(method_name, source, page), read_headings(
        source, page
    ) if with_print else []


def identify(space: Workspace, images: Sequence[ImageLike], kind: Kind | None) -> Batch[PageNames]:
    namer = Namer(space, kind)
    return each_page(images, space.reader, namer.see, namer.name)

"""What a method must offer to the jobs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from inkdex.marks import Kind, Mark
from inkdex.methods.spotting.geometry import Spot
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats, Gray, Ink, Pixels

UNCROWDED = 10_000  # vectors; about as many as the thresholds were set among
Similarity = Callable[[Floats, Floats], Floats]
Choose = Callable[[Floats, Floats], int | None]
"""From a mark's vectors, and its similarity to each example's row, to the number of a name."""
Classifier = Callable[[Floats, Floats], Choose]
"""Fitted on the examples' rows, and the number of each row's name."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A mark, perhaps a doubtful one, with the small picture that it is described from."""

    mark: Mark
    picture: Gray


@dataclass(frozen=True, eq=False)
class Probe:
    """A user's crop, made ready to compare."""

    kind: Kind
    crop: Gray
    ink: Ink
    """The mark alone, as nearly as the method can tell."""
    vectors: Floats
    """A row for each way in which the mark may appear; none without a describer."""


@dataclass(frozen=True)
class Thresholds:
    match: float
    """The least score from `rank` that is a match."""
    name: float
    """The least similarity to an example that earns its name."""
    doubt: float
    """The least similarity that a second cue can still settle."""
    group: float
    """The least mean similarity between two groups that are one mark."""
    crowding: float = 0
    """What `match` rises by for each tenfold of vectors past UNCROWDED."""

    def match_among(self, vectors: int) -> float:
        return self.match + self.crowding * math.log10(max(1, vectors / UNCROWDED))


class Spotter(Protocol):
    """Finds a crop among a page's keypoints, with no detector in between."""

    expands: bool
    """Whether sure instances are searched for in turn."""

    def extract(self, page: Gray) -> Points | None:
        """None for a page that is left to the method's other means."""

    def references(self, crop: Gray) -> list[Points]:
        """One for each way in which the crop may appear."""

    def spot(self, reference: Points, page: Points) -> list[Spot]:
        """Every instance, best first."""

    def strength(self, spot: Spot) -> float:
        """1 or more is a match."""


class Describer(Protocol):
    """Compares marks by vectors."""

    width: int
    """Numbers in a vector."""

    def candidates(self, page: Pixels) -> list[Candidate]:
        """The marks worth keeping, best first, one for each place."""

    def describe(self, picture: Gray, kind: Kind) -> Floats:
        """One row or more for a candidate. The first is its most typical."""

    def pooled(self, examples: Sequence[Floats], kind: Kind) -> Sequence[Floats]:
        """The vectors of one name's examples, each with whatever it gains from the others."""

    def similarity(self, queries: Floats, rows: Floats) -> Floats:
        """Of each query to each row: 1 for equal vectors, and less the further apart they are."""

    def rank(
        self, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats, scores: Floats
    ) -> Floats:
        """Rate a shortlist's rows, whose marks were detected with `scores`.

        `examples` and `wrong` hold the vectors of each mark that is known to be right or wrong.
        """


class Method(Protocol):
    """It has a describer, a spotter or both."""

    layer: str
    """Methods that store the same features share a layer."""
    version: str
    """Changes whenever stored vectors would."""
    sure: float
    """The least score of a mark that is shown by default."""

    @property
    def thresholds(self) -> Mapping[Kind, Thresholds]:
        """For each kind that the method covers."""

    @property
    def classifiers(self) -> Mapping[str, Classifier]:
        """The first is the default."""

    @property
    def describer(self) -> Describer | None: ...

    @property
    def spotter(self) -> Spotter | None: ...

    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        """The marks on a page, best first."""

    def probe(self, crop: Gray) -> Probe | None:
        """None for a blank crop."""

"""The one interface between a method and the rest of inkdex."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from inkdex.marks import Kind, Mark
from inkdex.methods.feedback import nearest
from inkdex.methods.spotting.geometry import Spot
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats, Gray, Ink, Pixels

Choose = Callable[[Floats, Floats], int | None]
"""From a mark's vectors, and its score against each example's row, to the number of a name."""
Classifier = Callable[[Floats, Floats], Choose]
"""Fitted on the examples' rows, and the number of each row's name."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A mark, perhaps a doubtful one, with the small picture that it is described from."""

    mark: Mark
    picture: Gray
    """Upright, with its background normalised."""
    turn: int = 0
    """Degrees anticlockwise that set its page upright."""
    isolated: Ink | None = None
    """The mark without what crosses it, if finding it gave that."""


@dataclass(frozen=True, eq=False)
class QueryFeatures:
    """A query or an example, made ready to compare."""

    kind: Kind
    crop: Pixels
    ink: Ink
    """The mark alone, as nearly as the method can tell."""
    vectors: Floats
    """(views, width): a row for each way in which the mark may appear."""


@dataclass(frozen=True)
class Thresholds:
    """Fitted by `python -m training.calibrate`, and applied in `matching.decision`."""

    match: float
    """The least score of a match."""
    name: float
    """The similarity at which a lone pair of marks, with no re-ranking, earns that score."""
    doubt: float
    """The least score that a second cue can still settle."""
    crowding: float = 0
    """What `match` rises by for each tenfold of vectors in a large index."""
    detail_weight: float = 0
    """The share of a score that comes from the correlation of the two pictures' details."""
    correlation: float = 1
    """The correlation that is worth as much as a score of `match`."""
    possible: float = 0
    certain: float = 0
    """Details are checked between these two scores. By default they never are."""


class Method(ABC):
    """Compares marks by vectors, by keypoints or by both.

    Each half does nothing by default, so a method overrides only the half that it has.
    """

    layer: str
    """Methods that store the same features share a layer."""
    version: str
    """Changes whenever stored vectors would."""
    detector_version: str
    """Changes whenever marks, pictures or keypoints would. `index` then reads pages again."""
    sure: float
    """The least detection score of a mark that is shown by default."""
    thresholds: Mapping[Kind, Thresholds]
    """For each kind that the method covers."""
    classifiers: Mapping[str, Classifier]
    """The first is the default."""
    width = 1
    """Numbers in a vector."""
    keeps_marks = True
    """Whether `candidates` finds any. Groups and counts are made of them."""
    expands = False
    """Whether strong keypoint matches are searched for in turn (query expansion)."""

    @abstractmethod
    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        """The marks on a page, best first."""

    @abstractmethod
    def describe_query(self, crop: Pixels) -> QueryFeatures | None:
        """None for a blank crop."""

    # Vectors

    def candidates(self, page: Pixels) -> list[Candidate]:
        """The marks worth keeping, best first, one for each place."""
        return []

    def describe(self, picture: Pixels, kind: Kind) -> Floats:
        """(views, width) for a candidate's picture. The first view is the most typical."""
        return np.zeros((0, self.width), np.float32)

    def describe_found(self, found: Sequence[Candidate]) -> list[Floats]:
        """The same for all of a page's candidates, which may hold more than their pictures."""
        return [self.describe(one.picture, one.mark.kind) for one in found]

    def similarity(self, queries: Floats, rows: Floats) -> Floats:
        """(queries, rows): 1 for equal vectors, and less the further apart they are."""
        return np.asarray(queries @ rows.T)

    def pooled(self, examples: Sequence[Floats], kind: Kind) -> Sequence[Floats]:
        """The vectors of one name's examples, each with whatever it gains from the others."""
        return examples

    def rank(
        self, examples: Sequence[Floats], weights: Floats, rows: Floats, scores: Floats
    ) -> Floats:
        """Re-rank a shortlist's rows, whose marks were detected with `scores`.

        `examples` holds the vectors of each mark that is known to be right. A row's weight is
        below 1 if it is near a mark that is known to be wrong.
        """
        return nearest(self.similarity, examples, rows) * weights

    # Keypoints

    def extract(self, page: Gray) -> Points | None:
        """A page's keypoints, or None if it is left to the vectors."""
        return None

    def references(self, crop: Gray) -> list[Points]:
        """A query's keypoints, for each way in which it may appear."""
        return []

    def spot(self, reference: Points, page: Points) -> list[Spot]:
        """Every instance of a reference on a page, best first."""
        return []

    def strength(self, spot: Spot) -> float:
        """The evidence for an instance, as a multiple of what a match needs."""
        return 0

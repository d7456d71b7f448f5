"""Compares examples with what one page shows, with no index in between."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from inkdex.marks import Mark
from inkdex.matching.decision import pair_score
from inkdex.matching.keypoints import box_on_page, find_spots, spot_score
from inkdex.methods.interface import Method
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats, Pixels, to_gray
from inkdex.store.records import MarkRecord, PageRecord


@dataclass(frozen=True)
class Pair:
    """A mark on the page, and its score against one of the examples."""

    mark: Mark
    example: int
    """The example's position."""
    score: float


def vector_pairs(
    method: Method, examples: Sequence[Floats], marks: Sequence[MarkRecord]
) -> Iterator[Pair]:
    for record in marks:
        for example, vectors in enumerate(examples):
            similarity = float(method.similarity(vectors, record.vectors).max())
            score = pair_score(method, record.mark.kind, similarity, record.mark.score)
            yield Pair(record.mark, example, score)


class KeypointExamples:
    """Examples of logos, whose keypoints are only extracted once a page has some too."""

    def __init__(self, method: Method, crops: Callable[[], Iterable[Pixels]]) -> None:
        self._method, self._crops = method, crops

    @cached_property
    def _references(self) -> list[list[Points]]:
        return [self._method.references(to_gray(crop)) for crop in self._crops()]

    def pairs(self, page: PageRecord) -> Iterator[Pair]:
        """Every instance of every example."""
        if not page.keypoints:
            return
        points = Points.from_bytes(page.keypoints)
        for example, references in enumerate(self._references):
            for spot in find_spots(self._method, references, points):
                mark = Mark("logo", box_on_page(spot, points.frame, page.size), 1)
                yield Pair(mark, example, spot_score(self._method, spot))

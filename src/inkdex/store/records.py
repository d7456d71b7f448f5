"""What goes into the catalogue, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkdex.locations import Location
from inkdex.marks import Box, Kind, Mark, Size
from inkdex.pixels import Floats


@dataclass(frozen=True, eq=False)
class MarkRecord:
    mark: Mark
    png: bytes
    """The picture that the vectors are computed from."""
    vectors: Floats
    colour: bytes | None = None
    """A JPEG of the mark as it is on the page, unless it is gray."""


@dataclass(frozen=True)
class PageRecord:
    number: int
    size: Size
    marks: Sequence[MarkRecord]
    keypoints: bytes | None = None


@dataclass(frozen=True)
class StoredFile:
    id: int
    path: Location
    pages: int


@dataclass(frozen=True)
class Place:
    """A page of a file."""

    file: int
    """The file's id."""
    path: Location
    page: int
    page_size: Size


@dataclass(frozen=True)
class StoredMark(Place):
    id: int
    kind: Kind
    box: Box
    score: float


@dataclass(frozen=True)
class StoredPage(Place):
    marks: list[StoredMark]
    """The clear ones, best first."""

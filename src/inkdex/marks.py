"""The types that every layer shares, kind, box and mark, and checks on what a user gives."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from inkdex.errors import UsageError
from inkdex.pixels import Pixels

Kind = Literal["logo", "signature", "stamp"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Size = tuple[int, int]
"""Width and height in pixels."""


def as_kind(word: str) -> Kind:
    if word not in KINDS:
        raise UsageError(f"{word!r} is not a kind of mark. Use {', '.join(KINDS)}.")
    return word


def as_count(given: Any, what: str) -> int:
    """A whole number from 1, such as a page or an id. `what` starts the error's sentence."""
    if isinstance(given, bool) or not isinstance(given, Integral) or not 0 < int(given) < 2**63:
        raise UsageError(f"{what} must be a whole number from 1, not {given!r}.")
    return int(given)


@dataclass(frozen=True)
class Box:
    """A rectangle in pixels, measured from the top left. It unpacks as `x, y, w, h`."""

    x: int
    y: int
    w: int
    h: int

    @classmethod
    def between(cls, corners: Iterable[float]) -> "Box":
        """From left, top, right and bottom."""
        left, top, right, bottom = map(round, map(float, corners))
        return cls(left, top, max(0, right - left), max(0, bottom - top))

    @classmethod
    def parse(cls, text: str) -> "Box":
        """From X,Y,W,H."""
        if not re.fullmatch(r"(\s*[-+]?\d{1,9}\s*,){4}", text.strip("[]") + ","):
            raise UsageError("A box is four whole numbers, such as 120,80,300,140.")
        return cls(*map(int, text.strip("[]").split(",")))

    def __iter__(self) -> Iterator[int]:
        return iter((self.x, self.y, self.w, self.h))

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.w, self.y + self.h

    @property
    def area(self) -> int:
        return self.w * self.h

    def __and__(self, other: "Box") -> "Box":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(0, right - x), max(0, bottom - y))

    def __or__(self, other: "Box") -> "Box":
        a, b = self.corners, other.corners
        return Box.between((*map(min, a[:2], b[:2]), *map(max, a[2:], b[2:])))

    def iou(self, other: "Box") -> float:
        shared = (self & other).area
        return shared / max(1, self.area + other.area - shared)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in the other."""
        return (self & other).area / max(1, min(self.area, other.area))

    def grown(self, across: float, down: float) -> "Box":
        left, top, right, bottom = self.corners
        return Box.between((left - across, top - down, right + across, bottom + down))

    def moved(self, across: int, down: int) -> "Box":
        return Box(self.x + across, self.y + down, self.w, self.h)

    def reframed(self, old: Size, new: Size) -> "Box":
        """The same place on a picture of another size."""
        factors = (new[0] / old[0], new[1] / old[1]) * 2
        return Box.between(
            edge * factor for edge, factor in zip(self.corners, factors, strict=True)
        )

    def turned(self, frame: Size, degrees: int) -> "Box":
        """The same place once the picture has had quarter turns anticlockwise."""
        box, (width, height) = self, frame
        for _ in range(degrees // 90 % 4):
            box, width, height = Box(box.y, width - box.x - box.w, box.h, box.w), height, width
        return box

    def cut(self, image: Pixels) -> Pixels:
        """The part of an image that lies in the box."""
        x, y, w, h = self & Box(0, 0, *size_of(image))
        return image[y : y + h, x : x + w]


def as_box(given: Any) -> Box:
    """From a box, four numbers, or X,Y,W,H."""
    try:
        box = Box.parse(given) if isinstance(given, str) else Box(*map(round, given))
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(
            f"A box is four numbers, x, y, width and height, not {given!r}."
        ) from error
    if min(box.w, box.h) < 1:
        raise UsageError(f"A box needs a width and a height above 0, not {box.w} by {box.h}.")
    return box


def size_of(image: Pixels) -> Size:
    return image.shape[1], image.shape[0]


@dataclass(frozen=True)
class Mark:
    """A logo, signature or stamp on a page. `score` runs from 0 (doubtful) to 1 (sure)."""

    kind: Kind
    box: Box
    score: float

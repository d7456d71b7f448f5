"""What every format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from inkdex.marks import Box, Size
from inkdex.pixels import Pixels


@dataclass(frozen=True, eq=False)
class Page:
    """One page as a viewer shows it on white."""

    number: int
    """Counted from 1."""
    image: Pixels
    size: Size
    """The frame that boxes are given in. Only a draft's image can be smaller."""


@dataclass(frozen=True)
class Text:
    """A run of printed characters, and its place in the page's frame."""

    words: str
    box: Box


class Source(Protocol):
    """An open file of one format. It raises `ValueError` with the cause of a fault."""

    def __len__(self) -> int: ...

    def page(self, number: int, draft: bool) -> Page:
        """A draft may be reduced where that saves decoding."""

    def text(self, number: int) -> Sequence[Text]:
        """The text that the file itself carries."""

    def close(self) -> None: ...

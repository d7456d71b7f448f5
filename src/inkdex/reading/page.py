"""What every format is read into."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Member:
    """One document inside an e-mail or a PDF portfolio."""

    name: str
    """The file name that the container gives it. It may be empty, and is not safe as a path."""
    pages: range
    """Its page numbers in the container."""


class Source(ABC):
    """An open file of one format. It raises `ValueError` with the cause of a fault."""

    members: Sequence[Member] = ()
    """The documents of a container, in order. Other files have none."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def page(self, number: int, draft: bool) -> Page:
        """A draft may be reduced, or gray if it has no colour. After a fault, other pages work."""

    def text(self, number: int) -> Sequence[Text]:
        """The text that the file itself carries."""
        return ()

    def sender_domain(self, number: int) -> str | None:
        """The domain, in lower case, of the address that this page was mailed from."""
        return None

    @abstractmethod
    def close(self) -> None: ...

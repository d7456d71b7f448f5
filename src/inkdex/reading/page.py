"""What every format is read into."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from inkdex.marks import Box, Size
from inkdex.pixels import Pixels

BoxFilter = Callable[[Box], bool]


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


@dataclass(frozen=True)
class SignatureField:
    """A PDF's digital signature or timestamp. Nothing here says that a certificate is trusted."""

    kind: Literal["signature", "timestamp"]
    name: str
    """Of the field."""
    page: int
    """1 for a field that is on no page."""
    box: Box | None
    """In the page's frame. None for an invisible field."""
    signer: str | None = None
    """The name in the certificate."""
    time: datetime | None = None
    """As the signature states it."""
    intact: bool = False
    """The signed bytes are unchanged, and the certificate's key signed them."""
    covers_file: bool = False
    """Nothing was appended after signing, not even another signature."""

    @property
    def is_signed(self) -> bool:
        """False for a broken signature and a timestamp."""
        return self.kind == "signature" and self.intact


class Source(ABC):
    """An open file of one format. It raises `ValueError` with the cause of a fault."""

    members: Sequence[Member] = ()
    """The documents of a container, in order. Other files have none."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def page(self, number: int, draft: bool) -> Page:
        """A draft may be reduced, or gray if it has no colour. After a fault, other pages work."""

    def starts_document(self, number: int) -> bool:
        return number == 1 or any(member.pages.start == number for member in self.members)

    def text(self, number: int, wanted: BoxFilter | None = None) -> Sequence[Text]:
        """The text that the file itself carries, or only the runs in `wanted` places."""
        return ()

    def size(self, number: int) -> Size:
        """The page's frame. A PDF knows it without drawing the page."""
        return self.page(number, draft=True).size

    def artwork(self, number: int) -> frozenset[str] | None:
        """A fingerprint for each picture and drawing on a PDF's page. None for an image."""
        return None

    def sender_address(self, number: int) -> str | None:
        """The e-mail address, in lower case, that this page was sent from."""
        return None

    def artwork_boxes(self, number: int) -> Sequence[Box]:
        """Where a PDF's page has pictures, drawings and annotations."""
        return ()

    def signature_fields(self) -> Sequence[SignatureField]:
        """The digital signatures and timestamps, but no empty field and no usage rights."""
        return ()

    @abstractmethod
    def close(self) -> None: ...

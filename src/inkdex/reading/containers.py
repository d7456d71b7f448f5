"""Files that hold other documents: e-mails and PDF portfolios."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex.marks import Box, Size
from inkdex.reading.files import cause_of
from inkdex.reading.formats import HEAD_BYTES, has_scan_suffix, is_scan_content
from inkdex.reading.page import BoxFilter, Member, Page, SignatureField, Source, Text

Opener = Callable[[Path], Source]


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    sender_address: str | None = None

    @property
    def is_document(self) -> bool:
        """A damaged scan counts too, so that it is reported."""
        return is_scan_content(self.content[:HEAD_BYTES]) or has_scan_suffix(self.name)


class Container(Source):
    """The pages of all its documents, in order. One that cannot be opened is one bad page."""

    def __init__(self, attachments: Iterable[Attachment], open_file: Opener) -> None:
        self._folder = TemporaryDirectory(prefix="inkdex-")
        self._open_file = open_file
        self._addresses: list[str | None] = []
        self._current: tuple[int, Source] | None = None
        self.members: list[Member] = []
        try:
            for index, attachment in enumerate(attachments):
                self._path(index).write_bytes(attachment.content)
                self._addresses.append(attachment.sender_address)
                start, count = len(self) + 1, len(self._source(index))
                self.members.append(Member(attachment.name, range(start, start + count)))
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return self.members[-1].pages[-1] if self.members else 0

    def page(self, number: int, draft: bool) -> Page:
        index, inner = self._locate(number)
        try:
            return replace(self._source(index).page(inner, draft), number=number)
        except Exception as error:  # decoders answer damaged input with nearly any exception
            name = self.members[index].name or f"attachment {index + 1}"
            raise ValueError(f"it holds {name!r}, and {cause_of(error)}") from error

    def size(self, number: int) -> Size:
        index, inner = self._locate(number)
        return self._source(index).size(inner)

    def text(self, number: int, wanted: BoxFilter | None = None) -> list[Text]:
        index, inner = self._locate(number)
        return list(self._source(index).text(inner, wanted))

    def artwork(self, number: int) -> frozenset[str] | None:
        index, inner = self._locate(number)
        return self._source(index).artwork(inner)

    def artwork_boxes(self, number: int) -> list[Box]:
        index, inner = self._locate(number)
        return list(self._source(index).artwork_boxes(inner))

    def sender_address(self, number: int) -> str | None:
        index, inner = self._locate(number)
        return self._source(index).sender_address(inner) or self._addresses[index]

    def signature_fields(self) -> list[SignatureField]:
        return [
            replace(field, page=member.pages[field.page - 1])
            for index, member in enumerate(self.members)
            for field in self._source(index).signature_fields()
        ]

    def content(self, index: int) -> bytes:
        """The file of `members[index]`."""
        return self._path(index).read_bytes()

    def close(self) -> None:
        self._close_current()
        self._folder.cleanup()

    def _path(self, index: int) -> Path:
        return Path(self._folder.name, str(index))

    def _locate(self, number: int) -> tuple[int, int]:
        """The member that has a page, and the page's number in it."""
        index = bisect_right(self.members, number, key=lambda member: member.pages.start) - 1
        return index, number - self.members[index].pages.start + 1

    def _source(self, index: int) -> Source:
        """Only one member is open at a time, since there may be thousands."""
        if self._current is None or self._current[0] != index:
            self._close_current()
            try:
                source = self._open_file(self._path(index))
            except Exception as error:  # it is raised again when the page is asked for
                source = _Unreadable(error)
            self._current = index, source
        return self._current[1]

    def _close_current(self) -> None:
        if self._current:
            self._current[1].close()
            self._current = None


class _Unreadable(Source):
    """Stands for a document that cannot be opened."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __len__(self) -> int:
        return 1

    def page(self, number: int, draft: bool) -> Page:
        raise self._error

    def close(self) -> None:
        """Nothing was opened."""

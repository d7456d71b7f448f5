"""Writes a range of a PDF's or TIFF's pages, or an attachment, as a file of its own."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from inkdex.export.file_names import labelled, legal_name
from inkdex.export.safe_files import NotFiledError, Version
from inkdex.reading.containers import Attachment, Container
from inkdex.reading.documents import opened
from inkdex.reading.files import cause_of, on_disk
from inkdex.reading.formats import HEAD_BYTES, Format, format_of, has_scan_suffix

LABEL = re.compile(r"-p(\d+)-(\d+)-([0-9a-f]{10})(?: \(\d+\))?$")
PageWriter = Callable[[range, BinaryIO], None]
"""Takes page indices, which count from 0."""


@dataclass(frozen=True)
class Part:
    """Pages of a stack. Its file's name says which, so it is known again after any edit."""

    first: int
    last: int
    tag: str
    """The start of the stack's hash."""

    @staticmethod
    def tag_of(digest: bytes) -> str:
        return digest.hex()[:10]

    @staticmethod
    def named_in(path: Path) -> Part | None:
        found = LABEL.search(path.stem)
        return Part(int(found[1]), int(found[2]), found[3]) if found else None


class Stack(ExitStack):
    """A file of several documents. It is opened when the first part is written."""

    def __init__(self, file: Version, passwords: Sequence[str] = ()) -> None:
        super().__init__()
        self.file, self._passwords = file, passwords

    def is_mail(self) -> bool:
        return _format_of(self.file.path) == "EMAIL"

    def part(self, first: int, last: int) -> Part:
        return Part(first, last, Part.tag_of(self.file.digest))

    def name_of(self, part: Part) -> str:
        """An attachment keeps its own name, if that has a scan's suffix."""
        name = self.file.path.name
        if attachment := self._attachment(part):
            name = legal_name(attachment.name)
            if not has_scan_suffix(name):
                suffix = format_of(attachment.content[:HEAD_BYTES]) or "bin"
                name = f"{self.file.path.stem}.{suffix.lower().replace('jpeg2000', 'jp2')}"
        return labelled(Path(name), f"-p{part.first}-{part.last}-{part.tag}").name

    def write(self, part: Part, to: Path) -> None:
        """The same part always gets the same bytes."""
        try:
            with to.open("w+b") as file:
                if attachment := self._attachment(part):
                    file.write(attachment.content)
                else:
                    self._write_pages(range(part.first - 1, part.last), file)
        except (OSError, NotFiledError):
            raise
        except Exception as error:  # parsers answer damaged input with nearly any exception
            cause = f"{cause_of(error)}; sort it without --split"
            raise NotFiledError(self.file.path, cause) from error
        shutil.copymode(self._snapshot, to)

    @cached_property
    def _snapshot(self) -> Path:
        """A verified copy, which a scanner cannot replace while the parts are written."""
        snapshot = Path(self.enter_context(TemporaryDirectory()), "stack")
        self.file.copy_to(snapshot)
        return snapshot

    def _attachment(self, part: Part) -> Attachment | None:
        found = self._attachments.get(range(part.first, part.last + 1))
        if self._attachments and not found:
            raise NotFiledError(self.file.path, "it can be cut only between its attachments")
        return found

    @cached_property
    def _attachments(self) -> dict[range, Attachment]:
        """The documents of an e-mail or a portfolio, by their pages."""
        with on_disk(self.file.path) as file, opened(file, self._passwords) as source:
            if not isinstance(source, Container):
                return {}
            attachments = {
                member.pages: Attachment(member.name, source.content(index))
                for index, member in enumerate(source.members)
            }
        if not self.file.is_current():
            raise NotFiledError(self.file.path, "it changed after it was read; sort it again")
        return attachments

    @cached_property
    def _write_pages(self) -> PageWriter:
        file = self.enter_context(self._snapshot.open("rb"))
        if _format_of(self._snapshot) == "TIFF":
            from inkdex.export.tiff_parts import TiffParts

            return TiffParts(self._snapshot, file).write
        from inkdex.export.pdf_parts import PdfParts

        return PdfParts(file).write


def _format_of(path: Path) -> Format | None:
    with path.open("rb") as file:
        return format_of(file.read(HEAD_BYTES))

"""PDF portfolios: a cover sheet with documents attached."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from inkdex.reading.containers import Attachment, Container, Opener
from inkdex.reading.page import SignatureField, Source
from inkdex.reading.pdf import PdfFile


def open_pdf(path: Path, passwords: Sequence[str], open_member: Opener) -> Source:
    """A portfolio, or else an ordinary PDF."""
    with ExitStack() as on_error:
        pdf = PdfFile(path, passwords)
        on_error.callback(pdf.close)
        source = Portfolio(pdf, open_member) if pdf.is_portfolio() else pdf
        on_error.pop_all()
    return source


class Portfolio(Container):
    """The cover sheet is the first member, since it may be a letter in its own right."""

    def __init__(self, pdf: PdfFile, open_member: Opener) -> None:
        self._pdf = pdf
        super().__init__(self._documents(), open_member)

    def signature_fields(self) -> list[SignatureField]:
        """The cover sheet's signatures hold for the whole file, not for the copy of its pages."""
        attached = [field for field in super().signature_fields() if field.page > len(self._pdf)]
        return [*self._pdf.signature_fields(), *attached]

    def close(self) -> None:
        super().close()
        self._pdf.close()

    def _documents(self) -> Iterator[Attachment]:
        cover = io.BytesIO()
        self._pdf.copy_pages(range(1, len(self._pdf) + 1), cover)
        yield Attachment("cover sheet.pdf", cover.getvalue())
        yield from (attachment for attachment in self._pdf.attachments() if attachment.is_document)

"""PDF files, drawn by PDFium with their forms and annotations."""

import ctypes
import logging
import mmap
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkdex.marks import Box, Size
from inkdex.pixels import Pixels
from inkdex.reading.artwork import fingerprints, rectangles
from inkdex.reading.containers import Attachment
from inkdex.reading.drafts import draft_size, gray_if_colourless
from inkdex.reading.files import stamp
from inkdex.reading.page import BoxFilter, Page, SignatureField, Source, Text
from inkdex.reading.scanned_pages import as_whole_page, sole_picture
from inkdex.reading.text_layer import TextLayer

if TYPE_CHECKING:
    from pypdf import PdfReader

DPI = 200
LONG_SIDE = (1000, 2400)  # pixels, least and most; A4 and Letter lie between
A3_POINTS = 1200  # on the long side, with a little to spare
TAIL_BYTES = 1 << 20  # searched for the end marker; some programs pad a file after it
# Viewers accept a file that has lost part of "%%EOF", or all of it.
END_MARKER = re.compile(rb".*(?:%%EOF|startxref\s+\d+)(.*)", re.DOTALL)

_PDFIUM = threading.RLock()  # PDFium is not thread-safe, even across documents
# Without a handler, Python would print these libraries' notes on harmless faults and on XFA.
for _library in ("pypdf", "pypdfium2"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class PdfFile(Source):
    def __init__(self, path: Path, passwords: Sequence[str]) -> None:
        _require_end(path)
        self._path = path
        self._loaded: tuple[int, pdfium.PdfPage] | None = None
        self._text: TextLayer | None = None
        with _PDFIUM:
            self._pdf = _unlock(path, passwords)
            self._pdf.init_forms()  # before any page is loaded, or filled-in fields vanish
            self._pages = len(self._pdf)

    def __len__(self) -> int:
        return self._pages

    def size(self, number: int) -> Size:
        with _PDFIUM:
            points = self._pdf.get_page_size(number - 1)
        scale = float(np.clip(max(points) * DPI / 72, *LONG_SIDE) / max(points))
        width, height = (max(1, round(side * scale)) for side in points)
        return width, height

    def page(self, number: int, draft: bool) -> Page:
        frame = self.size(number)
        with _PDFIUM:
            page = self._load(number)
            image = self._draft(page, frame) if draft else _draw(page, frame)
        return Page(number, image, frame)

    def text(self, number: int, wanted: BoxFilter | None = None) -> list[Text]:
        with _PDFIUM:
            page = self._load(number)
            if self._text is None:
                self._text = TextLayer(page, partial(self.boxes, number))
            return self._text.runs(wanted)

    def boxes(self, number: int, rectangles: Sequence[Sequence[float]]) -> list[Box]:
        """Rectangles in the PDF's own coordinates, as boxes in the page's frame."""
        width, height = self.size(number)
        with _PDFIUM:  # it converts one point a call, to whole pixels, so ask it for the matrix
            fine = pdfium.PdfPosConv(self._load(number), (0, 0, 100 * width, 100 * height, 0))
            origin, *axes = (
                np.array([fine.to_bitmap(*p) for p in ((0, 0), (100, 0), (0, 100))]) / 100
            )
        corners = np.reshape(rectangles, (-1, 2)) @ ((axes - origin) / 100) + origin
        low, high = np.sort(np.reshape(corners.round(), (-1, 2, 2)), axis=1).swapaxes(0, 1)
        return [*starmap(Box, np.hstack([low, high - low]).astype(int).tolist())]

    def artwork(self, number: int) -> frozenset[str]:
        with _PDFIUM:
            return fingerprints(self._load(number))

    def artwork_boxes(self, number: int) -> list[Box]:
        with _PDFIUM:
            return self.boxes(number, list(rectangles(self._load(number))))

    def signature_fields(self) -> list[SignatureField]:
        # Each signature has a range of bytes. So have the usage rights of many a blank form.
        if self._mentions(rb"/ByteRange") <= self._mentions(rb"/TransformMethod\s*/UR"):
            return []
        from inkdex.reading.certificates import signature_fields

        with self._dictionaries() as reader:
            return signature_fields(reader, self._path, self.boxes)

    def attachments(self) -> Iterator[Attachment]:
        with _PDFIUM:
            count = self._pdf.count_attachments()
        for index in range(count):
            with _PDFIUM:
                attachment = self._pdf.get_attachment(index)
                name = attachment.get_name()
                try:
                    content = bytes(attachment.get_data())
                except pdfium.PdfiumError:  # a link to an outside file, or damage
                    content = b""
            yield Attachment(name, content)

    def is_portfolio(self) -> bool:
        """Whether viewers show the attached documents in place of the PDF's own pages."""
        if not any(attachment.is_document for attachment in self.attachments()):
            return False
        with self._dictionaries() as reader:
            return "/Collection" in reader.root_object

    def copy_pages(self, numbers: Sequence[int], to: BinaryIO) -> None:
        """Write some pages as a PDF of their own, without drawing them again."""
        with _PDFIUM, closing(pdfium.PdfDocument.new()) as part:
            part.import_pages(self._pdf, [number - 1 for number in numbers])
            part.save(to)

    def close(self) -> None:
        with _PDFIUM:
            self._unload()
            self._pdf.close()

    def _draft(self, page: pdfium.PdfPage, frame: Size) -> Pixels:
        is_large = max(page.get_size()) > A3_POINTS  # it may hold a letter in one corner
        size, image = frame if is_large else draft_size(frame), None
        # PDFium does not tell whether a picture has a mask or a /Decode array.
        if (picture := sole_picture(page)) and not self._mentions(rb"/S?Mask\b"):
            image = as_whole_page(picture, size, is_remapped=self._mentions(rb"/Decode\b") > 0)
        return gray_if_colourless(_draw(page, size) if image is None else image)

    def _mentions(self, key: bytes) -> int:
        """How often. Exact for the keys of pictures and signatures, which are never compressed."""
        return _search(self._path, stamp(self._path), key)

    @contextmanager
    def _dictionaries(self) -> Iterator["PdfReader"]:
        """PDFium does not expose them, so pypdf reads a copy that it has repaired and unlocked."""
        from pypdf import PdfReader

        with TemporaryFile() as copy:
            with _PDFIUM:
                self._pdf.save(copy, flags=raw.FPDF_REMOVE_SECURITY)
            yield PdfReader(copy)

    def _load(self, number: int) -> pdfium.PdfPage:
        """The last page stays loaded, so that its text and its picture share one parse."""
        if self._loaded is None or self._loaded[0] != number:
            self._unload()
            self._loaded = number, self._pdf[number - 1]
        return self._loaded[1]

    def _unload(self) -> None:
        if self._loaded:
            self._loaded[1].close()
            self._loaded = self._text = None


def _draw(page: pdfium.PdfPage, size: Size) -> Pixels:
    _show_stray_widgets(page)
    width, height = size
    scale = max(size) / max(page.get_size())
    return np.ascontiguousarray(page.render(scale, rev_byteorder=True).to_numpy()[:height, :width])


def _show_stray_widgets(page: pdfium.PdfPage) -> None:
    """PDFium draws only the widgets of a form, but viewers draw all. So call the others stamps."""
    stamp = (ctypes.c_ushort * 6)(*b"Stamp\0")  # in UTF-16
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        is_widget = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_WIDGET
        if is_widget and raw.FPDFAnnot_GetFormFieldType(page.formenv, annotation) <= 0:
            raw.FPDFAnnot_SetStringValue(annotation, b"Subtype\0", stamp)
        raw.FPDFPage_CloseAnnot(annotation)


@lru_cache(maxsize=8)
def _search(path: Path, version: tuple[int, int], pattern: bytes) -> int:
    """A worker opens a long file often, and searches it once."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return len(re.findall(pattern, data))


def _require_end(path: Path) -> None:
    """PDFium would repair a cut-off file silently, and draw its lost pictures blank."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        end = END_MARKER.match(file.read())
    if not end or b" obj" in end[1]:
        raise ValueError("it is cut off (the PDF has no end marker)")


def _unlock(path: Path, passwords: Sequence[str]) -> pdfium.PdfDocument:
    # pypdfium2's own opener reports a stale error for a file with no pages, so ask PDFium itself.
    for password in ("", *passwords):
        if handle := raw.FPDF_LoadDocument(bytes(path) + b"\0", password.encode() + b"\0"):
            return pdfium.PdfDocument(handle)
        if raw.FPDF_GetLastError() == raw.FPDF_ERR_SECURITY:
            raise ValueError("it is locked by a scheme that PDFium does not support")
        if raw.FPDF_GetLastError() != raw.FPDF_ERR_PASSWORD:
            raise ValueError("it is a damaged PDF")
    hint = "no password given fits" if passwords else "give its password with --password"
    raise ValueError(f"it is locked; {hint}")

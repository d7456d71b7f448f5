"""PDF files, drawn by PDFium with their forms and annotations."""

import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkdex.marks import Box, Size
from inkdex.reading.page import Page, Source, Text

DPI = 200
LONG_SIDE = (1000, 2400)  # pixels, least and most; A4 and Letter lie between
TAIL = 1 << 20  # bytes searched for the end marker; some programs pad a file after it

_PDFIUM = threading.RLock()  # PDFium is not thread-safe, even across documents


class PdfFile(Source):
    def __init__(self, path: Path, passwords: Sequence[str]) -> None:
        with path.open("rb") as file:
            _require_end(file, path.stat().st_size)
        with _PDFIUM:
            self._pdf = _unlock(path, passwords)
            self._pdf.init_forms()  # before any page is loaded, or filled-in fields vanish
            self._pages = len(self._pdf)

    def __len__(self) -> int:
        return self._pages

    def page(self, number: int, draft: bool) -> Page:
        with _PDFIUM, closing(self._pdf[number - 1]) as page:
            width, height = _frame(page)
            with closing(page.render(_scale(page), rev_byteorder=True, prefer_bgrx=True)) as bitmap:
                pixels = bitmap.to_numpy()[:height, :width]
                image = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
        return Page(number, image, (width, height))

    def text(self, number: int) -> list[Text]:
        with _PDFIUM, closing(self._pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
            to_frame = pdfium.PdfPosConv(page, (0, 0, *_frame(page), 0)).to_bitmap
            runs = []
            for run in range(layer.count_rects()):
                edges = layer.get_rect(run)
                corners = np.sort([to_frame(*edges[:2]), to_frame(*edges[2:])], axis=0)
                runs.append(Text(layer.get_text_bounded(*edges), Box.between(corners.ravel())))
        return runs

    def copy_pages(self, numbers: Sequence[int], to: BinaryIO) -> None:
        """Write some pages as a PDF of their own, without drawing them again."""
        with _PDFIUM, closing(pdfium.PdfDocument.new()) as part:
            part.import_pages(self._pdf, [number - 1 for number in numbers])
            part.save(to)

    def close(self) -> None:
        with _PDFIUM:
            self._pdf.close()


def _scale(page: pdfium.PdfPage) -> float:
    points = max(page.get_size())
    return float(np.clip(points * DPI / 72, *LONG_SIDE) / points)


def _frame(page: pdfium.PdfPage) -> Size:
    width, height = (max(1, round(side * _scale(page))) for side in page.get_size())
    return width, height


def _require_end(file: BinaryIO, size: int) -> None:
    """PDFium would mend a cut-off file silently, and draw its lost pictures blank."""
    file.seek(max(0, size - TAIL))
    _, marker, after = file.read().rpartition(b"%%EOF")
    if not marker or b" obj" in after:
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

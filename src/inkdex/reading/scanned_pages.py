"""Takes a scanned page's picture out of a PDF, which is much faster than drawing the page."""

import io
from contextlib import closing, suppress

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from inkdex.marks import Size
from inkdex.pixels import Pixels, resize

MAX_PIXELS = 20_000_000  # A4 at 450 dpi; PDFium draws a larger picture with less memory
EDGE_TOLERANCE = 0.002  # of the page's side, by which a picture's corner may miss the page's
GRID = 100_000  # steps along the page's side, since PDFium maps points to whole numbers
PLAIN_COLOURS = (
    raw.FPDF_COLORSPACE_DEVICEGRAY,
    raw.FPDF_COLORSPACE_DEVICERGB,
    raw.FPDF_COLORSPACE_ICCBASED,
)


def sole_picture(page: pdfium.PdfPage) -> pdfium.PdfImage | None:
    """The topmost visible object, if it is an opaque picture. Its own mask is not considered."""
    if raw.FPDFPage_GetAnnotCount(page):
        return None
    for index in reversed(range(raw.FPDFPage_CountObjects(page))):
        item = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            continue  # an OCR layer
        if (
            raw.FPDFPageObj_GetType(item) != raw.FPDF_PAGEOBJ_IMAGE
            or raw.FPDFPageObj_HasTransparency(item)
            or raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(item)) > 0
        ):
            return None
        picture = pdfium.PdfObject(item, page=page, pdf=page.pdf)
        is_stencil = picture.get_metadata().colorspace == raw.FPDF_COLORSPACE_UNKNOWN
        return None if is_stencil or np.prod(picture.get_px_size()) > MAX_PIXELS else picture
    return None


def as_whole_page(picture: pdfium.PdfImage, size: Size, is_remapped: bool) -> Pixels | None:
    """None unless the picture fills its page. `is_remapped`: it may have a /Decode array."""
    if (turns := _quarter_turns(picture)) is None:
        return None
    width, height = size[::-1] if turns % 2 else size
    with suppress(OSError, pdfium.PdfiumError):  # a viewer draws what it can of a damaged picture
        pixels = None if is_remapped else _reduced_jpeg(picture, (width, height))
        if pixels is None:
            pixels = _decoded(picture)
        turned = np.rot90(resize(pixels, width, height), turns)
        return np.ascontiguousarray(turned)
    return None


def _quarter_turns(picture: pdfium.PdfImage) -> int | None:
    """How often to turn it anticlockwise, so that its corners lie on the page's."""
    to_grid = pdfium.PdfPosConv(picture.page, (0, 0, GRID, GRID, 0)).to_bitmap
    clockwise = [(0, 1), (1, 1), (1, 0), (0, 0)]  # from the top left, in the picture's own space
    corners = [to_grid(*picture.get_matrix().on_point(*corner)) for corner in clockwise]
    page_corners = [(0, 0), (GRID, 0), (GRID, GRID), (0, GRID)]
    for turns in range(4):
        if np.abs(corners - np.roll(page_corners, turns, axis=0)).max() <= EDGE_TOLERANCE * GRID:
            return turns
    return None


def _reduced_jpeg(picture: pdfium.PdfImage, size: Size) -> Pixels | None:
    """A JPEG that can be decoded at half its size or less, which PDFium does not do."""
    stored = picture.get_px_size()
    if picture.get_filters() != ["DCTDecode"] or min(np.divide(stored, size)) < 2:
        return None
    if picture.get_metadata().colorspace not in PLAIN_COLOURS:
        return None
    with Image.open(io.BytesIO(picture.get_data()), formats=["JPEG"]) as image:
        if image.mode not in ("L", "RGB") or image.size != stored:
            return None
        image.draft(None, size)
        return np.asarray(image)


def _decoded(picture: pdfium.PdfImage) -> Pixels:
    with closing(picture.get_bitmap()) as bitmap:
        pixels = np.asarray(bitmap.to_numpy())
        return pixels.copy() if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)

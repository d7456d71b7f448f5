"""Chooses the part of a picture that the detector sees, and its scale.

The detector knows marks at the size that they have on a letter of PAGE_SIDE pixels. Other
pictures are brought to that scale by the size of their print.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.methods.ink import extent
from inkdex.methods.learned.inputs import PAGE_SIDE, page_ink
from inkdex.pixels import VISIBLE_INK, Floats, Ink, Pixels, rescale, to_gray

PAPER_SHAPES = (1.2, 1.75)  # height over width of an upright sheet, from Letter to Legal
FILLED = 0.45  # least share of a side that an ordinary sheet's content spans
FEWEST_RUNS = 4  # of ink, in the average column of an ordinary sheet
MEASURED_PIXELS = 2_000_000  # on which letters are measured
FEWEST_LETTERS = 25  # to measure the print by
# Median height of letters in the detector's pixels: least, usual and most that it was taught.
LETTER_HEIGHTS = (2.4, 5.4, 10)
CUT_OUT = 0.25  # least share of a side that a cut-out mark spans
MOST_LETTERS = 150  # in a cut-out mark, such as an address stamp
MOST_ENLARGED = 2  # times; a thumbnail has no more to show
MOST_PIXELS = 16 * PAGE_SIDE**2  # that the detector is given; enough for a full A0 sheet


@dataclass(frozen=True, eq=False)
class View:
    region: Box
    """Of the page."""
    image: Pixels
    """That region at the detector's scale."""
    ink: Ink
    may_be_one_mark: bool


def view_of(page: Pixels) -> View:
    size = size_of(page)
    region, scale = Box(0, 0, *size), min(PAGE_SIDE / max(size), MOST_ENLARGED)
    image = rescale(page, scale)
    ink = page_ink(to_gray(image))
    content = extent(ink)
    filled = max(content.w / ink.shape[1], content.h / len(ink))
    sheet = is_sheet(page) and scale < MOST_ENLARGED
    if sheet and filled > FILLED and _is_printed(ink):
        return View(region, image, ink, False)
    margin = max(content.w, content.h) / 8
    around = content.grown(margin, margin).reframed(size_of(ink), size) & region
    letters, (least, usual, most) = _letter_heights(around.cut(page)), LETTER_HEIGHTS
    if len(letters) >= FEWEST_LETTERS and not least < np.median(letters) * scale < most:
        wanted = usual / float(np.median(letters))
        scale = min(wanted, MOST_ENLARGED, (MOST_PIXELS / around.area) ** 0.5)
        region, image = around, rescale(around.cut(page), scale)
        ink = page_ink(to_gray(image))
    return View(region, image, ink, filled > CUT_OUT and len(letters) < MOST_LETTERS)


def is_sheet(picture: Pixels) -> bool:
    return bool(PAPER_SHAPES[0] < len(picture) / picture.shape[1] < PAPER_SHAPES[1])


def _is_printed(ink: Ink) -> bool:
    """Whether columns cross ink as often and as briefly as they do in lines of print."""
    columns = np.pad(ink[:, ::8].T > VISIBLE_INK, ((0, 0), (1, 1)))
    runs = np.diff(np.flatnonzero(np.diff(columns.ravel())))[::2]
    return len(runs) > FEWEST_RUNS * len(columns) and bool(np.median(runs) <= LETTER_HEIGHTS[1])


def _letter_heights(image: Pixels) -> Floats:
    """Of the blobs that are shaped like letters or words and have about the commonest height."""
    gray = to_gray(rescale(image, min(1, (MEASURED_PIXELS / np.prod(size_of(image))) ** 0.5)))
    ink = cv2.threshold(gray, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    widths, heights, areas = _blob_sizes(ink)
    heights = heights[(heights > 3) & (widths < 8 * heights) & (areas > 0.2 * widths * heights)]
    if len(heights):
        # Weighted by height, or specks and the dots of a halftone would outvote the letters.
        median = np.quantile(heights, 0.5, weights=heights, method="inverted_cdf")
        heights = heights[np.abs(np.log(heights / median)) < 0.4]
    return np.asarray(heights * len(image) / len(gray))


def _blob_sizes(ink: Ink) -> tuple[Floats, Floats, Floats]:
    """Widths, heights and areas. OpenCV's statistics visit every pixel, and most are paper."""
    count, labels = cv2.connectedComponents(ink)
    places = np.flatnonzero(ink.view(bool))
    owners, spans = np.asarray(labels, np.int32).ravel()[places], []
    for coordinates in np.divmod(places, ink.shape[1])[::-1]:
        low, high = np.full(count, ink.size), np.zeros(count, int)
        np.minimum.at(low, owners, coordinates)
        np.maximum.at(high, owners, coordinates)
        spans.append((high - low + 1)[1:])
    return spans[0], spans[1], np.bincount(owners, minlength=count)[1:]

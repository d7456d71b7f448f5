"""Lines of print, from a file's text layer or found in its pixels and read on demand."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import pairwise
from operator import add, or_

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdex.marks import Box, size_of
from inkdex.pixels import Gray, Ink, quantile, rescale
from inkdex.reading.ocr import Transcript, read_line, text_map
from inkdex.reading.page import Text

Boxes = NDArray[np.int64]
"""(n, 4): x, y, w and h in pixels."""

BACKGROUND_CELL = 8  # pixels; the median of 7 by 7 such cells is the local background
DARK_BACKGROUND = 0.6  # share of the paper's brightness below which print is light on dark
CONTRAST = (24, 75)  # gray levels from the background that make ink, on faint and on strong print
GLYPH_HEIGHT = (5, 160)  # pixels, least and most
MOST_GLYPHS = 20_000  # on a page; a dense form has 8,000
WORD_GAP = 2.4  # glyph heights; a typewriter's comma and space are narrower, and a gutter wider
PIECE_GAP = 2.0  # heights of the pieces
SIZE_RATIO = 1.8  # between neighbours in one line; a logo beside two lines is taller
BLOCK_GAP = 1.2  # line heights of bare paper that part two blocks
DETECTED_HEIGHT, DETECTED_AREA = 14, 400_000  # pixels of a line, and at most in all
UNCLIP = 1.6  # RapidOCR's setting for this detector
LEGIBLE = 0.7  # least confidence of a line
GLYPH_WIDTH = 0.62  # of the line's height, for counting letters that touch


@dataclass(frozen=True, eq=False)
class Line:
    """A line of print. On a scan, the first use of `words` runs OCR on it."""

    box: Box
    height: int
    """Of its tallest letter in pixels. Unlike the box, it does not grow with skew."""
    length: int
    """Characters, estimated on a scan."""
    scanned: bool
    read: Callable[[], Transcript]
    footing: int = 0
    """Letters that share their foot with the next, less those that share their top. It is mostly
    negative for a line that is upside down."""

    @cached_property
    def words(self) -> str:
        """Empty if the line is illegible."""
        read = self.read()
        text = unicodedata.normalize("NFKC", read.text)
        return " ".join(text.split()) if read.confidence >= LEGIBLE else ""


def typed_lines(runs: Sequence[Text]) -> list[Line]:
    """Join the runs of a text layer, which may hold each word or letter apart. Top first."""
    runs = [run for run in runs if run.words.strip() and run.box.h][:MOST_GLYPHS]
    if not runs:
        return []
    boxes = np.array([tuple(run.box) for run in runs])
    # A dash or a comma on its own is too low to pass for a neighbour.
    short = (np.median(boxes[:, 3]).astype(int) - boxes[:, 3]).clip(0)
    short *= np.array([not any(map(str.isalnum, run.words)) for run in runs])
    grown = boxes + np.outer(short // 2, (0, -1, 0, 2))
    lines = []
    for members in _rows(grown):
        own = [runs[n] for n in members]
        height, words = max(run.box.h for run in own), own[0].words
        for left, run in pairwise(own):
            words += " " * (run.box.x - left.box.x - left.box.w > height / 4) + run.words
        lines.append(
            Line(_bounds(boxes[members]), height, len(words), False, partial(Transcript, words))
        )
    return lines


def scanned_lines(page: Gray, ink: Ink) -> list[Line]:
    """Find lines by linking connected components, top first. `ink` is from `print_mask`."""
    glyphs = cv2.connectedComponentsWithStats(ink)[2][1:, :4].astype(np.int64)
    _, _, w, h = glyphs.T
    glyphs = glyphs[(h >= GLYPH_HEIGHT[0]) & (h <= GLYPH_HEIGHT[1]) & (w < 15 * h) & (h < 25 * w)]
    glyphs = glyphs[np.argsort(-glyphs[:, 3], kind="stable")[:MOST_GLYPHS]]
    lines = []
    pieces = [glyphs[members] for members in _rows(glyphs)]
    # Where print has faded or letters have broken, a line falls into pieces: link those in turn.
    for members in _rows(np.array([tuple(_bounds(piece)) for piece in pieces]), PIECE_GAP):
        own = np.concatenate([pieces[n] for n in members])
        height = int(own[:, 3].max())
        length = int(np.maximum(1, own[:, 2] / (GLYPH_WIDTH * height)).sum())
        read = partial(_read, page, own, length)
        lines.append(Line(_bounds(own), height, length, True, read, _footing(own)))
    return lines


def detected_lines(page: Gray, region: Box, line_height: float) -> list[Line]:
    """Find a region's lines with a network. It is slower, but sees through stamps and fading."""
    picture = region.cut(page)
    scale = min(DETECTED_HEIGHT / line_height, math.sqrt(DETECTED_AREA / picture.size))
    cores = (text_map(rescale(picture, scale)) > 0.3).view(np.uint8)
    lines = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), (w, h), degrees = cv2.minAreaRect(contour)
        if (quarters := round(degrees / 90)) % 2:
            w, h = h, w
        if h < 2 or w < h:
            continue
        grow = UNCLIP * w * h / (w + h)  # the network marks a shrunken line
        w, h, slope = (w + grow) / scale, (h + grow) / scale, math.radians(degrees - 90 * quarters)
        x, y = region.x + x / scale, region.y + y / scale
        height, length = round(0.7 * h), round(2.4 * w / h)
        box = Box.between((x - w / 2, y - height / 2, x + w / 2, y + height / 2))
        strip = _strip(page, (x - w / 2, y - h / 2 - slope * w / 2), (w, h), slope)
        lines.append(Line(box, height, length, True, partial(read_line, strip, length)))
    return sorted(lines, key=lambda line: line.box.y)


def print_mask(page: Gray) -> Ink:
    """Binarise against the local background, so that shadows and dark banners hold print too."""
    small = cv2.medianBlur(rescale(page, 1 / BACKGROUND_CELL), 7)
    background = cv2.resize(small, size_of(page))
    contrast = cv2.subtract(background, page)
    dark = background < DARK_BACKGROUND * quantile(small, 0.9)
    cv2.subtract(page, background, contrast, dark.view(np.uint8))
    level = np.clip(0.32 * quantile(contrast[::2, ::2], 0.997), *CONTRAST)
    return cv2.threshold(contrast, level, 255, cv2.THRESH_BINARY)[1]


def blocks(lines: Sequence[Line]) -> list[list[Line]]:
    """Group lines, given top first, that stand directly below one another."""
    found: list[list[Line]] = []
    within_reach: list[list[Line]] = []
    for line in lines:
        within_reach = [b for b in within_reach if line.box.y - b[-1].box.y < 6 * b[-1].box.h]
        block = next((b for b in reversed(within_reach) if _follows(b[-1], line)), None)
        if block is None:
            found.append(block := [])
            within_reach.append(block)
        block.append(line)
    return found


def rows(lines: Sequence[Line]) -> list[list[Line]]:
    """Group lines that stand side by side, however far apart: top first, then from the left."""
    boxes = np.array([tuple(line.box) for line in lines])
    return [[lines[n] for n in members] for members in _rows(boxes, math.inf)]


def joined(row: Sequence[Line]) -> Line:
    """Lines that stand side by side, as one."""
    return Line(
        reduce(or_, (line.box for line in row)),
        max(line.height for line in row),
        sum(line.length for line in row),
        any(line.scanned for line in row),
        lambda: Transcript(" ".join(line.words for line in row)),
    )


def usual_height(lines: Sequence[Line]) -> float:
    """The height of the line that the median character is in."""
    heights = np.repeat([line.height for line in lines], [line.length for line in lines])
    return float(np.median(heights))


def _follows(upper: Line, lower: Line) -> bool:
    a, b = upper.box, lower.box
    near = b.y - a.y - a.h < BLOCK_GAP * max(upper.height, lower.height)
    return near and a.x < b.x + b.w and b.x < a.x + a.w


def _rows(boxes: Boxes, widest_gap: float = WORD_GAP) -> list[NDArray[np.intp]]:
    """The positions of the boxes in each line: lines from the top, and boxes from the left."""
    if not len(boxes):
        return []
    order = np.argsort(boxes[:, 1], kind="stable")
    x, y, w, h = boxes[order].T.astype(np.int32)
    # Pair each box with the later ones that start above its bottom edge.
    counts = np.searchsorted(y, y + h) - np.arange(1, len(y) + 1)
    a = np.repeat(np.arange(len(y)), counts)
    b = a + 1 + np.arange(len(a)) - np.repeat(counts.cumsum() - counts, counts)
    tall = np.maximum(h[a], h[b])
    gap = np.maximum(x[a] - x[b] - w[b], x[b] - x[a] - w[a])
    near = (-2 * tall < gap) & (gap < widest_gap * tall)
    a, b, tall = a[near], b[near], tall[near]
    low = np.minimum(h[a], h[b])
    level = np.minimum(y[a] + h[a], y[b] + h[b]) - y[b] > 0.6 * low
    linked = level & (tall < SIZE_RATIO * low)
    labels = _components(len(y), a[linked], b[linked])
    ranked = np.lexsort((x, labels))
    return np.split(order[ranked], np.flatnonzero(np.diff(labels[ranked])) + 1)


def _components(count: int, a: NDArray[np.intp], b: NDArray[np.intp]) -> NDArray[np.intp]:
    """Label each node of a graph with the lowest node that it is connected to.

    SciPy does this too, but importing it takes as long as filing ten PDFs.
    """
    labels = np.arange(count)
    while (labels[a] != labels[b]).any():
        np.minimum.at(labels, np.maximum(labels[a], labels[b]), np.minimum(labels[a], labels[b]))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return labels


def _footing(glyphs: Boxes) -> int:
    if len(glyphs) < 6:
        return 0
    tops, feet = np.diff(glyphs[:, 1]), np.diff(glyphs[:, 1] + glyphs[:, 3])
    return int(np.count_nonzero(abs(feet) <= 1) - np.count_nonzero(abs(tops) <= 1))


def _bounds(boxes: Boxes) -> Box:
    left, top, widths, heights = boxes.T.tolist()
    x, y = min(left), min(top)
    return Box(x, y, max(map(add, left, widths)) - x, max(map(add, top, heights)) - y)


def _read(page: Gray, glyphs: Boxes, length: int) -> Transcript:
    """Cut a line out level, with a margin for accents and punctuation, and read it."""
    x, y, w, h = glyphs.T
    middle = x + w / 2
    slope = np.polyfit(middle, y + h / 2, 1)[0] if np.ptp(middle) > 8 * h.max() else 0.0
    top, bottom = (y - slope * middle).min(), (y + h - slope * middle).max()
    margin = 0.2 * (bottom - top) + 1
    left, right = x.min() - 2 * margin, (x + w).max() + 2 * margin
    size = right - left, bottom - top + 2 * margin
    return read_line(_strip(page, (left, top - margin + slope * left), size, slope), length)


def _strip(page: Gray, corner: Sequence[float], size: Sequence[float], slope: float) -> Gray:
    """Cut out a sloping line, from its top left corner, and lay it level."""
    return cv2.warpAffine(
        page,
        np.array([[1, 0, corner[0]], [slope, 1, corner[1]]]),
        (round(size[0]), round(size[1])),
        flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )

"""A page as a person holds it: cut from its background, upright, and parted into lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkdex.marks import Box, Size, size_of
from inkdex.methods.learned.detector import upright_turn
from inkdex.pixels import Gray, Ink, fit, quantile, rim, shrink, to_gray, turn
from inkdex.reading.lines import Line, print_mask, scanned_lines, typed_lines
from inkdex.reading.page import Page, Text
from inkdex.store.records import MarkRecord

LONG_SIDE = 2000  # pixels, at most; 7-point print on A4 is still legible
THUMBNAIL_SIDE = 200  # pixels on which the sheet is looked for
DARK_RIM = 0.35  # share of the picture's edge that is dark when a sheet lies on a dark ground
UPRIGHT_LEAD = 0.2  # in legibility, since most sheets are upright
QR_SIDE = 400  # pixels at which a QR code is looked for
FOOTING_NOISE = 15  # letters; capitals and figures say nothing of which way is up
LETTERHEAD = 0.25  # share of the sheet's height within which a letterhead's logo starts
SMALLEST_SHEET = 0.03  # share of the picture


@dataclass(frozen=True)
class Placement:
    """How a sheet lies on its page."""

    sheet: Box
    """In the page's frame."""
    turn: int
    """Degrees anticlockwise that set it upright."""
    size: Size
    """Of the upright sheet's own frame."""

    @classmethod
    def upright(cls, size: Size) -> "Placement":
        return cls(Box(0, 0, *size), 0, size)

    def from_page(self, box: Box) -> Box:
        moved = Box(box.x - self.sheet.x, box.y - self.sheet.y, box.w, box.h)
        lying = moved.reframed((self.sheet.w, self.sheet.h), self._lying_size)
        return lying.turned(self._lying_size, self.turn)

    def to_page(self, box: Box) -> Box:
        lying = box.turned(self.size, -self.turn)
        x, y, w, h = lying.reframed(self._lying_size, (self.sheet.w, self.sheet.h))
        return Box(x + self.sheet.x, y + self.sheet.y, w, h)

    def is_at_top(self, box: Box) -> bool:
        """Whether a box in the page's frame starts where a letterhead does."""
        return self.from_page(box).y < LETTERHEAD * self.size[1]

    @property
    def _lying_size(self) -> Size:
        return (self.size[1], self.size[0]) if self.turn % 180 else self.size


@dataclass(frozen=True, eq=False)
class Layout:
    image: Gray
    """The upright sheet. Its lines are boxed in this frame."""
    placement: Placement
    text: Sequence[Text]
    """The page's text layer, in the page's frame."""

    @classmethod
    def of(cls, page: Page, text: Sequence[Text] = ()) -> "Layout":
        gray = to_gray(page.image)
        sheet = _sheet(gray)
        image = shrink(sheet.cut(gray), LONG_SIDE)
        on_page = sheet.reframed(size_of(gray), page.size)

        def turned(degrees: int) -> "Layout":
            upright = turn(image, degrees)
            return cls(upright, Placement(on_page, degrees, size_of(upright)), text)

        lying = turned(0)
        if reads_upright(text):
            return lying
        # The network knows letters better than receipts or sparse pages, so OCR has the last word.
        suspected = {upright_turn(image) % 360} - {0}
        if lying._seems_sideways():
            suspected = {90, 270}
        elif sum(line.footing for line in lying._scanned) < -FOOTING_NOISE:
            suspected.add(180)
        candidates = [lying, *map(turned, sorted(suspected))]
        if not suspected:
            return lying
        return max(candidates, key=lambda one: one._legibility() + UPRIGHT_LEAD * (one is lying))

    @property
    def size(self) -> Size:
        return self.placement.size

    @cached_property
    def ink(self) -> Ink:
        return print_mask(self.image)

    @cached_property
    def typed(self) -> list[Line]:
        """The text layer's lines."""
        return typed_lines([Text(r.words, self.placement.from_page(r.box)) for r in self.text])

    @cached_property
    def lines(self) -> list[Line]:
        """The text layer's lines, and the print that it lacks, as in a pictured letterhead."""
        if not self.text:
            return self._scanned
        rest = self.ink.copy()
        for line in self.typed:
            line.box.grown(2, 2).cut(rest)[:] = 0
        return sorted([*self.typed, *scanned_lines(self.image, rest)], key=lambda line: line.box.y)

    def letterhead_logo(self, marks: Sequence[MarkRecord]) -> MarkRecord | None:
        """The clearest logo at the top, however doubtful."""
        for record in sorted(marks, key=lambda record: -record.mark.score):
            kind, box = record.mark.kind, record.mark.box
            if kind == "logo" and self.placement.is_at_top(box) and not self.is_qr_code(box):
                return record
        return None

    def is_qr_code(self, box: Box) -> bool:
        """Whether a box in the page's frame holds one. They all look like one logo."""
        box = self.placement.from_page(box)
        crop = box.grown(box.w / 4, box.h / 4).cut(self.image)
        is_square = crop.size and max(box.w, box.h) < 1.3 * min(box.w, box.h)
        return bool(is_square and cv2.QRCodeDetectorAruco().detect(fit(crop, QR_SIDE))[0])

    @cached_property
    def _scanned(self) -> list[Line]:
        return scanned_lines(self.image, self.ink)

    def _seems_sideways(self) -> bool:
        """Print has more narrow gaps along its lines than across them."""
        along, across = (
            cv2.countNonZero(cv2.morphologyEx(self.ink, cv2.MORPH_CLOSE, np.ones(shape, np.uint8)))
            for shape in ((1, 5), (5, 1))
        )
        return across > along

    def _legibility(self) -> float:
        """How sure OCR is of two lines of ordinary length."""
        lines = sorted(self._scanned, key=lambda line: abs(line.length - 20))
        return sum(line.read().confidence for line in lines[:2] if line.length >= 5)


def reads_upright(text: Sequence[Text]) -> bool:
    """Whether a text layer has a few lines, which lie level and follow each other downwards."""
    boxes = [run.box for run in text if len(run.words) > 3]
    level = sum(box.w > box.h for box in boxes)
    steps = np.sign(np.diff([box.y // 8 for box in boxes]))
    return len(boxes) >= 3 and level > len(boxes) / 2 and bool(steps.sum() >= 0)


def _sheet(page: Gray) -> Box:
    """The largest bright patch if the picture's edge is dark, or else the whole picture."""
    small = shrink(page, THUMBNAIL_SIDE)
    bright = (small > 0.55 * quantile(small, 1 - SMALLEST_SHEET / 2)).view(np.uint8)
    whole = Box(0, 0, *size_of(page))
    if 1 - rim(bright).mean() < DARK_RIM or not bright.any():
        return whole
    patches = cv2.connectedComponentsWithStats(bright)[2][1:]
    # A dark banner or rule may part a sheet, so every large patch belongs to it.
    large = patches[patches[:, 4] >= SMALLEST_SHEET * small.size, :4]
    if not len(large):
        return whole
    corners = (*large[:, :2].min(axis=0), *(large[:, :2] + large[:, 2:]).max(axis=0))
    sheet = Box.between(corners).grown(-1, -1).reframed(size_of(small), size_of(page))
    return sheet if sheet.area else whole

"""The text that a PDF's page carries."""

from collections.abc import Callable, Sequence
from functools import cache

import pypdfium2 as pdfium

from inkdex.marks import Box
from inkdex.reading.page import BoxFilter, Text


class TextLayer:
    """A run's words are fetched only when wanted, since PDFium searches the whole page for them."""

    def __init__(
        self, page: pdfium.PdfPage, to_boxes: Callable[[Sequence[Sequence[float]]], list[Box]]
    ) -> None:
        layer = page.get_textpage()  # it is closed with its page
        rectangles = [layer.get_rect(run) for run in range(layer.count_rects())]
        self._places = [*zip(rectangles, to_boxes(rectangles), strict=True)]
        self._words_in = cache(layer.get_text_bounded)

    def runs(self, wanted: BoxFilter | None) -> list[Text]:
        return [
            Text(self._words_in(*edges), box)
            for edges, box in self._places
            if wanted is None or wanted(box)
        ]

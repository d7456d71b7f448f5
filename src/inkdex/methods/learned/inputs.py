"""What the two networks are shown. Training prepares its pictures with the same functions."""

import cv2

from inkdex.methods.ink import extent
from inkdex.pixels import Gray, Ink, quantile, resize

PAGE_SIDE = 768  # pixels on a page's long side, as the detector sees it
STRIDE = 16  # pixels of that page for each cell of the detector's output
FRAME = (192, 96)  # width and height that a mark is stretched to for the embedder


def page_ink(page: Gray) -> Ink:
    """Invert a reduced page, and take the tint out of its paper."""
    paper = max(quantile(page[::4, ::4], 0.8), 96)
    return cv2.bitwise_not(cv2.convertScaleAbs(page, alpha=255 / paper))


def framed(ink: Ink) -> Ink:
    """Trim a mark and stretch it to the embedder's frame."""
    return resize(extent(ink).cut(ink), *FRAME)

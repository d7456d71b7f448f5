"""What the two networks are shown. Training prepares its pictures with the same functions."""

import cv2
import numpy as np

from inkdex.pixels import VISIBLE_INK, Gray, Ink, quantile, resize

PAGE_SIDE = 768  # pixels on a page's long side, as the detector sees it
STRIDE = 16  # pixels of that page for each cell of the detector's output
FRAME = (192, 96)  # width and height that a mark is stretched to for the embedder
STRAY_INK = 0.004  # share of a mark's ink that each side may lose, so that specks set no edge


def page_ink(page: Gray) -> Ink:
    """Invert a reduced page, and take the tint out of its paper."""
    paper = max(quantile(page[::4, ::4], 0.8), 96)
    return cv2.bitwise_not(cv2.convertScaleAbs(page, alpha=255 / paper))


def extent(ink: Ink) -> tuple[slice, slice]:
    """The rows and the columns that hold all but the stray ink."""
    visible = cv2.threshold(ink, VISIBLE_INK, 1, cv2.THRESH_BINARY)[1]
    spans = []
    for axis in (1, 0):
        mass = cv2.reduce(visible, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel().cumsum()
        first, last = np.searchsorted(mass, mass[-1] * np.array([STRAY_INK, 1 - STRAY_INK]))
        spans.append(slice(int(first), int(last) + 1) if mass[-1] else slice(0, len(mass)))
    return spans[0], spans[1]


def framed(ink: Ink) -> Ink:
    """Trim a mark and stretch it to the embedder's frame."""
    return resize(ink[extent(ink)], *FRAME)

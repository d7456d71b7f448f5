"""What the networks are shown. Training prepares its pictures with the same functions."""

import cv2
import numpy as np

from inkdex.marks import size_of
from inkdex.methods.ink import extent
from inkdex.pixels import Gray, Ink, Pixels, quantile, resize

PAGE_SIDE = 768  # pixels on a page's long side, as the detector sees it
STRIDE = 16  # pixels of that page for each cell of the detector's output
FRAME = (192, 96)  # width and height that a mark is stretched to for the embedder


def page_ink(page: Gray) -> Ink:
    """Invert a reduced page, and take the tint out of its paper."""
    paper = max(quantile(page[::4, ::4], 0.8), 96)
    return cv2.bitwise_not(cv2.convertScaleAbs(page, alpha=255 / paper))


def page_chroma(page: Pixels) -> Pixels:
    """The red and blue differences (int8) from the paper's tint, at half the resolution."""
    width, height = (max(1, side // 2) for side in size_of(page))
    if page.ndim == 2:
        return np.zeros((height, width, 2), np.int8)
    colours = cv2.cvtColor(resize(page, width, height), cv2.COLOR_RGB2YCrCb)
    luma, *differences = cv2.split(colours)
    bright = luma[::4, ::4] >= quantile(luma[::4, ::4], 0.6)
    tints = [float(np.median(plane[::4, ::4][bright])) for plane in differences]
    return cv2.subtract(cv2.merge(differences), (*tints, 0, 0), dtype=cv2.CV_8S)


def framed(ink: Ink) -> Ink:
    """Trim a mark and stretch it to the embedder's frame."""
    return resize(extent(ink).cut(ink), *FRAME)

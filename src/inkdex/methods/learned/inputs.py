"""What the networks are shown. Training prepares its pictures with the same functions."""

import cv2
import numpy as np

from inkdex.marks import Box, Size, size_of
from inkdex.methods.ink import extent
from inkdex.pixels import Floats, Gray, Ink, Pixels, quantile, resize

PAGE_SIDE = 768  # pixels on a page's long side, as the detector sees it
STRIDE = 16  # pixels of that page for each cell of the detector's output
TILE = 64  # pixels; the detector halves its input six times
FRAME = (192, 96)  # width and height that a mark is stretched to for the embedder


def page_ink(page: Gray) -> Ink:
    """Invert a reduced page, and take the tint out of its paper."""
    paper = max(quantile(page[::4, ::4], 0.8), 96)
    return cv2.bitwise_not(cv2.convertScaleAbs(page, alpha=255 / paper))


def page_chroma(page: Pixels) -> Pixels:
    """The red and blue differences (int8) from the paper's tint, at half the resolution."""
    width, height = ((side + 1) // 2 for side in size_of(page))
    if page.ndim == 2:
        return np.zeros((height, width, 2), np.int8)
    colours = cv2.cvtColor(resize(page, width, height), cv2.COLOR_RGB2YCrCb)
    luma, *differences = cv2.split(colours)
    bright = luma[::4, ::4] >= quantile(luma[::4, ::4], 0.6)
    tints = [float(np.median(plane[::4, ::4][bright])) for plane in differences]
    return np.asarray(cv2.subtract(cv2.merge(differences), np.array([tints]), dtype=cv2.CV_8S))


def padded(planes: Pixels, multiple: int) -> Floats:
    """(height, width) or (height, width, channels) as a batch of one, with sides rounded up."""
    planes = np.atleast_3d(planes).transpose(2, 0, 1)
    channels, height, width = planes.shape
    shape = 1, channels, height + -height % multiple, width + -width % multiple
    batch = np.zeros(shape, np.float32)
    batch[0, :, :height, :width] = planes
    return batch


def framed(ink: Ink) -> Ink:
    """Trim a mark and stretch it to the embedder's frame."""
    return resize(extent(ink).cut(ink), *FRAME)


def box_plane(box: Box, size: Size) -> Ink:
    """Which signature the segmenter is asked for: its box, on a quarter of a picture's size."""
    plane = np.zeros((size[1] // 4, size[0] // 4), np.uint8)
    box.reframed(size, size_of(plane)).cut(plane)[:] = 1
    return plane

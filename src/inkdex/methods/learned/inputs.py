"""What the networks are shown. Training prepares its pictures with the same functions."""

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.methods.ink import extent
from inkdex.pixels import Floats, Gray, Ink, Pixels, quantile, resize, to_gray

PAGE_SIDE = 768  # pixels on a page's long side, as the detector sees it
STRIDE = 16  # pixels of that page for each cell of the detector's output
TILE = 64  # pixels; the detector halves its input six times
FRAME = (192, 96)  # width and height that a mark is stretched to for the embedder
SIGNATURE_SIDE = 104  # pixels, as the geometric mean of a box's sides, for the segmenter
LONGEST_SIGNATURE = 400  # pixels there
REACH, LEAST_REACH = 0.28, 40  # round that box: a share of its sides, and pixels
WINDOW_TILE = 32  # pixels; the segmenter halves its input five times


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


def window_round(box: Box) -> Box:
    """What the segmenter sees of the surroundings of a box that is at its scale."""
    wanted = (side + 2 * max(REACH * side, LEAST_REACH) for side in (box.w, box.h))
    w, h = (WINDOW_TILE * round(side / WINDOW_TILE) for side in wanted)
    return Box(box.x - (w - box.w) // 4 * 2, box.y - (h - box.h) // 4 * 2, w, h)


def segmenter_planes(picture: Pixels, box: Box) -> tuple[Box, list[Pixels]]:
    """The window on the picture, and its ink, its chroma and a mask of the box within it."""
    scale = min(SIGNATURE_SIDE / box.area**0.5, LONGEST_SIGNATURE / max(box.w, box.h))
    scale = 1 if abs(scale - 1) < 0.02 else scale
    scaled = Box(0, 0, max(1, round(box.w * scale)), max(1, round(box.h * scale)))
    frame = window_round(scaled)
    window = Box.between(np.divide(frame.corners, scale)).moved(box.x, box.y)
    seen = (window & Box(0, 0, *size_of(picture))).moved(-window.x, -window.y)
    half = seen.reframed((window.w, window.h), (frame.w // 2, frame.h // 2))
    full = Box(2 * half.x, 2 * half.y, 2 * max(1, half.w), 2 * max(1, half.h))
    part = resize(window.cut(picture), full.w, full.h)
    ink = np.zeros((frame.h, frame.w), np.uint8)
    chroma = np.zeros((frame.h // 2, frame.w // 2, 2), np.int8)
    asked = np.zeros((frame.h // 4, frame.w // 4), np.uint8)
    full.cut(ink)[:] = page_ink(to_gray(part))
    half.cut(chroma)[:] = page_chroma(part)
    scaled.moved(-frame.x, -frame.y).reframed(size_of(ink), size_of(asked)).cut(asked)[:] = 1
    return window, [ink, chroma, asked]


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))

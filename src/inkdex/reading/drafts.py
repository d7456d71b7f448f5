"""What a draft page may leave out, so that it is cheaper to decode and to search."""

import cv2
import numpy as np

from inkdex.marks import Size
from inkdex.pixels import Pixels

DRAFT_SIDE = 1600  # pixels that a reduced page keeps on its long side; about 140 dpi
DRAFT_WIDTH = 800  # pixels that it keeps on its short side, which matters on a long receipt
MOST_REDUCED = 2.5  # times; a very large picture may be a large sheet with small print
ROW_STEP = 8  # rows between those that are tested for colour; every mark is taller


def draft_size(full: Size) -> Size:
    share = min(1, max(DRAFT_SIDE / max(full), DRAFT_WIDTH / min(full), 1 / MOST_REDUCED))
    return max(1, round(full[0] * share)), max(1, round(full[1] * share))


def gray_if_colourless(image: Pixels) -> Pixels:
    """One channel of an image whose colours are all equal, or else the image."""
    if image.ndim == 2:
        return image
    rows = image[::ROW_STEP]
    if all(np.array_equal(rows[..., 0], rows[..., channel]) for channel in (1, 2)):
        return cv2.extractChannel(image, 1)
    return image

"""Array types and the few pixel operations that every layer shares."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""uint8, (height, width) or (height, width, 3) in RGB order, with white paper."""
Gray = NDArray[Any]
"""uint8, (height, width), with white paper."""
Ink = NDArray[Any]
"""uint8, (height, width): 0 is bare paper and 255 is full ink, so that padding is paper."""
Floats = NDArray[Any]
"""float32 of any shape."""

VISIBLE_INK = 64  # of 255; paper grain and JPEG ringing stay below it


def to_gray(image: Pixels) -> Gray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def to_rgb(image: Pixels) -> Pixels:
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


def resize(image: Pixels, width: int, height: int) -> Pixels:
    """Resize without aliasing.

    Halving has a vectorised path in OpenCV that is about ten times as fast as its general area
    filter, so halve while that is possible and interpolate the rest.
    """
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * rows, : 2 * columns]
        image = cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)
    if image.shape[1] >= 2 * width or image.shape[0] >= 2 * height:
        narrowed = min(width, image.shape[1]), min(height, image.shape[0])
        image = cv2.resize(image, narrowed, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def rescale(image: Pixels, factor: float) -> Pixels:
    height, width = image.shape[:2]
    return resize(image, max(1, round(width * factor)), max(1, round(height * factor)))


def fit(image: Pixels, side: float) -> Pixels:
    """Scale up or down until the long side has `side` pixels."""
    return rescale(image, side / max(image.shape[:2]))


def shrink(image: Pixels, side: float) -> Pixels:
    """Like `fit`, but never enlarge."""
    return fit(image, side) if max(image.shape[:2]) > side else image


def rim(image: Pixels) -> Pixels:
    """The pixels along the four edges."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def trim(ink: Ink) -> Ink:
    """Cut off the bare margin. Bare paper comes back whole."""
    x, y, w, h = cv2.boundingRect((to_gray(ink) > VISIBLE_INK).view(np.uint8))
    return ink[y : y + h, x : x + w] if w else ink


def turn(ink: Ink, degrees: float) -> Ink:
    """Rotate anticlockwise, on a canvas that grows to hold the corners."""
    if degrees % 90 == 0:
        return np.ascontiguousarray(np.rot90(ink, int(degrees // 90)))
    height, width = ink.shape[:2]
    move = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    size = np.ceil(np.abs(move[:, :2]) @ (width, height))
    move[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(ink, move, (int(size[0]), int(size[1])))


def to_png(picture: Pixels) -> bytes:
    return cv2.imencode(".png", _swap_red_and_blue(picture))[1].tobytes()


def from_png(png: bytes) -> Pixels:
    return _swap_red_and_blue(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_ANYCOLOR))


def _swap_red_and_blue(image: Any) -> Pixels:
    """OpenCV's codecs keep colours in BGR order."""
    return np.asarray(image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR))


def quantile(image: Gray, share: float) -> int:
    """The gray level below which `share` of the pixels lie."""
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).ravel().cumsum()
    return int(np.searchsorted(counts, share * counts[-1]))


def unit(rows: Floats) -> Floats:
    """Each row scaled to length 1. A row of zeros stays."""
    return np.asarray(rows * (1 / np.sqrt(np.vecdot(rows, rows)).clip(1e-9))[..., None])

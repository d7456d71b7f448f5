"""Separates a mark's ink from its paper, and measures its extent and tilt."""

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.pixels import VISIBLE_INK, Gray, Ink, Pixels, quantile, resize, rim, shrink, to_gray

LIGHT_GRID = 24  # cells along each side on which the light is estimated
DEEPEST_SHADOW = 0.6  # of the paper's brightness; anything darker is ink
FAINTEST_INK = 20  # gray levels below the paper; less is grain
GRAIN = 0.1  # share of the ink's contrast that is cleared as grain
STRAY_INK = 0.004  # share of a mark's ink that each side may lose, so that specks set no edge
GRAY_STEP = 85  # between the four grays of a stored picture
CHROMA_STEP = 32  # of Cr and Cb in a stored picture; tinted paper and JPEG fringes round to gray
CHROMA_SIDE = 48  # pixels on the long side at which a stored picture's colour is sampled
COLOURED_INK = 0.6  # strength of coloured ink in a stored picture, as black can hold no colour
CHROMA_TO_RGB = np.array([[1.403, -0.714, 0], [0, -0.344, 1.773]], np.float32)  # ITU-R BT.601
MOST_POINTS = 1200  # ink pixels sampled to find a tilt


def normalise_background(crop: Gray) -> Ink:
    """Even out tint and shadow, and bring the ink to full strength. A blank crop gives zeros."""
    paper = quantile(crop, 0.97)
    cells = cv2.dilate(resize(crop, 2 * LIGHT_GRID, 2 * LIGHT_GRID), np.ones((3, 3), np.uint8))[
        ::2, ::2
    ]
    light = cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    light = np.where(light < DEEPEST_SHADOW * paper, paper, light).astype(np.uint8)
    light = cv2.resize(cv2.blur(light, (3, 3)), size_of(crop))
    ink = cv2.bitwise_not(cv2.divide(crop, np.maximum(light, 1), scale=255))
    strength = quantile(ink, 0.997)
    if strength < FAINTEST_INK or paper == 0:
        return np.zeros_like(crop)
    gain = 255 / (strength * (1 - GRAIN))
    return cv2.addWeighted(ink, gain, ink, 0, -GRAIN * strength * gain)


def posterised(ink: Ink) -> Ink:
    """In four grays, which pack into far fewer bytes and embed as well."""
    return cv2.LUT(ink, (np.round(np.arange(256) / GRAY_STEP) * GRAY_STEP).astype(np.uint8))


def picture_of(ink: Ink, crop: Pixels) -> Pixels:
    """Ink on white paper, in a few of its crop's colours. Black ink gives a gray picture."""
    if crop.ndim == 2:
        return 255 - ink
    weights = shrink(ink, CHROMA_SIDE)[..., None] / np.float32(255)
    inked = cv2.multiply(
        cv2.cvtColor(crop, cv2.COLOR_RGB2YCrCb), cv2.merge([ink] * 3), scale=1 / 255
    )
    mean = shrink(inked, CHROMA_SIDE)[..., 1:] / weights.clip(0.01)
    steps = np.round((mean - 128) / CHROMA_STEP) * (weights > 0.1)
    if not steps.any():
        return 255 - ink
    chroma = cv2.resize(CHROMA_STEP * steps, size_of(ink), interpolation=cv2.INTER_NEAREST)
    tint = chroma @ CHROMA_TO_RGB
    gray = 255 - COLOURED_INK * ink[..., None]
    # Weaken a tint that would overflow a channel, since clipping would change the gray.
    room = np.where(tint > 0, 255 - gray, gray) / np.abs(tint).clip(1e-6)
    return np.asarray((gray + tint * room.min(axis=2, keepdims=True).clip(max=1)).round(), np.uint8)


def ink_of(picture: Pixels) -> Ink:
    """Undo `picture_of`."""
    ink = 255 - to_gray(picture)
    return ink if picture.ndim == 2 else cv2.convertScaleAbs(ink, alpha=1 / COLOURED_INK)


def extent(ink: Ink) -> Box:
    """The box that holds all but the stray ink."""
    visible = cv2.threshold(ink, VISIBLE_INK, 1, cv2.THRESH_BINARY)[1]
    spans = []
    for axis in (0, 1):
        mass = cv2.reduce(visible, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel().cumsum()
        if not mass[-1]:
            return Box(0, 0, *size_of(ink))
        spans.append(np.searchsorted(mass, mass[-1] * np.array([STRAY_INK, 1 - STRAY_INK])))
    (left, right), (top, bottom) = spans
    return Box.between((left, top, right + 1, bottom + 1))


def is_dark_around(crop: Gray) -> bool:
    """Whether the rim is dark and the mark lighter, as on a banner or a dark screen."""
    edge = rim(crop)
    middle = (quantile(crop, 0.02) + quantile(crop, 0.99)) / 2
    return bool(np.mean(edge < middle) > 0.8 and np.median(edge) < 0.65 * quantile(crop, 0.99))


def ink_on_page(page: Pixels, box: Box, reach: Box, side: int) -> Ink:
    """The ink within `reach`, at most `side` pixels long, of a mark that may be light on dark."""
    crop, ring = shrink(to_gray(reach.cut(page)), side), max(page.shape) / 130
    on_dark = is_dark_around(crop) and is_dark_around(
        shrink(to_gray(box.grown(ring, ring).cut(page)), 96)
    )
    return normalise_background(255 - crop if on_dark else crop)


def without_intruders(ink: Ink, mark: Box) -> Ink:
    """Drop the blobs that reach the crop's edge and have their centre outside the mark's box."""
    _, found, _, centres = cv2.connectedComponentsWithStats((ink > VISIBLE_INK).view(np.uint8))
    labels = np.asarray(found, np.intp)
    kept = np.ones(len(centres), bool)
    kept[rim(labels)] = False
    kept |= np.all((centres >= mark.corners[:2]) & (centres <= mark.corners[2:]), axis=1)
    kept[0] = True
    return np.asarray(ink * kept[labels])


def tilt(ink: Ink) -> float:
    """Degrees to turn anticlockwise, -45 to 45, for lines and edges to lie along the axes.

    That is the angle at which the ink's row and column profiles have the sharpest steps.
    """
    points = cv2.findNonZero((shrink(ink, 160) > VISIBLE_INK).view(np.uint8))
    if points is None:
        return 0.0
    rng = np.random.default_rng(0)
    spots = points.reshape(-1, 2)[:: 1 + len(points) // MOST_POINTS]
    # Jitter, or the pixel grid itself would make 0 and 45 degrees the sharpest.
    places = ((spots + rng.random(spots.shape)) @ (1, 1j)).astype(np.complex64)

    def sharpest(angles: np.ndarray) -> float:
        turned = np.exp(-1j * np.radians(angles)).astype(np.complex64)[:, None] * places
        bins = (np.concatenate([turned.real, turned.imag]) * 0.5 + 128).astype(np.intp)
        bins += 256 * np.arange(len(bins))[:, None]
        profiles = np.bincount(bins.ravel(), minlength=256 * len(bins)).reshape(2, len(angles), 256)
        return float(angles[(np.diff(profiles) ** 2).sum(axis=(0, 2)).argmax()])

    return sharpest(sharpest(np.arange(-45, 45, 3)) + np.arange(-2, 2.5, 0.5))


lift = normalise_background

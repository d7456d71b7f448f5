"""Separates a mark's ink from its paper, and measures its extent and tilt."""

import cv2
import numpy as np

from inkdex.marks import Box, Kind, size_of
from inkdex.pixels import VISIBLE_INK, Gray, Ink, Pixels, quantile, resize, rim, shrink, to_gray

LIGHT_GRID = 24  # cells along each side on which the light is estimated
DEEPEST_SHADOW = 0.6  # of the paper's brightness; anything darker is ink
FAINTEST_INK = 20  # gray levels below the paper; less is grain
GRAIN = 0.1  # share of the ink's contrast that is cleared as grain
STRAY_INK = 0.004  # share of a mark's ink that each side may lose, so that specks set no edge
GRAY_STEP = 85  # between the four grays of a stored picture
MIN_DARKNESS = 0.06  # share of the paper's brightness that ink absorbs, at the least
MIN_SATURATION = 0.06  # distance from gray in `CHROMA`'s plane; black ink stays below it
CHROMA = np.array([[1, -1, 0], [0.58, 0.58, -1.15]])  # RGB to a plane normal to gray
MOST_POINTS = 800  # ink pixels sampled to find a tilt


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


def gray_for(crop: Pixels, kind: Kind | None) -> Gray:
    return dominant_ink(crop) if kind == "stamp" else to_gray(crop)


def dominant_ink(crop: Pixels) -> Gray:
    """A stamp without the print and pen strokes that cross it in other colours.

    A picture whose ink is mostly black is only made gray.
    """
    if crop.ndim == 2:
        return crop
    paper = [quantile(channel, 0.85) + 1 for channel in cv2.split(crop[::4, ::4])]
    absorbed = cv2.LUT(crop, (1 - np.arange(256)[None, :, None] / paper).clip(0).astype(np.float32))
    darkness = cv2.transform(absorbed, np.full((1, 3), 1 / 3))
    chroma = cv2.blur(cv2.transform(absorbed, CHROMA), (3, 3)).view(np.complex64)[..., 0]
    hues = chroma * (1 / (3 * cv2.blur(darkness, (3, 3)) + 0.03))
    inked = hues[::2, ::2][darkness[::2, ::2] > MIN_DARKNESS]
    hue = complex(np.median(inked.real), np.median(inked.imag)) if len(inked) else 0
    if abs(hue) < MIN_SATURATION:
        return to_gray(crop)
    relative = hues * (1 / hue)  # 1 for the stamp's own ink, 0 for black
    share = ((relative.real - 0.3) / 0.3).clip(0, 1) * ((1 - abs(relative.imag)) / 0.4).clip(0, 1)
    own = cv2.convertScaleAbs(darkness * share, alpha=255)
    if not len(strong := own[own > 255 * MIN_DARKNESS]):
        return to_gray(crop)
    return np.asarray(255 - cv2.convertScaleAbs(own, alpha=255 / quantile(strong, 0.8)))


def stored_picture(ink: Ink) -> Gray:
    """Dark on white in four grays, which pack into far fewer bytes and embed as well."""
    return cv2.LUT(ink, (255 - np.round(np.arange(256) / GRAY_STEP) * GRAY_STEP).astype(np.uint8))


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


def ink_on_page(page: Pixels, box: Box, reach: Box, side: int, kind: Kind | None = None) -> Ink:
    """The ink within `reach`, at most `side` pixels long, of a mark that may be light on dark."""
    crop, ring = gray_for(shrink(reach.cut(page), side), kind), max(page.shape) / 130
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

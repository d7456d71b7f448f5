"""32 bits for each cell of a 4x8 grid: 12 of gradient, 12 of structure and 8 of concavity."""

import cv2
import numpy as np

from inkdex.pixels import Floats, Ink

ROWS, COLUMNS = 4, 8
BITS = ROWS * COLUMNS * 32
DIRECTIONS = 12  # of 30 degrees each, clockwise from the right as y runs down
LONG_RUN = 11  # pixels of a large stroke
# A bit is set where its pixels make up this share of the cell's edge pixels, or of its area.
GRADIENT_SHARE, STRUCTURE_SHARE = 0.07, 0.06
DENSITY_SHARE, STROKE_SHARE, CONCAVITY_SHARE = 0.15, 0.03, 0.08
Step = tuple[int, int]
# Two neighbours, as (down, right), and the gradient directions that each must have.
RULES: list[tuple[Step, tuple[int, ...], Step, tuple[int, ...]]] = [
    ((0, 1), (2, 3, 4), (0, -1), (2, 3, 4)),  # the two edges of a horizontal line
    ((0, 1), (8, 9, 10), (0, -1), (8, 9, 10)),
    ((1, 0), (5, 6, 7), (-1, 0), (5, 6, 7)),  # of a vertical one
    ((1, 0), (11, 0, 1), (-1, 0), (11, 0, 1)),
    ((-1, 1), (1, 2), (1, -1), (1, 2)),  # of a rising one
    ((-1, 1), (7, 8), (1, -1), (7, 8)),
    ((1, 1), (4, 5), (-1, -1), (4, 5)),  # of a falling one
    ((1, 1), (10, 11), (-1, -1), (10, 11)),
    ((0, 1), (2, 3, 4), (1, 0), (11, 0, 1)),  # the four corners
    ((0, -1), (2, 3, 4), (1, 0), (5, 6, 7)),
    ((0, 1), (8, 9, 10), (-1, 0), (11, 0, 1)),
    ((0, -1), (8, 9, 10), (-1, 0), (5, 6, 7)),
]


def gsc_bits(binary: Ink) -> Floats:
    """BITS booleans, as (32, ROWS, COLUMNS) flattened."""
    x, y, w, h = cv2.boundingRect(binary)
    if not w:
        return np.zeros(BITS, bool)
    ink = np.pad(binary[y : y + h, x : x + w], 2)
    direction = directions(ink)
    maps = [direction == d for d in range(DIRECTIONS)] + structure(direction) + concavity(ink)
    rows, columns = grid_lines(ink.sum(axis=1), ROWS), grid_lines(ink.sum(axis=0), COLUMNS)

    def counts(where: Floats) -> Floats:
        totals = cv2.integral(where.view(np.uint8))[np.ix_(rows, columns)]
        return np.asarray(np.diff(np.diff(totals, axis=0), axis=1))

    edges, areas = counts(direction >= 0), np.outer(np.diff(rows), np.diff(columns))
    limits = [GRADIENT_SHARE * edges] * 12 + [STRUCTURE_SHARE * edges] * 12
    limits += [DENSITY_SHARE * areas] + [STROKE_SHARE * areas] * 2 + [CONCAVITY_SHARE * areas] * 5
    return np.ravel([counts(where) > limit for where, limit in zip(maps, limits, strict=True)])


def grid_lines(profile: Floats, parts: int) -> Floats:
    """The edges of so many strips that hold equal ink."""
    mass = np.cumsum(profile)
    return np.array(
        [0, *np.searchsorted(mass, mass[-1] * np.arange(1, parts) / parts) + 1, len(mass)]
    )


def directions(ink: Ink) -> Floats:
    """Which way the ink increases at each pixel, or -1 away from any edge."""
    soft = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1)
    strength, angle = cv2.cartToPolar(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1))
    return np.where(
        strength > 0.5, np.round(angle * DIRECTIONS / (2 * np.pi)) % DIRECTIONS, -1
    ).astype(np.int8)


def structure(direction: Floats) -> list[Floats]:
    padded, (height, width) = (
        np.pad(direction, 1, constant_values=-1).view(np.uint8),
        direction.shape,
    )

    def has(step: Step, wanted: tuple[int, ...]) -> Floats:
        table = np.zeros(256, np.uint8)
        table[list(wanted)] = 1
        return cv2.LUT(padded[1 + step[0] :, 1 + step[1] :][:height, :width], table)

    return [has(a, first) & has(b, second) for a, first, b, second in RULES]


def concavity(ink: Ink) -> list[Floats]:
    """Ink; long horizontal and vertical strokes; paper open only up, down, left, right; holes."""
    strokes = [
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((1, LONG_RUN), (LONG_RUN, 1))
    ]
    # Whether a ray from each pixel meets ink, going up, down, left and right.
    meets = [
        np.flip(np.maximum.accumulate(np.flip(ink, flip), axis), flip)
        for axis, flip in ((0, ()), (0, 0), (1, ()), (1, 1))
    ]
    walls = np.sum(meets, axis=0, dtype=np.uint8)
    return [ink, *strokes, *((walls == 3) & (ray == 0) for ray in meets), (walls == 4) & (ink == 0)]

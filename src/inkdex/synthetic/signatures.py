"""Generated signatures: a pen that oscillates as it moves to the right."""

import numpy as np
from numpy.random import Generator

from inkdex.pixels import Floats, Ink, trim
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import pick

X_HEIGHT = 14  # pixels of a small letter
STEPS = 12  # points drawn for each stroke of the pen


def signature(style: Generator, rng: Generator) -> Ink:
    """Draw a signature. Equal `style` with different `rng` gives names in one hand."""
    slant, spread = style.uniform(-0.15, 0.8), style.uniform(0.5, 1.2)
    lengths = pick(style, [(4, 7), (0, 0, 7), (5, 0, 6), (0, 8), (8,), (2, 3)])
    words = [scrawl(rng, length, slant, spread) for length in lengths]
    return flourished(rng, drawing.row(words, style.integers(-10, 10), 0.6))


def scrawl(rng: Generator, letters: int, slant: float, spread: float) -> Ink:
    """One word: a capital, then about so many small letters in the same stroke."""
    x, turns = 0.0, []
    for _ in range(rng.integers(4, 8)):
        x += rng.uniform(0, 0.45)
        turns.append(
            (x + rng.uniform(-1.1, 1.1), pick(rng, [0, 0, 1.5, 3, 3.5]) + rng.normal(0, 0.4))
        )
    x += 0.7
    for _ in range(rng.integers(letters // 2, letters + 2) if letters else 0):
        reach = pick(rng, [1, 1, 1, 0.6, 0.4, 2.8, 2.4, -2]) * rng.uniform(0.8, 1.2)
        loop = pick(rng, [0, 0, 0.3, -0.2]) * max(1, abs(reach) / 1.5)
        if reach < 0:
            turns.append((x, 0.8))
        turns += [(x + loop + 0.1, reach * 0.8), (x - loop, reach), (x + 0.2, rng.normal(0, 0.15))]
        x += spread * rng.uniform(0.6, 1.4)
    turns.append((x + rng.exponential(0.8), rng.uniform(-0.3, 1)))
    return _penned(np.array(turns) @ [[1, 0], [slant, -1]] * X_HEIGHT)


def flourished(rng: Generator, name: Ink) -> Ink:
    """Sometimes add a long sweep under or through a name."""
    if rng.random() > 0.3:
        return name
    height, width = name.shape
    sweep = _penned(rng.uniform(0, (width, height * rng.uniform(0.2, 1)), (rng.integers(3, 6), 2)))
    canvas = np.pad(name, ((0, height), (0, width // 4)))
    drawing.lay(canvas, sweep, rng.uniform(0, width / 3), rng.uniform(0.2, 0.8) * height)
    return trim(canvas)


def _penned(turns: Floats) -> Ink:
    """Draw the quadratic B-spline that (n, 2) turning points control."""
    points = np.repeat(turns, STEPS, axis=0)
    points = np.pad(points, ((STEPS, STEPS), (0, 0)), mode="edge")
    window = np.bartlett(2 * STEPS + 1) / STEPS
    path = np.column_stack([np.convolve(axis, window, "valid") for axis in points.T])
    path -= path.min(axis=0) - 3
    canvas = np.zeros(path.max(axis=0)[::-1].astype(int) + 4, np.uint8)
    drawing.stroke(canvas, path, 1)
    return canvas

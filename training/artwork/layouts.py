"""Today's pages with no marks on them: letters, forms, reports and certificates."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Pixels, fit
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import Supplies, pick
from training.artwork import colour, figures

WIDTH, HEIGHT = 1150, 1540  # pixels; twice the detector's scale


def layout(rng: Generator, supplies: Supplies) -> Pixels:
    width, height = (HEIGHT, WIDTH) if rng.random() < 0.2 else (WIDTH, HEIGHT)
    page, margin = colour.blank(height, width), int(rng.integers(50, 160))
    certificate = rng.random() < 0.25
    if certificate:
        _ornament(rng, page)
    elif rng.random() < 0.3:
        for top in (0, height - 50)[: rng.integers(1, 3)]:
            page[top : top + rng.integers(12, 90)] = colour.strong(rng)
    font, size = pick(rng, supplies.text_fonts), rng.uniform(15, 26)
    y, end, room = rng.uniform(70, 260), height * rng.uniform(0.5, 0.95), width - 2 * margin
    while y < end:
        sort, centred = rng.random(), certificate or rng.random() < 0.3
        if sort < (0.5 if certificate else 0.2):
            piece = figures.heading(rng, supplies)
        elif sort < 0.7:
            lines = [
                drawing.text(supplies.phrase(rng, 3, 7 if certificate else 22), font, size)
                for _ in range(rng.integers(1, 6))
            ]
            block = drawing.stack(lines, size * 0.45, 0.5 * certificate)
            piece = colour.tinted(block, colour.BLACK)
        elif sort < 0.88:
            piece = figures.table(rng, supplies, room, 12)
        else:
            piece = figures.figure(rng, supplies)
        piece = piece[:, :room]
        colour.imprint(page, piece, margin + centred * (room - piece.shape[1]) / 2, y)
        y += len(piece) + rng.uniform(12, 60)
    return fit(page, 1000)


def _ornament(rng: Generator, page: Pixels) -> None:
    """A certificate's tinted ground of fine waves, and its patterned border."""
    down, across = np.indices(page.shape[:2], np.float32)
    period, tone = rng.uniform(0.08, 0.5), colour.strong(rng)
    waves = np.sin(down * period + rng.uniform(1, 6) * np.sin(across * period / rng.uniform(1, 5)))
    ink = ((waves > 0.5) * rng.uniform(0, 45) + rng.uniform(0, 25)).astype(np.uint8)
    inset, band = int(rng.integers(0, 40)), int(rng.integers(6, 50))
    border = np.zeros_like(ink)
    far = page.shape[1] - inset - band // 2, len(page) - inset - band // 2
    cv2.rectangle(border, (inset + band // 2,) * 2, far, (255,), band)
    pattern = waves * np.sin(across * period + np.sin(down * period)) > rng.uniform(-0.8, 0.2)
    page[:] = colour.tinted(np.maximum(ink, border * pattern), tone)

"""Generated pages of print with no marks on them: letters and invoices."""

import numpy as np
from numpy.random import Generator

from inkdex.pixels import Ink
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import FontFile, Supplies, pick

WIDTH, HEIGHT = 1240, 1654  # pixels, about 150 dpi
HEADER = 300  # pixels at the top that hold only the sender's address
BODY_END = 1200  # pixels; the closing and room for a signature follow


def stationery(rng: Generator, supplies: Supplies) -> Ink:
    """A page of print. Its top left corner and the space below the body stay bare."""
    page = np.zeros((HEIGHT, WIDTH), np.uint8)
    font, size = pick(rng, supplies.text_fonts), int(rng.integers(18, 27))
    left = int(rng.integers(90, 190))
    sender = _block(rng, supplies, pick(rng, supplies.text_fonts), int(rng.integers(14, 22)))
    drawing.lay(page, sender, WIDTH - left - sender.shape[1], rng.uniform(60, 130))
    if rng.random() < 0.4:
        page[HEADER - 20 : HEADER - 20 + rng.integers(1, 6), left:-left] = 255
    y, end = HEADER + rng.uniform(10, 60), rng.uniform(800, BODY_END)
    piece = _block(rng, supplies, font, size)
    while y + len(piece) < end:
        drawing.lay(page, piece, left, y)
        y += len(piece) + rng.uniform(1, 2.5) * size
        section = pick(rng, [_paragraph, _paragraph, _paragraph, _table, _heading])
        piece = section(rng, supplies, font, size)[:, : WIDTH - 2 * left]
    drawing.lay(
        page, drawing.text(supplies.phrase(rng, 1, 2).capitalize() + ",", font, size), left, y
    )
    for column in range(pick(rng, [0, 1, 3])):
        drawing.lay(page, _block(rng, supplies, font, 13), left + column * 340, HEIGHT - 130)
    return page


def _block(rng: Generator, supplies: Supplies, font: FontFile, size: int) -> Ink:
    lines = [supplies.phrase(rng, 1, 3).title()[:26] for _ in range(rng.integers(2, 5))]
    lines.append(f"{rng.integers(10000, 99999)} {supplies.word(rng).title()}")
    return drawing.stack(
        [drawing.text(line, font, size) for line in lines], size / 3, pick(rng, [0, 0, 0.5])
    )


def _paragraph(rng: Generator, supplies: Supplies, font: FontFile, size: int) -> Ink:
    lengths = [16] * rng.integers(1, 6) + [5]
    lines = [drawing.text(supplies.phrase(rng, n, n), font, size) for n in lengths]
    return drawing.stack(lines, size * rng.uniform(0.2, 0.6), 0)


def _heading(rng: Generator, supplies: Supplies, font: FontFile, size: int) -> Ink:
    words = pick(rng, [str.upper, str.title])(supplies.phrase(rng, 1, 4))
    return drawing.text(words, font, size * rng.uniform(1, 1.6), int(rng.integers(2)))


def _table(rng: Generator, supplies: Supplies, font: FontFile, size: int) -> Ink:
    rows, step = int(rng.integers(2, 8)), int(size * 1.6)
    table = np.zeros((rows * step + 1, 850), np.uint8)
    table[::step] = 255
    table[:, [0, 90, 680, 849]] = 255 * rng.integers(2)
    for line in range(rows):
        cells = {
            10: f"{line + 1}",
            100: supplies.phrase(rng, 1, 3),
            700: f"{rng.uniform(1, 900):.2f}",
        }
        for x, words in cells.items():
            drawing.lay(table, drawing.text(words, font, size), x, line * step + size / 3)
    return table

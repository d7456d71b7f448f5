"""Generated stamps, level and freshly inked: round, boxed, text-only, form and picture."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Ink, fit, resize, shrink, trim
from inkdex.synthetic import drawing, logos
from inkdex.synthetic.supplies import Supplies, pick

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]


def stamp(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """Draw a stamp. Equal `style` with different `rng` gives look-alikes in one layout."""
    layouts = [address, address, address, _notice, _notice, _dater, _round, _round, form]
    return trim(pick(style, [*layouts, _pictorial, _pictorial])(style, rng, supplies))


def _framed(style: Generator, piece: Ink, chance: float) -> Ink:
    if style.random() < chance:
        piece = drawing.boxed(piece, int(style.integers(4, 12)), int(style.integers(1, 5)))
        if style.random() < 0.2:
            piece = drawing.boxed(piece, 3, 2)
    return piece


def address(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    font, lines = pick(style, supplies.text_fonts), []
    shared = np.random.default_rng(style.integers(2**32))  # departments share their address
    for line in range(pick(style, [1, 2, 2, 3, 3, 4, 4, 5, 6])):
        source = shared if style.random() < 0.3 and line else rng
        words = supplies.phrase(source, 2, 3).title()[:30]
        words += f" {source.integers(1, 9999)}" * (style.random() < 0.35)
        size, bold = pick(style, [18, 20, 20, 24, 28]), int(style.random() < 0.12)
        lines.append(drawing.text(words, font, size, bold))
    block = drawing.stack(lines, style.integers(2, 10), pick(style, [0.5, 0.5, 0]))
    if style.random() < 0.12:
        block = drawing.row([fit(logos.picture(style, rng, supplies), 60), block], 10)
    return _framed(style, block, 0.25)


def _notice(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    font = pick(style, pick(style, [supplies.text_fonts] * 3 + [supplies.display_fonts]))
    words = pick(style, [str.upper, str.upper, str.title])(supplies.phrase(rng, 1, 2)[:16])
    return _framed(style, drawing.text(words, font, 40, pick(style, [0, 1])), 0.45)


def date(rng: Generator) -> str:
    return f"{rng.integers(1, 29):02} {pick(rng, MONTHS)} {rng.integers(1960, 2040)}"


def _dater(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    font = pick(style, supplies.text_fonts)
    lines = [supplies.word(rng).upper(), date(rng), supplies.phrase(rng, 1, 2).title()]
    parts = [drawing.text(line, font, 28, pick(style, [0, 1])) for line in lines]
    shape = style.random()
    if shape < 0.5:
        return _framed(style, drawing.stack(parts[: style.integers(2, 4)], 14), 0.5)
    strip = parts[1] if shape < 0.7 else drawing.row(parts[:2], 24)
    return resize(strip, int(strip.shape[1] * style.uniform(0.6, 1)), len(strip))


def _round(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    side, font = 200, pick(style, supplies.text_fonts)
    motto = f"{supplies.phrase(rng, 3, 6).upper()} * "
    seal = drawing.ring_text(motto, font, side, 76, style.integers(17, 25))
    for radius, chance in ((96, 1), (91, 0.4), (60, 0.7)):
        if style.random() < chance:
            cv2.circle(seal, (100, 100), radius, (255,), int(style.integers(1, 4)), cv2.LINE_AA)
    middle = pick(style, [logos.picture, logos.picture, _dater, _notice])(style, rng, supplies)
    seal = drawing.inset(seal, fit(middle, style.uniform(70, 100)))
    return resize(seal, pick(style, [side, side, side, 290]), side)


def form(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    font, width = pick(style, supplies.text_fonts), int(style.integers(220, 340))
    rows = []
    for _ in range(style.integers(2, 6)):
        cells = np.zeros((style.integers(24, 48), width), np.uint8)
        drawing.lay(cells, drawing.text(supplies.phrase(rng, 1, 2).title(), font, 16), 6, 4)
        cells[-2:] = 255 * (rng.random() < 0.8)
        if rng.random() < 0.4:
            split = rng.integers(width // 3, width - 30)
            cells[:, split : split + 2] = 255
        rows.append(cells)
    return drawing.boxed(np.vstack(rows), 0, int(style.integers(1, 4)))


def _pictorial(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    art = drawing.wobble(rng, logos.picture(style, rng, supplies), 2, 6)
    if style.random() < 0.4:
        words = supplies.phrase(rng, 1, 2).title()
        caption = shrink(drawing.text(words, pick(style, supplies.text_fonts), 30), 190)
        art = drawing.stack([art, caption][:: pick(style, [1, -1])], 5)
    return _framed(style, art, 0.15)

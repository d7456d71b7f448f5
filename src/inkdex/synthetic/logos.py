"""Generated logos: emblems, crests, monograms, word marks and their combinations."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Floats, Ink, fit, resize, shrink, trim, turn
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import Supplies, pick

SIDE = 160  # pixels of an emblem; about what a 150 dpi scan gives


def logo(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """Draw a logo. Equal `style` with different `rng` gives look-alikes in one layout."""
    layout = pick(style, [picture, picture, badge, badge, crest, _word_mark, _lockup, _lockup])
    return trim(layout(style, rng, supplies))


def picture(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """A drawing with no frame."""
    chance = style.random()
    if supplies.icons and chance < 0.72:
        art = fit(pick(rng, supplies.icons), SIDE)
    elif chance < 0.84:
        letters = supplies.word(rng)[: style.integers(1, 4)].upper()
        art = fit(drawing.text(letters, pick(style, supplies.display_fonts), 96), SIDE)
    else:
        art = _rosette(rng)
    finish = style.random()
    if finish < 0.12:
        return drawing.outlined(art, int(style.integers(2, 5)))
    if finish < 0.27:
        return _engraved(rng, art)
    return art


def _outline(rng: Generator) -> Floats:
    """A closed curve within the unit square's reach: oval, polygon, star or shield."""
    t = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    form = rng.integers(5)
    if form == 0:
        return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
    if form == 1:
        t = t[:: pick(rng, [40, 30, 24, 20, 15])]
    if form == 2:
        side = np.sqrt(1 - np.linspace(0, 1, 20) ** rng.uniform(2, 5))
        right = np.column_stack([side, np.linspace(-1, 1, 20)])
        return np.vstack([right, right[::-1] * (-1, 1)])
    radius = 1 - (form == 3) * rng.uniform(0.03, 0.1) * (1 + np.cos(t * rng.integers(4, 21)))
    return np.column_stack([radius * np.sin(t), -radius * np.cos(t)])


def _rosette(rng: Generator) -> Ink:
    """A few shapes, repeated round a centre."""
    canvas = np.zeros((SIDE, SIDE), np.uint8)
    for _ in range(rng.integers(2, 4)):
        shape = _outline(rng) * rng.uniform(0.12, 0.5, 2) + rng.uniform(-0.3, 0.3, 2)
        layer, width = np.zeros_like(canvas), pick(rng, [-1, -1, 3, 6])
        for angle in np.linspace(0, 2 * np.pi, rng.integers(1, 7), endpoint=False):
            points = (shape @ (1, 1j) * np.exp(1j * angle) * 0.46 + 0.5 + 0.5j) * SIDE
            drawing.stroke(layer, np.column_stack([points.real, points.imag]), width, closed=True)
        canvas = cv2.absdiff(canvas, layer).astype(np.uint8)
    return fit(trim(canvas), SIDE)


def _engraved(rng: Generator, art: Ink) -> Ink:
    """Shade a drawing with hatching or mottle, as old letterheads do."""
    shade = drawing.clouds(rng, art.shape, 5)
    if rng.random() < 0.5:
        rows, columns = np.indices(art.shape)
        shade += 1.5 * np.sin((rows + columns * rng.uniform(-1, 1)) * rng.uniform(0.6, 1.3) + shade)
    else:
        shade += 1.3 * drawing.clouds(rng, art.shape, int(rng.integers(20, 50)))
    return cv2.max(np.pad(art * (shade > -0.4), 2), drawing.outlined(art, 2))


def badge(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """A picture or a word inside a frame."""
    worded = style.random() < 0.3
    width = int(SIDE * (style.uniform(1.2, 2.2) if worded else pick(style, [1, 1, 1, 0.8, 1.3])))
    frame, outline = np.zeros((SIDE, width), np.uint8), _outline(style)
    half, line = np.array([width, SIDE]) / 2, pick(style, [-1, -1, -1, 2, 4, 7])
    for size in (0.95, 0.85)[: style.integers(1, 3)]:
        drawing.stroke(frame, half + outline * half * size, line, closed=True)
    inner = (_word_mark if worded else picture)(style, rng, supplies)
    room = style.uniform(0.55, 0.85)
    if width == SIDE and style.random() < 0.35:
        motto, room = supplies.phrase(rng, 3, 5).upper(), 0.45
        ring = drawing.ring_text(motto, pick(style, supplies.text_fonts), SIDE, 54, 17)
        frame = drawing.inset(frame, ring)
    scale = room * min(SIDE / inner.shape[0], width / inner.shape[1])
    return drawing.inset(frame, fit(inner, max(inner.shape) * scale))


def crest(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """A badge between two supporters, with a crown and a banner."""
    supporter = trim(turn(picture(style, rng, supplies), style.uniform(-30, 30)))
    supporter = resize(supporter, int(style.integers(35, 75)), int(style.integers(60, 110)))
    shield = fit(badge(style, rng, supplies), 90)
    parts = [drawing.row([supporter, shield, supporter[:, ::-1]], style.integers(-12, 3), 0.8)]
    if style.random() < 0.7:
        parts.insert(0, fit(picture(style, rng, supplies), style.uniform(35, 70)))
    if style.random() < 0.7:
        motto = drawing.text(
            supplies.phrase(rng, 2, 2).upper(), pick(style, supplies.text_fonts), 15
        )
        parts.append(drawing.wobble(rng, shrink(drawing.boxed(motto, 4, 2), 190), 3, 3))
    return drawing.stack(parts, style.integers(-5, 3))


def _word_mark(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    font, case = pick(style, supplies.display_fonts), pick(style, [str.upper, str.title, str.lower])
    names = [case(supplies.word(rng)[:9]) for _ in range(pick(style, [1, 1, 1, 2, 3]))]
    bold = pick(style, [0, 0, 1, 2])
    mark = drawing.stack([drawing.text(name, font, 56, bold) for name in names], 4, style.random())
    finish = style.random()
    if finish < 0.15:
        return cv2.bitwise_not(np.pad(mark, int(style.integers(5, 18))))
    if finish < 0.3:
        rule = np.full((style.integers(3, 10), mark.shape[1]), 255, np.uint8)
        return drawing.stack([mark, drawing.wobble(rng, rule, style.uniform(0, 5), 3)], 3)
    if finish < 0.38:
        mark[:: style.integers(5, 9)] = 0
    return mark


def _lockup(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """A picture with the name beside, below or across it."""
    art = pick(style, [picture, badge])(style, rng, supplies)
    name, place = _word_mark(style, rng, supplies), style.random()
    if place < 0.4:
        return drawing.row([fit(art, style.uniform(60, 130)), shrink(name, 240)], 8)
    name = fit(name, SIDE * style.uniform(0.9, 1.5))
    if place < 0.8:
        return drawing.stack([art, name], 6)
    art = np.pad(art, SIDE // 2)
    return drawing.inset(cv2.subtract(art, drawing.inset(art * 0, name * 0 + 255)), name)

"""Official seals and office stamps, level and freshly inked."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Ink, fit, resize, shrink, trim
from inkdex.synthetic import drawing, logos, stamps
from inkdex.synthetic.supplies import FontFile, Supplies, pick

SIDE = 240  # pixels across a round seal
CENTRE = (SIDE // 2, SIDE // 2)


def seal(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """Equal `style` with different `rng` gives one layout and emblem with other lettering."""
    ink = round_seal(style, rng, supplies)
    form = style.random()
    if form < 0.12:
        return resize(ink, int(SIDE * style.uniform(1.2, 1.6)), SIDE)
    if form < 0.3:
        return _boxed(style, rng, supplies)
    return ink


def round_seal(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    font, ink = pick(style, supplies.text_fonts), np.zeros((SIDE, SIDE), np.uint8)
    radius = _border(style, ink)
    for band in range(pick(style, [1, 1, 1, 2])):
        size = style.uniform(11, 17) if band else style.uniform(13, 28)
        words = rng if band or style.random() < 0.8 else style
        ring = _lettering(style, words, supplies, font, radius - 0.72 * size, size)
        np.maximum(ink, ring, out=ink)
        radius -= 1.4 * size + style.uniform(0, 4)
        if style.random() < 0.8:
            cv2.circle(ink, CENTRE, int(radius), (255,), int(style.integers(1, 3)), cv2.LINE_AA)
    middle = fit(_middle(style, rng, supplies, font), radius * style.uniform(1.2, 1.7))
    return trim(drawing.inset(ink, middle))


def _border(style: Generator, ink: Ink) -> float:
    """Draw plain, double, toothed or dotted rings, and return the radius within them."""
    radius, form = SIDE / 2 - 6, style.random()
    turns = np.linspace(0, 2 * np.pi, 480, endpoint=False)
    rays = np.column_stack([np.cos(turns), np.sin(turns)])
    if form < 0.2:
        teeth = radius - 2 + 3 * np.cos(turns * pick(style, [30, 40, 60, 80]))
        drawing.stroke(ink, SIDE / 2 + rays * teeth[:, None], int(style.integers(1, 4)), True)
        radius -= 9
    elif form < 0.3:
        for point in SIDE / 2 + rays[:: pick(style, [4, 6, 8])] * radius:
            cv2.circle(ink, point.astype(int), 2, (255,), -1, cv2.LINE_AA)
        radius -= 6
    for _ in range(pick(style, [1, 1, 2, 2])):
        width = pick(style, [1, 1, 2, 2, 3, 4, 6])
        cv2.circle(ink, CENTRE, int(radius), (255,), width, cv2.LINE_AA)
        radius -= width + style.uniform(2, 5)
    return radius


def _lettering(
    style: Generator, rng: Generator, supplies: Supplies, font: FontFile, radius: float, size: float
) -> Ink:
    """A line along the top and often one along the bottom, bent by a polar warp."""
    length, height = int(2 * np.pi * radius), int(1.6 * size)
    strip, top = np.zeros((height, length), np.uint8), style.uniform(0.45, 0.95)
    bold, case = int(style.random() < 0.15), pick(style, [str.upper] * 5 + [str.title])
    for share, middle, facing in ((top, 0.5, 1), (0.88 - top, 0, pick(style, [-1, -1, 1]))):
        if (letters := int(share * length / size * style.uniform(1.2, 1.7))) > 2:
            words = case(supplies.phrase(rng, 12, 12))[:letters].strip()
            line = trim(drawing.text(words, font, 1.3 * size, bold))
            line = resize(line, int(share * length), int(size))[::facing, ::facing]
            for start in (middle - share / 2, middle - share / 2 + 1):
                drawing.lay(strip, line, start * length, (height - size) / 2)
    for place in (0.47 - top / 2, 0.53 + top / 2)[: pick(style, [0, 2, 2])]:
        star = _star(int(size * 0.7))
        drawing.lay(strip, star, place % 1 * length - len(star) / 2, (height - len(star)) / 2)
    down, across = np.indices((SIDE, SIDE), np.float32) - SIDE / 2
    x = (np.arctan2(across, -down) / (2 * np.pi) + 0.5) * length
    y = np.float32(radius + height / 2) - np.hypot(down, across)
    return cv2.remap(strip, x, y, cv2.INTER_LINEAR)


def _star(side: int) -> Ink:
    ink, turns = np.zeros((side, side), np.uint8), np.arange(10) * np.pi / 5
    points = np.column_stack([np.sin(turns), -np.cos(turns)]) * np.tile([1, 0.4], 5)[:, None]
    drawing.stroke(ink, (points + 1) * (side - 1) / 2, -1)
    return ink


def _middle(style: Generator, rng: Generator, supplies: Supplies, font: FontFile) -> Ink:
    form = style.random()
    if form < 0.07:
        return _star(90)
    if form < 0.55:
        art = pick(style, [logos.picture, logos.crest])(style, pick(style, [style, rng]), supplies)
        return drawing.outlined(art, 2) if style.random() < 0.4 else art
    lines = [supplies.phrase(rng, 1, 2).upper()[:14] for _ in range(style.integers(1, 6))]
    block = drawing.stack([drawing.text(line, font, 24) for line in lines], 5)
    if form < 0.68:
        rule = np.full((2, block.shape[1]), 255, np.uint8)
        return drawing.stack([rule, block, rule], 6)
    return block


def _boxed(style: Generator, rng: Generator, supplies: Supplies) -> Ink:
    """A notary's or a registry's stamp: lines of lettering, blanks to fill in, perhaps a seal."""
    font, parts = pick(style, supplies.text_fonts), []
    for _ in range(style.integers(2, 6)):
        case, form = pick(style, [str.upper, str.title]), style.random()
        line = drawing.text(case(supplies.phrase(rng, 1, 3))[:24], font, style.uniform(16, 32))
        if form < 0.2:
            line = drawing.row([shrink(line, 110), np.full((2, 130), 255, np.uint8)], 4, 1)
        elif form < 0.35:
            line = drawing.text(stamps.date(rng), None, 24)
        parts.append(line)
    block = drawing.stack(parts, style.integers(4, 20), pick(style, [0.5, 0.5, 0]))
    if style.random() < 0.3:
        block = drawing.row([fit(round_seal(style, rng, supplies), min(len(block), 130)), block], 8)
    if style.random() < 0.75:
        block = drawing.boxed(block, int(style.integers(5, 14)), int(style.integers(2, 5)))
    return shrink(block, 320)

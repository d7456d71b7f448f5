"""Logos in colour: printed seals, coats of arms, lock-ups and designed word marks."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Ink, Pixels, fit, resize, shrink, to_gray, trim
from inkdex.synthetic import drawing, logos
from inkdex.synthetic.supplies import Supplies, pick
from training.artwork import colour, seals


def emblem(rng: Generator, supplies: Supplies, pictures: Sequence[Pixels]) -> Pixels:
    layouts = [_printed_seal] * 3 + [_arms] * 2 + [_symbol] * 2 + [_lockup] * 4 + [_word_mark] * 2
    picture = pick(rng, layouts)(rng, supplies, pictures)
    x, y, w, h = cv2.boundingRect(silhouette(picture))
    return shrink(picture[y : y + h, x : x + w], 220) if w else picture


def silhouette(picture: Pixels) -> Ink:
    """All that a picture's outlines enclose."""
    mask = (to_gray(picture) < 235).astype(np.uint8) * 255
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(mask, outlines, -1, (255,), -1)


def _coloured(rng: Generator, ink: Ink) -> Pixels:
    """One colour, a gradient, a colour for each part, or outlines with their insides filled."""
    way, first = rng.random(), pick(rng, [colour.strong, colour.strong, colour.dark])(rng)
    if way < 0.35:
        return colour.tinted(ink, first)
    palette = np.array([first, colour.strong(rng), colour.strong(rng)], np.uint8)
    picture = colour.blank(*ink.shape)
    if way < 0.5:
        fill = resize(palette[None] if rng.random() < 0.5 else palette[:, None], *ink.shape[::-1])
    elif way < 0.75:
        count, parts = cv2.connectedComponents((ink > 10).astype(np.uint8))
        fill = palette[rng.integers(3, size=count)][parts]
    else:
        count, parts = cv2.connectedComponents(np.pad(ink < 128, 1, "maximum").astype(np.uint8))
        insides = np.array([colour.WHITE, colour.pale(rng), (240, 200, 40), palette[1]], np.uint8)
        choices = rng.integers(4, size=count)
        choices[parts[0, 0]] = 0
        picture, fill = insides[choices][parts[1:-1, 1:-1]], first
    colour.paint(picture, ink, fill, 0, 0)
    return picture


def _centred(rng: Generator, picture: Pixels, art: Pixels, share: float) -> None:
    art = colour.hue_shifted(rng, fit(art, share * min(picture.shape[:2])))
    top, left = np.subtract(picture.shape[:2], art.shape[:2]) / 2
    colour.paint(picture, silhouette(art), art, left, top)


def _printed_seal(rng: Generator, supplies: Supplies, pictures: Sequence[Pixels]) -> Pixels:
    ink = seals.round_seal(rng, rng, supplies)
    ink = resize(ink, seals.SIDE, seals.SIDE)
    picture, light_on_dark = colour.blank(*ink.shape), rng.random() < 0.45
    if light_on_dark or rng.random() < 0.4:
        ground = (colour.printed if light_on_dark else colour.pale)(rng)
        cv2.circle(picture, seals.CENTRE, seals.SIDE // 2 - 1, ground, -1, cv2.LINE_AA)
    letters = pick(rng, [colour.WHITE, (240, 205, 80)]) if light_on_dark else colour.printed(rng)
    colour.paint(picture, ink, letters, 0, 0)
    if rng.random() < 0.6:
        middle = pick(rng, [colour.pale, colour.strong])(rng)
        cv2.circle(picture, seals.CENTRE, int(rng.integers(62, 82)), middle, -1, cv2.LINE_AA)
        _centred(rng, picture, _symbol(rng, supplies, pictures), rng.uniform(0.45, 0.65))
    return picture


def _arms(rng: Generator, supplies: Supplies, pictures: Sequence[Pixels]) -> Pixels:
    picture = _coloured(rng, pick(rng, [logos.crest, logos.badge])(rng, rng, supplies))
    if rng.random() < 0.4:
        _centred(rng, picture, pick(rng, pictures), rng.uniform(0.35, 0.7))
    return picture


def _symbol(rng: Generator, supplies: Supplies, pictures: Sequence[Pixels]) -> Pixels:
    if rng.random() < 0.25:
        return pick(rng, pictures)
    return _coloured(rng, trim(pick(rng, [logos.picture, logos.badge])(rng, rng, supplies)))


def _name(rng: Generator, supplies: Supplies) -> Ink:
    """A name in a few lines of unequal size."""
    font = pick(rng, pick(rng, [supplies.text_fonts, supplies.display_fonts]))
    case = pick(rng, [str.upper, str.title, str.title])
    lines = [drawing.text(case(supplies.phrase(rng, 1, 2))[:12], font, 48, int(rng.integers(2)))]
    for _ in range(rng.integers(3)):
        line = drawing.text(case(supplies.phrase(rng, 1, 3)), font, pick(rng, [20, 26, 44]))
        lines.append(shrink(line, 1.4 * lines[0].shape[1]))
    return drawing.stack(lines, 6, pick(rng, [0, 0, 0.5]))


def _lockup(rng: Generator, supplies: Supplies, pictures: Sequence[Pixels]) -> Pixels:
    art = pick(rng, [_symbol] * 4 + [_printed_seal, _arms])(rng, supplies, pictures)
    name, gap = colour.tinted(_name(rng, supplies), colour.printed(rng)), int(rng.integers(3, 14))
    if rng.random() < 0.7:
        art = fit(art, max(len(name) * rng.uniform(1, 1.7), name.shape[1] / 4))
        parts = [255 - art, 255 - name][:: pick(rng, [1, 1, 1, 1, -1])]
        join = drawing.row
    else:
        parts = [255 - fit(art, name.shape[1] * rng.uniform(0.4, 1)), 255 - name]
        join = drawing.stack
    return 255 - join(parts, gap)


def _word_mark(rng: Generator, supplies: Supplies, pictures: Sequence[Pixels]) -> Pixels:
    """Lettering with something that no plain heading has."""
    word = pick(rng, [str.upper, str.upper, str.title, str.lower])(supplies.word(rng)[:8])
    ink = trim(drawing.text(word, pick(rng, supplies.display_fonts), 70, int(rng.integers(3))))
    (height, width), finish = ink.shape, rng.random()
    if finish < 0.25:
        return _coloured(rng, 255 - np.pad(ink, int(rng.integers(6, 24))))
    if finish < 0.55:
        ink = np.pad(ink, ((height // 2,) * 2, (12, 12)))
        axes = int(width * rng.uniform(0.35, 0.55)), int(height * rng.uniform(0.6, 0.9))
        start, centre = rng.uniform(0, 360), (width // 2 + 12, height)
        sweep = start + rng.uniform(120, 360)
        cv2.ellipse(ink, centre, axes, rng.normal(0, 6), start, sweep, (255,), 4, cv2.LINE_AA)
    elif finish < 0.8:
        symbol = fit(logos.picture(rng, rng, supplies), height * rng.uniform(0.8, 1.4))
        cut = int(rng.integers(1, width))
        ink = drawing.row([ink[:, :cut], symbol, ink[:, cut:]], 1)
    else:
        ink[:: rng.integers(6, 12)] = 0
    if rng.random() < 0.5:
        motto = drawing.text(supplies.phrase(rng, 2, 4), pick(rng, supplies.text_fonts), 20)
        ink = drawing.stack([trim(ink), shrink(motto, ink.shape[1])], 5)
    return _coloured(rng, trim(ink))

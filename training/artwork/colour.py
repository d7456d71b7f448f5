"""Colours, and ways to put ink and pictures on a colour page."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box
from inkdex.pixels import Ink, Pixels, to_rgb
from inkdex.synthetic.supplies import pick

Colour = tuple[int, ...]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
BLUE, VIOLET, RED, GREEN, CYAN = 0.63, 0.74, 0.985, 0.4, 0.56  # hues


def from_hsv(hue: float, saturation: float, value: float) -> Colour:
    return tuple(int(255 * level) for level in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def dark(rng: Generator) -> Colour:
    return from_hsv(rng.random(), rng.uniform(0, 0.25), rng.uniform(0, 0.3))


def strong(rng: Generator) -> Colour:
    hue = pick(rng, [BLUE, BLUE, CYAN, RED, GREEN, 0.12, rng.random(), rng.random()])
    return from_hsv(hue + rng.normal(0, 0.02), rng.uniform(0.55, 1), rng.uniform(0.3, 0.9))


def pale(rng: Generator) -> Colour:
    return from_hsv(rng.random(), pick(rng, [0, 1]) * rng.uniform(0.05, 0.3), rng.uniform(0.8, 1))


def printed(rng: Generator) -> Colour:
    return strong(rng) if rng.random() < 0.3 else dark(rng)


def pen(rng: Generator) -> Colour:
    if rng.random() < 0.45:
        return dark(rng)
    hue = pick(rng, [BLUE] * 16 + [VIOLET, CYAN, RED, GREEN])
    return from_hsv(hue + rng.normal(0, 0.02), rng.uniform(0.4, 0.95), rng.uniform(0.3, 0.8))


def stamp_pad(rng: Generator, black_share: float = 0.2) -> Colour:
    if rng.random() < black_share:
        return dark(rng)
    hue = pick(rng, [BLUE] * 4 + [VIOLET] * 3 + [RED] * 4 + [CYAN, 0.68, 0.88, GREEN])
    low = 0.75 if hue == RED else 0.45
    return from_hsv(hue + rng.normal(0, 0.02), rng.uniform(0.4, 0.95), rng.uniform(low, 0.95))


def tinted(ink: Ink, colour: Colour, ground: Colour = WHITE) -> Pixels:
    """Ink as a picture in one colour on another."""
    table = np.linspace(ground, colour, 256).astype(np.uint8)[None]
    return cv2.LUT(to_rgb(ink), table)


def overlap(page: Pixels, piece: Pixels, x: float, y: float) -> tuple[Pixels, Pixels]:
    """Views of the parts of both that meet, with the piece's top left corner at (x, y)."""
    left, top = round(x), round(y)
    piece = piece[max(0, -top) :, max(0, -left) :]
    under = page[max(0, top) :, max(0, left) :][: piece.shape[0], : piece.shape[1]]
    return under, piece[: under.shape[0], : under.shape[1]]


def imprint(page: Pixels, picture: Pixels, x: float, y: float) -> None:
    """Print a picture, whose white leaves the page as it is."""
    under, picture = overlap(page, picture, x, y)
    if under.size:
        under[:] = cv2.multiply(under, picture, scale=1 / 255)


def paint(page: Pixels, mask: Ink, picture: Pixels | Colour, x: float, y: float) -> None:
    """Cover the page with a picture or a colour, where the mask has ink."""
    picture = np.broadcast_to(np.asarray(picture, np.uint8), (*mask.shape, 3))
    under, picture = overlap(page, picture, x, y)
    share = overlap(page, mask, x, y)[1][..., None] * np.float32(1 / 255)
    under[:] = under * (1 - share) + picture * share


def highlight(rng: Generator, page: Pixels, box: Box) -> None:
    """Draw a highlighter across a box."""
    marker = pick(rng, [(255, 245, 60), (255, 245, 60), (140, 250, 110), (255, 150, 200)])
    stripe = blank(box.h * rng.uniform(0.4, 1.2) + 1, box.w * rng.uniform(0.7, 1.4), marker)
    imprint(page, stripe, box.x + rng.normal(-8, 8), box.y + (box.h - len(stripe)) * rng.random())


def hue_shifted(rng: Generator, picture: Pixels) -> Pixels:
    return np.ascontiguousarray(picture[..., rng.permutation(3)])


def blank(height: int, width: int, colour: Colour = WHITE) -> Pixels:
    return tinted(np.zeros((int(height), int(width)), np.uint8), colour, colour)

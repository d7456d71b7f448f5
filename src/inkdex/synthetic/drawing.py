"""Pieces of ink, and ways to put them together."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from inkdex.pixels import Floats, Ink, trim, turn
from inkdex.synthetic.supplies import FontFile, load_font

Number = float | np.integer[Any]
SUBPIXEL_BITS = 4  # OpenCV draws at integer coordinates, shifted by this many bits


def text(words: str, font: FontFile, size: Number, bold: int = 0) -> Ink:
    """One line of print, as tall as its own letters."""
    face = load_font(font, int(size))
    left, top, right, bottom = face.getbbox(words, stroke_width=bold)
    image = Image.new("L", (int(right - left) + 2, int(bottom - top) + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), words, 255, face, stroke_width=bold)
    return np.array(image)


def ring_text(words: str, font: FontFile, side: int, radius: float, size: Number) -> Ink:
    """Letters clockwise round the middle of a square."""
    canvas = np.zeros((side, side), np.uint8)
    words = words[: int(2 * np.pi * radius / (0.8 * size))]
    for place, letter in enumerate(words):
        angle = (place - len(words) / 2) * 0.78 * size / radius
        glyph = turn(text(letter, font, size), -np.degrees(angle))
        x, y = side / 2 + radius * np.sin(angle), side / 2 - radius * np.cos(angle)
        lay(canvas, glyph, x - glyph.shape[1] / 2, y - glyph.shape[0] / 2)
    return canvas


def stroke(canvas: Ink, points: Floats, width: int, closed: bool = False) -> None:
    """Draw a smooth line through (n, 2) points; a negative width fills the outline."""
    path = [np.round(points * 2**SUBPIXEL_BITS).astype(np.int32)]
    if width < 0:
        cv2.fillPoly(canvas, path, (255,), cv2.LINE_AA, SUBPIXEL_BITS)
    else:
        cv2.polylines(canvas, path, closed, (255,), width, cv2.LINE_AA, SUBPIXEL_BITS)


def lay(canvas: Ink, piece: Ink, x: float, y: float) -> None:
    """Add ink with its top left corner at (x, y). What overhangs is lost."""
    left, top = round(x), round(y)
    under = canvas[max(0, top) : max(0, top + len(piece)), max(0, left) :]
    piece = piece[max(0, -top) :, max(0, -left) :][: under.shape[0], : under.shape[1]]
    under = under[: piece.shape[0], : piece.shape[1]]
    np.maximum(under, piece, out=under)


def stack(pieces: Sequence[Ink], gap: Number, align: float = 0.5) -> Ink:
    """One piece below the other; `align` runs from 0 (left) to 1 (right)."""
    width = max(piece.shape[1] for piece in pieces)
    height = sum(len(piece) + max(0, round(gap)) for piece in pieces)
    canvas, y = np.zeros((height, width, *pieces[0].shape[2:]), np.uint8), 0
    for piece in pieces:
        lay(canvas, piece, (width - piece.shape[1]) * align, y)
        y += len(piece) + round(gap)
    return trim(canvas)


def row(pieces: Sequence[Ink], gap: Number, align: float = 0.5) -> Ink:
    """One piece beside the other; `align` runs from 0 (top) to 1 (bottom)."""
    column = stack([piece.swapaxes(0, 1) for piece in pieces], gap, align)
    return np.ascontiguousarray(column.swapaxes(0, 1))


def inset(outer: Ink, inner: Ink) -> Ink:
    """Centre one piece on another: dark on its paper, and light on its ink."""
    layer = np.zeros_like(outer)
    top, left = np.subtract(outer.shape, inner.shape) / 2
    lay(layer, inner, left, top)
    return cv2.absdiff(outer, layer)


def boxed(piece: Ink, margin: int, width: int) -> Ink:
    return np.pad(np.pad(piece, margin), width, constant_values=255)


def outlined(piece: Ink, width: int) -> Ink:
    kernel = np.ones((width + 1, width + 1), np.uint8)
    return cv2.morphologyEx(np.pad(piece, width), cv2.MORPH_GRADIENT, kernel)


def clouds(rng: Generator, shape: Sequence[int], cells: int) -> Floats:
    """Smooth noise of about unit spread, with `cells` bumps along each side."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def wobble(rng: Generator, piece: Ink, pixels: float, cells: int) -> Ink:
    """Bend a piece smoothly, as a hand does from one time to the next."""
    piece = np.pad(piece, int(2 * pixels) + 1)
    x = clouds(rng, piece.shape, cells) * pixels + np.arange(piece.shape[1], dtype=np.float32)
    y = clouds(rng, piece.shape, cells) * pixels + np.arange(len(piece), dtype=np.float32)[:, None]
    return trim(cv2.remap(piece, x, y, cv2.INTER_LINEAR))

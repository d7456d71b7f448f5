"""Things on a page that stand out but are no mark, at about twice the detector's scale."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Pixels, fit, resize, shrink, to_gray, to_rgb
from inkdex.synthetic import drawing, stamps
from inkdex.synthetic.supplies import Supplies, pick
from training.artwork import colour


def figure(rng: Generator, supplies: Supplies) -> Pixels:
    sorts = [heading] * 5 + [_text_block] * 3 + [table, table, _boxes, chart, portrait, photograph]
    return shrink(pick(rng, [*sorts, _matrix_code, _barcode, _binding])(rng, supplies), 520)


def heading(rng: Generator, supplies: Supplies) -> Pixels:
    font, case = pick(rng, supplies.text_fonts), pick(rng, [str.upper, str.title])
    code = f"{supplies.word(rng)[:2].upper()}-{rng.integers(9999)}"
    lines = [
        pick(rng, [case(supplies.phrase(rng, 1, 3))] * 6 + [code, str(rng.integers(1990, 2040))])
        for _ in range(pick(rng, [1, 1, 1, 2, 3]))
    ]
    size, bold = rng.uniform(18, 48), int(rng.random() < 0.4)
    ink = drawing.stack([drawing.text(line, font, size, bold) for line in lines], size / 4)
    finish = rng.random()
    if finish < 0.15:
        bar = np.pad(ink, ((6, 6), (10, int(rng.integers(10, 400)))))
        return colour.tinted(bar, colour.WHITE, colour.printed(rng))
    if finish < 0.25:
        return colour.tinted(np.pad(ink, 8), colour.dark(rng), colour.pale(rng))
    if finish < 0.35:
        ink = drawing.boxed(ink, int(rng.integers(5, 20)), int(rng.integers(1, 3)))
    return colour.tinted(ink, colour.printed(rng))


def _text_block(rng: Generator, supplies: Supplies) -> Pixels:
    """What a stamp might say, but printed: level and even."""
    ink = pick(rng, [stamps.address, stamps.address, stamps.form])(rng, rng, supplies)
    return colour.tinted(fit(ink, max(ink.shape) * rng.uniform(0.6, 1)), colour.printed(rng))


def table(rng: Generator, supplies: Supplies, width: int = 420, most_rows: int = 7) -> Pixels:
    rows, step = int(rng.integers(1, most_rows)) + 1, int(rng.integers(18, 44))
    edges = np.cumsum([0, *rng.uniform(1, 4, rng.integers(2, 3 + width // 100))])
    edges = (edges / edges[-1] * (width - 1)).astype(int)
    picture, font = colour.blank(rows * step + 1, width), pick(rng, supplies.text_fonts)
    shade, striped, size = colour.pale(rng), rng.random() < 0.3, rng.uniform(11, 18)
    words = [drawing.text(supplies.phrase(rng, 1, 2).title(), font, size) for _ in range(4)]
    words += [drawing.text(str(rng.integers(10**n)), font, size) for n in range(1, 6)]
    for row in range(rows):
        banner = not row and rng.random() < 0.3
        if banner or (striped and row % 2):
            picture[row * step : (row + 1) * step] = colour.printed(rng) if banner else shade
        for left, right in pairwise(edges):
            if rng.random() < 0.8:
                cell = pick(rng, words)[:, : max(1, right - left - 6)]
                letters = colour.WHITE if banner else colour.BLACK
                colour.paint(picture, cell, letters, left + 4, row * step + 4)
    lines = colour.printed(rng)
    if rng.random() < 0.85:
        picture[::step] = lines
    if rng.random() < 0.7:
        picture[:, edges] = lines
    return picture


def _boxes(rng: Generator, supplies: Supplies) -> Pixels:
    """Tick boxes or circles, some ticked by hand, or a comb for digits."""
    side, count, comb = int(rng.integers(14, 32)), int(rng.integers(1, 8)), rng.random() < 0.3
    font, cells, circles = pick(rng, supplies.text_fonts), [], rng.random() < 0.25
    for _ in range(count):
        cell = np.zeros((side + 12, side + 12 * (not comb) + 1), np.uint8)
        if circles and not comb:
            cv2.circle(cell, (side // 2, side // 2 + 6), side // 2, (255,), 1, cv2.LINE_AA)
        else:
            cv2.rectangle(cell, (0, 6), (side, side + 6), (255,), int(rng.integers(1, 3)))
        if rng.random() < 0.4:
            tick = np.array([(0.1, 0.6), (0.35, 0.9), (1, 0)]) + rng.normal(0, 0.08, (3, 2))
            drawing.stroke(cell, tick * (side + 10), 2)
        label = drawing.text(supplies.word(rng).title(), font, 15)
        cells.append(cell if comb else drawing.row([cell, label], 2))
    ink = drawing.row(cells, -1) if comb else drawing.stack(cells, 0, 0)
    return colour.tinted(ink, colour.printed(rng))


def chart(rng: Generator, supplies: Supplies) -> Pixels:
    """A pie, bars, curves, or boxes joined by lines."""
    height, width, sort = int(rng.integers(130, 300)), int(rng.integers(240, 440)), rng.integers(4)
    picture, font = colour.blank(height, width), pick(rng, supplies.text_fonts)
    count = int(rng.integers(3, 9))
    corners = rng.uniform((0, 0), (width - 90, height - 36), (count, 2)).astype(int)
    if sort == 0:
        angles, radius = np.sort(rng.uniform(0, 360, count)), min(height, width - 90) // 2 - 2
        for start, end in zip(angles, [*angles[1:], angles[0] + 360], strict=True):
            centre = radius, height // 2
            cv2.ellipse(picture, centre, (radius,) * 2, 0, start, end, colour.strong(rng), -1)
        corners = np.array([(2 * radius + 6, 18 * n) for n in range(count)])
    elif sort == 3:
        cv2.polylines(picture, [corners[:, None] + (45, 17)], False, colour.BLACK, 1, cv2.LINE_AA)
        fill = colour.pale(rng)
        for corner in corners:
            cv2.rectangle(picture, corner, np.add(corner, (88, 34)), fill, -1)
            cv2.rectangle(picture, corner, np.add(corner, (88, 34)), colour.BLACK, 1)
    else:
        picture[: -20 : height // 6] = 190
        picture[:-20, 0] = picture[-20] = 0
        xs = np.linspace(10, width - 30, count).astype(int)
        for series in range(rng.integers(1, 4)):
            points = np.column_stack([xs + 8 * series, rng.integers(5, height - 22, count)])
            tone = colour.printed(rng)
            if sort == 1:
                cv2.polylines(picture, [points], False, tone, 2, cv2.LINE_AA)
            for x, y in points if sort == 2 else ():
                picture[y:-20, x : x + width // (3 * count)] = tone
        corners = np.column_stack([xs, np.full(count, height - 22)])
    for x, y in corners:
        label = drawing.text(supplies.word(rng)[:7], font, 13)
        colour.paint(picture, label, colour.BLACK, x + 4, y + 6)
    return picture


def photograph(rng: Generator, supplies: Supplies) -> Pixels:
    """Overlapping soft shapes of every size, which have the statistics of a natural scene."""
    height, width = rng.integers(130, 380, 2)
    base = rng.uniform(30, 220, (3, 1, 1)) + rng.normal(0, 28, (3, 2, 3))
    picture = resize(base.clip(0, 255).astype(np.uint8), width, height)
    for size in np.sort(3 / rng.uniform(0.03, 1, 150))[::-1]:
        x, y = rng.integers((width, height))
        tone = (picture[y, x] + rng.normal(0, 35) + rng.normal(0, 14, 3)).tolist()
        outline = rng.normal((x, y), size, (5, 2))
        cv2.fillConvexPoly(picture, cv2.convexHull(outline.astype(np.int32)), tone)
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 2))


def portrait(rng: Generator, supplies: Supplies) -> Pixels:
    """A head and shoulders, as on an identity card."""
    ground = pick(rng, [colour.pale, colour.strong, lambda _: colour.WHITE])(rng)
    picture, hair = colour.blank(200, 156, ground), colour.dark(rng)
    skin = colour.from_hsv(rng.uniform(0.04, 0.08), rng.uniform(0.2, 0.55), rng.uniform(0.45, 1))

    def oval(x: int, y: int, across: float, down: float, tone: colour.Colour) -> None:
        axes = (np.array([across, down]) * rng.uniform(0.88, 1.12, 2)).astype(int)
        cv2.ellipse(picture, (78 + x, y), axes, 0, 0, 360, tone, -1, cv2.LINE_AA)

    oval(0, *pick(rng, [(66, 42, 46), (95, 48, 72)]), hair)
    oval(0, 205, 78, 62, pick(rng, [colour.dark, colour.pale, colour.strong])(rng))
    oval(0, 155, 20, 28, colour.pale(rng))
    oval(0, 135, 17, 22, tuple(int(0.8 * level) for level in skin))
    oval(0, 86, 35, 45, skin)
    for side in (-15, 15):
        oval(side, 79, 6, 3, hair)
        oval(side, 70, 10, 1.5, hair)
    oval(0, 97, 7, 3, tuple(int(0.7 * level) for level in skin))
    oval(0, 111, 12, 3, (140, 70, 70))
    light = 1 + 0.09 * drawing.clouds(rng, (200, 156), 7)[..., None]
    picture = cv2.GaussianBlur((picture * light).clip(0, 255).astype(np.uint8), (0, 0), 1.5)
    picture = fit(picture, rng.uniform(130, 300))
    return to_rgb(to_gray(picture)) if rng.random() < 0.3 else picture


def _matrix_code(rng: Generator, supplies: Supplies) -> Pixels:
    """A QR code, or a stacked code with bars at its ends."""
    if rng.random() < 0.8:
        code = cv2.QRCodeEncoder.create().encode(supplies.phrase(rng, 2, 12)[:60])
        side = int(rng.integers(70, 230))
        size = side, side
    else:
        code = rng.integers(2, size=(12, 110), dtype=np.uint8) * 255
        code[:, :14], code[:, -14:] = code[0, :14], code[0, -14:]
        size = int(rng.integers(200, 400)), int(rng.integers(50, 110))
    return to_rgb(cv2.resize(code, size, interpolation=cv2.INTER_NEAREST))


def _barcode(rng: Generator, supplies: Supplies) -> Pixels:
    bars = rng.integers(2, size=(1, rng.integers(50, 130)), dtype=np.uint8) * 255
    ink = np.repeat(np.repeat(bars, rng.integers(25, 80), 0), rng.integers(2, 4), 1)
    digits = drawing.text(str(rng.integers(10**11)), None, 16)
    return colour.tinted(drawing.stack([ink, digits][: rng.integers(1, 3)], 3), colour.BLACK)


def _binding(rng: Generator, supplies: Supplies) -> Pixels:
    """A punched hole, its ring, a staple, or a smudge."""
    ink, sort, radius = np.zeros((90, 90), np.uint8), rng.integers(4), int(rng.integers(10, 26))
    if sort < 2:
        width = -1 if sort else int(rng.integers(1, 4))
        cv2.circle(ink, (45, 45), radius, (255,), width, cv2.LINE_AA)
    elif sort == 2:
        drawing.stroke(ink, rng.uniform(10, 80, (2, 2)), int(rng.integers(2, 6)))
    else:
        fade = np.outer(np.hanning(90), np.hanning(90))
        ink = (fade * 200 * (drawing.clouds(rng, (90, 90), 30) + 0.3)).clip(0, 255).astype(np.uint8)
    return colour.tinted(ink, colour.dark(rng))

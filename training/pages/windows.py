"""Training pictures for the segmenter: a signature among seals, print and other hands.

They are drawn at the segmenter's own scale, which shows a signature at about twice the size that
the detector sees.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box, Size, size_of
from inkdex.methods.learned.inputs import SIGNATURE_SIDE, window_round
from inkdex.pixels import Ink, Pixels, fit, rescale, resize, to_gray, to_rgb, trim, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.artwork import colour
from training.labelled import LabelledPage, training_pages
from training.pages.backgrounds import labelled_scene
from training.pages.capture import reproduced
from training.pages.decoys import decoys_on
from training.pages.marks import Marks, with_sweeps

SHAPES = (0.7, 1.2, 1.2, 2, 2, 2, 3, 3, 3, 5)  # width over height of the box that is asked for
PAGE_SIDE = 1500  # pixels of a real page that is kept as a background
REAL, REAL_DECOYS, NOTES = 0.15, 0.08, 0.06  # shares of the windows


@dataclass(frozen=True)
class Window:
    picture: Pixels
    asked: Box
    true: Box
    strokes: Ink | None
    """None on a real page, where only the box is known."""
    is_signature: bool


def asked_box(shape: float) -> tuple[Box, Size]:
    """A box of this shape in its window, and the window's size."""
    box = Box(0, 0, round(SIGNATURE_SIDE * shape**0.5), round(SIGNATURE_SIDE / shape**0.5))
    window = window_round(box)
    return box.moved(-window.x, -window.y), (window.w, window.h)


class Windows:
    def __init__(self, data: Path, seed: int) -> None:
        names = ("tobacco800", "staver", "office", "seals", "signers")
        sets = {name: list(training_pages(data, [name])) for name in names}
        self.marks = Marks(sets, seed)
        signers = sets.pop("signers")
        self._hands = [
            [trim(fit(page.ink(), 300)) for page in signers if page.path.name.startswith(script)]
            for script in ("cedar", "hindi")
        ]
        read = [[*map(_read, pages)] for pages in sets.values()]
        self._grounds = [[(image, boxes) for image, boxes, _ in pages] for pages in read]
        signed = ([(im, box) for im, boxes, _ in pages for box in boxes] for pages in read)
        self._signed = [found for found in signed if found]
        self._decoys = [(im, box) for pages in read for im, _, boxes in pages for box in boxes]

    def draw(self, rng: Generator, shape: float) -> Window:
        asked, size = asked_box(shape)
        true, sort = _true_box(rng, asked), rng.random()
        if sort < REAL + REAL_DECOYS:
            found = pick(rng, self._signed) if sort < REAL else self._decoys
            picture = _placed(rng, found, true, size)
            return Window(reproduced(rng, picture), asked, true, None, sort < REAL)
        desk, pen = _Desk(rng, self._ground(rng, size), true, self.marks), colour.pen(rng)
        is_signature, strokes = sort < 1 - NOTES, np.zeros(size[::-1], np.uint8)
        hand = self._hand(rng) if is_signature else self.marks.any(rng, "note")
        drawing.lay(strokes, _written(rng, hand, (true.w, true.h)), true.x, true.y)
        desk.write(strokes, pen, 0, 0)
        for _ in range(pick(rng, [0] * 6 + [1, 1, 2, 2])):
            desk.neighbour(self._hand(rng), pen if rng.random() < 0.5 else colour.pen(rng))
        steps = (desk.lines, 1.1), (desk.rule, 0.6), (desk.seal, 0.5), (desk.note, 0.25)
        for step, mean in (*steps, (desk.highlight, 0.04)):
            for _ in range(rng.poisson(mean) if mean > 1 else rng.random() < mean):
                step()
        return Window(_scanned(rng, desk.image), asked, true, strokes, is_signature)

    def _hand(self, rng: Generator) -> Ink:
        if rng.random() < 0.5:
            ink = pick(rng, self._hands[rng.random() < 0.25])
            ink = np.ascontiguousarray(ink[:, :: pick(rng, [1, 1, -1])])
            ink = drawing.wobble(rng, cv2.convertScaleAbs(ink, alpha=330 / ink.max()), 3, 4)
        else:
            ink = self.marks.any(rng, *["signature"] * 5, *["paraph"] * 3, "e_signature")
        ink = trim(turn(ink, rng.normal(2, pick(rng, [3, 5, 12]))))
        return with_sweeps(rng, ink, pick(rng, [1, 1, 2])) if rng.random() < 0.3 else ink

    def _ground(self, rng: Generator, size: Size) -> Pixels:
        """A piece of a real page that holds no signature, or bare paper."""
        for _ in range(4 * (rng.random() < 0.45)):
            image, signatures = pick(rng, pick(rng, self._grounds))
            sides = np.multiply(size, np.exp(rng.uniform(-0.4, 0.7))).astype(int)
            box = Box(*rng.uniform(0, np.subtract(size_of(image), sides)).astype(int), *sides)
            piece = box.cut(image)
            if (
                piece.size
                and piece.mean() > 190
                and piece.std() < 40
                and not any((box & s).area for s in signatures)
            ):
                return to_rgb(resize(piece, *size))
        return colour.blank(size[1], size[0])


def _read(page: LabelledPage) -> tuple[Pixels, list[Box], list[Box]]:
    """A page, its signatures, and what the detector mistakes for one."""
    full, scene = page.pixels(), labelled_scene(page)
    image = fit(full, PAGE_SIDE)
    signed = [Box(*label.box) for label in page.labels if label.kind == "signature"]
    decoys = [decoy.box for decoy in decoys_on(scene) if decoy.mistaken_for == "signature"]
    return (
        image,
        [box.reframed(size_of(full), size_of(image)) for box in signed],
        [box.reframed(size_of(scene.image), size_of(image)) for box in decoys],
    )


def _true_box(rng: Generator, asked: Box) -> Box:
    """Off by as much as the detector is: mostly a little, and at times by half."""
    while True:
        spread = pick(rng, [0.03, 0.06, 0.1, 0.16, 0.24]) * np.maximum((asked.w, asked.h) * 2, 80)
        box = Box.between(rng.normal(asked.corners, spread))
        if box.iou(asked) > 0.22 and min(box.w, box.h) > 24:
            return box


def _placed(rng: Generator, found: list[tuple[Pixels, Box]], true: Box, size: Size) -> Pixels:
    """A real page, moved so that one of its boxes falls on `true`."""
    options = (pick(rng, found) for _ in range(5))
    image, box = min(options, key=lambda o: abs(np.log(o[1].w / o[1].h * true.h / true.w)))
    across, down = box.w / true.w, box.h / true.h
    left, top = box.x - true.x * across, box.y - true.y * down
    part = Box.between((left, top, left + size[0] * across, top + size[1] * down))
    picture = colour.blank(part.h, part.w)
    colour.imprint(picture, to_rgb(part.cut(image)), max(0, -part.x), max(0, -part.y))
    return resize(colour.hue_shifted(rng, picture) if rng.random() < 0.2 else picture, *size)


def _written(rng: Generator, hand: Ink, size: Size) -> Ink:
    ink = resize(wear.thicken(hand, pick(rng, [0] * 7 + [1, 1, 1, 2, 4])), *size)
    return cv2.convertScaleAbs(
        ink, alpha=255 / max(40, np.quantile(ink[ink >= ink.max() / 5], 0.8))
    )


def _scanned(rng: Generator, picture: Pixels) -> Pixels:
    """Small signatures have few pixels, and JPEG smears their colour."""
    size = size_of(picture)
    if rng.random() < 0.12:
        ink = 255 - to_gray(resize(picture, *np.multiply(size, 2)))
        ink = wear.photocopy(rng, cv2.convertScaleAbs(ink, alpha=1.3), 0.5)
        return 255 - resize(wear.speckle(rng, ink) if rng.random() < 0.3 else ink, *size)
    picture = reproduced(rng, rescale(picture, pick(rng, [1, 1, 1, rng.uniform(0.5, 1)])))
    if rng.random() < 0.6:
        jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(35, 90))))
        picture = cv2.imdecode(jpeg[1], cv2.IMREAD_UNCHANGED)
    return resize(picture, *size)


class _Desk:
    """Adds what stands round a signature, and over it."""

    def __init__(self, rng: Generator, image: Pixels, signature: Box, marks: Marks) -> None:
        self.rng, self.image, self.box, self.marks = rng, image, signature, marks
        self.type_size = np.exp(rng.triangular(*np.log((10, 21, 42))))

    def write(self, ink: Ink, pen: colour.Colour, x: float, y: float) -> None:
        rng = self.rng
        ink = wear.press(rng, ink, rng.uniform(0, 0.7)) if rng.random() < 0.5 else ink
        strength = pick(rng, [1, 1, rng.uniform(0.6, 1), rng.uniform(0.3, 0.7)])
        colour.imprint(
            self.image, colour.tinted(cv2.convertScaleAbs(ink, alpha=strength), pen), x, y
        )

    def neighbour(self, hand: Ink, pen: colour.Colour) -> None:
        """Another signature, on the line above or below, or beside."""
        rng, (x, y, w, h) = self.rng, self.box
        across, down = (np.exp(rng.normal(0, 0.2, 2)) * (w, h)).astype(int)
        apart, aside = rng.uniform(0.55, 1.15), rng.normal(0, 0.15 * w)
        corners = [(x + aside, y + apart * h), (x + aside, y - apart * down)] * 3
        corners += [(x + w * (apart + 0.4), y), (x - across * (apart + 0.4), y)]
        self.write(_written(rng, hand, (across, down)), pen, *pick(rng, corners))

    def lines(self) -> None:
        """A closing, a name or a title."""
        rng, (x, y, w, h), size = self.rng, self.box, self.type_size
        below = rng.random() < 0.6
        top = y + rng.uniform(0.55, 1.1) * h if below else y + rng.uniform(-0.1, 0.35) * h - size
        left = x + rng.uniform(-0.6, 0.35) * w
        tone = colour.stamp_pad(rng, 0) if rng.random() < 0.12 else colour.dark(rng)
        for number in range(rng.integers(1, 4)):
            line = 255 - to_gray(self.marks.type(rng, size * 0.9, size * 1.1))
            line = wear.thicken(line, pick(rng, [0, 0, 0, 1]))
            down = number * size * 1.2 * (1 if below else -1)
            colour.imprint(self.image, colour.tinted(line, tone), left, top + down)

    def rule(self) -> None:
        rng, (x, y, w, h) = self.rng, self.box
        ink = np.zeros(self.image.shape[:2], np.uint8)
        ends = np.array([x + rng.uniform(-0.8, 0.1) * w, x + rng.uniform(0.9, 2) * w])
        base, slope = y + rng.uniform(0.5, 1.05) * h, rng.normal(0, pick(rng, [0, 0.01]))
        width = pick(rng, [1, 1, 1, 1, 2])
        for number in pick(rng, [[0], [0], [-1, 0, 1]]):
            heights = base + number * h * rng.uniform(0.6, 1) + slope * ends
            drawing.stroke(ink, np.column_stack([ends, heights]), width)
        if rng.random() < 0.12:
            ink[:, np.arange(ink.shape[1]) % 6 > 2] = 0
        if rng.random() < 0.1:
            ink[:, np.clip(int(pick(rng, ends)), 0, ink.shape[1] - 1)] = 255
        self.write(ink, colour.dark(rng), 0, 0)

    def seal(self) -> None:
        rng, (x, y, w, h) = self.rng, self.box
        seal = self.marks.stamp(rng, 0.85, zoom=np.exp(rng.uniform(0.2, 1.2)))
        sides = np.array(size_of(seal))
        shift = rng.normal((-0.15, 0), (0.28, 0.16)) * np.add(sides, (w, h))
        colour.imprint(self.image, seal, *((x, y) + ((w, h) - sides) / 2 + shift))

    def note(self) -> None:
        """A date or a name in handwriting, close below or beside."""
        rng, (x, y, w, h) = self.rng, self.box
        note = fit(self.marks.note(rng, rng.normal(3, 5), zoom=2), rng.uniform(80, 200))
        beside = x + w + rng.uniform(2, 50), y + h * rng.uniform(0, 0.7)
        under = x + w * rng.uniform(-0.2, 0.8), y + h * rng.uniform(0.6, 1.1)
        colour.imprint(self.image, note, *pick(rng, [beside, under, under]))

    def highlight(self) -> None:
        colour.highlight(self.rng, self.image, self.box)

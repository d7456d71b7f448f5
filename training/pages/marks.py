"""Single marks as they land on a page: sized, worn and coloured, at the detector's scale."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import KINDS, Box, Size
from inkdex.methods.learned.inputs import page_ink
from inkdex.pixels import Ink, Pixels, fit, rescale, resize, to_gray, to_rgb, trim, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.artwork import colour
from training.bank import SIZES, shelf
from training.labelled import LabelledPage

# The least, usual and greatest geometric mean of a mark's sides, in pixels.
SCALES = {
    "logo": (16, 52, 125),
    "signature": (22, 56, 125),
    "stamp": (24, 68, 140),
    "seal": (40, 100, 165),
    "note": (20, 45, 100),
}
LONGEST = 300  # pixels


class Marks:
    def __init__(self, sets: dict[str, list[LabelledPage]], seed: int) -> None:
        self.shelves = {name: shelf(name, seed) for name in SIZES}
        self._real: dict[str, list[list[Pixels]]] = {kind: [] for kind in KINDS}
        for pages in sets.values():
            crops = [crop for page in pages for crop in _cutouts(page)]
            for kind, groups in self._real.items():
                if len(group := [crop for own, crop in crops if own == kind]) > 20:
                    groups.append(group)

    def any(self, rng: Generator, *shelves: str) -> Pixels:
        return pick(rng, self.shelves[pick(rng, shelves)])

    def _real_one(self, rng: Generator, kind: str) -> Pixels:
        crop = pick(rng, pick(rng, self._real[kind]))
        return np.ascontiguousarray(crop[:, :: pick(rng, [1, 1, -1])])

    def _real_ink(self, rng: Generator, kind: str) -> Ink:
        ink = drawing.wobble(rng, page_ink(to_gray(self._real_one(rng, kind))), 3, 4)
        return cv2.convertScaleAbs(ink, alpha=255 / max(60, ink.max()))

    def logo(self, rng: Generator) -> Pixels:
        source = rng.random()
        if source < 0.15:
            picture = colour.hue_shifted(rng, to_rgb(self._real_one(rng, "logo")))
        elif source < 0.72:
            picture = self.any(rng, "emblem")
        else:
            ink = self.any(rng, "logo")
            while ink.shape[1] > 2.5 * len(ink) and rng.random() < 0.7:  # too like a heading
                ink = self.any(rng, "logo")
            ink = wear.photocopy(rng, ink, 0.7) if rng.random() < 0.5 else ink
            picture = colour.tinted(ink, colour.printed(rng))
        return _sized(rng, picture, "logo")

    def signature(self, rng: Generator, size: Size | None = None) -> Pixels:
        if rng.random() < 0.45:
            ink = wear.thicken(self._real_ink(rng, "signature"), pick(rng, [0, 0, 1]))
        elif rng.random() < 0.1:
            ink = self.any(rng, "e_signature")
        else:
            ink = self.any(rng, "signature", "signature", "paraph")
            ink = wear.thicken(ink, pick(rng, [0, 1, 1, 2, 3]))
        ink = trim(turn(ink, rng.normal(2, pick(rng, [3, 5, 12]))))
        ink = resize(ink, *size) if size else _sized(rng, ink, "signature")
        return _penned(rng, ink)

    def note(self, rng: Generator, tilt: float) -> Pixels:
        ink = wear.thicken(self.any(rng, "note"), pick(rng, [0, 1, 1, 2, 3]))
        return _penned(rng, _sized(rng, trim(turn(ink, tilt)), "note"))

    def stamp(self, rng: Generator, seal_share: float) -> Pixels:
        sort = "seal" if rng.random() < seal_share else "stamp"
        if sort == "stamp" and rng.random() < 0.2:
            ink = self._real_ink(rng, "stamp")
        else:
            ink = wear.thicken(self.any(rng, sort), pick(rng, [0, 0, 0, 1]))
        if sort == "seal" and abs(len(ink) - ink.shape[1]) < 5 and rng.random() < 0.16:
            return _sized(rng, _embossed(rng, turn(ink, 90 * rng.integers(4))), sort)
        tilt = pick(rng, [*rng.normal(0, (2, 3, 4, 8, 12, 20)), rng.uniform(-180, 180)])
        ink = wear.press(rng, trim(turn(ink, tilt)), rng.uniform(0.1, 0.95))
        ink = wear.photocopy(rng, ink, 0.7) if rng.random() < 0.3 else ink
        ink = cv2.convertScaleAbs(_sized(rng, ink, sort), alpha=rng.uniform(0.45, 1.4))
        return colour.tinted(ink, colour.stamp_pad(rng))

    def type(self, rng: Generator, smallest: float, largest: float) -> Pixels:
        """A few printed words, in a size between so many pixels."""
        ink = rescale(self.any(rng, *["print"] * 5, "foreign"), rng.uniform(smallest, largest) / 24)
        return to_rgb(255 - cv2.convertScaleAbs(ink, alpha=rng.uniform(0.9, 1.6)))


def _cutouts(page: LabelledPage) -> list[tuple[str, Pixels]]:
    """The page's marks that no other touches."""
    pixels, boxes = page.pixels(), [Box(*label.box) for label in page.labels]
    return [
        (label.kind, fit(box.cut(pixels), 220))
        for label, box in zip(page.labels, boxes, strict=True)
        if sum(box.overlap(other) > 0.1 for other in boxes) == 1
    ]


def _sized(rng: Generator, picture: Pixels, sort: str) -> Pixels:
    height, width = picture.shape[:2]
    side = np.exp(rng.triangular(*np.log(SCALES[sort])))
    return rescale(picture, min(side / np.sqrt(height * width), LONGEST / max(height, width)))


def _penned(rng: Generator, ink: Ink) -> Pixels:
    strength = rng.uniform(110, 330) / max(40, ink.max())
    return colour.tinted(cv2.convertScaleAbs(ink, alpha=strength), colour.pen(rng))


def _embossed(rng: Generator, ink: Ink) -> Pixels:
    """A round seal pressed into the paper, into a rubbing, or into a toothed wafer of foil."""
    soft = cv2.GaussianBlur(ink, (0, 0), 1.2).astype(np.float32) / 255
    relief = (np.roll(soft, rng.integers(1, 4, 2), (0, 1)) - soft) * rng.uniform(0.25, 0.8)
    if rng.random() < 0.35:
        shade = relief.clip(0) + soft * rng.uniform(0, 0.3)
        return colour.tinted(cv2.convertScaleAbs(shade, alpha=255), colour.dark(rng))
    margin, turns = int(rng.integers(2, 30)), np.linspace(0, 2 * np.pi, 96, endpoint=False)
    relief = np.pad(relief + soft * rng.uniform(-0.5, 0.3), margin)
    reach = 1 - pick(rng, [0, 0.08, 0.14]) * (np.arange(96) % 2)
    outline = np.column_stack([np.cos(turns), np.sin(turns)]) * reach[:, None]
    wafer = np.zeros(relief.shape, np.uint8)
    drawing.stroke(wafer, (outline + 1) * (len(wafer) - 1) / 2, -1)
    foil = pick(rng, [(205, 170, 70), (160, 125, 50), (190, 40, 40), (150, 150, 150), (60, 60, 55)])
    shine = 1 - relief + 0.15 * drawing.clouds(rng, relief.shape, 5)
    picture = colour.blank(*wafer.shape)
    colour.paint(picture, wafer, (shine[..., None] * foil).clip(0, 255).astype(np.uint8), 0, 0)
    return picture

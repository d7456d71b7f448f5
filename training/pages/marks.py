"""Single marks as they land on a page: sized, worn and coloured, at the detector's scale."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import KINDS, Box, Size, size_of
from inkdex.methods.learned.inputs import page_ink
from inkdex.pixels import Ink, Pixels, fit, rescale, resize, shrink, to_gray, to_rgb, trim, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.artwork import colour
from training.bank import SIZES, shelf
from training.labelled import LabelledPage
from training.pages.decoys import Decoy, decoys_on
from training.pages.scene import Scene

# The least, usual and greatest geometric mean of a mark's sides, in pixels.
SCALES = {
    "logo": (16, 52, 125),
    "cover logo": (70, 125, 260),
    "signature": (17, 54, 135),
    "sweeping signature": (35, 90, 190),
    "stamp": (24, 68, 140),
    "seal": (40, 100, 165),
    "note": (22, 52, 110),
}
LONGEST = 400  # pixels


class Marks:
    def __init__(self, sets: dict[str, list[LabelledPage]], seed: int) -> None:
        self.shelves = {name: shelf(name, seed) for name in SIZES}
        self._real: dict[str, list[list[Pixels]]] = {kind: [] for kind in KINDS}
        for pages in sets.values():
            crops = [crop for page in pages for crop in _cutouts(page)]
            for kind, groups in self._real.items():
                if len(group := [crop for own, crop in crops if own == kind]) > 20:
                    groups.append(group)

    def keep_decoys(self, sources: Iterable[list[Scene]]) -> None:
        found = [decoy for scenes in sources for scene in scenes for decoy in decoys_on(scene)]
        self._decoys = {kind: [d for d in found if d.mistaken_for == kind] for kind in KINDS}

    def decoy(self, rng: Generator) -> Decoy:
        """Varied as the real marks are, so that the variation gives neither away."""
        decoy = pick(rng, self._decoys[pick(rng, [*KINDS, "signature"])])
        picture = rescale(decoy.picture, np.exp(rng.normal(-0.2, 0.22)))
        if decoy.mistaken_for == "signature":
            ink = _bent(rng, picture[:, :: pick(rng, [1, 1, -1])])
            ink = turn(wear.thicken(ink, pick(rng, [0, 0, 1])), rng.normal(2, 6))
            picture = _penned(rng, ink)
        else:
            paper = np.quantile(to_rgb(picture), 0.9, axis=(0, 1)).clip(150)
            picture = (to_rgb(picture) * (255 / paper)).clip(0, 255).astype(np.uint8)
        return replace(decoy, picture=shrink(picture, LONGEST))

    def any(self, rng: Generator, *shelves: str) -> Pixels:
        return pick(rng, self.shelves[pick(rng, shelves)])

    def _real_one(self, rng: Generator, kind: str) -> Pixels:
        crop = pick(rng, pick(rng, self._real[kind]))
        return np.ascontiguousarray(crop[:, :: pick(rng, [1, 1, -1])])

    def _real_ink(self, rng: Generator, kind: str) -> Ink:
        return _bent(rng, self._real_one(rng, kind))

    def logo(self, rng: Generator, sort: str = "logo") -> Pixels:
        source = rng.random()
        if source < 0.15:
            picture = colour.hue_shifted(rng, to_rgb(self._real_one(rng, "logo")))
        elif source < 0.25:
            ink = self.any(rng, "seal")
            while abs(len(ink) - ink.shape[1]) > 5:
                ink = self.any(rng, "seal")
            picture = colour.tinted(ink, colour.printed(rng))
        elif source < 0.77:
            picture = self.any(rng, "emblem")
        else:
            ink = self.any(rng, "logo")
            while ink.shape[1] > 2.5 * len(ink) and rng.random() < 0.7:  # too like a heading
                ink = self.any(rng, "logo")
            ink = wear.photocopy(rng, ink, 0.7) if rng.random() < 0.5 else ink
            picture = colour.tinted(ink, colour.printed(rng))
        if picture.shape[1] < 1.3 * len(picture) and rng.random() < 0.2:
            picture = self._with_name(rng, picture)
        return _sized(rng, picture, sort)

    def _with_name(self, rng: Generator, emblem: Pixels) -> Pixels:
        """A lock-up: a short name close beside the emblem, and nearly as tall."""
        length, lines = rng.integers(50, 150), pick(rng, [1, 2, 2, 3])
        words = [self.any(rng, "print")[:, :length] for _ in range(lines)]
        name = wear.thicken(drawing.stack(words, 2, 0), pick(rng, [0, 1]))
        name = rescale(name, len(emblem) * rng.uniform(0.4, 0.85) / len(name))
        name = colour.tinted(name[:, : 3 * len(emblem)], colour.printed(rng))
        return 255 - drawing.row([255 - emblem, 255 - name], len(emblem) * rng.uniform(0.03, 0.16))

    def signature(self, rng: Generator, size: Size | None = None) -> Pixels:
        if rng.random() < 0.45:
            ink = wear.thicken(self._real_ink(rng, "signature"), pick(rng, [0, 0, 1]))
        elif rng.random() < 0.1:
            ink = self.any(rng, "e_signature")
        else:
            ink = self.any(rng, "signature", "signature", "paraph")
            ink = wear.thicken(ink, pick(rng, [0, 1, 1, 2, 3]))
        ink = trim(turn(ink, rng.normal(2, pick(rng, [3, 5, 12]))))
        if size:
            return _penned(rng, resize(ink, *size))
        ink = resize(ink, ink.shape[1], int(len(ink) * np.exp(abs(rng.normal(0, 0.35)))))
        if rng.random() < 0.22:
            ink = with_sweeps(rng, ink, pick(rng, [2, 2, 3]))
            return _penned(rng, _sized(rng, ink, "sweeping signature"))
        return _penned(rng, _sized(rng, ink, "signature"))

    def lone_signature(self, rng: Generator) -> Pixels:
        if rng.random() < 0.3:
            return self.signature(rng)
        return to_rgb(255 - trim(self._real_ink(rng, "signature")))

    def name_stamp(self, rng: Generator) -> Pixels:
        """One line, such as an official's name or title."""
        ink = wear.thicken(
            self.any(rng, "print")[:, : rng.integers(130, 260)], pick(rng, [1, 1, 2])
        )
        ink = trim(turn(wear.press(rng, ink, rng.uniform(0.2, 0.7)), rng.normal(0, 1.5)))
        return colour.tinted(rescale(ink, rng.uniform(0.5, 0.8)), colour.stamp_pad(rng, 0))

    def note(self, rng: Generator, tilt: float, zoom: float = 1) -> Pixels:
        ink = wear.thicken(self.any(rng, "note"), pick(rng, [0, 1, 1, 2, 3]))
        return _penned(rng, _sized(rng, trim(turn(ink, tilt)), "note", zoom))

    def word(self, rng: Generator, height: float, pen: colour.Colour) -> Pixels:
        """Handwriting, cut from a signature."""
        is_real = rng.random() < 0.6
        ink = (
            self._real_ink(rng, "signature")
            if is_real
            else self.any(rng, "signature", "e_signature")
        )
        left, share = rng.uniform(0, 0.3), rng.uniform(0.35, 0.7)
        ink = trim(ink[:, int(left * ink.shape[1]) : int((left + share) * ink.shape[1]) + 1])
        ink = resize(ink, int(height * np.clip(ink.shape[1] / len(ink), 1.5, 4)), int(height))
        return colour.tinted(cv2.convertScaleAbs(ink, alpha=260 / max(40, ink.max())), pen)

    def stamp(self, rng: Generator, seal_share: float, zoom: float = 1) -> Pixels:
        sort = "seal" if rng.random() < seal_share else "stamp"
        if sort == "stamp" and rng.random() < 0.3:
            ink = self._real_ink(rng, "stamp")
        else:
            ink = wear.thicken(self.any(rng, sort), pick(rng, [0, 0, 0, 1]))
        if sort == "seal" and rng.random() < 0.4:
            ink = self._with_coat_of_arms(rng, ink)
        if sort == "seal" and abs(len(ink) - ink.shape[1]) < 5 and rng.random() < 0.16:
            return _sized(rng, _embossed(rng, turn(ink, 90 * rng.integers(4))), sort, zoom)
        tilt = pick(rng, [*rng.normal(0, (2, 3, 4, 8, 12, 20)), rng.uniform(-180, 180)])
        ink = wear.press(rng, trim(turn(ink, tilt)), rng.uniform(0, 0.9))
        ink = wear.photocopy(rng, ink, 0.7) if rng.random() < 0.3 else ink
        ink = cv2.convertScaleAbs(_sized(rng, ink, sort, zoom), alpha=rng.uniform(0.5, 1.7))
        return colour.tinted(ink, colour.stamp_pad(rng))

    def _with_coat_of_arms(self, rng: Generator, seal: Ink) -> Ink:
        """Fine, tangled line art in the middle, which is easily taken for handwriting."""
        picture = self._real_one(rng, "logo") if rng.random() < 0.6 else self.any(rng, "seal")
        side = int(min(seal.shape) * rng.uniform(0.5, 0.72))
        half = cv2.Canny(resize(to_gray(picture), side, side), 60, 140)[:, : side // 2]
        arms = wear.thicken(np.hstack([half, half[:, ::-1]]), pick(rng, [0, 1]))
        disc, layer = np.zeros((2, *seal.shape), np.uint8)
        cv2.circle(disc, (seal.shape[1] // 2, len(seal) // 2), side // 2, (255,), -1)
        drawing.lay(layer, arms, *(np.subtract(size_of(seal), side) / 2))
        return np.where(disc, layer, seal)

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


def _bent(rng: Generator, picture: Pixels) -> Ink:
    ink = drawing.wobble(rng, page_ink(to_gray(np.ascontiguousarray(picture))), 3, 4)
    return cv2.convertScaleAbs(ink, alpha=255 / max(60, ink.max()))


def _sized(rng: Generator, picture: Pixels, sort: str, zoom: float = 1) -> Pixels:
    height, width = picture.shape[:2]
    side = np.exp(rng.triangular(*np.log(SCALES[sort])))
    return rescale(
        picture, zoom * min(side / np.sqrt(height * width), LONGEST / max(height, width))
    )


def with_sweeps(rng: Generator, ink: Ink, width: int) -> Ink:
    """Add long thin strokes: underlines, tails, and stems far above or below the name."""
    ink = fit(ink, 200)
    canvas = np.pad(ink, 200)
    for _ in range(rng.integers(1, 4)):
        start = 200 + rng.uniform(0, size_of(ink))
        angle = np.radians(pick(rng, [0, -12, -25, 90, 90, -80]) + rng.normal(0, 9))
        along = np.linspace(rng.uniform(-0.7, 0), 1, 12)[:, None]
        direction = np.array([np.cos(angle), np.sin(angle)])
        bend = rng.normal(0, 0.12) * along**2 * direction[::-1] * (1, -1)
        path = start + (along * direction + bend) * rng.uniform(70, 210)
        drawing.stroke(canvas, path, width)
    return trim(canvas)


def _penned(rng: Generator, ink: Ink) -> Pixels:
    strength = rng.uniform(130, 380) / max(40, ink.max())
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

"""Whole pages with their marks boxed, for the detector: real or generated, with more pasted in."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.methods.learned.inputs import PAGE_SIDE, page_ink
from inkdex.pixels import Floats, Ink, fit, rescale, resize, trim, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.bank import SIZES, shelf
from training.labelled import LabelledPage, training_pages
from training.networks import KINDS

HEIGHT, WIDTH = PAGE_SIDE, 576
STORED_SIDE = 1000  # pixels; a little above the largest zoom
# The geometric mean of a pasted mark's sides, in the detector's pixels.
SCALES = {"logo": (22, 105), "signature": (36, 120), "stamp": (30, 135)}


@dataclass
class Scene:
    ink: Ink
    unsure: Ink
    """Non-zero where an unlabelled stamp may lie."""
    boxes: list[Floats] = field(default_factory=list)
    """Kind, left, top, right, bottom."""

    def turned(self) -> "Scene":
        """A quarter turn anticlockwise."""
        width = self.ink.shape[1]
        boxes = [np.array([k, t, width - r, b, width - x]) for k, x, t, r, b in self.boxes]
        return Scene(turn(self.ink, 90), turn(self.unsure, 90), boxes)


class Scenes:
    def __init__(self, data: Path, seed: int) -> None:
        self.shelves = {name: shelf(name, seed) for name in SIZES}
        self.cutouts: dict[str, list[Ink]] = {kind: [] for kind in KINDS}
        real = [(page.stamps_labelled, self._load(page)) for page in training_pages(data)]
        letters = [scene for labelled, scene in real if not labelled]
        invoices = [scene for labelled, scene in real if labelled]
        generated = [Scene(ink, np.zeros_like(ink)) for ink in self.shelves["page"]]
        self.sources = [letters] * 5 + [invoices] * 2 + [generated] * 2

    def _load(self, page: LabelledPage) -> Scene:
        full = page.ink()
        ink = fit(full, STORED_SIDE)
        scene = Scene(ink, np.zeros_like(ink) if page.stamps_labelled else _outside_prose(ink))
        for label in page.labels:
            x, y, w, h = label.box
            self.cutouts[label.kind].append(fit(full[y : y + h, x : x + w], 220))
            box = np.array([x, y, x + w, y + h]) * len(ink) / len(full)
            scene.boxes.append(np.array([KINDS.index(label.kind), *box]))
            scene.unsure[int(box[1]) : int(box[3]), int(box[0]) : int(box[2])] = 0
        return scene

    def draw(self, rng: Generator) -> Scene:
        scene = _placed(rng, pick(rng, pick(rng, self.sources)))
        for kind, most in (("logo", 3), ("signature", 2), ("stamp", 3)):
            for _ in range(rng.integers(most + 1)):
                self._paste(rng, scene, kind)
        for _ in range(rng.integers(3)):
            self._distract(rng, scene)
        scene.ink = _scanned(rng, scene.ink)
        return scene

    def _mark(self, rng: Generator, kind: str) -> Ink:
        if rng.random() < (0.35 if kind == "signature" else 0.12):
            mark = drawing.wobble(rng, pick(rng, self.cutouts[kind]), 3, 4)
            mark = np.ascontiguousarray(mark[:, :: pick(rng, [1, 1, -1])])
        else:
            mark = pick(rng, self.shelves[kind])
            mark = wear.thicken(
                mark, pick(rng, [0, 1, 1, 2, 3] if kind == "signature" else [0, 0, 1])
            )
        if kind == "stamp":
            mark = wear.press(rng, mark, rng.uniform(0, 0.9))
            mark = turn(
                mark, pick(rng, [*rng.normal(0, (2, 4, 8, 12, 20)), rng.uniform(-180, 180)])
            )
        elif kind == "signature":
            mark = turn(mark, rng.normal(2, 5))
        mark = wear.photocopy(rng, mark, 0.7) if rng.random() < 0.65 else mark
        mark = trim(mark)
        side = np.exp(rng.triangular(*np.log(SCALES[kind]) @ [[1, 0.4, 0], [0, 0.6, 1]]))
        mark = rescale(mark, min(side / np.sqrt(mark.size), 260 / max(mark.shape)))
        return (
            cv2.convertScaleAbs(mark, alpha=rng.uniform(0.35, 1)) if rng.random() < 0.25 else mark
        )

    def _paste(self, rng: Generator, scene: Scene, kind: str) -> None:
        mark = self._mark(rng, kind)
        bands = {
            "logo": [(0, 0.13)] * 7 + [(0.88, 1), (0, 1)],
            "signature": [(0.35, 0.95)] * 5 + [(0.1, 1)],
            "stamp": [(0.15, 0.95)] * 5 + [(0, 0.2)],
        }
        crowding = 2 if kind == "logo" else pick(rng, [3, 3, 8, 25])
        overlap = kind == "stamp" and rng.random() < 0.15
        place = _free_place(rng, scene, mark, pick(rng, bands[kind]), crowding, overlap)
        if place is None:
            return
        (x, y), (h, w) = place, mark.shape
        drawing.lay(scene.ink, mark, x, y)
        scene.unsure[y : y + h, x : x + w] = 0
        if kind == "signature":
            for height in (rng.uniform(0.7, 1.1) * h, rng.uniform(-12, 5)):
                if rng.random() < 0.6:
                    drawing.lay(
                        scene.ink, self._print(rng, 7, 10), x + rng.uniform(-20, 30), y + height
                    )
            if rng.random() < 0.2:
                scene.ink[y + int(0.8 * h), max(0, x - 20) : x + w + 30] = 200
        if kind == "logo":
            self._letterhead(rng, scene, x, y, mark)
        scene.boxes.append(np.array([KINDS.index(kind), x - 1, y - 1, x + w + 1, y + h + 1]))

    def _print(self, rng: Generator, smallest: float, largest: float) -> Ink:
        return rescale(pick(rng, self.shelves["print"]), rng.uniform(smallest, largest) / 24)

    def _letterhead(self, rng: Generator, scene: Scene, x: int, y: int, logo: Ink) -> None:
        """Print the sender's name near a logo, or set the logo light on a dark band."""
        (h, w), chance = logo.shape, rng.random()
        name = drawing.stack([self._print(rng, 8, 17), self._print(rng, 5, 8)], 3)
        if chance < 0.3:
            drawing.lay(scene.ink, name, x + (w - name.shape[1]) / 2, y + h + rng.uniform(3, 12))
        elif chance < 0.45:
            drawing.lay(scene.ink, name, x + w + rng.uniform(6, 25), y + rng.uniform(0, h / 2))
        elif chance < 0.51:
            up, left, right = rng.integers(6, 20), *rng.integers(30, 500, 2)
            band = scene.ink[max(0, y - up) : y + h + up, max(0, x - left) : x + w + right]
            band[:] = (255 - band) * rng.uniform(0.6, 1)

    def _distract(self, rng: Generator, scene: Scene) -> None:
        """Add ink that is no mark: a note, a heading, a punched hole or a smudge."""
        sort = rng.integers(4)
        if sort == 0:
            piece = rescale(
                turn(pick(rng, self.shelves["note"]), rng.normal(0, 8)), rng.uniform(0.3, 0.6)
            )
        elif sort == 1:
            piece = self._print(rng, 8, 16)
        elif sort == 2:
            piece = np.zeros((22, 22), np.uint8)
            cv2.circle(piece, (11, 11), int(rng.integers(4, 11)), (255,), -1)
        else:
            size = rng.integers(15, 90, 2)
            fade = np.outer(np.hanning(size[0]), np.hanning(size[1]))
            piece = np.clip(fade * 200 * (drawing.clouds(rng, size, 30) + 0.3), 0, 255).astype(
                np.uint8
            )
        if place := _free_place(rng, scene, piece, (0, 1), 3, False):
            drawing.lay(scene.ink, piece, *place)


def _outside_prose(ink: Ink) -> Ink:
    """Where a stamp could lie unlabelled: on any ink but long lines of print."""
    lines = cv2.morphologyEx(
        (ink > 60).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 19), np.uint8)
    )
    prose = cv2.morphologyEx(lines, cv2.MORPH_OPEN, np.ones((3, 261), np.uint8))
    prose = cv2.dilate(prose, np.ones((25, 25), np.uint8))
    return cv2.dilate(lines & (1 - prose), np.ones((15, 15), np.uint8))


def _placed(rng: Generator, page: Scene) -> Scene:
    """The page on the scanner's glass: shifted, zoomed, skewed and sometimes mirrored."""
    height, width = page.ink.shape
    zoom = HEIGHT / height * np.exp(rng.normal(0, 0.11))
    move = cv2.getRotationMatrix2D(
        (width / 2, height / 2), rng.normal(0, pick(rng, [0.3, 1, 2.5])), zoom
    )
    move[0] *= rng.normal(1, 0.05) * pick(rng, [1, 1, 1, 1, -1])
    move[:, 2] = rng.normal((WIDTH / 2, HEIGHT / 2), (22, 18)) - move[:, :2] @ (
        width / 2,
        height / 2,
    )
    move[1, 2] += max(0, zoom * height - HEIGHT) * 0.35
    ink = wear.thicken(page.ink, 1) if rng.random() < 0.12 else page.ink
    unsure = cv2.warpAffine(page.unsure, move, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
    scene = Scene(cv2.warpAffine(ink, move, (WIDTH, HEIGHT)), unsure)
    for kind, left, top, right, bottom in page.boxes:
        centre = move @ ((left + right) / 2, (top + bottom) / 2, 1)
        half = np.abs(move[:, :2]) @ (right - left, bottom - top) / 2
        box = np.clip([*(centre - half), *(centre + half)], 0, (WIDTH, HEIGHT) * 2)
        if np.prod(box[2:] - box[:2]) > half.prod():
            scene.boxes.append(np.array([kind, *box]))
    return scene


def _free_place(
    rng: Generator,
    scene: Scene,
    piece: Ink,
    band: tuple[float, float],
    crowding: float,
    overlap: bool,
) -> tuple[int, int] | None:
    """A corner within a band of the page's height, with at most `crowding` mean ink below."""
    h, w = piece.shape
    for _ in range(12):
        x, y = int(rng.uniform(8, WIDTH - w - 8)), int(8 + rng.uniform(*band) * (HEIGHT - h - 16))
        reach = -0.4 * min(h, w) if overlap else 6
        clash = any(
            x - reach < right
            and left < x + w + reach
            and y - reach < bottom
            and top < y + h + reach
            for _, left, top, right, bottom in scene.boxes
        )
        if not clash and cv2.mean(scene.ink[y - 4 : y + h + 4, x - 4 : x + w + 4])[0] <= crowding:
            return x, y
    return None


def _scanned(rng: Generator, ink: Ink) -> Ink:
    """Often leave the page as a 1-bit scan; else tint, shade and soften it as a camera does."""
    if rng.random() < 0.6:
        return ink
    if rng.random() < 0.4:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 0.9))
    light = rng.uniform(170, 255) + drawing.clouds(rng, (48, 36), 3) * pick(rng, [0, 4, 16])
    light = resize(
        np.clip(light + rng.normal(0, 1.5, light.shape), 0, 255).astype(np.uint8), WIDTH, HEIGHT
    )
    return page_ink(
        cv2.multiply(
            255 - cv2.convertScaleAbs(ink, alpha=rng.uniform(0.6, 1.3)), light, scale=1 / 255
        )
    )

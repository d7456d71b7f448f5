"""Whole pages with their marks boxed, for the detector: real or generated, with more pasted in."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.pixels import Ink, fit, rescale, resize, trim, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.bank import SIZES, shelf
from training.capture import HEIGHT, MAYBE_LOGO, MAYBE_STAMP, WIDTH, Scene, capture, place
from training.labelled import LabelledPage, training_pages
from training.networks import KINDS

STORED_SIDE = 1000  # pixels; a little above the largest zoom
# The geometric mean of a pasted mark's sides, in the detector's pixels.
SCALES = {"logo": (16, 105), "signature": (36, 120), "stamp": (30, 135)}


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

    def bare(self, rng: Generator) -> Ink:
        """A page with nothing pasted in, and never mirrored."""
        return capture(rng, place(rng, pick(rng, pick(rng, self.sources)), 1)).ink

    def draw(self, rng: Generator) -> Scene:
        scene = place(rng, pick(rng, pick(rng, self.sources)), pick(rng, [1, 1, 1, 1, -1]))
        for kind, most in (("logo", 3), ("signature", 2), ("stamp", 3)):
            for _ in range(rng.integers(most + 1)):
                self._paste(rng, scene, kind)
        if rng.random() < 0.15:
            self._countersign(rng, scene)
        if rng.random() < 0.3:
            self._engrave(rng, scene)
        for _ in range(rng.integers(4)):
            self._annotate(rng, scene)
        for _ in range(rng.integers(3)):
            self._distract(rng, scene)
        return capture(rng, scene)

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
            "logo": [(0, 0.13)] * 6 + [(0.88, 1)] * 2 + [(0, 1)],
            "signature": [(0.35, 0.95)] * 9 + [(0.1, 1)],
            "stamp": [(0.15, 0.95)] * 5 + [(0, 0.2)],
        }
        crowding = 2 if kind == "logo" else pick(rng, [3, 3, 8, 25, 40])
        overlap = kind == "stamp" and rng.random() < 0.15
        corner = _free_place(rng, scene, mark, pick(rng, bands[kind]), crowding, overlap)
        if corner is None:
            return
        (x, y), (h, w) = corner, mark.shape
        drawing.lay(scene.ink, mark, x, y)
        scene.unsure[y : y + h, x : x + w] = 0
        if kind == "signature":
            self._closing(rng, scene, x, y, mark)
        if kind == "logo":
            self._letterhead(rng, scene, x, y, mark)
        scene.boxes.append(np.array([KINDS.index(kind), x - 1, y - 1, x + w + 1, y + h + 1]))

    def _print(self, rng: Generator, smallest: float, largest: float) -> Ink:
        return rescale(pick(rng, self.shelves["print"]), rng.uniform(smallest, largest) / 24)

    def _closing(self, rng: Generator, scene: Scene, x: int, y: int, signature: Ink) -> None:
        """Type what usually stands round a signature, which tells it from a note."""
        (h, w), left = signature.shape, x + rng.uniform(-20, 25)
        name = y + rng.uniform(0.65, 1.15) * h
        lines = {name: 0.8, name + rng.uniform(8, 11): 0.4, y + rng.uniform(-16, 3): 0.75}
        for top, chance in lines.items():
            if rng.random() < chance:
                drawing.lay(scene.ink, self._print(rng, 7, 10)[:, :130], left, top)
        if rng.random() < 0.3:
            _rule(rng, scene, x, y + rng.uniform(0.55, 0.95) * h, w)

    def _countersign(self, rng: Generator, scene: Scene) -> None:
        """A form's signature lines, so close that the signatures touch each other and the print."""
        step, width = rng.uniform(17, 36), int(rng.integers(120, 200))
        count = int(rng.integers(2, 4))
        room = np.zeros((int(step * count) + 40, width + 20), np.uint8)
        if not (corner := _free_place(rng, scene, room, (0.3, 0.95), 4, False)):
            return
        for line in range(count):
            x, base = corner[0], corner[1] + 30 + line * step
            size = int(width * rng.uniform(0.5, 1.05)), int(step * rng.uniform(0.7, 1.25))
            mark = resize(self._mark(rng, "signature"), *size)
            left, top = x + rng.uniform(0, 15), base - size[1] * rng.uniform(0.65, 0.95)
            _rule(rng, scene, x, base, width // 2)
            drawing.lay(scene.ink, self._print(rng, 6, 9)[:, :width], x, base + rng.uniform(1, 4))
            drawing.lay(scene.ink, mark, left, top)
            box = left - 1, top - 1, left + size[0] + 1, top + size[1] + 1
            scene.boxes.append(np.array([KINDS.index("signature"), *box]))

    def _engrave(self, rng: Generator, scene: Scene) -> None:
        """A letterhead in script, which is no signature. It may be a logo, and by an emblem is."""
        script = pick(rng, self.shelves["script"])
        script = rescale(script, min(rng.uniform(0.35, 0.8), 330 / script.shape[1]))
        if is_logo := len(script) < 30 and rng.random() < 0.35:
            emblem = fit(self._mark(rng, "logo"), len(script) * rng.uniform(1.1, 2) + 4)
            script = drawing.row([emblem, script], rng.integers(1, 5))
        script = cv2.convertScaleAbs(script, alpha=rng.uniform(0.7, 1.8))
        if corner := _free_place(rng, scene, script, (0, 0.14), 5, False):
            (x, y), (h, w) = corner, script.shape
            drawing.lay(scene.ink, script, x, y)
            scene.unsure[y : y + h, x : x + w] = MAYBE_LOGO
            if rng.random() < 0.4:
                drawing.lay(scene.ink, self._print(rng, 4, 7), x + rng.uniform(0, w / 2), y + h + 2)
            if is_logo:
                scene.boxes.append(
                    np.array([KINDS.index("logo"), x - 1, y - 1, x + w + 1, y + h + 1])
                )

    def _annotate(self, rng: Generator, scene: Scene) -> None:
        """Add handwriting that is no signature, in the same pens and sizes as one."""
        on_a_line = rng.random() < 0.25
        note = wear.thicken(pick(rng, self.shelves["note"]), pick(rng, [0, 1, 1, 2, 3]))
        note = turn(note, rng.normal(0, 2) if on_a_line else rng.normal(10, 14))
        note = trim(wear.photocopy(rng, note, 0.7) if rng.random() < 0.65 else note)
        note = rescale(note, min(rng.uniform(25, 100) / np.sqrt(note.size), 240 / max(note.shape)))
        band = (0.3, 1) if on_a_line else pick(rng, [(0, 0.25), (0, 0.25), (0, 1)])
        if corner := _free_place(rng, scene, note, band, pick(rng, [3, 3, 12]), False):
            (x, y), (h, w) = corner, note.shape
            drawing.lay(scene.ink, note, x, y)
            if on_a_line:
                _rule(rng, scene, x, y + rng.uniform(0.8, 1) * h, w)
                label = self._print(rng, 7, 10)[:, :35]
                drawing.lay(scene.ink, label, x + rng.uniform(-45, 40), y + h + rng.uniform(-6, 4))

    def _letterhead(self, rng: Generator, scene: Scene, x: int, y: int, logo: Ink) -> None:
        """Print the sender's name near a logo, or set the logo light on a dark band."""
        (h, w), chance = logo.shape, rng.random()
        name = drawing.stack([self._print(rng, 8, 17), self._print(rng, 5, 8)], 3)
        if chance < 0.3:
            drawing.lay(scene.ink, name, x + (w - name.shape[1]) / 2, y + h + rng.uniform(3, 12))
        elif chance < 0.45:
            drawing.lay(scene.ink, name, x + w + rng.uniform(6, 25), y + rng.uniform(0, h / 2))
        elif chance < 0.55:
            up, left, right = rng.integers(6, 20), *rng.integers(30, 500, 2)
            band = scene.ink[max(0, y - up) : y + h + up, max(0, x - left) : x + w + right]
            band[:] = (255 - band) * rng.uniform(0.6, 1)

    def _distract(self, rng: Generator, scene: Scene) -> None:
        """Add ink that is no mark: a few strokes, a heading, a punched hole or a smudge."""
        sort = rng.integers(4)
        if sort == 0:
            piece = np.zeros(rng.integers(20, 110, 2), np.uint8)
            for _ in range(rng.integers(1, 4)):
                drawing.stroke(piece, rng.uniform(0, piece.shape[::-1], (rng.integers(2, 4), 2)), 1)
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
        if corner := _free_place(rng, scene, piece, (0, 1), 3, False):
            drawing.lay(scene.ink, piece, *corner)


def _rule(rng: Generator, scene: Scene, x: int, y: float, width: int) -> None:
    """A line to write on, which may run far past the writing and be broken."""
    before, after = rng.integers(0, 50), rng.integers(0, 130)
    line = np.full((rng.integers(1, 3), before + width + after), rng.integers(110, 256), np.uint8)
    if rng.random() < 0.4:
        line[drawing.clouds(rng, line.shape, 24) > rng.uniform(-0.3, 1)] = 0
    drawing.lay(scene.ink, line, x - before, y)


def _outside_prose(ink: Ink) -> Ink:
    """Where a stamp could lie unlabelled: on any ink but long lines of print."""
    lines = cv2.morphologyEx(
        (ink > 60).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 19), np.uint8)
    )
    prose = cv2.morphologyEx(lines, cv2.MORPH_OPEN, np.ones((3, 261), np.uint8))
    prose = cv2.dilate(prose, np.ones((25, 25), np.uint8))
    return MAYBE_STAMP * cv2.dilate(lines & (1 - prose), np.ones((15, 15), np.uint8))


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

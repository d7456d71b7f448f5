"""Training pages for the detector: real or generated, with more marks and distractors added."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box, Kind, Size, size_of
from inkdex.methods.learned.detector import USUAL_SIDE
from inkdex.pixels import Pixels, fit, rescale, to_gray, to_rgb, turn
from inkdex.reading.drafts import gray_if_colourless
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import pick
from training.artwork import colour
from training.artwork.colour import imprint
from training.artwork.emblems import silhouette
from training.labelled import training_documents, training_pages
from training.pages.backgrounds import labelled_scene, pdf_scenes
from training.pages.capture import capture, faxed
from training.pages.marks import Marks
from training.pages.scene import MAYBE, PORTRAIT, Scene, place

# How often each source gives the page, out of their sum.
SHARES = {"tobacco800": 9, "staver": 4, "office": 6, "seals": 3, "pdf": 4, "layout": 3, "page": 1}
DARKEST_PAPER = 130  # gray level; ink would not show on a darker ground
Band = tuple[float, float]
"""Top and bottom, as shares of the page's height."""


class Scenes:
    def __init__(self, data: Path, seed: int) -> None:
        names = ("tobacco800", "staver", "office", "seals", "signers")
        sets = {name: list(training_pages(data, [name])) for name in names}
        self.marks = Marks(sets, seed)
        sources = {name: [*map(labelled_scene, sets[name])] for name in names if name in SHARES}
        sources["pdf"] = [scene for file in training_documents(data) for scene in pdf_scenes(file)]
        self.marks.keep_decoys(sources.values())
        sources["layout"] = [*map(Scene.unmarked, self.marks.shelves["layout"])]
        sources["page"] = [Scene.unmarked(255 - ink) for ink in self.marks.shelves["page"]]
        self._sources = [sources[name] for name, share in SHARES.items() for _ in range(share)]

    def bare(self, rng: Generator, size: Size = PORTRAIT, facing: int = 1) -> Scene:
        """A page with nothing added."""
        pages = (pick(rng, pick(rng, self._sources)) for _ in range(6))
        page = min(pages, key=lambda p: (len(p.image) > p.image.shape[1]) != (size[1] > size[0]))
        return place(rng, page, size, facing)

    def draw(self, rng: Generator, size: Size = PORTRAIT) -> Scene:
        scene = self.bare(rng, size, pick(rng, [1, 1, 1, 1, -1]))
        is_colourless = gray_if_colourless(scene.image).ndim == 2
        if rng.random() < 0.25:
            scene.image = colour.hue_shifted(rng, scene.image)
        page = Composer(rng, scene, self.marks)
        if (sort := rng.random()) < 0.13:
            (page.cover if sort < 0.05 else page.lone_marks)()
            return capture(rng, scene)
        if sort < 0.25:  # the hardest case, many times over
            for _ in range(7):
                page.signature_block(seal_share=0.7)
        # Each step, and how often it is taken on average.
        steps: list[tuple[Callable[[], None], float]] = [
            (page.letterhead, 1.3),
            (page.title_logo, 0.15),
            (page.signature_block, 1.2),
            (page.signature_lines, 0.55),
            (page.stamp, 1.1),
            (page.script_heading, 0.3),
            (page.note, 1.3),
            (page.filled_blank, 0.4),
            (page.handwritten_lines, 0.15),
            (page.decoy, 3),
            (page.figure, 1.8),
            (page.strokes, 0.3),
            (page.punch_hole, 0.5),
            (page.watermark, 0.12),
        ]
        for step, mean in steps:
            for _ in range(rng.poisson(mean)):
                step()
        if rng.random() < 0.1:
            page.bleed_through(self.bare(rng, size).image)
        if is_colourless and rng.random() < 0.5:  # what was added went through the same copier
            scene.image = to_rgb(faxed(rng, to_gray(scene.image)))
        return capture(rng, scene)


class Composer:
    """Adds things to one page."""

    def __init__(self, rng: Generator, scene: Scene, marks: Marks) -> None:
        self.rng, self.scene, self.marks = rng, scene, marks

    def _room(self, size: Size, band: Band, crowding: float) -> tuple[int, int] | None:
        """A corner clear of marks with at most `crowding` mean ink, made so if need be."""
        rng, image, (w, h) = self.rng, self.scene.image, size
        clear = None
        for _ in range(10):
            x = int(8 + rng.random() * (image.shape[1] - w - 16))
            y = int(8 + rng.uniform(*band) * (len(image) - h - 16))
            box = Box(x, y, w, h).grown(5, 5)
            taken = any((box & Box.between(other[1:])).area for other in self.scene.boxes)
            if min(x, y) >= 0 and not taken:
                if 255 - cv2.mean(box.cut(image))[1] <= crowding:
                    return x, y
                clear = clear if box.cut(self.scene.unsure).any() else box
        if clear is None:
            return None
        under = clear.cut(image)
        paper = np.quantile(under[::4, ::4], 0.8, axis=(0, 1))
        if paper.mean() < DARKEST_PAPER:
            return None
        under[:] = paper
        return clear.x + 5, clear.y + 5

    def _put(self, picture: Pixels, x: float, y: float, kind: Kind | None = None) -> None:
        imprint(self.scene.image, picture, x, y)
        if kind:
            self.scene.add_box(kind, x, y, *size_of(picture))

    def _type(self, x: float, y: float, size: tuple[float, float], longest: int = 140) -> None:
        self._put(self.marks.type(self.rng, *size)[:, :longest], x, y)

    def _rule(self, x: float, y: float, width: int) -> None:
        """A line to write on, which may run far past the writing and be broken."""
        rng = self.rng
        before, after = rng.integers(0, 50), rng.integers(0, 100)
        shape = pick(rng, [1, 1, 1, 2]), before + width + after
        line = np.full(shape, rng.integers(90, 256), np.uint8)
        if rng.random() < 0.25:
            line[drawing.clouds(rng, shape, 24) > rng.uniform(-0.3, 1)] = 0
        self._put(to_rgb(255 - line), x - before, y)

    def letterhead(self) -> None:
        """A logo, perhaps near the sender's name or on a coloured band."""
        rng, logo, image = self.rng, self.marks.logo(self.rng), self.scene.image
        (w, h), setting = size_of(logo), rng.random()
        band = pick(rng, [(0, 0.12)] * 12 + [(0.88, 1)] * 3 + [(0, 0.4), (0, 1)])
        if not (corner := self._room((w, h), band, 2)):
            return
        x, y = corner
        if setting < 0.14:
            strip = Box(x, y, w, h).grown(rng.integers(30, 500), rng.integers(3, 20))
            if not any((strip & Box.between(other[1:])).area for other in self.scene.boxes):
                strip.cut(image)[:] = pick(rng, [colour.strong, colour.printed])(rng)
                self._put_on_colour(logo, x, y, rng.random() < 0.5)
                title = 255 - to_gray(self.marks.type(rng, 9, 22))
                colour.paint(image, title, colour.WHITE, x + w + rng.uniform(20, 90), y + h / 4)
            return
        pale = rng.random() < 0.07
        self._put(255 - (255 - logo) // 2 if pale else logo, x, y, "logo")
        lines = [255 - self.marks.type(rng, *size) for size in ((8, 16), (5, 10), (5, 8))]
        name = 255 - drawing.stack(lines[: rng.integers(2, 4)], 3)
        if setting < 0.35:
            self._put(name, x + (w - name.shape[1]) / 2, y + h + rng.uniform(5, 16))
        elif setting < 0.58:
            self._put(name, x + w + rng.uniform(16, 60), y + rng.uniform(0, h / 3))
        elif setting < 0.66:
            partner = self.marks.logo(rng)
            partner = rescale(partner, h * rng.uniform(0.9, 1.1) / len(partner))
            self._put(partner, x + w + rng.uniform(0.15, 0.6) * h + 4, y, "logo")

    def cover(self) -> None:
        """Turn the page into a report's cover: fields of colour, a title and large logos."""
        rng, scene = self.rng, self.scene
        size, on_dark = size_of(scene.image), rng.random() < 0.4
        ground = colour.printed(rng) if on_dark else pick(rng, [colour.WHITE, colour.pale(rng)])
        scene.image[:], scene.unsure[:], scene.boxes[:] = ground, 0, []
        tone, corner = colour.strong(rng), rng.integers(2, size=2) * size
        for _ in range(rng.integers(5)):
            shape = cv2.convexHull(rng.normal(corner, 220, (4, 2)).astype(np.int32))
            shade = np.multiply(tone, rng.uniform(0.6, 1.6)).tolist()
            cv2.fillConvexPoly(scene.image, shape, shade, cv2.LINE_AA)
        letters = colour.WHITE if on_dark else colour.printed(rng)
        x, y = rng.uniform(20, 160), rng.uniform(0.05, 0.5) * size[1]
        for _ in range(rng.integers(1, 6)):
            title = 255 - to_gray(self.marks.type(rng, 12, 48))
            colour.paint(scene.image, title, letters, x, y)
            y += len(title) * rng.uniform(1.1, 2)
        for _ in range(rng.integers(1, 3)):
            logo = self.marks.logo(rng, pick(rng, ["logo", "cover logo"]))
            if corner := self._room(size_of(logo), (0, 1), 255 - ground[1] + 1):
                self._put_on_colour(logo, *corner, on_dark and rng.random() < 0.6)

    def lone_marks(self) -> None:
        """Marks and other things far apart on a bare page, as a cut-out picture is shown."""
        rng, scene, marks = self.rng, self.scene, self.marks
        page = scene.image.copy()
        scene.image[:], scene.unsure[:], scene.boxes[:] = 255, 0, []
        sorts: list[tuple[Kind | None, Callable[[], Pixels]]] = [
            *[("signature", lambda: marks.lone_signature(rng))] * 5,
            *[("stamp", lambda: marks.stamp(rng, 0.5))] * 3,
            *[("logo", lambda: marks.logo(rng))] * 3,
            (None, lambda: marks.any(rng, "figure")),
            (None, lambda: pick(rng, [page, marks.note(rng, 0)])),
        ]
        for top, left in product(
            range(100, len(page) - 90, 135), range(20, page.shape[1] - 200, 270)
        ):
            kind, draw = pick(rng, sorts)
            ink = 255 - to_gray(draw())
            scale = USUAL_SIDE * rng.uniform(0.8, 1.15) / np.sqrt(ink.size)
            ink = rescale(ink, min(scale, 240 / ink.shape[1], 110 / len(ink)))
            ink = cv2.convertScaleAbs(ink, alpha=230 / np.clip(ink.max(), 60, 230))
            self._put(to_rgb(255 - ink), left + rng.uniform(0, 30), top + rng.uniform(0, 16), kind)

    def title_logo(self) -> None:
        logo = self.marks.logo(self.rng, "cover logo")
        if corner := self._room(size_of(logo), pick(self.rng, [(0, 0.2), (0, 0.45)]), 2):
            self._put(logo, *corner, "logo")

    def _put_on_colour(self, logo: Pixels, x: int, y: int, in_white: bool) -> None:
        if in_white:
            light = cv2.convertScaleAbs(255 - to_gray(logo), alpha=1.5)
            colour.paint(self.scene.image, light, colour.WHITE, x, y)
        else:
            colour.paint(self.scene.image, silhouette(logo), logo, x, y)
        self.scene.add_box("logo", x, y, *size_of(logo))

    def signature_block(self, seal_share: float = 0.4) -> None:
        """A closing and a typed name round a signature, which may be sealed, or missing."""
        rng, signature = self.rng, self.marks.signature(self.rng)
        (w, h), band = size_of(signature), pick(rng, [(0.35, 0.95)] * 5 + [(0.05, 1)])
        seal = self.marks.stamp(rng, 0.85) if rng.random() < seal_share else None
        across, down = np.maximum(size_of(seal), (w, h)) if seal is not None else (w, h)
        if not (corner := self._room((across + 20, down), band, pick(rng, [3, 3, 8, 20]))):
            return
        x, y = corner[0] + (across + 20 - w) * rng.random(), corner[1] + (down - h) / 2
        name, left = y + rng.uniform(0.6, 1.15) * h, x + rng.uniform(-35, 25)
        above = y + rng.uniform(-16, 0.2 * h)
        if rng.random() < 0.12:
            for top in (y + h * rng.uniform(0.8, 1.1), above - 8)[: rng.integers(1, 3)]:
                self._put(self.marks.name_stamp(rng), left + rng.uniform(0, 40), top, "stamp")
        else:
            for top, chance in ((name, 0.8), (name + 10, 0.4), (above, 0.7), (above - 10, 0.3)):
                if rng.random() < chance:
                    self._type(left, top, (7, 15))
        if rng.random() < 0.22:
            date = fit(self.marks.note(rng, rng.normal(3, 5)), rng.uniform(35, 75))
            across, down = pick(
                rng, [(w + rng.uniform(4, 50), h / 3), (w * rng.random(), h * rng.uniform(0.65, 1))]
            )
            self._put(date, x + across, y + down)
        if rng.random() < 0.35:
            self._rule(x, y + rng.uniform(0.55, 0.95) * h, w)
        if rng.random() < 0.07:
            colour.highlight(rng, self.scene.image, Box(int(x), int(y), w, h))
        if rng.random() < 0.88:
            self._put(signature, x, y, "signature")
        if seal is not None:
            sides = np.array(size_of(seal))
            shift = rng.normal((-0.15, 0), (0.3, 0.13)) * np.add(sides, (w, h))
            self._put(seal, *((x, y) + ((w, h) - sides) / 2 + shift * (0.9, 1)), "stamp")

    def signature_lines(self) -> None:
        """A form's lines, down or across, so close that the signatures may touch."""
        rng, count = self.rng, int(self.rng.integers(2, 6))
        pitch, width = rng.triangular(13, 18, 55), int(rng.integers(70, 200))
        step = np.array(pick(rng, [(0, pitch), (0, pitch), (width * rng.uniform(1.1, 1.4), 0)]))
        count = min(count, 3) if step[0] else count
        size = (step * (count - 1) + (width + 20, pitch + 24)).astype(int)
        if not (corner := self._room(tuple(size), (0.15, 0.95), 5)):
            return
        for line in range(count):
            x, base = corner + step * line + (0, pitch + 8)
            w, h = int(width * rng.uniform(0.5, 1.05)), int(pitch * rng.uniform(0.65, 1.55))
            self._rule(x, base, width // 2)
            if rng.random() < 0.7:
                self._type(x, base + rng.uniform(1, 4), (6, 9), width)
            if rng.random() < 0.85:
                signature = self.marks.signature(rng, (w, min(h, w * 2 // 3)))
                top = base - len(signature) * rng.uniform(0.65, 0.95)
                self._put(signature, x + rng.uniform(0, 15), top, "signature")
            elif rng.random() < 0.5:
                self._type(x + 5, base - 12, (8, 12), width)

    def stamp(self) -> None:
        rng, stamp = self.rng, self.marks.stamp(self.rng, 0.25)
        band = pick(rng, [(0.15, 0.95)] * 5 + [(0, 0.2)])
        if corner := self._room(size_of(stamp), band, pick(rng, [3, 3, 8, 25, 40])):
            self._put(stamp, *corner, "stamp")
            if stamp.shape[1] > 1.3 * len(stamp) > 60 and rng.random() < 0.15:
                filled_in = fit(self.marks.note(rng, 0), len(stamp) * 0.7)
                self._put(filled_in, *(corner + rng.uniform(0.2, 0.5, 2) * size_of(stamp)))

    def script_heading(self) -> None:
        """A letterhead engraved in script, which is no signature but may be a logo."""
        rng, script = self.rng, self.marks.any(self.rng, "script")
        script = rescale(script, min(rng.uniform(0.35, 0.8), 330 / script.shape[1]))
        if corner := self._room(size_of(script), (0, 0.14), 5):
            self._put(colour.tinted(script, colour.printed(rng)), *corner)
            Box(*corner, *size_of(script)).cut(self.scene.unsure)[:] |= MAYBE["logo"]

    def note(self) -> None:
        """Handwriting that is no signature, in the same pens and sizes as one."""
        rng, on_a_line = self.rng, self.rng.random() < 0.35
        note = self.marks.note(rng, rng.normal(0, 2) if on_a_line else rng.normal(8, 12))
        band = (0.2, 1) if on_a_line else pick(rng, [(0, 0.25), (0, 1)])
        if corner := self._room(size_of(note), band, pick(rng, [3, 3, 12])):
            (x, y), (w, h) = corner, size_of(note)
            self._put(note, x, y)
            if on_a_line:
                self._rule(x, y + rng.uniform(0.8, 1) * h, w)
                self._type(x + rng.uniform(-45, 40), y + h + rng.uniform(-6, 4), (7, 10), 35)

    def filled_blank(self) -> None:
        """A word written into a printed sentence."""
        rng, size = self.rng, self.rng.uniform(7, 12)
        word = self.marks.word(rng, size * rng.uniform(1.2, 2.6), colour.pen(rng))
        before, after = (
            self.marks.type(rng, size, size)[:, -rng.integers(25, 110) :] for _ in "ab"
        )
        gaps = rng.integers(3, 22, 2)
        width = before.shape[1] + word.shape[1] + after.shape[1] + gaps.sum()
        if corner := self._room((width, len(word)), (0.1, 0.95), 12):
            x, base = corner[0] + before.shape[1], corner[1] + len(word) * rng.uniform(0.7, 1)
            blank = word.shape[1] + gaps.sum()
            self._put(before, corner[0], base - size * 0.8)
            self._put(colour.blank(1, blank - 2, colour.dark(rng)), x + 1, base)
            self._put(word, x + gaps[0], corner[1])
            self._put(after, x + blank, base - size * 0.8)

    def handwritten_lines(self) -> None:
        """A letter or an address, in the very strokes that signatures are made of."""
        rng, height, pen = self.rng, self.rng.uniform(12, 32), colour.pen(self.rng)
        lines = []
        for _ in range(rng.integers(2, 6)):
            words = [
                255 - self.marks.word(rng, height * rng.uniform(0.7, 1.1), pen)
                for _ in range(rng.integers(3, 7))
            ]
            lines.append(drawing.row(words, height * rng.uniform(0.3, 0.8))[:, :440])
        text = 255 - turn(
            drawing.stack(lines, int(height * rng.uniform(0, 0.5)), 0), rng.normal(0, 3)
        )
        if corner := self._room(size_of(text), (0.05, 0.9), 5):
            self._put(text, *corner)

    def decoy(self) -> None:
        rng, decoy = self.rng, self.marks.decoy(self.rng)
        band = pick(rng, [(0, 0.2), (0, 1)]) if decoy.mistaken_for == "logo" else (0, 1)
        if corner := self._room(size_of(decoy.picture), band, pick(rng, [3, 3, 12])):
            self._put(decoy.picture, *corner)
            Box(*corner, *size_of(decoy.picture)).cut(self.scene.unsure)[:] |= decoy.unsure

    def figure(self) -> None:
        rng = self.rng
        figure = rescale(self.marks.any(rng, "figure"), rng.uniform(0.3, 0.6))
        if corner := self._room(size_of(figure), pick(rng, [(0, 0.15), (0, 1), (0, 1)]), 3):
            self._put(figure, *corner)

    def strokes(self) -> None:
        rng = self.rng
        ink = np.zeros(rng.integers(20, 110, 2), np.uint8)
        for _ in range(rng.integers(1, 4)):
            drawing.stroke(ink, rng.uniform(0, size_of(ink), (rng.integers(2, 4), 2)), 1)
        if corner := self._room(size_of(ink), (0, 1), 12):
            self._put(colour.tinted(ink, colour.pen(rng)), *corner)

    def punch_hole(self) -> None:
        rng, ink = self.rng, np.zeros((30, 30), np.uint8)
        cv2.circle(ink, (15, 15), int(rng.integers(5, 14)), (255,), -1, cv2.LINE_AA)
        ink = drawing.wobble(rng, ink, rng.uniform(0, 1.5), 4)
        if corner := self._room(size_of(ink), pick(rng, [(0, 0.06), (0, 1)]), 30):
            self._put(to_rgb(255 - ink), *corner)

    def watermark(self) -> None:
        """Large pale words across the page, or a large pale emblem behind it."""
        rng, image = self.rng, self.scene.image
        if rng.random() < 0.7:
            words = 255 - to_gray(self.marks.type(rng, 23, 24))[:, : rng.integers(60, 170)]
            ink = turn(fit(words, rng.uniform(250, 650)), pick(rng, [0, 30, 45, 45, 55, -45]))
        else:
            ink = fit(self.marks.any(rng, "seal", "logo"), rng.uniform(260, 480))
        pale = cv2.convertScaleAbs(ink, alpha=rng.uniform(0.08, 0.4))
        corner = np.subtract(size_of(image), size_of(ink)) / 2 + rng.normal(0, 30, 2)
        self._put(colour.tinted(pale, colour.printed(rng)), *corner)

    def bleed_through(self, back: Pixels) -> None:
        """The other side of the sheet, with its marks: mirrored, soft and faint."""
        rng = self.rng
        other = Composer(rng, Scene.unmarked(back), self.marks)
        for step in (other.letterhead, other.signature_block, other.signature_block):
            step()
        ink = cv2.GaussianBlur(255 - cv2.flip(back, 1), (0, 0), rng.uniform(0.5, 1.3))
        self._put(255 - cv2.convertScaleAbs(ink, alpha=rng.uniform(0.08, 0.3)), 0, 0)

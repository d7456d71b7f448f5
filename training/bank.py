"""A bank of generated marks and pages, drawn once and shared by both models."""

import io
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import resvg_py
from fontTools.ttLib import TTFont
from numpy.random import Generator, default_rng
from PIL import Image, ImageDraw
from skimage.morphology import skeletonize

from inkdex.pixels import Ink, Pixels, fit, resize, shrink, trim
from inkdex.synthetic import drawing, logos, signatures, stamps, stationery
from inkdex.synthetic.supplies import Supplies, load_font, pick
from training.artwork import emblems, figures, layouts, scripts, seals

WORK = Path(__file__).parent / "work"
SUPPLIES = WORK / "supplies"
FAMILY = 4  # consecutive marks of a shelf share a style, and so make hard negatives
SIZES = {"logo": 10000, "signature": 16000, "stamp": 7000, "print": 2000, "note": 5000, "page": 300}
SIZES |= {"script": 2000, "seal": 3000, "emblem": 3000, "figure": 2000, "layout": 200}
SIZES |= {"foreign": 500, "e_signature": 1000, "paraph": 2000}
# Users search for marks that no model has seen, so the brands that are measured stay out.
MEASURED_BRANDS = re.compile(
    "adidas|apple|bmw|citroen|cocacola|dhl|fedex|ferrari|ford|google|heineken|^hp|intel|mcdonald"
    "|^mini$|nbc|nike|pepsi|porsche|puma|redbull|sprite|starbucks|texaco|unicef|vodafone|yahoo"
)


@dataclass(frozen=True)
class Artist:
    supplies: Supplies
    hands: list[str]
    scripts: list[Supplies]
    """The supplies once more for each other script."""
    pictures: list[Pixels]

    def _any_script(self, rng: Generator) -> Supplies:
        return pick(rng, self.scripts) if rng.random() < 0.3 else self.supplies

    def seal(self, style: Generator, rng: Generator) -> Ink:
        return seals.seal(style, rng, self._any_script(style))

    def emblem(self, style: Generator, rng: Generator) -> Pixels:
        return emblems.emblem(rng, self._any_script(rng), self.pictures)

    def figure(self, style: Generator, rng: Generator) -> Pixels:
        return figures.figure(rng, self._any_script(rng))

    def layout(self, style: Generator, rng: Generator) -> Pixels:
        return layouts.layout(rng, self._any_script(rng))

    def foreign(self, style: Generator, rng: Generator) -> Ink:
        script = pick(rng, self.scripts)
        return drawing.text(script.phrase(rng, 1, 4), pick(rng, script.text_fonts), 24)

    def e_signature(self, style: Generator, rng: Generator) -> Ink:
        """A name set in a handwriting font, as e-signing services do."""
        name = self.supplies.phrase(rng, 2, 3).title()[:20]
        return shrink(trim(drawing.text(name, pick(rng, self.hands), 56)), 280)

    def paraph(self, style: Generator, rng: Generator) -> Ink:
        """A signature with no legible name: loops and spikes, as much of the world signs."""
        words = [
            signatures.scrawl(rng, rng.integers(7), rng.uniform(-0.2, 0.9), rng.uniform(0.2, 0.9))
            for _ in range(rng.integers(1, 3))
        ]
        ink = drawing.row(words, rng.integers(-12, 0), rng.random())
        ink = resize(ink, 200, int(200 * np.exp(rng.uniform(-1.1, 0.1))))
        for _ in range(5):
            ink = signatures.flourished(rng, ink)
        return _pen_path(shrink(ink, 260))

    def logo(self, style: Generator, rng: Generator) -> Ink:
        return shrink(logos.logo(style, rng, self.supplies), 240)

    def stamp(self, style: Generator, rng: Generator) -> Ink:
        return shrink(stamps.stamp(style, rng, self.supplies), 320)

    def signature(self, style: Generator, rng: Generator) -> Ink:
        """Mostly a name in a handwriting font, bent and reduced to the path of the pen."""
        if style.random() < 0.25:
            return fit(signatures.signature(style, rng), 280)
        hand, slant, words = pick(style, self.hands), style.uniform(-0.1, 0.5), []
        for length in pick(style, [(6, 9), (6, 9), (1, 1, 9), (7, 1, 8), (1, 9), (5,), (1, 1, 1)]):
            name = self.supplies.word(rng)[:length].title()
            capital = drawing.text(name[0], pick(rng, [hand, pick(rng, self.hands)]), 64)
            parts = [fit(capital, rng.uniform(45, 95))]
            if length > 1 and rng.random() < 0.2:
                parts.append(signatures.scrawl(rng, 4, slant, 1))
            elif length > 1:
                rest = drawing.text(name[1:], hand, 64)
                parts.append(
                    resize(
                        rest,
                        int(len(name) * rng.uniform(14, 24)),
                        int(len(rest) * rng.uniform(0.6, 1.1)) + 1,
                    )
                )
            words.append(drawing.row(parts, rng.integers(-14, 0), rng.uniform(0.6, 1)))
        ink = _slanted(drawing.row(words, style.integers(-10, 14), 0.65), slant)
        ink = signatures.flourished(rng, drawing.wobble(rng, ink, 2.5, 4))
        ink = resize(
            ink, 280, int(np.clip(280 * len(ink) / ink.shape[1] * style.uniform(0.8, 1.4), 40, 220))
        )
        return _pen_path(ink)

    def print(self, style: Generator, rng: Generator) -> Ink:
        words = pick(rng, [str.title, str.title, str.upper])(self.supplies.phrase(rng, 1, 4))
        return drawing.text(words, pick(rng, self.supplies.text_fonts), 24)

    def note(self, style: Generator, rng: Generator) -> Ink:
        """Handwriting that is no signature: a date, a number or some lines."""
        hand, (day, month, year) = pick(rng, self.hands), rng.integers(1, (31, 13, 99))
        date = pick(
            rng, [f"{month}/{day}/{year}"] * 3 + [f"{month}/{day}", f"{month}-{day}-{year}"]
        )
        word, case = self.supplies.word(rng), pick(rng, [str.lower, str.capitalize, str.upper])
        phrases = [case(self.supplies.phrase(rng, 1, 2)) for _ in range(rng.integers(2, 5))]
        choices = [
            *[[date]] * 3,
            [f"{day} {word[:5].title()} 19{year}"],
            [f"{pick(rng, ['#', '$', word[:2].upper()])} {rng.integers(10, 99999)}"],
            [word[:3].upper(), date],
            [phrases[0], date],
            [case(self.supplies.phrase(rng, 3, 5))],
            *[phrases] * 3,
        ]
        lines = [drawing.text(line, hand, 56) for line in pick(rng, choices)]
        ink = drawing.stack(lines, rng.integers(-6, 12), rng.uniform(0, 1))
        ink = drawing.wobble(rng, _slanted(ink, rng.uniform(-0.1, 0.5)), 2.5, 5)
        return _pen_path(shrink(ink, 340))

    def script(self, style: Generator, rng: Generator) -> Ink:
        """A letterhead engraved in script: level and even, unlike any handwriting."""
        hand, size = pick(rng, self.hands), int(rng.integers(30, 44))
        lines = [
            self.supplies.phrase(rng, 2, 3).title(),
            f"{rng.integers(1, 999)} {self.supplies.phrase(rng, 1, 2).title()}",
            f"{self.supplies.phrase(rng, 1, 2).title()}, {self.supplies.word(rng)[:2].upper()}",
        ]
        sizes = (size, size * 0.75, size * 0.75)[: pick(rng, [1, 1, 2, 3, 3])]
        drawn = [drawing.text(line, hand, s) for line, s in zip(lines, sizes, strict=False)]
        return drawing.stack(drawn, rng.integers(0, 14))

    def page(self, style: Generator, rng: Generator) -> Ink:
        return fit(stationery.stationery(rng, self.supplies), 1100)


def _slanted(ink: Ink, slant: float) -> Ink:
    ink = np.pad(ink, ((0, 0), (60, 60)))
    shear = np.array([[1, -slant, slant * len(ink) / 2], [0, 1, 0]])
    return trim(cv2.warpAffine(ink, shear, ink.shape[::-1]))


def _pen_path(ink: Ink) -> Ink:
    path = skeletonize(ink > 50).astype(np.uint8) * 255
    return cv2.convertScaleAbs(cv2.GaussianBlur(path, (3, 3), 0.7), alpha=1.9)


@cache
def load_artist() -> Artist:
    def files(pattern: str) -> list[str]:
        return sorted(map(str, SUPPLIES.glob(pattern)))

    if not SUPPLIES.exists():
        raise SystemExit("No fonts or icons yet: run training/fetch.sh first.")
    fonts = files("debian/usr/share/fonts/**/*.[ot]tf")
    text_fonts = [f for f in fonts if not re.search("Symbol|D050|material|Z003|Ita|Obl", f)]
    icons = [_svg(f) for f in files("icons/*.svg") if not MEASURED_BRANDS.search(Path(f).stem)]
    icons += (
        _glyphs(
            next(f for f in fonts if "Symbola" in f),
            [range(0x2600, 0x27C0), range(0x1F300, 0x1F700)],
        )
        * 3
    )
    icons += _glyphs(next(f for f in fonts if "material" in f), [range(0xF000, 0x100000)])[::2]
    words = (SUPPLIES / "debian/usr/share/dict/american-english").read_text().split()
    words = [
        word.lower() for word in words if word.isascii() and word.isalpha() and 2 < len(word) < 11
    ]
    display = files("display/*") * 2 + [f for f in fonts if re.search("Bold|Demi|Z003", f)]
    latin = Supplies(text_fonts, display, icons, words)
    others = scripts.other_scripts(latin, SUPPLIES / "world")
    return Artist(latin, files("hands/*"), others, _colour_pictures(*files("world/**/*Emoji.ttf")))


def _colour_pictures(font: str) -> list[Pixels]:
    """Plants, animals, buildings and tools."""
    pictures = []
    for code in (*range(0x1F300, 0x1F440), *range(0x1F680, 0x1F6C0), *range(0x1F980, 0x1F9B0)):
        image = Image.new("RGB", (136, 128), "white")
        ImageDraw.Draw(image).text(
            (0, 0), chr(code), font=load_font(font, 109), embedded_color=True
        )
        if np.min(image) < 150:
            pictures.append(255 - trim(255 - np.array(image)))
    return pictures


def _svg(file: str) -> Ink:
    png = resvg_py.svg_to_bytes(svg_path=file, width=logos.SIDE, height=logos.SIDE)
    return trim(np.array(Image.open(io.BytesIO(bytes(png))).getchannel("A")))


def _glyphs(font: str, ranges: list[range]) -> list[Ink]:
    names = TTFont(font).getBestCmap()
    codes = [
        c for c in names if any(c in r for r in ranges) and not MEASURED_BRANDS.search(names[c])
    ]
    glyphs = [trim(drawing.text(chr(code), font, 150)) for code in codes]
    return [glyph for glyph in glyphs if min(glyph.shape) > 40]


def shelf(name: str, seed: int) -> list[Ink]:
    """The generated pictures of one sort, drawn on first use."""
    file = WORK / f"{name}-{seed}.npz"
    if not file.exists():
        draw, sort = getattr(load_artist(), name), list(SIZES).index(name)
        seeds = [((seed, sort, 0, n // FAMILY), (seed, sort, 1, n)) for n in range(SIZES[name])]
        save_pictures(file, [draw(default_rng(style), default_rng(own)) for style, own in seeds])
    return load_pictures(file)


def save_pictures(file: Path, pictures: list[Ink]) -> None:
    flat = np.concatenate([picture.ravel() for picture in pictures])
    draft = file.with_suffix(".draft.npz")
    np.savez(draft, flat=flat, shapes=[picture.shape for picture in pictures])
    draft.rename(file)


def load_pictures(file: Path) -> list[Ink]:
    with np.load(file) as stored:
        shapes = stored["shapes"]
        pieces = np.split(stored["flat"], np.cumsum(shapes.prod(axis=1))[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]

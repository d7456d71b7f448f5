"""The fonts, words and pictures that marks are generated from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from numpy.random import Generator
from PIL import ImageFont

from inkdex.pixels import Ink

T = TypeVar("T")
FontFile = str | None  # None is the font that Pillow carries


@dataclass(frozen=True)
class Supplies:
    """The defaults need no file. Training brings far more of everything."""

    text_fonts: Sequence[FontFile] = (None,)
    display_fonts: Sequence[FontFile] = (None,)
    icons: Sequence[Ink] = ()
    words: Sequence[str] = ()

    def word(self, rng: Generator) -> str:
        if self.words:
            return pick(rng, self.words)
        syllables = range(rng.integers(1, 4))
        return "".join(pick(rng, "bcdfglmnprstv") + pick(rng, "aeiou") for _ in syllables)

    def phrase(self, rng: Generator, fewest: int, most: int) -> str:
        return " ".join(self.word(rng) for _ in range(rng.integers(fewest, most + 1)))


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


@lru_cache(maxsize=1024)
def load_font(file: FontFile, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if file is None:
        return ImageFont.load_default(size)
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)

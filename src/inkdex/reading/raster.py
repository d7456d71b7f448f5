"""Image files of one page, and images in memory."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from inkdex.marks import Size
from inkdex.pixels import Pixels, resize
from inkdex.reading.drafts import draft_size, gray_if_colourless
from inkdex.reading.formats import Format
from inkdex.reading.page import Page, Source

SQUARE_ENOUGH = 1.05  # ratio of resolutions; a fine fax (204x196 dpi) keeps its own pixels
MAX_STRETCH = 4.5  # ratio of resolutions; the coarsest fax mode has 4, and more is a wrong tag
NEARLY_WHITE = 235  # of 255; a picture with nothing darker looks blank
WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)  # floats, then 8, 10, 12, 14 and 16 bits
Tag = ExifTags.Base

_FILTERS = threading.RLock()  # warning filters belong to the whole process


@contextmanager
def without_warnings() -> Iterator[None]:
    """Libraries warn of harmless faults in a file's metadata."""
    with _FILTERS, warnings.catch_warnings(action="ignore"):
        yield


class RasterFile(Source):
    """An image that Pillow decodes. An animation or a burst gives its main picture."""

    def __init__(self, path: Path, file_format: Format) -> None:
        if file_format == "HEIF":
            import pi_heif

            pi_heif.register_heif_opener(thumbnails=False)
        self._path, self._format = path, file_format

    def __len__(self) -> int:
        return 1

    def page(self, number: int, draft: bool) -> Page:
        with without_warnings(), Image.open(self._path, formats=[self._format]) as image:
            full = image.size
            if draft:
                image.draft(None, draft_size(full))
            return as_page(image, number, draft, full)

    def close(self) -> None:
        """The file is open only while its page is read."""


def as_page(image: Image.Image, number: int, draft: bool, full: Size | None = None) -> Page:
    """Turn an image upright, on white, with square pixels. `full` is its size before reduction."""
    width, height = full or image.size
    across, down = (float(dpi) for dpi in image.info.get("dpi", (1, 1)))
    if image.getexif().get(Tag.Orientation, 1) > 4:
        across, down = down, across
    before = image.size
    image.load()  # which turns a TIFF upright, and drops its tag
    if image.getexif().get(Tag.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.size != before:
        width, height = height, width
    pixels = _on_white(image, draft)
    if draft:
        pixels = gray_if_colourless(pixels)
    if across > 0 and down > 0 and SQUARE_ENOUGH < max(across / down, down / across) < MAX_STRETCH:
        finest = max(across, down)
        width, height = round(width * finest / across), round(height * finest / down)
        pixels = resize(pixels, width, height)
    return Page(number, pixels, (width, height))


def _on_white(image: Image.Image, draft: bool) -> Pixels:
    if image.mode.startswith(("I", "F")):
        pixels = _eight_bits(image)
        white_is_zero = image.getexif().get(Tag.PhotometricInterpretation) == 0
        return ~pixels if white_is_zero and image.format == "TIFF" else pixels
    if image.mode == "P" and image.format == "TIFF":
        _repair_palette(image)
    if image.has_transparency_data:
        layers = image.convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), layers)
        alpha = layers.getchannel("A")
        has_outline = draft and alpha.getextrema() == (0, 255)
        if has_outline and np.asarray(image.convert("L")).min() > NEARLY_WHITE:
            return ~np.asarray(alpha)  # a white logo, made for dark pages
    if image.mode == "1":
        return np.asarray(image).view(np.uint8)  # Pillow's true is the byte 255
    mode = "L" if image.mode == "L" else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _eight_bits(image: Image.Image) -> Pixels:
    """Scale deep gray from the fewest bits that hold it: scanners put 12 bits in 16."""
    deep = np.asarray(image, np.float32)
    brightest = float(deep.max())
    white = next((level for level in WHITE_LEVELS if brightest <= level), brightest)
    return cv2.convertScaleAbs(deep, alpha=255 / white)


def _repair_palette(image: Image.Image) -> None:
    """Some scanners write 8-bit colours where TIFF asks for 16, which would show as black."""
    colours = image.getexif().get(Tag.ColorMap)
    if colours and max(colours) < 256:
        image.putpalette(np.reshape(colours, (3, -1)).T.astype(np.uint8).tobytes())

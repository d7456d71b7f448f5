"""Image files, and images in memory."""

import itertools
import threading
import warnings
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin

from inkdex.marks import size_of
from inkdex.pixels import Pixels, resize
from inkdex.reading.files import stamp
from inkdex.reading.page import Page, Source, Text

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000")
DRAFT_SIDE = 1600  # pixels that a reduced JPEG keeps on its long side; about 150 dpi
SQUARE_ENOUGH = 1.05  # ratio of resolutions; a fine fax (204x196 dpi) keeps its own pixels
MOST_STRETCH = 4.5  # ratio of resolutions; the coarsest fax mode has 4, and more is a wrong tag
THUMBNAIL_OR_MASK = 0b101  # bits of TIFF's NewSubfileType
Tag = ExifTags.Base

_FILTERS = threading.Lock()  # warning filters belong to the whole process


class RasterFile(Source):
    """Any format that Pillow decodes. Only a TIFF has several pages."""

    def __init__(self, path: Path, heif: bool) -> None:
        if heif:
            import pillow_heif

            pillow_heif.register_heif_opener(thumbnails=False)
        with _FILTERS, warnings.catch_warnings(action="ignore"):
            self._image = Image.open(path, formats=["HEIF"] if heif else FORMATS)
        try:
            several = self._image.format == "TIFF" and getattr(self._image, "is_animated", True)
            self._frames = _tiff_frames(path, stamp(path)) if several else [self._image.tell()]
            if isinstance(self._image, TiffImagePlugin.TiffImageFile):
                _require_strips(self._image, path.stat().st_size)
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._frames)

    def page(self, number: int, draft: bool) -> Page:
        image = self._image
        image.seek(self._frames[number - 1])
        full = image.size
        if draft:
            share = min(1, DRAFT_SIDE / max(full))
            image.draft(None, (max(1, int(full[0] * share)), max(1, int(full[1] * share))))
        with _FILTERS, warnings.catch_warnings(action="ignore"):
            return as_page(image, number, draft, full)

    def text(self, number: int) -> list[Text]:
        return []

    def close(self) -> None:
        self._image.close()


@lru_cache(maxsize=2)
def _tiff_frames(path: Path, version: tuple[int, int]) -> list[int]:
    """The frames that are pages. A worker opens a long file many times, and lists them once."""
    frames = []
    with _FILTERS, warnings.catch_warnings(action="ignore"), Image.open(path) as tiff:
        assert isinstance(tiff, TiffImagePlugin.TiffImageFile)
        # Pillow only warns of a page list that breaks off, and would lose the rest silently.
        warnings.filterwarnings("error", "Corrupt EXIF|Truncated File")
        for frame in itertools.count():
            try:
                tiff.seek(frame)
            except EOFError:
                break
            except UserWarning as warning:
                raise ValueError(f"it is cut off before page {frame + 1}") from warning
            _require_strips(tiff, version[0])
            if not tiff.tag_v2.get(Tag.NewSubfileType, 0) & THUMBNAIL_OR_MASK:
                frames.append(frame)
    return frames or [0]


def _require_strips(tiff: TiffImagePlugin.TiffImageFile, size: int) -> None:
    if max(tiff.tag_v2.get(Tag.StripOffsets) or [0]) >= size:
        raise ValueError(f"it is cut off in page {tiff.tell() + 1}")


class BigEndianBigTiff(Source):
    """The one kind of TIFF that Pillow does not recognise, read by OpenCV."""

    def __init__(self, path: Path) -> None:
        self._path = str(path)
        self._path.encode()  # OpenCV crashes on a name that is not UTF-8, so fail here instead

    def __len__(self) -> int:
        return cv2.imcount(self._path)

    def page(self, number: int, draft: bool) -> Page:
        read, images = cv2.imreadmulti(self._path, number - 1, 1, flags=cv2.IMREAD_COLOR_RGB)
        if not read:
            raise ValueError(f"page {number} is damaged or cut off")
        return Page(number, images[0], size_of(images[0]))

    def text(self, number: int) -> list[Text]:
        return []

    def close(self) -> None:
        """OpenCV keeps nothing open."""


def as_page(
    image: Image.Image, number: int, draft: bool, full: tuple[int, int] | None = None
) -> Page:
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
    if across > 0 and down > 0 and SQUARE_ENOUGH < max(across / down, down / across) < MOST_STRETCH:
        finest = max(across, down)
        width, height = round(width * finest / across), round(height * finest / down)
        pixels = resize(pixels, width, height)
    return Page(number, pixels, (width, height))


def _on_white(image: Image.Image, draft: bool) -> Pixels:
    if image.mode.startswith(("I", "F")):
        return _eight_bits(image)
    if image.mode == "P" and image.format == "TIFF":
        _mend_palette(image)
    if image.has_transparency_data:
        layers = image.convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), layers)
        if (
            draft
            and np.asarray(image.convert("L")).min() > 235
            and layers.getchannel("A").getextrema() == (0, 255)
        ):
            return np.asarray(
                ImageOps.invert(layers.getchannel("A"))
            )  # a white logo made for dark pages
    if image.mode == "1":
        return np.asarray(image).view(np.uint8)  # Pillow's true is the byte 255
    mode = "L" if image.mode == "L" else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _eight_bits(image: Image.Image) -> Pixels:
    """Scale deep gray to the fewest bits that hold it: scanners put 12 bits in 16."""
    deep = np.asarray(image, np.float32)
    brightest = float(deep.max())
    white = next((top for top in (1, 255, 4095, 65535) if brightest <= top), brightest)
    return cv2.convertScaleAbs(deep, alpha=255 / white)


def _mend_palette(image: Image.Image) -> None:
    """Some scanners write 8-bit colours where TIFF asks for 16, which would show as black."""
    colours = image.getexif().get(Tag.ColorMap)
    if colours and max(colours) < 256:
        image.putpalette(np.reshape(colours, (3, -1)).T.astype(np.uint8).tobytes())

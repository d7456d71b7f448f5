"""TIFF files. Each page is decoded apart from the others, so that a bad one fails alone."""

import io
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Literal

import cv2
import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import COMPRESSION_INFO, ImageFileDirectory_v2, TiffImageFile

from inkdex.reading.files import stamp
from inkdex.reading.page import Page, Source
from inkdex.reading.raster import Tag, as_page, without_warnings

THUMBNAIL_OR_MASK = 0b101  # bits of NewSubfileType
THUMBNAIL = 2  # value of the older SubfileType
BIGTIFF = 43  # the version number in the header
WHITE_IS_ZERO, RGB = 0, 2  # values of PhotometricInterpretation
PREMULTIPLIED_ALPHA, STRAIGHT_ALPHA = (1,), (2,)  # values of ExtraSamples
LONG8, IFD8 = 16, 18  # types of a tag
PACKED_BITS = (10, 12, 14)


class TiffFile(Source):
    def __init__(self, path: Path) -> None:
        self._path = path
        self.offsets = _page_offsets(path, stamp(path))
        """Where each page's directory starts."""

    def __len__(self) -> int:
        return len(self.offsets)

    def page(self, number: int, draft: bool) -> Page:
        with without_warnings(), _PageFile(self._path, self.offsets[number - 1]) as file:
            tags = _directory(file, self.offsets[number - 1])
            _check_page(tags, self._path.stat().st_size)
            return as_page(_decode(file, tags), number, draft)

    def close(self) -> None:
        """The file is open only while a page is read."""


class _Tags(ImageFileDirectory_v2):
    """Also reads BigTIFF's type IFD8, which is laid out like LONG8."""

    _load_dispatch = {**ImageFileDirectory_v2._load_dispatch}  # noqa: RUF012
    _load_dispatch[IFD8] = _load_dispatch[LONG8]


class _PageFile(io.FileIO):
    """A TIFF whose header points at another image directory, which decoders take for the first."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        start = super().read(8)
        self.byte_order: Literal["little", "big"] = "little" if start[:2] == b"II" else "big"
        width = 8 if BIGTIFF in start[2:4] else 4
        self.header = start[:width] + offset.to_bytes(width, self.byte_order)

    def read(self, size: int | None = -1) -> bytes:
        header = self.header[self.tell() :]
        data = super().read(size)
        return header[: len(data)] + data[len(header) :]


@lru_cache(maxsize=2)
def _page_offsets(path: Path, version: tuple[int, int]) -> list[int]:
    """Where each page's directory starts. A worker opens a long file often, and lists it once."""
    offsets = []
    with without_warnings(), path.open("rb") as file:
        first = _empty_directory(file).next
        for tags in _chain(file, first):
            if _is_page(tags):
                offsets.append(tags.offset)
            else:  # a thumbnail may have its page as a child
                children = (_directory(file, at) for at in np.ravel(tags.get(Tag.SubIFDs, [])))
                offsets += [child.offset for child in children if _is_page(child)]
    return offsets or [first]


def _chain(file: BinaryIO, offset: int) -> Iterator[_Tags]:
    seen = set()
    while offset and offset not in seen:
        seen.add(offset)
        tags = _directory(file, offset)
        yield tags
        offset = tags.next


def _empty_directory(file: BinaryIO) -> _Tags:
    file.seek(0)
    header = file.read(16)
    return _Tags(header if BIGTIFF in header[2:4] else header[:8])


def _directory(file: BinaryIO, offset: int) -> _Tags:
    tags = _empty_directory(file)
    file.seek(offset)
    tags.load(file)
    if not tags:
        raise ValueError("it is cut off in its list of pages")
    return tags


def _is_page(tags: _Tags) -> bool:
    is_extra = tags.get(Tag.NewSubfileType, 0) & THUMBNAIL_OR_MASK
    return not is_extra and tags.get(Tag.SubfileType) != THUMBNAIL


def _check_page(tags: _Tags, file_size: int) -> None:
    if max(tags.get(Tag.StripOffsets) or [0]) >= file_size:
        raise ValueError("it is cut off")
    if tags.get(Tag.Compression, 1) not in COMPRESSION_INFO:  # OpenCV would show it black
        raise ValueError("it is damaged, or compressed in a way that inkdex cannot decode")
    pixels = tags.get(Tag.ImageWidth, 0) * tags.get(Tag.ImageLength, 0)
    if Image.MAX_IMAGE_PIXELS and pixels > 2 * Image.MAX_IMAGE_PIXELS:  # as in `Image.open`
        raise Image.DecompressionBombError


def _decode(file: _PageFile, tags: _Tags) -> Image.Image:
    """Pillow is twice as fast as OpenCV on a fax, but knows fewer kinds of pixel."""
    file.seek(0)
    if (
        tags.get(Tag.BitsPerSample) == (16, 16)
        and tags.get(Tag.ExtraSamples) in (PREMULTIPLIED_ALPHA, STRAIGHT_ALPHA)
        and tags.get(Tag.PlanarConfiguration, 1) == 1
    ):
        image = _decode_deep_gray_with_alpha(file, tags)
    else:
        try:
            return TiffImageFile(file)
        except SyntaxError:
            image = _decode_with_opencv(file, tags)
    dpi = tags.get(Tag.XResolution, 1), tags.get(Tag.YResolution, 1)
    image.info["dpi"] = dpi[::-1] if tags.get(Tag.Orientation, 1) > 4 else dpi
    return image


def _decode_with_opencv(file: _PageFile, tags: _Tags) -> Image.Image:
    data = np.memmap(file, mode="c")  # copy on write: the file itself is never changed
    data[: len(file.header)] = list(file.header)
    is_packed = tags.get(Tag.BitsPerSample, (1,))[0] in PACKED_BITS
    pixels = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | (cv2.IMREAD_ANYDEPTH if is_packed else 0))
    if pixels is None:
        raise ValueError("it is damaged, or a kind of TIFF that inkdex cannot decode")
    if is_packed:  # OpenCV widens these to 16 bits, and does not invert them
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / 65535)
        if tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO:
            pixels = cv2.bitwise_not(pixels)
    return Image.fromarray(pixels if pixels.ndim == 2 else pixels[..., ::-1])


class _FourBytesPerPixel(TiffImageFile):
    """Has Pillow deliver a pixel's four bytes untouched, by calling them RGBA."""

    def _setup(self) -> None:
        self.tag_v2[Tag.BitsPerSample] = (8, 8, 8, 8)
        self.tag_v2[Tag.SamplesPerPixel] = 4
        self.tag_v2[Tag.ExtraSamples] = STRAIGHT_ALPHA
        self.tag_v2[Tag.PhotometricInterpretation] = RGB
        super()._setup()


def _decode_deep_gray_with_alpha(file: _PageFile, tags: _Tags) -> Image.Image:
    """Pillow refuses two 16-bit samples, and OpenCV would drop the alpha."""
    image = _FourBytesPerPixel(file)
    order = sys.byteorder if image.use_load_libtiff else file.byte_order
    high_bytes = np.asarray(image)[..., int(order == "little") :: 2].copy()
    if tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO:
        high_bytes[..., 0] ^= 255
    mode = "La" if tags[Tag.ExtraSamples] == PREMULTIPLIED_ALPHA else "LA"
    return Image.frombytes(mode, image.size, high_bytes.tobytes()).convert("LA")

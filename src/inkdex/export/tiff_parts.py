"""Copies pages of a TIFF, with their tags and their compressed pixels."""

from pathlib import Path
from typing import BinaryIO

import tifftools

from inkdex.reading.files import stamp
from inkdex.reading.raster import _tiff_frames


class TiffParts:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        file.seek(0)
        directories = tifftools.read_tiff(file)["ifds"]
        self._pages = [directories[n] for n in _tiff_frames(path, stamp(path))]

    def write(self, indices: range, to: BinaryIO) -> None:
        tifftools.write_tiff([self._pages[index] for index in indices], to)

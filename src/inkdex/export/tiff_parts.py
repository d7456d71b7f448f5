"""Copies pages of a TIFF, with their tags and their compressed pixels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import tifftools

from inkdex.reading.tiff import TiffFile


class TiffParts:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        file.seek(0)
        found = {ifd["offset"]: ifd for ifd in _with_children(tifftools.read_tiff(file)["ifds"])}
        self._pages = [found[offset] for offset in TiffFile(path).offsets]

    def write(self, indices: range, to: BinaryIO) -> None:
        tifftools.write_tiff([self._pages[index] for index in indices], to)


def _with_children(ifds: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The image file directories, and those below them: a page may lie behind its thumbnail."""
    for ifd in ifds:
        yield ifd
        for chain in ifd["tags"].get(tifftools.Tag.SubIFD.value, {}).get("ifds", ()):
            yield from chain

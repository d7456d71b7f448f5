"""ZIP files that unpack safely on any system."""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

from inkdex.export.file_names import legal_name, numbered
from inkdex.locations import PathLike


class Zip(zipfile.ZipFile):
    """A ZIP file whose names are legal everywhere, and unique even where case is ignored."""

    def __init__(self, to: PathLike) -> None:
        super().__init__(to, "w", strict_timestamps=False)
        self._untried: dict[Path, Iterator[Path]] = {}  # so that namesakes take linear time
        self._taken: set[str] = set()

    def add(self, source: Path, name: str, folder: str = "") -> str:
        """Returns the name that the file got."""
        stem_and_suffix = os.path.splitext(os.fsencode(name).decode(errors="replace"))
        wanted = Path(folder, ".".join(legal_name(piece) for piece in stem_and_suffix if piece))
        untried = self._untried.setdefault(wanted, numbered(wanted))
        entry = next(p.as_posix() for p in untried if p.as_posix().casefold() not in self._taken)
        self._taken.add(entry.casefold())
        self.write(source, entry)
        return entry

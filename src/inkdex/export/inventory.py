"""Finds documents in folders by their content, whatever they are called."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inkdex.export.parts import Part
from inkdex.export.safe_files import Version
from inkdex.reading.files import blaming, digest_of

SAMPLE_BYTES = 1 << 16  # from a file's middle; uncompressed scans are all of one size


class Inventory:
    """Compares sizes, then samples, and so hashes only the files that are likely to be copies."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._by_size: dict[int, list[Path]] = defaultdict(list)
        self._by_sample: dict[bytes, list[Path]] = defaultdict(list)
        self._by_digest: dict[bytes, list[Path]] = defaultdict(list)
        self._parts: dict[str, dict[Path, Part]] = defaultdict(dict)
        for path in files:
            with suppress(OSError):
                self._by_size[path.stat().st_size].append(path)
                self.add_part(path)

    def copies_of(self, file: Version) -> list[Path]:
        """The files, and links to files, that had these bytes when they were first looked at."""
        with blaming(file.path):
            size, sample = file.path.stat().st_size, _sample(file.path)
        for path in self._by_size.pop(size, ()):
            with suppress(OSError):
                self._by_sample[_sample(path)].append(path)
        for path in self._by_sample.pop(sample, ()):
            with suppress(OSError):
                self.add(Version(path, digest_of(path)))
        return list(self._by_digest[file.digest])

    def parts_of(self, file: Version) -> dict[Path, Part]:
        return dict(self._parts[Part.tag_of(file.digest)])

    def add(self, file: Version) -> None:
        if file.path not in self._by_digest[file.digest]:
            self._by_digest[file.digest].append(file.path)

    def add_part(self, path: Path) -> None:
        if part := Part.named_in(path):
            self._parts[part.tag][path] = part

    def discard(self, file: Version) -> None:
        with suppress(ValueError):
            self._by_digest[file.digest].remove(file.path)
        if part := Part.named_in(file.path):
            self._parts[part.tag].pop(file.path, None)


def _sample(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(path.stat().st_size // 2)
        return hashlib.sha256(file.read(SAMPLE_BYTES)).digest()

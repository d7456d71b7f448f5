"""File and folder names that are legal on Linux, macOS and Windows."""

import hashlib
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathvalidate import FileNameSanitizer, FileNameValidator
from pathvalidate.handler import ReservedNameHandler

# File systems allow 255 bytes. The rest is for a number, a page range, a hash and the suffix.
MAX_NAME_BYTES, MAX_STEM_BYTES, MAX_SUFFIX_BYTES = 120, 200, 20
BIDI_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")  # legal, but they disguise a name
CONSOLE_DEVICES = ("CONIN$", "CONOUT$")  # reserved on Windows, and unknown to pathvalidate
_SANITIZER = FileNameSanitizer(
    MAX_NAME_BYTES, fs_encoding="utf-8", reserved_name_handler=ReservedNameHandler.as_is
)
_VALIDATOR = FileNameValidator(additional_reserved_names=CONSOLE_DEVICES)


def legal_name(name: str) -> str:
    """Replace forbidden characters by `_`, and put one before a device's or an option's name."""
    cleaned = str(_SANITIZER.sanitize(BIDI_CONTROLS.sub("_", name), "_")).strip(". ")
    root = cleaned.partition(".")[0].rstrip()
    usable = _VALIDATOR.is_valid(root)
    return cleaned if usable and not cleaned.startswith("-") else "_" + cleaned


def distinct_names(names: Iterable[str], reserved: Iterable[str]) -> dict[str, str]:
    """A legal name for each name. Those that would collide, even by case, get a short hash."""
    legal = {name: legal_name(name) for name in names}
    uses = Counter(name.casefold() for name in (*legal.values(), *reserved))
    return {
        name: cleaned
        if uses[cleaned.casefold()] == 1
        else f"{cleaned}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, cleaned in legal.items()
    }


def labelled(path: Path, label: str) -> Path:
    """Put a label before the suffix, and shorten a name that would be too long."""
    stem, suffix = _clipped(path.stem, MAX_STEM_BYTES), _clipped(path.suffix, MAX_SUFFIX_BYTES)
    return path.with_name(stem + label + suffix)


def numbered(path: Path) -> Iterator[Path]:
    """scan.pdf, scan (2).pdf, scan (3).pdf and so on, without end."""
    yield path
    for number in itertools.count(2):
        yield labelled(path, f" ({number})")


def _clipped(text: str, max_bytes: int) -> str:
    while len(os.fsencode(text)) > max_bytes:
        text = text[:-1]
    return text

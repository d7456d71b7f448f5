"""Puts files into folders without ever replacing or losing one."""

import hashlib
import itertools
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from uuid import uuid4

UNKNOWN, ORIGINALS, MANIFEST = "unknown", "originals", "inkdex-manifest.csv"
UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]')
DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d\u00b9\u00b2\u00b3]) *(\..*)?", re.IGNORECASE
)
LONGEST_FOLDER, LONGEST_STEM = 120, 200  # bytes; file systems allow 255


def folder_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, a folder of its own that is legal on Linux, macOS and Windows."""
    plain = {name: legal(name) for name in names}
    users = Counter(folder.casefold() for folder in (*plain.values(), UNKNOWN, ORIGINALS, MANIFEST))
    return {
        name: folder
        if users[folder.casefold()] == 1
        else f"{folder}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, folder in plain.items()
    }


def legal(name: str) -> str:
    folder = _clipped(UNSAFE.sub("_", name), LONGEST_FOLDER).strip(". ") or "_"
    return "_" + folder if DEVICE.fullmatch(folder) or folder[0] == "-" else folder


def _clipped(text: str, most_bytes: int) -> str:
    while len(os.fsencode(text)) > most_bytes:
        text = text[:-1]
    return text


def spellings(folder: Path, stem: str, suffix: str) -> Iterator[Path]:
    """scan.pdf, scan (2).pdf, scan (3).pdf and so on."""
    stem = _clipped(stem, LONGEST_STEM)
    yield folder / f"{stem}{suffix}"
    for number in itertools.count(2):
        yield folder / f"{stem} ({number}){suffix}"


def create(target: Path, write: Callable[[Path], object]) -> None:
    """Make a file that is whole and on the disk, or raise. `write` fills a draft of it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".inkdex-{uuid4().hex}.part")
    try:
        write(draft)
        _sync(draft)
        try:
            target.hardlink_to(draft)  # unlike a rename, this never replaces
        except OSError:  # FAT and some shares have no links, so claim the name first
            target.touch(exist_ok=False)
            draft.replace(target)
        _sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)


def copy(source: Path, target: Path) -> None:
    create(target, lambda draft: shutil.copy2(source, draft))


def link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.symlink_to(source)


def _sync(path: Path) -> None:
    if os.name == "posix":  # Windows syncs neither a folder nor a file that is open to read
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

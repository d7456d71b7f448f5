"""Puts uploaded files on the disk."""

import hashlib
import io
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import BinaryIO, Self

from fastapi import UploadFile
from PIL import Image

MOST_BYTES = 512 << 20  # in a request with files
MOST_TEXT = 4 << 20  # bytes in any other, which is parsed in memory
CROP_BYTES, CROP_PIXELS = 256 << 10, 1_000_000  # at most
UNSAFE = re.compile(r'[<>:"|?*\x00-\x1f]' if os.name == "nt" else r"[\x00-\x1f]")
LONGEST_NAME = 240  # bytes; file systems allow 255


def small_crop(file: BinaryIO) -> Image.Image | None:
    """A small PNG or JPEG, decoded here, which saves a third of a search's time.

    Its time and memory are bounded. Anything else is left to a decoder in another process.
    """
    with suppress(Exception):  # that decoder will name the fault
        if len(content := file.read(CROP_BYTES + 1)) <= CROP_BYTES:
            image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
            if image.width * image.height <= CROP_PIXELS:
                image.load()
                return image
    return None


class Uploads:
    """A private folder, with each file in a numbered subfolder under its own name."""

    def __init__(self, files: Iterable[UploadFile], within: Path) -> None:
        self.folder = Path(mkdtemp(dir=within))
        self.paths: list[Path] = []
        try:
            for number, file in enumerate(files):
                self.paths.append(Path(self.folder, str(number), name_of(file)))
                self.paths[-1].parent.mkdir()
                with self.paths[-1].open("wb") as copy:
                    file.file.seek(0)
                    shutil.copyfileobj(file.file, copy)
        except BaseException:
            self.delete()
            raise

    def keep_in(self, folder: Path) -> list[Path]:
        """Move the files to where their content puts them, so that a repeat replaces itself."""
        kept = []
        folder.mkdir(0o700, exist_ok=True)
        for path in self.paths:
            with path.open("rb") as file:
                home = folder / hashlib.file_digest(file, "sha256").hexdigest()[:16]
            home.mkdir(0o700, exist_ok=True)
            path.chmod(0o600)
            kept.append(Path(shutil.move(path, home / path.name)))
        return kept

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.delete()


def uploads_in(folder: Path) -> list[Path]:
    """The `paths` of the uploads whose folder this was."""
    files = folder.glob("[0-9]*/*")
    return sorted(files, key=lambda path: int(path.parent.name))


def name_of(file: UploadFile) -> str:
    name = UNSAFE.sub("_", re.split(r"[/\\]", file.filename or "")[-1])
    name = name.encode(errors="replace")[-LONGEST_NAME:].decode(errors="ignore")
    return name if name.strip(". ") else "upload"

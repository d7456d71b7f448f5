"""Puts uploaded files on the disk, and takes their passing paths out of every answer."""

import hashlib
import io
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

from fastapi import HTTPException, UploadFile
from PIL import Image

from inkdex import InkdexError, NoMarkError, NotFoundError, UnreadableError, UsageError

MOST_BYTES = 512 << 20  # in a request with files
MOST_TEXT = 4 << 20  # bytes in any other, which is parsed in memory
CROP_BYTES, CROP_PIXELS = 256 << 10, 1_000_000  # at most
UNSAFE = re.compile(r'[<>:"|?*\x00-\x1f]' if os.name == "nt" else r"[\x00-\x1f]")
LONGEST_NAME = 240  # bytes; file systems allow 255
STATUSES = {NotFoundError: 404, UsageError: 400, UnreadableError: 422, NoMarkError: 422}


def status_of(error: InkdexError) -> int:
    """Any other error lies in the state of the index, such as its having no pages."""
    return STATUSES.get(type(error), 409)


def small_crop(file: UploadFile) -> Image.Image | None:
    """A small PNG or JPEG, decoded here, which saves a third of a search's time.

    Its time and memory are bounded. Anything else is left to a decoder in another process.
    """
    with suppress(Exception):  # that decoder will name the fault
        if (file.size or 0) <= CROP_BYTES:
            image = Image.open(io.BytesIO(file.file.read()), formats=("PNG", "JPEG"))
            if image.width * image.height <= CROP_PIXELS:
                image.load()
                return image
    return None


class Uploads:
    """A private folder, with each file in a numbered subfolder under its own name."""

    def __init__(self, files: Iterable[UploadFile]) -> None:
        self._folder = os.path.realpath(mkdtemp(prefix="inkdex-"))
        self.paths: list[Path] = []
        try:
            for number, file in enumerate(files):
                self.paths.append(Path(self._folder, str(number), name_of(file)))
                self.paths[-1].parent.mkdir()
                with self.paths[-1].open("wb") as copy:
                    file.file.seek(0)
                    shutil.copyfileobj(file.file, copy)
        except BaseException:
            self.delete()
            raise

    def shown(self, text: object) -> str:
        """A path or a message, with uploads called by their names alone."""
        first, *rest = str(text).split(self._folder + os.sep)
        return first + "".join(part.partition(os.sep)[2] for part in rest)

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
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.delete()
        if isinstance(error, InkdexError):
            raise HTTPException(status_of(error), self.shown(error)) from error


def name_of(file: UploadFile) -> str:
    name = UNSAFE.sub("_", re.split(r"[/\\]", file.filename or "")[-1])
    name = name.encode(errors="replace")[-LONGEST_NAME:].decode(errors="ignore")
    return name if name.strip(". ") else "upload"

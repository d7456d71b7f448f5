"""Files behind a URL, through fsspec."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from inkdex.errors import InkdexError, UsageError
from inkdex.locations import Url

# What S3, Azure, Google and the rest call the field that changes with a file's content.
VERSION_KEYS = ("ETag", "etag", "mtime", "modify", "created")


def _connect(url: Url) -> tuple[Any, str]:
    if urlsplit(url).password:
        raise UsageError("A password in a URL would be stored. Put it in fsspec's configuration.")
    try:
        from fsspec import url_to_fs

        system, key = url_to_fs(str(url), use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise InkdexError(f"Cannot open {url}: {error}. For S3, install the s3 extra.") from error
    return system, key


def _stamp(info: dict[str, Any]) -> tuple[int, int]:
    version = next((info[key] for key in VERSION_KEYS if key in info), None)
    return info["size"] or 0, zlib.crc32(repr(version).encode())


def stamp(url: Url) -> tuple[int, int]:
    """A file's size, and a number that changes with its content."""
    system, key = _connect(url)
    return _stamp(system.info(key))


def files_at(url: Url) -> Iterator[tuple[str, int, int]]:
    """The address and stamp of the file at a URL, or of each file below it."""
    system, top = _connect(url)
    if (info := system.info(top))["type"] == "file":
        yield url, *_stamp(info)
        return
    for _, _, files in system.walk(top, detail=True, on_error="raise"):
        for name, info in sorted(files.items()):
            if name:  # S3 consoles mark a folder with a nameless object
                yield url + info["name"].removeprefix(top), *_stamp(info)


@contextmanager
def fetched(url: Url) -> Iterator[Path]:
    """A private copy on this machine."""
    system, key = _connect(url)
    with TemporaryDirectory(prefix="inkdex-") as folder:
        system.get_file(key, f"{folder}/copy")
        yield Path(folder, "copy")

"""Files behind a URL, through fsspec."""

import hashlib
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from inkdex.errors import InkdexError, UsageError
from inkdex.locations import Url

# What the drivers call the field that changes with a file's content.
VERSION_KEYS = (
    *("ETag", "etag", "Content-MD5", "Digest"),
    *("mtime", "modify", "modificationTime", "Last-Modified", "created"),
)
CHAIN = re.compile(r"::[a-z][a-z0-9+]+://")  # as in zip://a.pdf::s3://bucket/scans.zip


def _connect(url: Url) -> tuple[Any, str]:
    if urlsplit(url).password:
        raise UsageError("A password in a URL would be stored. Put it in fsspec's configuration.")
    try:
        from fsspec import url_to_fs

        if CHAIN.search(url):
            return url_to_fs(str(url), use_listings_cache=False)  # type: ignore[no-any-return]
        # fsspec takes any "::" for a chain, also one in a key.
        system, _ = url_to_fs(url.partition("::")[0], use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise InkdexError(f"Cannot open {url}: {error}. For S3, install the s3 extra.") from error
    return system, system._strip_protocol(str(url))


def _stamp(url: Url, info: dict[str, Any]) -> tuple[int, int]:
    version = next((info[key] for key in VERSION_KEYS if key in info), None)
    if version is None:  # only the content can show an edit that keeps the size
        with fetched(url) as copy, copy.open("rb") as file:
            version = hashlib.file_digest(file, "sha256").digest()
    return info["size"] or 0, zlib.crc32(repr(version).encode())


def stamp(url: Url) -> tuple[int, int]:
    """A file's size, and a number that changes with its content."""
    system, key = _connect(url)
    return _stamp(url, system.info(key))


def head(url: Url, size: int) -> bytes:
    """The first bytes of a file that is not empty."""
    system, key = _connect(url)
    return bytes(system.cat_file(key, start=0, end=size)[:size])


def files_at(url: Url) -> Iterator[tuple[str, int, int]]:
    """The address and stamp of the file at a URL, and of each file below it."""
    system, top = _connect(url)
    for info in _list_objects(system, top) if "s3" in system.protocol else _walk(system, top):
        address = Url(url + info["name"].removeprefix(top))
        yield address, *_stamp(address, info)


def _list_objects(system: Any, top: str) -> list[dict[str, Any]]:
    """S3 has no folders: a key may hold "//", and be the prefix of other keys too."""
    itself = system.info(top)
    listing = system.find(top, detail=True)
    below = [info for key, info in sorted(listing.items()) if key != top and key[-1] != "/"]
    # Some programs mark a folder with an empty object of its name.
    is_file = itself["type"] == "file" and (itself["size"] or not below)
    return [itself, *below] if is_file else below


def _walk(system: Any, top: str) -> Iterator[dict[str, Any]]:
    if (info := system.info(top))["type"] == "file":
        yield info | {"name": top}
        return
    for _, _, files in system.walk(top, detail=True, on_error="raise"):
        # A console marks a folder with a nameless object.
        yield from (info for name, info in sorted(files.items()) if name)


@contextmanager
def fetched(url: Url) -> Iterator[Path]:
    """A private copy on this machine."""
    system, key = _connect(url)
    with TemporaryDirectory(prefix="inkdex-") as folder:
        system.get_file(key, f"{folder}/copy")
        yield Path(folder, "copy")

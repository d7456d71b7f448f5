"""Results as files that other programs open safely: JSON, CSV and ZIP."""

import csv
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from inkdex.export import filing
from inkdex.jobs.search import Hit
from inkdex.locations import PathLike
from inkdex.marks import Box

FORMULA_STARTS = ("=", "+", "-", "@")
HIT_COLUMNS = (
    "query",
    "rank",
    "path",
    "page",
    "kind",
    "x",
    "y",
    "w",
    "h",
    "score",
    "match",
    "mark",
)


def to_json(result: object) -> str:
    """Any result of inkdex, or lists and dicts of them, as one line of ASCII."""
    return json.dumps(result, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Box):
        return list(value)
    return {key: field for key, field in vars(value).items() if not key.startswith("_")}


def write_hits(to: PathLike, hits: Iterable[Hit]) -> None:
    """As CSV."""
    rows = (
        (h.query, h.rank, h.path, h.page, h.kind, *h.box, h.score, h.match, h.mark) for h in hits
    )
    write_csv(to, HIT_COLUMNS, rows)


def write_csv(
    to: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], append: bool = False
) -> None:
    """Write UTF-8 with a byte order mark. Text that would run as a formula gets an apostrophe."""
    with open(
        to, "a" if append else "w", encoding="utf-8-sig", errors="backslashreplace", newline=""
    ) as file:
        writer = csv.writer(file)
        if not file.tell():
            writer.writerow(header)
        writer.writerows([_cell(value) for value in row] for row in rows)


def _cell(value: object) -> object:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(text, str) and (
        text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r"))
    ):
        return "'" + text
    return text


class Zip(zipfile.ZipFile):
    """A ZIP file whose names are legal everywhere, and unique even where case is ignored."""

    def __init__(self, to: PathLike) -> None:
        super().__init__(to, "w", strict_timestamps=False)
        self._spellings: dict[str, Iterator[Path]] = {}
        self._taken: set[str] = set()

    def add(self, source: Path, name: str, folder: str = "") -> str:
        """Returns the name that the file got."""
        stem, suffix = os.path.splitext(os.fsencode(name).decode(errors="replace"))
        stem, suffix = filing.legal(stem), filing.UNSAFE.sub("_", suffix)
        spellings = self._spellings.setdefault(
            f"{folder}/{stem}{suffix}", filing.spellings(Path(folder), stem, suffix)
        )
        entry = next(p.as_posix() for p in spellings if p.as_posix().casefold() not in self._taken)
        self._taken.add(entry.casefold())
        self.write(source, entry)
        return entry

"""CSV files that a spreadsheet opens safely."""

import csv
import os
from collections.abc import Iterable, Sequence

from inkdex.reading.documents import PathLike

FORMULA_STARTS = ("=", "+", "-", "@")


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

"""CSV files that spreadsheets open safely."""

import csv
import os
from collections.abc import Iterable, Sequence

from inkdex.locations import PathLike
from inkdex.reading.page import SignatureField

FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(
    to: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], append: bool = False
) -> None:
    """Write UTF-8 with a byte order mark. Text that would run as a formula gets an apostrophe."""
    with open(to, "a" if append else "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        if not file.tell():
            writer.writerow(header)
        writer.writerows(
            [text_cell(value) if isinstance(value, str | os.PathLike) else value for value in row]
            for row in rows
        )


def text_cell(value: PathLike) -> str:
    """A text or a path as `write_csv` writes it."""
    text = os.fspath(value).encode(errors="backslashreplace").decode()
    is_formula = text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r"))
    return "'" + text if is_formula else text


def joined(values: Iterable[object]) -> str:
    """A list in one cell."""
    return "; ".join(map(str, values))


def certificate_text(field: SignatureField) -> str:
    """Who signed and when, and what the signature says of the file's bytes."""
    extent = "covers the whole file" if field.covers_file else "the file was added to later"
    facts = (
        field.time.isoformat(" ", "seconds") if field.time else "no time",
        f"intact, {extent}" if field.intact else "broken",
    )
    return f"{field.signer or 'No name'} ({', '.join(facts)})"

"""Reads a labelled set: pages with marks.csv, or a folder of crops for each name."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from inkdex.errors import InkdexError, UsageError
from inkdex.jobs.enroll import examples_by_name
from inkdex.marks import KINDS, Box, Kind, Size
from inkdex.reading.folders import list_files

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what spreadsheets save
SEPARATORS = ",;\t|"
THOUSANDS = re.compile(r"^(\+?[1-9]\d{0,2})[.,' \u2019](?=\d{3}([.,]\d+)?$)")
NUMBER = re.compile(r"\+?\d+(\.\d+)?([eE][-+]?\d+)?")
MAX_PIXELS = 99_999  # on a side; so 120.000 is refused, not taken for 120 or for 120,000


@dataclass(frozen=True)
class Label:
    path: Path
    kind: Kind | None
    box: Box | None
    """None, like the kind, where the whole file is the mark."""
    identity: str
    """Empty for a mark that nobody named."""
    family: str


@dataclass(frozen=True)
class LabelledSet:
    splits: dict[Path, str]
    """Every page's file, with its split."""
    sizes: dict[Path, Size]
    """The frames of the boxes, where the set states them."""
    labels: list[Label]
    of_crops: bool


@dataclass(frozen=True)
class _Row:
    place: str
    cells: dict[str, str]

    def fault(self, cause: str) -> InkdexError:
        return InkdexError(f"{self.place}: {cause}.")

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def word(self, column: str) -> str:
        if not (found := re.fullmatch(r"([\w -]*)\.?", self.text(column))):
            raise self.fault(f"{column} is {self.text(column)!r}, not a plain word")
        return found[1].lower()

    def pixels(self, column: str, least: int = 0) -> int:
        """Pixels are whole, so 1.234 and 1,234 can only be thousands."""
        digits = THOUSANDS.sub(r"\1", self.text(column)).replace(",", ".")
        value = float(digits) if NUMBER.fullmatch(digits) else math.nan
        if not (value.is_integer() and least <= value <= MAX_PIXELS):
            raise self.fault(
                f"{column} is {self.text(column)!r}, not a whole number of {least} or more"
            )
        return int(value)


def read_set(folder: Path) -> LabelledSet:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    if not (folder / "marks.csv").exists():
        if (folder / "pages").is_dir():
            raise InkdexError(f"{folder} has pages but no marks.csv.")
        labels = [
            Label(Path(path), None, None, name, name)
            for name, paths in examples_by_name(folder).items()
            for path in paths
        ]
        return LabelledSet({label.path: "" for label in labels}, {}, labels, of_crops=True)
    top = (folder / "pages").resolve()
    files = {
        _normalised(path.relative_to(top).as_posix()): path
        for path in map(Path, list_files([top]).files)
        if path.is_relative_to(top)
    }

    def file_of(row: _Row) -> Path:
        if (name := row.text("file").replace("\\", "/")) not in files:
            raise row.fault(f"there is no page {name!r} in {top}")
        return files[name]

    splits, sizes = dict.fromkeys(files.values(), ""), {}
    if (folder / "pages.csv").exists():
        rows = [(file_of(row), row) for row in _rows(folder / "pages.csv", ["file"])]
        splits = {path: row.word("split") for path, row in rows}
        sizes = {
            path: (row.pixels("width", 1), row.pixels("height", 1))
            for path, row in rows
            if row.text("width")
        }
    labels = []
    for row in _rows(folder / "marks.csv", ["file", "kind", "x", "y", "w", "h", "identity"]):
        kind = next((kind for kind in KINDS if kind == row.word("kind")), None)
        if kind is None:
            raise row.fault(f"the kind {row.text('kind')!r} is none of {', '.join(KINDS)}")
        path, identity = file_of(row), row.text("identity")
        box = Box(row.pixels("x"), row.pixels("y"), row.pixels("w", 1), row.pixels("h", 1))
        if path not in splits:
            raise row.fault(f"{row.text('file')!r} is not in pages.csv")
        if path in sizes and not (box & Box(0, 0, *sizes[path])).area:
            raise row.fault("the box lies outside the page")
        labels.append(Label(path, kind, box, identity, row.text("family") or identity))
    return LabelledSet(splits, sizes, list(dict.fromkeys(labels)), of_crops=False)


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _rows(file: Path, needed: Sequence[str]) -> Iterator[_Row]:
    """The rows below the first line that names the needed columns, whatever separates them."""
    from charset_normalizer import from_path

    lines = io.StringIO(
        str(from_path(file, threshold=1, cp_isolation=ENCODINGS).best()), newline=None
    ).readlines()
    for separator in SEPARATORS:
        reader, header = (
            csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t"),
            None,
        )
        try:
            for cells in reader:
                cells = [_normalised(cell) for cell in cells]
                names = [cell.lower() for cell in cells]
                if set(needed) <= set(names):
                    header = names
                elif header and any(cells):
                    row = _Row(
                        f"{file}, line {reader.line_num}", dict(zip(header, cells, strict=False))
                    )
                    if any(cells[len(header) :]):
                        raise row.fault("it has more cells than the header")
                    yield row
        except csv.Error as error:
            raise InkdexError(f"{file}, line {reader.line_num}: {error}.") from error
        if header:
            return
    raise InkdexError(f"{file} has no header with the columns {', '.join(needed)}.")

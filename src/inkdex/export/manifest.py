"""The table of what was filed where."""

import csv
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inkdex.export import safe_files
from inkdex.export.tables import text_cell, write_csv
from inkdex.locations import PathLike

MANIFEST = "inkdex-manifest.csv"
HEADER = (
    *("source", "pages", "name", "kind", "score", "other_names", "destination", "action"),
    *("reasons", "suggestion"),
)
FIRST_COLUMNS = 8  # that version 0.2 wrote
PASSED_OVER = "passed over"


class Manifest:
    """The manifest of one folder. Rows are only ever added."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._destinations: set[str] = set()
        self._passed_over: set[str] = set()
        self._lacks_columns = False
        with (
            suppress(OSError, csv.Error),  # a file that no row lists is never moved
            (root / MANIFEST).open(encoding="utf-8-sig", errors="replace", newline="") as file,
        ):
            table = csv.DictReader(file)
            self._lacks_columns = table.fieldnames == [*HEADER[:FIRST_COLUMNS]]
            for row in table:
                if row.get("action") == PASSED_OVER:
                    self._passed_over.add(row.get("source", ""))
                elif row.get("destination"):
                    self._destinations.add(row["destination"])
        self._folders = {str(Path(cell).parent) for cell in self._destinations}

    def lists(self, destination: Path) -> bool:
        return text_cell(destination.relative_to(self._root)) in self._destinations

    def lists_folder(self, folder: Path) -> bool:
        """Whether an earlier run filed anything there."""
        return text_cell(folder.name) in self._folders

    def add(self, row: Sequence[object]) -> None:
        self._append([row])
        self._destinations.add(text_cell(str(row[HEADER.index("destination")])))

    def add_passed_over(self, paths: Sequence[PathLike]) -> None:
        """Name files that are no documents, once each."""
        if new := [path for path in paths if text_cell(path) not in self._passed_over]:
            cells = [PASSED_OVER if column == "action" else None for column in HEADER[1:]]
            self._append([(path, *cells) for path in new])

    def _append(self, rows: Sequence[Sequence[object]]) -> None:
        self._root.mkdir(parents=True, exist_ok=True)
        if self._lacks_columns:
            self._widen()
        write_csv(self._root / MANIFEST, HEADER, rows, append=True)

    def _widen(self) -> None:
        """Give an older manifest the new columns. Any other byte stays as it is."""
        header, *rows = (self._root / MANIFEST).read_bytes().splitlines(keepends=True)
        added = "".join(f",{column}" for column in HEADER[FIRST_COLUMNS:]).encode()
        with safe_files.draft_in(self._root) as draft:
            draft.write_bytes(b"".join([header.rstrip(), added, b"\r\n", *rows]))
            shutil.copymode(self._root / MANIFEST, draft)
            draft.replace(self._root / MANIFEST)
        self._lacks_columns = False

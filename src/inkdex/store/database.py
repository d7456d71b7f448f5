"""The one SQLite file that holds an index's truth."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from inkdex.errors import InkdexError
from inkdex.pixels import Floats

FILE_NAME = "inkdex.sqlite"
FORMAT = 1
PATIENCE = 120  # seconds to wait for another writer


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        self.folder, file = folder, folder / FILE_NAME
        if create:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not file.exists():
                file.touch(0o600)  # SQLite gives its journal the same rights
        elif not file.exists():
            raise InkdexError(f"There is no index in {folder}. Make one with: inkdex index PATH")
        # A reader of a write-ahead log makes files beside it, unless told that nothing can change.
        frozen = not os.access(folder, os.W_OK) and not Path(f"{file}-wal").exists()
        with self._explained():
            self._connection = sqlite3.connect(
                file.as_uri() + "?immutable=1" * frozen,
                timeout=PATIENCE,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
            self._settle_format()

    def _settle_format(self) -> None:
        found = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise InkdexError(
                f"The index in {self.folder} has format {found}, and this inkdex reads up to"
                f" {FORMAT}. Upgrade inkdex."
            )
        if found == 0:
            schema = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
            self._connection.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema}"
                f"PRAGMA user_version = {FORMAT}; COMMIT"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InkdexError(f"Cannot use the index in {self.folder}: {error}.") from error

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def revision(self) -> tuple[int, int]:
        """Differs after any change, by this connection or another."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    def size(self) -> int:
        """In bytes."""
        return int(
            self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        )

    def close(self) -> None:
        self._connection.close()


def pack(vectors: Floats) -> bytes:
    return vectors.astype("<f2").tobytes()


def unpack(blobs: Sequence[bytes], width: int) -> tuple[Floats, Floats]:
    """The rows of all the blobs, and for each row the position of its blob."""
    rows = np.frombuffer(b"".join(blobs), "<f2").reshape(-1, width).astype(np.float32)
    return rows, np.repeat(np.arange(len(blobs)), [len(blob) // (2 * width) for blob in blobs])

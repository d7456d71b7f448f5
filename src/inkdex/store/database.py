"""The one SQLite file that holds an index's truth."""

import os
import shutil
import sqlite3
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from inkdex.errors import InkdexError
from inkdex.pixels import Floats

FILE_NAME = "inkdex.sqlite"
FORMAT = 2
PATIENCE = 600  # seconds to wait for another writer; removing a million pages takes minutes
LEAST_ROOM = 1 << 16  # bytes that SQLite needs beside the file, even to read it
SETTINGS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        self.folder, file = folder, folder / FILE_NAME
        if create:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not file.exists():
                file.touch(0o600)  # SQLite gives its journal the same rights
        elif not file.exists():
            raise InkdexError(f"There is no index in {folder}. Make one with: inkdex index PATH")
        self.unwritable = _why_unwritable(file)
        self._on_copy = False
        # A reader of a write-ahead log makes files beside it, unless told that nothing can change.
        frozen = bool(self.unwritable) and not Path(f"{file}-wal").exists()
        with self._explained():
            self._connection = _connect(file.as_uri() + "?immutable=1" * frozen)
            self._settle_format()

    def _settle_format(self) -> None:
        found = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise InkdexError(
                f"The index in {self.folder} has format {found}, and this inkdex reads up to"
                f" {FORMAT}. Upgrade inkdex."
            )
        if found < FORMAT:
            self._allow_writing(upkeep=found > 0)
            self._use_write_ahead_log()
            # Formats have only ever gained tables, so the schema is also the migration.
            schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {FORMAT}; COMMIT"
            )

    def _use_write_ahead_log(self) -> None:
        """SQLite does not wait when two processes switch a new file at once."""
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.01)

    def _allow_writing(self, upkeep: bool) -> None:
        if self.unwritable and not upkeep:
            raise InkdexError(f"Cannot change the index in {self.folder}: {self.unwritable}.")
        if self.unwritable and not self._on_copy:
            warnings.warn(
                f"The index in {self.folder} needs updating, but {self.unwritable}."
                " Working on a temporary copy.",
                stacklevel=2,
            )
            with closing(self._connection) as original:
                self._connection, self._on_copy = _connect(""), True  # private, and self-deleting
                original.backup(self._connection)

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

    def batches(self, sql: str, *values: object, after: int = 0) -> Iterator[list[Any]]:
        """Run a limited query again and again, with the last row's first column as `?1`."""
        while rows := self.rows(sql, after, *values):
            yield rows
            after = rows[-1][0]

    def fill(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Insert into a temporary table, which keeps no other writer waiting."""
        with self._explained(), self._connection:
            self._connection.execute("BEGIN")
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, upkeep: bool = False) -> Iterator[None]:
        """`upkeep` is a change that only serves reading. A read-only index gets it on a copy."""
        with self._explained():
            self._allow_writing(upkeep)
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def revision(self) -> tuple[int, int]:
        """Differs after any change, by this connection or another."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    def purge(self) -> None:
        """Empty the log, which still holds what was deleted."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self) -> int:
        """In bytes."""
        return int(
            self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        )

    def close(self) -> None:
        self._connection.close()


def _why_unwritable(file: Path) -> str | None:
    if not (os.access(file.parent, os.W_OK) and os.access(file, os.W_OK)):
        return "it is read-only"
    return "its disk is full" if shutil.disk_usage(file.parent).free < LEAST_ROOM else None


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.executescript(SETTINGS)
    return connection


def pack(vectors: Floats) -> bytes:
    return vectors.astype("<f2").tobytes()


def unpack(blobs: Sequence[bytes], width: int) -> tuple[Floats, Floats]:
    """The rows of all the blobs, and for each row the position of its blob."""
    rows = np.frombuffer(b"".join(blobs), "<f2").reshape(-1, width).astype(np.float32)
    return rows, np.repeat(np.arange(len(blobs)), [len(blob) // (2 * width) for blob in blobs])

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
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from inkdex.errors import InkdexError, NotFoundError
from inkdex.pixels import Floats

FILE_NAME = "inkdex.sqlite"
FORMAT = 3  # migrations/N.sql leads from format N - 1 to format N
TIMEOUT_SECONDS = 600  # to wait for another writer; removing a million pages takes minutes
PURGE_TIMEOUT_SECONDS = 10  # to wait for readers; another program may read for ever
MIN_FREE_BYTES = 1 << 16  # that SQLite needs beside the file, even to read it
SETTINGS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        self.folder, self._file = folder, folder / FILE_NAME
        if create:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not self._file.exists():
                self._file.touch(0o600)  # SQLite gives its journal the same rights
        elif not self._file.exists():
            raise InkdexError(f"There is no index in {folder}. Make one with: inkdex index PATH")
        self.unwritable = _why_unwritable(self._file)
        self._on_copy, self._openings = False, 0
        with self._explained():
            self._open()
            if self._format() < FORMAT:
                self._migrate()

    def _open(self) -> None:
        """Without a write-ahead log, and unable to make one, SQLite reads only an immutable file.

        Another path may still lead to the file, so `rows` checks that it has stayed as it was.
        """
        self._immutable_as = self._state_at_rest() if self.unwritable else None
        # Quoting the slashes too keeps a Windows share's server from passing for the URI's host.
        uri = "file:" + quote(os.fsencode(self._file), safe="")
        self._connection = _connect(uri + ("?immutable=1" if self._immutable_as else ""))
        self._openings += 1

    def _state_at_rest(self) -> tuple[int, int, int] | None:
        """None while the index is open for writing."""
        if os.path.exists(f"{self._file}-wal"):
            return None
        stat = self._file.stat()
        return stat.st_ino, stat.st_size, stat.st_mtime_ns

    def _is_stale(self) -> bool:
        return bool(self._immutable_as) and self._immutable_as != self._state_at_rest()

    def _format(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise InkdexError(
                f"The index in {self.folder} has format {found}, and this inkdex reads up to"
                f" {FORMAT}. Upgrade inkdex."
            )
        return found

    def _migrate(self) -> None:
        """In one transaction, so that an interruption leaves the old format whole."""
        self._allow_writing(upkeep=self._format() > 0)
        self._use_write_ahead_log()
        self.rows("PRAGMA foreign_keys = OFF")  # or replacing a table would empty its dependants
        with self.transaction(upkeep=True):
            for number in range(self._format() + 1, FORMAT + 1):
                script = Path(__file__).parent / f"migrations/{number}.sql"
                # `executescript` would commit first, and let another process migrate too.
                for statement in script.read_text("utf-8").split(";"):
                    self.rows(statement)
            self.rows(f"PRAGMA user_version = {FORMAT}")
        self.rows("PRAGMA foreign_keys = ON")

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
                self._connection = _connect("")  # private, and deleted on closing
                self._on_copy, self._immutable_as = True, None
                original.backup(self._connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InkdexError(f"Cannot use the index in {self.folder}: {error}.") from error
        except OverflowError as error:
            raise NotFoundError("The index has no id that large.") from error

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            while True:
                try:
                    rows = self._connection.execute(sql, values).fetchall()
                    if not self._is_stale():
                        return rows
                except sqlite3.DatabaseError:
                    if not self._is_stale():
                        raise
                self.close()
                self._open()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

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
        """`upkeep` is a change that only serves reading. A read-only index gets it on a copy.

        A transaction within another is part of it.
        """
        if self._connection.in_transaction:
            yield
            return
        with self._explained():
            self._allow_writing(upkeep)
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """A transaction that leaves no trace of what it deletes."""
        with self.transaction():
            yield
        self.purge()

    def purge(self) -> None:
        """Empty the log. Until then both it and the main file hold what was deleted."""
        if not self._connection.in_transaction:
            self.rows(f"PRAGMA busy_timeout = {1000 * PURGE_TIMEOUT_SECONDS}")
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            self.rows(f"PRAGMA busy_timeout = {1000 * TIMEOUT_SECONDS}")

    def revision(self) -> tuple[int, ...]:
        """Differs after any change, by this connection or another."""
        return self.value("PRAGMA data_version"), self._connection.total_changes, self._openings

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
    return "its disk is full" if shutil.disk_usage(file.parent).free < MIN_FREE_BYTES else None


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, timeout=TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.executescript(SETTINGS)
    connection.create_function("fold", 1, fold, deterministic=True)
    return connection


def fold(name: str) -> str:
    """The key under which names that differ only in case or spacing are one. SQL has it too."""
    return " ".join(name.casefold().split())


def pack(vectors: Floats) -> bytes:
    return vectors.astype("<f2").tobytes()


def unpack(blobs: Sequence[bytes], width: int) -> tuple[Floats, NDArray[np.intp]]:
    """The rows of all the blobs, and for each row the position of its blob."""
    rows = np.frombuffer(b"".join(blobs), "<f2").reshape(-1, width).astype(np.float32)
    return rows, np.repeat(np.arange(len(blobs)), [len(blob) // (2 * width) for blob in blobs])

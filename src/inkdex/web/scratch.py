"""A server's temporary folder, which the next server deletes if this one crashes."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

PREFIX = "scratch_"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Other servers may use the same parent, so each holds a lock on its own folder."""
    for other in parent.glob(f"{PREFIX}*"):
        with suppress(sqlite3.OperationalError):
            _lock(other).close()
            shutil.rmtree(other, ignore_errors=True)
    folder = Path(mkdtemp(prefix=PREFIX, dir=parent))
    try:
        with closing(_lock(folder)):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's is the one file lock of the standard library that every system has."""
    connection = sqlite3.connect(folder / "lock", timeout=0, check_same_thread=False)
    connection.execute("BEGIN EXCLUSIVE")
    return connection

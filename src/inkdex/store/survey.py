"""Compares folders with an index inside SQLite, so that memory stays level."""

import os
from collections.abc import Iterable, Iterator

from inkdex.locations import Location, locate, span
from inkdex.reading.folders import Entry
from inkdex.store.database import Database
from inkdex.store.layers import Layer


class Survey:
    """One at a time on a connection."""

    def __init__(self, database: Database, entries: Iterable[Entry], layer: Layer) -> None:
        self._db = db = database
        self.close()
        db.rows("CREATE TEMP TABLE listed (path BLOB UNIQUE, size INTEGER, modified INTEGER)")
        db.fill(
            "INSERT OR IGNORE INTO listed VALUES (?, ?, ?)",
            ((os.fsencode(path), size, modified) for path, size, modified in entries),
        )
        db.rows(
            "CREATE TEMP TABLE unread AS SELECT path FROM listed"
            " WHERE path IN (SELECT path FROM failures) OR NOT EXISTS ("
            "   SELECT 1 FROM files CROSS JOIN coverage ON file = id WHERE layer = ?"
            "   AND (path, size, modified) = (listed.path, listed.size, listed.modified)"
            " ) ORDER BY rowid",
            layer.id,
        )
        self.listed: int = db.value("SELECT count(*) FROM listed")
        self.to_read: int = db.value("SELECT count(*) FROM unread")

    def unread(self) -> Iterator[Location]:
        """The files that are new, have another stamp, or failed last time."""
        for rows in self._db.batches("SELECT rowid, path FROM unread WHERE rowid > ?1 LIMIT 1000"):
            yield from (locate(raw) for _, raw in rows)

    def has_files_in(self, folder: Location) -> bool:
        query = "SELECT 1 FROM listed WHERE path >= ? AND path < ? LIMIT 1"
        return bool(self._db.rows(query, *span(folder)))

    def unlisted(self, folder: Location) -> list[bytes]:
        """The files below a folder that were stored, or failed, and that the walk did not find."""
        query = "SELECT path FROM {} WHERE path >= ?1 AND path < ?2"
        query += " AND path NOT IN (SELECT path FROM listed)"
        both = " UNION ALL ".join(map(query.format, ("files", "failures")))
        return [raw for (raw,) in self._db.rows(both, *span(folder))]

    def close(self) -> None:
        for table in ("listed", "unread"):
            self._db.rows(f"DROP TABLE IF EXISTS temp.{table}")

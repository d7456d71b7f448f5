"""Compares folders with an index inside SQLite, so that memory stays level."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from inkdex.locations import Location, locate, span
from inkdex.reading.folders import Walk
from inkdex.store.catalogue import WHOLE_FILES
from inkdex.store.database import Database
from inkdex.store.layers import Layer

BELOW = "path >= ?1 AND path < ?2"


class Survey:
    """One at a time on a connection."""

    def __init__(self, database: Database, walk: Walk, layer: Layer) -> None:
        self._db, self._walk, self._layer = database, walk, layer
        self.close()
        database.rows("CREATE TEMP TABLE listed (path BLOB UNIQUE, size INTEGER, modified INTEGER)")
        database.fill(
            "INSERT OR IGNORE INTO listed VALUES (?, ?, ?)",
            ((os.fsencode(path), size, modified) for path, size, modified in walk),
        )
        self.listed: int = database.value("SELECT count(*) FROM listed")
        self.compare()

    def compare(self) -> None:
        """Find the files that are new, changed, outdated or incomplete, or failed last time."""
        self._db.rows("DROP TABLE IF EXISTS temp.unread")
        self._db.rows(
            "CREATE TEMP TABLE unread AS SELECT path, size FROM listed"
            f" WHERE path IN (SELECT path FROM failures) OR NOT EXISTS (SELECT 1 FROM {WHOLE_FILES}"
            " WHERE (path, size, modified) = (listed.path, listed.size, listed.modified)"
            ") ORDER BY rowid",
            *(self._layer.id, self._layer.detector),
        )
        self.to_read: int = self._db.value("SELECT count(*) FROM unread")

    def unread(self) -> Iterator[Location]:
        for rows in self._db.batches("SELECT rowid, path FROM unread WHERE rowid > ?1 LIMIT 1000"):
            yield from (locate(raw) for _, raw in rows)

    def former_folders(self) -> set[Path]:
        """The local folders that unread files may have been stored under, going by their sizes."""
        query = "SELECT path FROM files WHERE size IN (SELECT size FROM unread)"
        query += " AND path NOT IN (SELECT path FROM listed)"
        folders = {*map(os.path.dirname, self._db.column(query))} if self.to_read else set()
        return {folder for folder in map(locate, folders) if isinstance(folder, Path)}

    def has_files_in(self, folder: Location) -> bool:
        return bool(self._db.rows(f"SELECT 1 FROM listed WHERE {BELOW} LIMIT 1", *span(folder)))

    def unlisted(self, folder: Location) -> list[bytes]:
        """The files below a folder that were stored, or failed, and that the walk did not find."""
        query = f"SELECT path FROM {{}} WHERE {BELOW} AND path NOT IN (SELECT path FROM listed)"
        both = " UNION ALL ".join(map(query.format, ("files", "failures")))
        return self._db.column(both, *span(folder))

    def record(self, folders: Iterable[Location]) -> None:
        """Store the links that the walk followed in its folders, and what it passed over."""
        db, walk = self._db, self._walk
        links = {(os.fsencode(path), os.fsencode(target)) for path, target in walk.links.items()}
        others = set(map(os.fsencode, walk.passed_over))
        old_links, old_others = set(), set()
        for folder in folders:
            old_links.update(db.rows(f"SELECT * FROM symlinks WHERE {BELOW}", *span(folder)))
            old_others.update(db.column(f"SELECT * FROM passed_over WHERE {BELOW}", *span(folder)))
        # A dangling link still says where its files were: their disk may only be unmounted.
        dead_links = [path for path, _ in old_links if not os.path.islink(path)]
        if db.unwritable or not (links - old_links or dead_links or others != old_others):
            return
        with db.transaction():
            for path in dead_links:
                db.rows("DELETE FROM symlinks WHERE path = ?", path)
            for link in links - old_links:
                db.rows("REPLACE INTO symlinks VALUES (?, ?)", *link)
            for path in old_others - others:
                db.rows("DELETE FROM passed_over WHERE path = ?", path)
            for path in others - old_others:
                db.rows("REPLACE INTO passed_over VALUES (?)", path)
        db.purge()

    def close(self) -> None:
        for table in ("listed", "unread"):
            self._db.rows(f"DROP TABLE IF EXISTS temp.{table}")

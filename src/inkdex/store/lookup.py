"""Reads an index's files, pages and marks."""

import json
import os
from collections.abc import Iterable

from inkdex.errors import NotFoundError
from inkdex.locations import Location, locate, span
from inkdex.marks import Box
from inkdex.reading.files import FileState
from inkdex.store.database import Database
from inkdex.store.layers import Layer
from inkdex.store.records import StoredFile, StoredMark, StoredPage

FILES = "SELECT id, path, (SELECT count(*) FROM pages WHERE file = files.id) FROM files"
LOOKS, FILES_A_LOOK = 20, 1000
EVERYWHERE = b"", b"\xff"  # no path starts with that byte


class Lookup:
    def __init__(self, database: Database) -> None:
        self._db = database

    def files(
        self, folder: Location | None, after: Location | None, limit: int
    ) -> list[StoredFile]:
        low, high = span(folder) if folder else EVERYWHERE
        low = max(low, os.fsencode(after or ""))
        query = f"{FILES} WHERE path > ? AND path < ? ORDER BY path LIMIT ?"
        rows = self._db.rows(query, low, high, limit)
        return [StoredFile(file, locate(raw), pages) for file, raw, pages in rows]

    def file(self, file: int) -> StoredFile:
        for _, raw, pages in self._db.rows(f"{FILES} WHERE id = ?", file):
            return StoredFile(file, locate(raw), pages)
        raise NotFoundError(f"The index has no file {file}.")

    def state(self, file: StoredFile) -> FileState:
        query = "SELECT size, modified, digest FROM files WHERE id = ?"
        return FileState(*self._db.rows(query, file.id)[0])

    def folders(self) -> list[Location]:
        """Folders that hold files. In a large index it is a selection, found in a bounded time."""
        found, low = set(), b""
        for _ in range(LOOKS):
            rows = self._db.rows(
                "SELECT path FROM files WHERE path > ? ORDER BY path LIMIT ?", low, FILES_A_LOOK
            )
            folders = {os.path.dirname(raw) for (raw,) in rows}
            found |= folders
            if len(rows) < FILES_A_LOOK:
                break
            low = span(locate(folders.pop()))[1] if len(folders) == 1 else rows[-1][0]
        return [*map(locate, sorted(found))]

    def page(self, file: int, number: int, layer: Layer, min_score: float) -> StoredPage:
        path = self.file(file).path
        query = "SELECT id, width, height FROM pages WHERE file = ? AND number = ?"
        for page, width, height in self._db.rows(query, file, number):
            ids = self._db.rows(
                "SELECT id FROM marks WHERE page = ? AND +layer = ? AND score >= ?",
                page,
                layer.id,
                min_score,
            )
            marks = sorted(self.marks(mark for (mark,) in ids).values(), key=lambda m: -m.score)
            return StoredPage(file, path, number, (width, height), marks)
        raise NotFoundError(f"{path.name} has no page {number}.")

    def marks(self, ids: Iterable[int]) -> dict[int, StoredMark]:
        rows = self._db.rows(
            "SELECT marks.id, file, files.path, number, width, height, kind, score, x, y, w, h"
            " FROM json_each(?) CROSS JOIN marks ON marks.id = value JOIN pages ON pages.id = page"
            " JOIN files ON files.id = file",
            json.dumps(list(ids)),
        )
        return {
            mark: StoredMark(
                file, locate(raw), number, (width, height), mark, kind, Box(*box), score
            )
            for mark, file, raw, number, width, height, kind, score, *box in rows
        }

    def png(self, mark: int) -> bytes | None:
        png: bytes | None = self._db.value("SELECT png FROM pictures WHERE mark = ?", mark)
        return png

    def uncovered(self, layer: Layer) -> list[Location]:
        """The files that only other layers hold."""
        if self._db.value("SELECT count(*) FROM layers") == 1:
            return []
        query = "SELECT path FROM files WHERE id NOT IN (SELECT file FROM coverage WHERE layer = ?)"
        return [locate(raw) for (raw,) in self._db.rows(query, layer.id)]

    def is_empty(self) -> bool:
        return not self._db.rows("SELECT 1 FROM pages LIMIT 1")

    def count_files(self) -> int:
        return int(self._db.value("SELECT count(*) FROM files"))

    def count_pages(self) -> int:
        return int(self._db.value("SELECT count(*) FROM pages"))

    def count_marks(self) -> dict[str, int]:
        """For each method that has a layer."""
        query = "SELECT method, (SELECT count(*) FROM marks WHERE layer = layers.id) FROM layers"
        return dict(self._db.rows(query))

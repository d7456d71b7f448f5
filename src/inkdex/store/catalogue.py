"""Puts files into an index, each whole or not at all, and takes them out."""

import os
from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import Literal

from inkdex.errors import UnreadableError
from inkdex.locations import Location, locate, span
from inkdex.reading.files import FileState
from inkdex.store.database import Database, pack
from inkdex.store.layers import Layer
from inkdex.store.records import PageRecord

AT_OR_BELOW = "(path = ?1 OR path >= ?2 AND path < ?3)"


@dataclass(frozen=True)
class Adoption:
    how: Literal["unchanged", "moved", "copied"]
    copied_pages: int = 0
    former_path: bytes = b""


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(
        self, path: Location, state: FileState, layer: Layer, pages: Iterable[PageRecord]
    ) -> None:
        with self._db.transaction():
            if file := self._enter(os.fsencode(path), state, layer):
                for page in pages:
                    self._put_page(file, layer, page)

    def adopt(
        self, path: Location, state: FileState, layer: Layer, absent: Container[bytes]
    ) -> Adoption | None:
        """Enter a file whose content the layer holds already. A twin in `absent` has moved here."""
        db, raw = self._db, os.fsencode(path)
        query = "SELECT path, id FROM files CROSS JOIN coverage ON file = id"
        query += " WHERE digest = ? AND layer = ?"
        if not db.rows(query + " LIMIT 1", state.digest, layer.id):
            return None
        with db.transaction():
            twins = dict(db.rows(query + " LIMIT 1" * (not absent), state.digest, layer.id))
            if not twins:  # another process has just removed it
                return None
            moved = next((twin for twin in twins if twin in absent), None)
            if moved and raw not in twins:
                db.rows("DELETE FROM files WHERE path = ?", raw)
                db.rows("UPDATE files SET path = ? WHERE path = ?", raw, moved)
                self._enter(raw, state, layer)
                return Adoption("moved", former_path=moved)
            if file := self._enter(raw, state, layer):
                return Adoption("copied", self._copy(next(iter(twins.values())), file, layer))
            return Adoption("unchanged")

    def _enter(self, raw: bytes, state: FileState, layer: Layer) -> int | None:
        """The file's id, unless the layer holds its pages already."""
        db = self._db
        db.rows("DELETE FROM failures WHERE path = ?", raw)
        db.rows("DELETE FROM files WHERE path = ? AND digest != ?", raw, state.digest)
        file: int = db.value(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?)"
            " ON CONFLICT (path) DO UPDATE SET modified = excluded.modified RETURNING id",
            *(raw, state.size, state.modified, state.digest),
        )
        new = db.rows("INSERT OR IGNORE INTO coverage VALUES (?, ?) RETURNING 1", file, layer.id)
        return file if new else None

    def _put_page(self, file: int, layer: Layer, page: PageRecord) -> None:
        page_id = self._page(file, page.number, *page.size)
        if page.keypoints:
            self._db.rows(
                "INSERT INTO keypoints VALUES (NULL, ?, ?, ?)", page_id, layer.id, page.keypoints
            )
        for record in page.marks:
            mark = record.mark
            self._mark(
                page_id, layer, record.png, mark.kind, mark.score, *mark.box, pack(record.vectors)
            )

    def _copy(self, twin: int, file: int, layer: Layer) -> int:
        db = self._db
        pages = db.rows("SELECT id, number, width, height FROM pages WHERE file = ?", twin)
        for old, *page in pages:
            new = self._page(file, *page)
            db.rows(
                "INSERT INTO keypoints SELECT NULL, ?, layer, points FROM keypoints"
                " WHERE page = ? AND +layer = ?",
                *(new, old, layer.id),
            )
            for row in db.rows(
                "SELECT png, kind, score, x, y, w, h, vectors FROM marks JOIN pictures ON mark = id"
                " WHERE page = ? AND +layer = ? ORDER BY id",
                *(old, layer.id),
            ):
                self._mark(new, layer, *row)
        return len(pages)

    def _page(self, file: int, number: int, width: int, height: int) -> int:
        page: int = self._db.value(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)"
            " ON CONFLICT (file, number) DO UPDATE SET number = number RETURNING id",
            *(file, number, width, height),
        )
        return page

    def _mark(self, page: int, layer: Layer, png: bytes, *columns: object) -> None:
        self._db.rows(
            "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", page, layer.id, *columns
        )
        self._db.rows("INSERT INTO pictures VALUES (last_insert_rowid(), ?)", png)

    def fail(self, error: UnreadableError) -> None:
        """Record a failure. What was stored of the file earlier stays: the fault may pass."""
        cause = error.cause.encode(errors="backslashreplace").decode()
        with self._db.transaction():
            self._db.rows("REPLACE INTO failures VALUES (?, ?)", os.fsencode(error.path), cause)

    def failures(self) -> list[UnreadableError]:
        rows = self._db.rows("SELECT path, cause FROM failures ORDER BY path")
        return [UnreadableError(locate(raw), cause) for raw, cause in rows]

    def forget(self, places: Iterable[Location]) -> int:
        """Drop files, and whatever lies below folders. Returns the number of files dropped."""
        dropped = 0
        with self._db.transaction():
            for place in places:
                dropped += self.count(place)
                for table in ("files", "failures"):
                    self._db.rows(f"DELETE FROM {table} WHERE {AT_OR_BELOW}", *_bounds(place))
        return dropped

    def relocate(self, old: Location, new: Location) -> int:
        """Rewrite the paths at or below `old`. Returns their number."""
        with self._db.transaction():
            moved = self.count(old)
            for table in ("files", "failures"):
                # Joined blobs are text, and the cast gives back their very bytes.
                self._db.rows(
                    f"UPDATE OR REPLACE {table} SET path = iif(path = ?1, ?4,"
                    f" CAST(?5 || substr(path, length(?2) + 1) AS BLOB)) WHERE {AT_OR_BELOW}",
                    *(*_bounds(old), os.fsencode(new), span(new)[0]),
                )
        return moved

    def count(self, place: Location) -> int:
        """The files at or below a place that were stored or that failed."""
        both = " UNION ".join(
            f"SELECT path FROM {table} WHERE {AT_OR_BELOW}" for table in ("files", "failures")
        )
        return int(self._db.value(f"SELECT count(*) FROM ({both})", *_bounds(place)))


def _bounds(place: Location) -> tuple[bytes, bytes, bytes]:
    return os.fsencode(place), *span(place)

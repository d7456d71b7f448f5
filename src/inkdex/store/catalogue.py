"""Puts files into an index, and takes them out."""

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from inkdex.errors import UnreadableError
from inkdex.locations import Location, locate, rebased, span
from inkdex.reading.files import FileState
from inkdex.reading.page import SignatureField
from inkdex.store.certificates import certificates_of, put_certificates
from inkdex.store.database import Database, pack
from inkdex.store.layers import Layer, note_described, require_current
from inkdex.store.records import PageRecord

AT_OR_BELOW = "(path = ?1 OR path >= ?2 AND path < ?3)"
PATH_TABLES = ("files", "failures", "passed_over", "symlinks")
WHOLE_FILES = (  # that a layer holds with every page, as its present detector reads them
    "files CROSS JOIN coverage ON file = id AND layer = ?1 AND detector = ?2 AND NOT EXISTS"
    " (SELECT 1 FROM unread_pages AS unread WHERE unread.file = id AND unread.layer = ?1)"
)
INCOMPLETE = "only some of its pages have been read so far; index it again"


@dataclass(frozen=True)
class Adoption:
    how: Literal["unchanged", "moved", "copied"]
    copied_pages: int = 0
    former_path: bytes = b""


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(
        self,
        path: Location,
        state: FileState,
        layer: Layer,
        pages: Sequence[PageRecord],
        page_count: int = 0,
        certificates: Sequence[SignatureField] = (),
    ) -> None:
        """Store a file, or some of its `page_count` pages. Until all are there it is a failure."""
        db = self._db
        with db.transaction():
            require_current(db, layer)
            file, is_new = self._enter(os.fsencode(path), state, layer)
            for number in range(1, page_count + 1) if is_new and page_count > len(pages) else ():
                db.rows("REPLACE INTO unread_pages VALUES (?, ?, ?)", file, layer.id, number)
            for page in pages:
                query = "DELETE FROM unread_pages WHERE (file, layer, number) = (?, ?, ?)"
                if db.rows(query + " RETURNING 1", file, layer.id, page.number) or is_new:
                    self._put_page(file, layer, page)
            if certificates:
                put_certificates(db, file, certificates)
            note_described(db, layer)
            if db.rows(
                "SELECT 1 FROM unread_pages WHERE (file, layer) = (?, ?) LIMIT 1", file, layer.id
            ):
                self.fail(UnreadableError(path, INCOMPLETE))

    def unread_pages(self, path: Location, state: FileState, layer: Layer) -> list[int]:
        """What is left of a file that was read in part. Empty for any other file."""
        return self._db.column(
            "SELECT number FROM files JOIN coverage ON file = id JOIN unread_pages"
            " USING (file, layer) WHERE (path, digest, layer, detector) = (?, ?, ?, ?) ORDER BY 1",
            *(os.fsencode(path), state.digest, layer.id, layer.detector),
        )

    def adopt(
        self, path: Location, state: FileState, layer: Layer, absent: Container[bytes]
    ) -> Adoption | None:
        """Enter a file whose content the layer holds already. A twin in `absent` has moved here."""
        db, raw = self._db, os.fsencode(path)
        query = f"SELECT path, id FROM {WHOLE_FILES} WHERE digest = ?3"
        values = layer.id, layer.detector, state.digest
        if not db.rows(query + " LIMIT 1", *values):
            return None
        with db.transaction():
            twins = dict(db.rows(query + ("" if absent else " LIMIT 1"), *values))
            if not twins:  # another process has just removed it
                return None
            moved = next((twin for twin in twins if twin in absent), None)
            if moved and raw not in twins:
                db.rows("DELETE FROM files WHERE path = ?", raw)
                db.rows("UPDATE files SET path = ? WHERE path = ?", raw, moved)
                self._enter(raw, state, layer)
                return Adoption("moved", former_path=moved)
            file, is_new = self._enter(raw, state, layer)
            query = "DELETE FROM unread_pages WHERE file = ? AND layer = ? RETURNING 1"
            if db.rows(query, file, layer.id) or is_new:
                return Adoption("copied", self._copy(next(iter(twins.values())), file, layer))
            return Adoption("unchanged")

    def _enter(self, raw: bytes, state: FileState, layer: Layer) -> tuple[int, bool]:
        """The file's id, and whether it is new to the layer's present detector."""
        db = self._db
        db.rows("DELETE FROM failures WHERE path = ?", raw)
        db.rows("DELETE FROM files WHERE path = ? AND digest != ?", raw, state.digest)
        query = "UPDATE files SET modified = ? WHERE path = ? RETURNING id"
        file: int = db.value(query, state.modified, raw) or db.value(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?) RETURNING id",
            *(raw, state.size, state.modified, state.digest),
        )
        is_new = db.rows(
            "INSERT INTO coverage VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET detector = ?3 WHERE detector != ?3 RETURNING 1",
            *(file, layer.id, layer.detector),
        )
        return file, bool(is_new)

    def _put_page(self, file: int, layer: Layer, page: PageRecord) -> None:
        page_id = self._empty_page(file, layer, page.number, *page.size)
        if page.keypoints:
            self._db.rows(
                "INSERT INTO keypoints VALUES (NULL, ?, ?, ?)", page_id, layer.id, page.keypoints
            )
        for record in page.marks:
            columns = record.mark.kind, record.mark.score, *record.mark.box
            self._put_mark(
                page_id, layer, record.png, record.colour, pack(record.vectors), *columns
            )

    def _copy(self, twin: int, file: int, layer: Layer) -> int:
        db = self._db
        pages = db.rows("SELECT id, number, width, height FROM pages WHERE file = ?", twin)
        for old, *page in pages:
            new = self._empty_page(file, layer, *page)
            db.rows(
                "INSERT INTO keypoints SELECT NULL, ?, layer, points FROM keypoints"
                " WHERE page = ? AND +layer = ?",
                *(new, old, layer.id),
            )
            for row in db.rows(
                "SELECT png, colour, vectors, kind, score, x, y, w, h FROM marks"
                " JOIN pictures ON pictures.mark = id"
                " LEFT JOIN vectors ON vectors.mark = id AND model = ?"
                " WHERE page = ? AND +layer = ? ORDER BY id",
                *(layer.model, old, layer.id),
            ):
                self._put_mark(new, layer, *row)
        put_certificates(db, file, certificates_of(db, twin))
        note_described(db, layer)
        return len(pages)

    def _empty_page(self, file: int, layer: Layer, number: int, width: int, height: int) -> int:
        """The page's id. Whatever an older detector found on it goes."""
        page: int = self._db.value(
            "INSERT INTO pages VALUES (NULL, ?1, ?2, ?3, ?4)"
            " ON CONFLICT (file, number) DO UPDATE SET width = ?3, height = ?4 RETURNING id",
            *(file, number, width, height),
        )
        for table in ("marks", "keypoints"):
            self._db.rows(f"DELETE FROM {table} WHERE page = ? AND +layer = ?", page, layer.id)
        return page

    def _put_mark(
        self,
        page: int,
        layer: Layer,
        png: bytes,
        colour: bytes | None,
        vectors: bytes | None,
        *columns: object,
    ) -> None:
        query = "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        mark = self._db.value(query, page, layer.id, *columns)
        self._db.rows("INSERT INTO pictures VALUES (?, ?, ?)", mark, png, colour)
        if vectors:
            self._db.rows("INSERT INTO vectors VALUES (?, ?, ?)", layer.model, mark, vectors)

    def fail(self, error: UnreadableError) -> None:
        """Record a failure. What was stored of the file earlier stays: the fault may pass."""
        cause = error.cause.encode(errors="backslashreplace").decode()
        with self._db.transaction():
            self._db.rows("REPLACE INTO failures VALUES (?, ?)", os.fsencode(error.path), cause)

    def failures(self) -> list[UnreadableError]:
        rows = self._db.rows("SELECT path, cause FROM failures ORDER BY path")
        return [UnreadableError(locate(raw), cause) for raw, cause in rows]

    def passed_over(self) -> list[Location]:
        return [*map(locate, self._db.column("SELECT path FROM passed_over ORDER BY path"))]

    def forget(self, places: Iterable[Location]) -> int:
        """Drop files, and whatever lies below folders. Returns the number of files dropped."""
        dropped = 0
        with self._db.erasing():
            for place in places:
                dropped += self.count(place)
                for table in PATH_TABLES:
                    self._db.rows(f"DELETE FROM {table} WHERE {AT_OR_BELOW}", *bounds(place))
        return dropped

    def states(self, place: Location) -> dict[Location, FileState]:
        """Of the stored files at or below a place."""
        query = f"SELECT path, size, modified, digest FROM files WHERE {AT_OR_BELOW}"
        rows = self._db.rows(query, *bounds(place))
        return {locate(raw): FileState(*state) for raw, *state in rows}

    def relocate(
        self, old: Location, new: Location, modified: Mapping[Location, int] | None = None
    ) -> None:
        """Rewrite the paths at or below `old`.

        With `modified`, the new time of each stored file by its old path, other files stay.
        """
        db = self._db
        with db.erasing():
            for table, column in [*((t, "path") for t in PATH_TABLES), ("symlinks", "target")]:
                where = AT_OR_BELOW.replace("path", column)
                for raw in db.column(f"SELECT {column} FROM {table} WHERE {where}", *bounds(old)):
                    if table == "files" and modified is not None:
                        if (time := modified.get(locate(raw))) is None:
                            continue
                        db.rows("UPDATE files SET modified = ? WHERE path = ?", time, raw)
                    db.rows(
                        f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?",
                        *(os.fsencode(rebased(locate(raw), old, new)), raw),
                    )

    def count(self, place: Location) -> int:
        """The files at or below a place that were stored or that failed."""
        both = " UNION ".join(
            f"SELECT path FROM {table} WHERE {AT_OR_BELOW}" for table in ("files", "failures")
        )
        return int(self._db.value(f"SELECT count(*) FROM ({both})", *bounds(place)))


def bounds(place: Location) -> tuple[bytes, bytes, bytes]:
    """The values for `AT_OR_BELOW`."""
    return os.fsencode(place), *span(place)

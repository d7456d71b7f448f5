"""Files, their pages and their marks."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.marks import Box, Kind, Mark, Size
from inkdex.pixels import Floats
from inkdex.store.database import Database, pack

BATCH = 256  # marks described again at a time


@dataclass(frozen=True)
class FileState:
    size: int
    modified: int
    """Nanoseconds since 1970."""
    digest: bytes


@dataclass(frozen=True, eq=False)
class MarkRecord:
    mark: Mark
    png: bytes
    vectors: Floats


@dataclass(frozen=True)
class PageRecord:
    number: int
    size: Size
    marks: Sequence[MarkRecord]
    keypoints: bytes | None = None


@dataclass(frozen=True)
class Place:
    """A page of a file."""

    path: Path
    page: int
    page_size: Size

    @classmethod
    def from_row(cls, path: bytes, number: int, width: int, height: int) -> "Place":
        return cls(_path(path), number, (width, height))


@dataclass(frozen=True)
class StoredMark:
    id: int
    path: Path
    page: int
    page_size: Size
    kind: Kind
    box: Box


@dataclass(frozen=True)
class Layer:
    id: int
    version: str


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._db = database

    def layer(self, method: str, version: str) -> Layer:
        """A method's layer. A new one is stamped with `version`."""
        query = "SELECT id, version FROM layers WHERE method = ?"
        if not self._db.rows(query, method):
            self._db.rows("INSERT OR IGNORE INTO layers VALUES (NULL, ?, ?)", method, version)
        return Layer(*self._db.rows(query, method)[0])

    def state(self, path: Path, layer: Layer) -> FileState | None:
        """The file as it was when the layer took it in."""
        rows = self._db.rows(
            "SELECT size, modified, digest FROM files JOIN coverage ON file = id"
            " WHERE path = ? AND layer = ?",
            bytes(path),
            layer.id,
        )
        return FileState(*rows[0]) if rows else None

    def uncovered(self, layer: Layer) -> list[Path]:
        """The files that only other layers hold."""
        if self._db.value("SELECT count(*) FROM layers") == 1:
            return []
        query = "SELECT path FROM files WHERE id NOT IN (SELECT file FROM coverage WHERE layer = ?)"
        return [_path(raw) for (raw,) in self._db.rows(query, layer.id)]

    def put(self, path: Path, state: FileState, layer: Layer, pages: Iterable[PageRecord]) -> None:
        """Store a whole file, or nothing of it."""
        db = self._db
        with db.transaction():
            db.rows("DELETE FROM failures WHERE path = ?", bytes(path))
            db.rows("DELETE FROM files WHERE path = ? AND digest != ?", bytes(path), state.digest)
            file = db.value(
                "INSERT INTO files VALUES (NULL, ?, ?, ?, ?)"
                " ON CONFLICT (path) DO UPDATE SET modified = excluded.modified RETURNING id",
                *(bytes(path), state.size, state.modified, state.digest),
            )
            if db.rows("INSERT OR IGNORE INTO coverage VALUES (?, ?) RETURNING 1", file, layer.id):
                for page in pages:
                    self._put_page(file, layer, page)

    def _put_page(self, file: int, layer: Layer, page: PageRecord) -> None:
        page_id = self._db.value(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)"
            " ON CONFLICT (file, number) DO UPDATE SET number = number RETURNING id",
            *(file, page.number, *page.size),
        )
        if page.keypoints:
            self._db.rows(
                "INSERT INTO keypoints VALUES (NULL, ?, ?, ?)", page_id, layer.id, page.keypoints
            )
        for record in page.marks:
            mark = record.mark
            mark_id = self._db.value(
                "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(page_id, layer.id, mark.kind, mark.score, *mark.box, pack(record.vectors)),
            )
            self._db.rows("INSERT INTO pictures VALUES (?, ?)", mark_id, record.png)

    def fail(self, error: UnreadableError) -> None:
        """Record a failure. What was stored of the file earlier stays: the fault may pass."""
        self._db.rows("REPLACE INTO failures VALUES (?, ?)", os.fsencode(error.path), error.cause)

    def failures(self) -> list[UnreadableError]:
        rows = self._db.rows("SELECT path, cause FROM failures ORDER BY path")
        return [UnreadableError(_path(raw), cause) for raw, cause in rows]

    def paths_under(self, folder: Path) -> list[Path]:
        """Every file below a folder that was stored or that failed."""
        prefix = os.fsencode(os.path.join(folder, ""))
        rows = self._db.rows(
            "SELECT path FROM (SELECT path FROM files UNION SELECT path FROM failures)"
            " WHERE path >= ? AND path < ?",
            *(prefix, prefix[:-1] + bytes([prefix[-1] + 1])),
        )
        return [_path(raw) for (raw,) in rows]

    def forget(self, paths: Iterable[Path]) -> None:
        with self._db.transaction():
            for path in paths:
                self._db.rows("DELETE FROM files WHERE path = ?", bytes(path))
                self._db.rows("DELETE FROM failures WHERE path = ?", bytes(path))

    def describe_again(
        self, layer: Layer, version: str, describe: Callable[[Kind, bytes], Floats]
    ) -> Layer:
        """Replace a layer's vectors by those of another version, from the stored pictures."""
        with self._db.transaction():
            last = 0
            while rows := self._db.rows(
                "SELECT id, kind, png FROM marks JOIN pictures ON mark = id"
                " WHERE layer = ? AND id > ? ORDER BY id LIMIT ?",
                *(layer.id, last, BATCH),
            ):
                for last, kind, png in rows:
                    vectors = pack(describe(kind, png))
                    self._db.rows("UPDATE marks SET vectors = ? WHERE id = ?", vectors, last)
            self._db.rows("UPDATE layers SET version = ? WHERE id = ?", version, layer.id)
        return Layer(layer.id, version)

    def marks(self, ids: Iterable[int]) -> dict[int, StoredMark]:
        rows = self._db.rows(
            "SELECT marks.id, files.path, number, width, height, kind, x, y, w, h"
            " FROM json_each(?) JOIN marks ON marks.id = value JOIN pages ON pages.id = page"
            " JOIN files ON files.id = file",
            json.dumps(list(ids)),
        )
        return {
            mark: StoredMark(mark, _path(raw), number, (width, height), kind, Box(*box))
            for mark, raw, number, width, height, kind, *box in rows
        }

    def png(self, mark: int) -> bytes | None:
        png: bytes | None = self._db.value("SELECT png FROM pictures WHERE mark = ?", mark)
        return png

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


def _path(raw: bytes) -> Path:
    return Path(os.fsdecode(raw))

"""Reads an index's files, pages and marks."""

import io
import json
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from inkdex.errors import NotFoundError
from inkdex.locations import Location, PathLike, is_below, locate, span, spellings
from inkdex.marks import Box
from inkdex.pixels import Pixels
from inkdex.reading.files import FileState
from inkdex.store.catalogue import AT_OR_BELOW, bounds
from inkdex.store.database import Database
from inkdex.store.layers import Layer
from inkdex.store.records import StoredFile, StoredMark, StoredPage

FILES = "SELECT id, path, (SELECT count(*) FROM pages WHERE file = files.id) FROM files"
SAMPLES, FILES_PER_SAMPLE = 20, 1000  # bound the time that listing the folders takes
EVERYWHERE = b"", b"\xff"  # no path starts with that byte


class Lookup:
    def __init__(self, database: Database) -> None:
        self._db = database

    def places(self, given: PathLike) -> list[Location]:
        """All that is stored for a path lies at or below these, of which none lies in another.

        They are its spellings, and the targets of the links that indexing followed from there.
        """
        found, waiting = set(), spellings(given)
        while waiting:
            if (place := waiting.pop()) not in found:
                found.add(place)
                query = f"SELECT target FROM symlinks WHERE {AT_OR_BELOW}"
                waiting += map(locate, self._db.column(query, *bounds(place)))
        outermost: list[Location] = []
        for place in sorted(found, key=span):
            if not (outermost and is_below(place, outermost[-1])):
                outermost.append(place)
        return outermost

    def files(
        self, folder: PathLike | None, after: Location | None, limit: int, named: str = ""
    ) -> list[StoredFile]:
        """`named` is a part of the path, in any letter case."""
        query = f"{FILES} WHERE path > ? AND path < ? AND CAST(path AS TEXT) GLOB ?"
        query += " ORDER BY path LIMIT ?"
        pattern = f"*{''.join(map(_in_any_case, named))}*"
        start, rows = os.fsencode(after or ""), list[Any]()
        for low, high in [EVERYWHERE] if folder is None else map(span, self.places(folder)):
            rows += self._db.rows(query, max(low, start), high, pattern, limit - len(rows))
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
        for _ in range(SAMPLES):
            rows = self._db.rows(
                "SELECT path FROM files WHERE path > ? ORDER BY path LIMIT ?", low, FILES_PER_SAMPLE
            )
            folders = {os.path.dirname(raw) for (raw,) in rows}
            found |= folders
            if len(rows) < FILES_PER_SAMPLE:
                break
            low = span(locate(folders.pop()))[1] if len(folders) == 1 else rows[-1][0]
        return [*map(locate, sorted(found))]

    def folders_named(self, name: str, limit: int) -> list[Location]:
        """The folders whose paths end in a name, or in a few."""
        part = os.fsencode(os.sep + name.strip(os.sep) + os.sep)
        query = "SELECT path FROM files WHERE path > ? AND instr(path, ?) ORDER BY path LIMIT 1"
        found, low = list[Location](), b""
        while len(found) < limit and (raw := self._db.value(query, low, part)):
            found.append(locate(raw[: raw.index(part) + len(part) - 1]))
            low = span(found[-1])[1]
        return found

    def copies_elsewhere(self, folder: Location) -> list[Location]:
        """The files outside a folder whose content is also below it."""
        query = "SELECT path FROM files WHERE NOT (path >= ?1 AND path < ?2)"
        query += " AND digest IN (SELECT digest FROM files WHERE path >= ?1 AND path < ?2)"
        return [*map(locate, self._db.column(query, *span(folder)))]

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

    def encoded_picture(self, mark: int) -> bytes:
        """A JPEG if the mark has colour, else a PNG."""
        query = "SELECT coalesce(colour, png) FROM pictures WHERE mark = ?"
        if (encoded := self._db.value(query, mark)) is None:
            raise NotFoundError(f"The index has no mark {mark}.")
        return bytes(encoded)

    def picture(self, mark: int) -> Pixels:
        """In colour, if the mark has any."""
        return np.asarray(Image.open(io.BytesIO(self.encoded_picture(mark))))

    def uncovered(self, layer: Layer) -> list[Location]:
        """The files that only other layers hold whole."""
        if self._db.value("SELECT count(*) FROM layers") == 1:
            return []
        query = (
            "SELECT path FROM files WHERE id NOT IN (SELECT file FROM coverage WHERE layer = ?1)"
        )
        query += " OR id IN (SELECT file FROM unread_pages WHERE layer = ?1)"
        return [*map(locate, self._db.column(query, layer.id))]

    def count_outdated(self, layer_name: str, detector: str) -> int:
        """The pages whose marks another version of the detector found."""
        query = "SELECT count(*) FROM layers CROSS JOIN coverage ON layer = layers.id"
        query += " CROSS JOIN pages USING (file) WHERE method = ? AND detector != ?"
        return int(self._db.value(query, layer_name, detector))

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


def _in_any_case(letter: str) -> str:
    """A GLOB pattern. SQLite's LIKE ignores case in ASCII only."""
    cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter

"""Which name each mark has, so that a name's documents are a look-up."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from inkdex.store.database import Database
from inkdex.store.layers import Layer

NAMED = "SELECT mark, names.name, score FROM mark_names JOIN names ON names.id = mark_names.name"


@dataclass(frozen=True)
class MarkName:
    mark: int
    name: str
    score: float


@dataclass(frozen=True)
class NamingProgress:
    stamp: str
    """The caller's token for the examples and decisions that the names follow from."""
    last: int
    """Marks with higher ids have not been looked at."""


class MarkNames:
    """Each model names the marks for itself. A name goes with its mark, and follows a rename."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def progress(self, layer: Layer) -> NamingProgress:
        query = "SELECT naming_stamp, named FROM models WHERE id = ?"
        return NamingProgress(*self._db.rows(query, layer.model)[0])

    def put(
        self, layer: Layer, stamp: str, after: int, last: int, names: Iterable[MarkName]
    ) -> None:
        """Replace the names of the marks with ids above `after`, up to and including `last`."""
        db = self._db
        with db.transaction(upkeep=True):
            query = "DELETE FROM mark_names WHERE mark > ? AND mark <= ? AND model = ?"
            db.rows(query, after, last, layer.model)
            for named in names:
                db.rows(
                    "REPLACE INTO mark_names SELECT marks.id, ?, names.id, ? FROM marks, names"
                    " WHERE marks.id = ? AND key = fold(?)",
                    *(layer.model, float(named.score), int(named.mark), named.name),
                )
            query = "UPDATE models SET naming_stamp = ?, named = ? WHERE id = ?"
            db.rows(query, stamp, last, layer.model)

    def marks_of(self, name: str, layer: Layer) -> list[MarkName]:
        """Best first."""
        query = f"{NAMED} WHERE key = fold(?) AND model = ? ORDER BY score DESC, mark"
        return [MarkName(*row) for row in self._db.rows(query, name, layer.model)]

    def of_marks(self, marks: Iterable[int], layer: Layer) -> dict[int, MarkName]:
        """For those that have a name."""
        query = f"{NAMED} WHERE mark IN (SELECT value FROM json_each(?)) AND model = ?"
        rows = self._db.rows(query, json.dumps(list(marks)), layer.model)
        return {row[0]: MarkName(*row) for row in rows}

    def count_files(self, layer: Layer) -> dict[str, int]:
        """For each name that some file carries."""
        query = "SELECT names.name, count(DISTINCT file) FROM mark_names"
        query += " JOIN names ON names.id = mark_names.name JOIN marks ON marks.id = mark"
        query += " JOIN pages ON pages.id = page WHERE model = ? GROUP BY names.id"
        return dict(self._db.rows(query, layer.model))

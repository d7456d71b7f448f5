"""Which group each mark is in, so that only the first report after a change has to cluster."""

from collections.abc import Iterable
from dataclasses import dataclass

from inkdex.marks import Box, Mark, Size
from inkdex.store.database import Database
from inkdex.store.layers import Layer


@dataclass(frozen=True)
class LabelledMark:
    id: int
    page: int
    page_size: Size
    mark: Mark
    name: str | None
    group: int | None


class MarkGroups:
    def __init__(self, database: Database, layer: Layer) -> None:
        self._db, self._layer = database, layer

    def stamp(self) -> str:
        """The caller's token for what the stored groups follow from."""
        query = "SELECT grouping_stamp FROM models WHERE id = ?"
        return str(self._db.value(query, self._layer.model))

    def marks_stamp(self) -> str:
        """Changes when a mark is added or removed, since ids are never reused."""
        query = "SELECT count(*), max(mark) FROM vectors WHERE model = ?"
        return repr(self._db.rows(query, self._layer.model))

    def put(self, stamp: str, groups: Iterable[Iterable[int]]) -> None:
        """Replace all groups, numbered from 1. A mark that is in several keeps the first."""
        db, model = self._db, self._layer.model
        with db.transaction(upkeep=True):
            db.rows("DELETE FROM mark_groups WHERE model = ?", model)
            query = "INSERT OR IGNORE INTO mark_groups SELECT id, ?, ? FROM marks WHERE id = ?"
            for number, marks in enumerate(groups, 1):
                for mark in marks:
                    db.rows(query, model, number, mark)
            db.rows("UPDATE models SET grouping_stamp = ? WHERE id = ?", stamp, model)

    def marks_of_file(self, file: int) -> list[LabelledMark]:
        """With their stored names and groups, by page and then from the top."""
        rows = self._db.rows(
            "SELECT marks.id, pages.number, width, height, kind, marks.score, names.name,"
            " groups.number, x, y, w, h FROM pages CROSS JOIN marks ON page = pages.id"
            " LEFT JOIN mark_names AS named ON (named.mark, named.model) = (marks.id, ?3)"
            " LEFT JOIN names ON names.id = named.name"
            " LEFT JOIN mark_groups AS groups ON (groups.mark, groups.model) = (marks.id, ?3)"
            " WHERE file = ?1 AND +layer = ?2 ORDER BY pages.number, y, x",
            *(file, self._layer.id, self._layer.model),
        )
        return [
            LabelledMark(mark, page, (width, height), Mark(kind, Box(*box), score), name, group)
            for mark, page, width, height, kind, score, name, group, *box in rows
        ]

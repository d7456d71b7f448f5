"""What the user has said of marks, kept by the file's content, the page and the box.

A decision therefore holds for every copy of the file, and for the mark that a later detector
finds in the same place.
"""

from dataclasses import dataclass
from typing import Literal

from inkdex.errors import NotFoundError
from inkdex.marks import Box
from inkdex.store.database import Database, fold
from inkdex.store.layers import Layer
from inkdex.store.names import Names

Verdict = Literal["right", "wrong", "not a mark", "skipped"]
SAME_PLACE = 0.5  # least IoU of a decision's box with its mark's, as when detections are scored
MARK_PLACE = (
    "SELECT digest, number, x, y, w, h, kind, layer FROM marks"
    " JOIN pages ON pages.id = page JOIN files ON files.id = file WHERE marks.id = ?"
)


@dataclass(frozen=True)
class Decision:
    id: int
    mark: int
    """The mark that is in the decision's place now."""
    verdict: Verdict
    name: str | None
    """The name that is right or wrong for it."""


class Decisions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(self, mark: int, verdict: Verdict, name: str | None = None) -> None:
        """Replaces the mark's other decisions, except that it can be wrong for several names."""
        with self._db.transaction():
            name_id = None if name is None else Names(self._db).id_of(name)
            for earlier in self.of_mark(mark):
                same_name = fold(earlier.name or "") == fold(name or "")
                both_hold = "wrong" in (verdict, earlier.verdict) and earlier.name and name
                if same_name or not both_hold:
                    self._db.rows("DELETE FROM decisions WHERE id = ?", earlier.id)
            self._db.rows(
                "INSERT INTO decisions SELECT NULL, digest, number, x, y, w, h, kind, ?, ?"
                f" FROM ({MARK_PLACE})",
                *(verdict, name_id, mark),
            )

    def clear(self, mark: int) -> None:
        with self._db.transaction():
            for decision in self.of_mark(mark):
                self._db.rows("DELETE FROM decisions WHERE id = ?", decision.id)

    def of_mark(self, mark: int) -> list[Decision]:
        for digest, number, *_, layer in self._db.rows(MARK_PLACE, mark):
            where = "AND decisions.digest = ? AND decisions.page = ?"
            return [one for one in self._resolved(where, layer, digest, number) if one.mark == mark]
        raise NotFoundError(f"The index has no mark {mark}.")

    def of_layer(self, layer: Layer) -> list[Decision]:
        """Oldest first, once for each copy of the file."""
        return self._resolved("", layer.id)

    def _resolved(self, where: str, *values: object) -> list[Decision]:
        """On each page, the mark that overlaps a decision's box, of its kind if there is one."""
        rows = self._db.rows(
            "SELECT decisions.id, marks.id, verdict, names.name, pages.id,"
            " marks.kind = decisions.kind, decisions.x, decisions.y, decisions.w, decisions.h,"
            " marks.x, marks.y, marks.w, marks.h FROM decisions CROSS JOIN files USING (digest)"
            " CROSS JOIN pages ON file = files.id AND number = decisions.page"
            " CROSS JOIN marks ON marks.page = pages.id"
            f" LEFT JOIN names ON names.id = decisions.name WHERE +layer = ? {where} ORDER BY 1, 2",
            *values,
        )
        best: dict[tuple[int, int], tuple[tuple[bool, float], Decision]] = {}
        for decision, mark, verdict, name, page, same_kind, *boxes in rows:
            overlap = Box(*boxes[:4]).iou(Box(*boxes[4:]))
            key, fit = (decision, page), (same_kind, overlap)
            if overlap >= SAME_PLACE and (key not in best or fit > best[key][0]):
                best[key] = fit, Decision(decision, mark, verdict, name)
        return [decision for _, decision in best.values()]

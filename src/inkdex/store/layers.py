"""A layer holds the marks that one detector found. Each model adds its own vectors to them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inkdex.errors import InkdexError
from inkdex.marks import Kind
from inkdex.pixels import Floats
from inkdex.store.database import Database, pack

BATCH = 256  # marks described in one transaction
Pictures = list[tuple[int, Kind, bytes]]
"""Each mark's id, kind and PNG."""
UNDESCRIBED = (
    "FROM models CROSS JOIN marks USING (layer) WHERE models.id = ?2"
    " AND marks.id > max(?1, described)"
    " AND NOT EXISTS (SELECT 1 FROM vectors WHERE model = ?2 AND mark = marks.id)"
)


@dataclass(frozen=True)
class Layer:
    """A layer, as one model sees it."""

    id: int
    model: int
    version: str
    """Of the model."""
    detector: str
    """The version that reads new files."""


def open_layer(
    db: Database, name: str, version: str, detector: str = "", method: str | None = None
) -> Layer:
    """`method` names the model, by default after the layer. Its other versions' vectors go."""
    query = "SELECT layer, models.id, version FROM layers JOIN models ON layer = layers.id"
    query += " WHERE layers.method = ? AND models.method = ? AND version = ?"
    if not (found := db.rows(query, name, method or name, version)):
        with db.transaction(upkeep=True):
            db.rows("INSERT OR IGNORE INTO layers (method) VALUES (?)", name)
            model = db.value(
                "INSERT INTO models (layer, method, version) SELECT id, ?2, ?3 FROM layers"
                " WHERE method = ?1 ON CONFLICT DO UPDATE SET version = ?3, described = 0,"
                " named = 0 WHERE version != ?3 RETURNING id",
                *(name, method or name, version),
            )
            db.rows("DELETE FROM vectors WHERE model = ?", model)
            found = db.rows(query, name, method or name, version)
    layer, model, _ = found[0]
    return Layer(layer, model, version, detector)


def count_undescribed(db: Database, layer: Layer) -> int:
    """The marks that have no vectors of the model yet."""
    return int(db.value(f"SELECT count(*) {UNDESCRIBED}", 0, layer.model))


def undescribed_pictures(db: Database, layer: Layer) -> Iterator[Pictures]:
    return db.batches(
        f"SELECT marks.id, kind, (SELECT png FROM pictures WHERE mark = marks.id) {UNDESCRIBED}"
        " ORDER BY marks.id LIMIT ?3",
        *(layer.model, BATCH),
    )


def add_vectors(db: Database, layer: Layer, batches: Iterable[dict[int, Floats]]) -> None:
    """Store the vectors of `undescribed_pictures`. What is done survives an interruption."""
    for batch in batches:
        with db.transaction(upkeep=True):
            require_current(db, layer)
            for mark, vectors in batch.items():
                db.rows(
                    "INSERT OR IGNORE INTO vectors SELECT ?, id, ? FROM marks WHERE id = ?",
                    *(layer.model, pack(vectors), mark),
                )
            query = "UPDATE models SET described = max(described, ?) WHERE id = ?"
            db.rows(query, max(batch), layer.model)
            # A cache only appends, so one that has passed these marks would never hold them.
            query = "DELETE FROM caches WHERE version = ? AND last >= ?"
            db.rows(query, layer.version, min(batch))


def note_described(db: Database, layer: Layer) -> None:
    """After adding marks with their vectors: spare later calls the check of those marks."""
    db.rows(
        "UPDATE models SET described = (SELECT coalesce(max(id), 0) FROM marks)"
        f" WHERE id = ?2 AND NOT EXISTS (SELECT 1 {UNDESCRIBED})",
        *(0, layer.model),
    )


def require_current(db: Database, layer: Layer) -> None:
    """Vectors of two versions do not compare, and must never be stored as one model's."""
    if db.value("SELECT version FROM models WHERE id = ?", layer.model) != layer.version:
        raise InkdexError(f"Another version of inkdex is using the index in {db.folder}.")

"""The layers of an index, and their passage from one version of a method to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inkdex.marks import Kind
from inkdex.pixels import Floats
from inkdex.store.database import Database, pack

BATCH = 256  # marks described again in one transaction
Pictures = list[tuple[int, Kind, bytes]]
"""Each mark's id, kind and PNG."""


@dataclass(frozen=True)
class Layer:
    id: int
    version: str
    stale: bool
    """Whether some marks still have another version's vectors."""


def open_layer(db: Database, method: str, version: str) -> Layer:
    """A method's layer, stamped with `version`."""
    query = (
        "SELECT id, version, id IN (SELECT layer FROM upgrades) FROM layers"
        " WHERE method = ? AND version = ?"
    )
    if not (found := db.rows(query, method, version)):
        with db.transaction(upkeep=True):
            db.rows(
                "REPLACE INTO upgrades SELECT id, 0, (SELECT coalesce(max(id), 0) FROM marks)"
                " FROM layers WHERE method = ? AND version != ?",
                *(method, version),
            )
            db.rows(
                "INSERT INTO layers VALUES (NULL, ?, ?)"
                " ON CONFLICT (method) DO UPDATE SET version = excluded.version",
                *(method, version),
            )
            found = db.rows(query, method, version)
    return Layer(*found[0])


def count_stale(db: Database, layer: Layer) -> int:
    query = "SELECT count(*) FROM upgrades JOIN marks USING (layer) WHERE layer = ?"
    return int(db.value(query + " AND id > done AND id <= last", layer.id))


def stale_pictures(db: Database, layer: Layer) -> Iterator[Pictures]:
    return db.batches(
        "SELECT id, kind, png FROM upgrades CROSS JOIN marks USING (layer)"
        " JOIN pictures ON mark = id"
        " WHERE upgrades.layer = ?2 AND id > max(?1, done) AND id <= last ORDER BY id LIMIT ?3",
        *(layer.id, BATCH),
    )


def replace_vectors(db: Database, layer: Layer, batches: Iterable[dict[int, Floats]]) -> None:
    """Store the new vectors of `stale_pictures`. What is done survives an interruption."""
    for batch in batches:
        with db.transaction(upkeep=True):
            for mark, vectors in batch.items():
                db.rows("UPDATE marks SET vectors = ? WHERE id = ?", pack(vectors), mark)
            db.rows("UPDATE upgrades SET done = max(done, ?) WHERE layer = ?", max(batch), layer.id)
    with db.transaction(upkeep=True):
        db.rows("DELETE FROM upgrades WHERE layer = ?", layer.id)
        db.rows("DELETE FROM caches WHERE name = 'marks-' || ?", layer.id)

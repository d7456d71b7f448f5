"""The whole documents that teach senders. Only their cues are kept, as JSON."""

from dataclasses import dataclass

from inkdex.store.database import Database


@dataclass(frozen=True)
class ExampleDocument:
    name: str
    cues: str


def add_document(database: Database, name: int, digest: bytes, cues: str) -> int:
    """Returns its id. A document that the name already has gets the new cues."""
    with database.transaction():
        return int(
            database.value(
                "INSERT INTO example_documents (name, digest, cues) VALUES (?, ?, ?)"
                " ON CONFLICT (name, digest) DO UPDATE SET cues = excluded.cues RETURNING id",
                *(name, digest, cues),
            )
        )


def example_documents(database: Database) -> list[ExampleDocument]:
    rows = database.rows(
        "SELECT names.name, cues FROM example_documents"
        " JOIN names ON names.id = example_documents.name ORDER BY example_documents.id"
    )
    return [ExampleDocument(*row) for row in rows]

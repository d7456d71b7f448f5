"""The names that the user has enrolled, and their examples."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from inkdex.errors import InkdexError, NotFoundError
from inkdex.marks import Kind
from inkdex.pixels import Floats
from inkdex.store.database import Database, fold, pack

NAME_TABLES = ("examples", "example_documents", "links", "mark_names", "decisions", "corrections")


@dataclass(frozen=True)
class Name:
    name: str
    printed: str | None
    """The organisation's name as its letterhead prints it."""
    kinds: tuple[Kind, ...]
    examples: int
    """Of marks."""
    example_documents: int = 0
    """Whole documents that teach its sender."""
    documents: int | None = None
    """Indexed files that carry one of its marks. None unless they were counted."""


@dataclass(frozen=True)
class Example:
    id: int
    name: str
    kind: Kind
    document: int | None = None
    """The example document that it was taken from. None for a mark that the user picked."""


@dataclass(frozen=True)
class DocumentRecord:
    """A whole document that teaches a sender. Only its cues are kept, as JSON."""

    id: int
    name: str
    cues: str


class Names:
    """Names that differ only in case or spacing are one, and keep their first spelling."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        name: str,
        printed: str | None,
        examples: Iterable[tuple[Kind, bytes, Floats]],
        version: str,
        document: int | None = None,
    ) -> None:
        """Add a name or add to it. A picture that it already has is not stored twice.

        `document` is the example document that the marks were taken from.
        """
        with self._db.transaction():
            name_id = self._db.value(
                "INSERT INTO names VALUES (NULL, ?1, nullif(?2, ''), fold(?1)) ON CONFLICT (key)"
                " DO UPDATE SET printed = nullif(coalesce(?2, printed), '') RETURNING id",
                *(name, printed),
            )
            for kind, png, vectors in examples:
                example = self._db.value(
                    "INSERT INTO examples VALUES (NULL, ?, ?, ?, ?, ?)"
                    " ON CONFLICT (name, digest) DO UPDATE SET kind = excluded.kind,"
                    " document = iif(excluded.document IS NULL, NULL, document) RETURNING id",
                    *(name_id, kind, hashlib.sha256(png).digest(), png, document),
                )
                self._keep(example, version, vectors)

    def all(self, only: str | None = None) -> list[Name]:
        rows = self._db.rows(
            "SELECT names.name, printed, coalesce(group_concat(DISTINCT kind), ''), count(kind),"
            " (SELECT count(*) FROM example_documents WHERE name = names.id)"
            " FROM names LEFT JOIN examples ON examples.name = names.id"
            " WHERE ?1 IS NULL OR key = ?1 GROUP BY 1 ORDER BY 1",
            only and fold(only),
        )
        return [
            Name(name, printed, tuple(sorted(filter(None, kinds.split(",")))), *counts)
            for name, printed, kinds, *counts in rows
        ]

    def id_of(self, name: str) -> int:
        found = self._db.value("SELECT id FROM names WHERE key = fold(?)", name)
        if found is None:
            raise InkdexError(f"{name!r} is not enrolled. List the names with: inkdex names")
        return int(found)

    def rename(self, old: str, new: str) -> None:
        with self._db.erasing():
            if fold(new) != fold(old) and self.all(new):
                raise InkdexError(f"{new!r} is already enrolled. Choose another name.")
            query = "UPDATE names SET name = ?1, key = fold(?1) WHERE id = ?2"
            self._db.rows(query, new, self.id_of(old))

    def merge(self, old: str, new: str) -> None:
        """Give `new` all that belongs to `old`, and forget `old`."""
        with self._db.erasing():
            if (source := self.id_of(old)) == (target := self.id_of(new)):
                return
            for table in NAME_TABLES:
                query = f"UPDATE OR IGNORE {table} SET name = ? WHERE name = ?"
                self._db.rows(query, target, source)
            printed = self._db.value("DELETE FROM names WHERE id = ? RETURNING printed", source)
            query = "UPDATE names SET printed = coalesce(printed, ?) WHERE id = ?"
            self._db.rows(query, printed, target)

    def remove(self, name: str) -> None:
        with self._db.erasing():
            self._db.rows("DELETE FROM names WHERE id = ?", self.id_of(name))

    def link(self, name: str, url: str) -> None:
        with self._db.transaction():
            self._db.rows("INSERT OR IGNORE INTO links VALUES (?, ?)", self.id_of(name), url)

    def links(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        query = "SELECT names.name, url FROM links JOIN names ON names.id = links.name"
        for name, url in self._db.rows(query):
            found.setdefault(name, []).append(url)
        return found

    def remove_example(self, example: int) -> None:
        """A name goes with its last example, unless it has a printed name or a document."""
        with self._db.erasing():
            self.png(example)
            query = "DELETE FROM examples WHERE id = ? RETURNING name"
            self._remove_if_bare(self._db.value(query, example))

    def add_document(self, name: str, digest: bytes, cues: str) -> int:
        """Returns its id. A document that the name already has gets the new cues."""
        with self._db.transaction():
            return int(
                self._db.value(
                    "INSERT INTO example_documents (name, digest, cues) VALUES (?, ?, ?)"
                    " ON CONFLICT (name, digest) DO UPDATE SET cues = excluded.cues RETURNING id",
                    *(self.id_of(name), digest, cues),
                )
            )

    def documents(self, only: str | None = None) -> list[DocumentRecord]:
        """Oldest first."""
        rows = self._db.rows(
            "SELECT example_documents.id, names.name, cues FROM example_documents"
            " JOIN names ON names.id = example_documents.name"
            " WHERE ?1 IS NULL OR key = ?1 ORDER BY 1",
            only and fold(only),
        )
        return [DocumentRecord(*row) for row in rows]

    def remove_document(self, document: int) -> None:
        """Its logos go with it, and so does a name that has nothing else."""
        with self._db.erasing():
            query = "DELETE FROM example_documents WHERE id = ? RETURNING name"
            if (name := self._db.value(query, document)) is None:
                raise NotFoundError(f"The index has no example document {document}.")
            self._remove_if_bare(name)

    def _remove_if_bare(self, name: int) -> None:
        self._db.rows(
            "DELETE FROM names WHERE id = ?1 AND printed IS NULL"
            " AND NOT EXISTS (SELECT 1 FROM examples WHERE name = ?1)"
            " AND NOT EXISTS (SELECT 1 FROM example_documents WHERE name = ?1)",
            name,
        )

    def examples(self, only: str | None) -> list[Example]:
        rows = self._db.rows(
            "SELECT examples.id, names.name, kind, document FROM examples"
            " JOIN names ON names.id = examples.name"
            " WHERE ?1 IS NULL OR key = ?1 ORDER BY 2, 1",
            only and fold(only),
        )
        return [Example(*row) for row in rows]

    def vectors(self, version: str) -> dict[int, bytes]:
        """Packed, by id, for the examples that this version of a method has described."""
        query = "SELECT example, vectors FROM example_vectors WHERE version = ?"
        return dict(self._db.rows(query, version))

    def png(self, example: int) -> bytes:
        if png := self._db.value("SELECT png FROM examples WHERE id = ?", example):
            return bytes(png)
        raise NotFoundError(f"The index has no example {example}.")

    def keep_vectors(self, example: int, version: str, vectors: Floats) -> None:
        """A read-only index describes its examples anew on each run instead."""
        if not self._db.unwritable:
            with self._db.transaction():
                self._keep(example, version, vectors)

    def _keep(self, example: int, version: str, vectors: Floats) -> None:
        self._db.rows(
            "REPLACE INTO example_vectors VALUES (?, ?, ?)", example, version, pack(vectors)
        )

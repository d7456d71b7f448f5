"""A server's jobs and the user's corrections to them, which outlast a restart."""

import json
import time
from dataclasses import dataclass
from typing import Any, Literal

from inkdex.errors import NotFoundError
from inkdex.store.database import Database
from inkdex.store.names import Names

JobState = Literal["waiting", "running", "interrupted", "done", "failed"]


@dataclass(frozen=True)
class StoredJob:
    id: int
    kind: str
    state: JobState
    request: Any
    """Whatever it takes to run the job again, as JSON values. Never a password."""
    created: float
    """Seconds since 1970."""


class Jobs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, kind: str, request: object) -> int:
        query = "INSERT INTO jobs VALUES (NULL, ?, 'waiting', ?, 'null', ?) RETURNING id"
        with self._db.transaction():
            return int(self._db.value(query, kind, json.dumps(request), time.time()))

    def update(self, job: int, state: JobState, result: object = None) -> None:
        with self._db.transaction():
            query = "UPDATE jobs SET state = ?, result = ? WHERE id = ?"
            self._db.rows(query, state, json.dumps(result), job)

    def all(self) -> list[StoredJob]:
        """Newest first."""
        rows = self._db.rows("SELECT id, kind, state, request, created FROM jobs ORDER BY id DESC")
        return [
            StoredJob(job, kind, state, json.loads(request), created)
            for job, kind, state, request, created in rows
        ]

    def result(self, job: int) -> Any:
        return json.loads(self._column("result", job))

    def remove(self, job: int) -> None:
        with self._db.erasing():
            self._db.rows("DELETE FROM jobs WHERE id = ?", job)

    def correct(self, job: int, item: str, name: str | None) -> None:
        """Give one of a job's documents an enrolled name, or None. It follows a rename."""
        with self._db.transaction():
            name_id = None if name is None else Names(self._db).id_of(name)
            query = "REPLACE INTO corrections VALUES (?, ?, ?)"
            self._db.rows(query, self._column("id", job), item, name_id)

    def corrections(self, job: int) -> dict[str, str | None]:
        query = "SELECT item, names.name FROM corrections"
        query += " LEFT JOIN names ON names.id = corrections.name WHERE job = ?"
        return dict(self._db.rows(query, job))

    def _column(self, column: str, job: int) -> Any:
        if (found := self._db.value(f"SELECT {column} FROM jobs WHERE id = ?", job)) is None:
            raise NotFoundError(f"The index has no job {job}.")
        return found

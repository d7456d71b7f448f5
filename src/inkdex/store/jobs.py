"""A server's jobs and the user's corrections to them, which outlast a restart."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

from inkdex.errors import NotFoundError
from inkdex.store.database import Database

JobState = Literal["waiting", "running", "interrupted", "stopped", "done", "failed"]
TEMPORARY_TABLES = (
    "jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, kind, state, request, result, created)",
    "corrections (job, item, name, PRIMARY KEY (job, item))",
)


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

    def opened(self) -> "Jobs":
        """A read-only index gets temporary tables, which hide its own until it is closed."""
        for table in TEMPORARY_TABLES if self._db.unwritable else ():
            self._db.rows(f"CREATE TEMP TABLE IF NOT EXISTS {table}")
        return self

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._db.unwritable else self._db.transaction()

    def add(self, kind: str, request: object) -> int:
        query = "INSERT INTO jobs VALUES (NULL, ?, 'waiting', ?, 'null', ?) RETURNING id"
        return int(self._db.value(query, kind, json.dumps(request), time.time()))

    def update(self, job: int, state: JobState, result: object = None) -> None:
        """Without a result, the earlier one stays."""
        query = "UPDATE jobs SET state = ?, result = coalesce(?, result) WHERE id = ?"
        self._db.rows(query, state, None if result is None else json.dumps(result), job)

    def all(self) -> list[StoredJob]:
        """Oldest first."""
        rows = self._db.rows("SELECT id, kind, state, request, created FROM jobs ORDER BY id")
        return [
            StoredJob(job, kind, state, json.loads(request), created)
            for job, kind, state, request, created in rows
        ]

    def result(self, job: int) -> Any:
        if (found := self._db.value("SELECT result FROM jobs WHERE id = ?", job)) is None:
            raise NotFoundError(f"The index has no job {job}.")
        return json.loads(found)

    def remove(self, job: int) -> None:
        with nullcontext() if self._db.unwritable else self._db.erasing():
            self._db.rows("DELETE FROM jobs WHERE id = ?", job)

    def correct(self, job: int, item: str, name: str | None) -> None:
        """Give one of a job's items a name. It follows a rename, and is None if not enrolled."""
        query = "REPLACE INTO corrections VALUES (?, ?, (SELECT id FROM names WHERE key = fold(?)))"
        self._db.rows(query, job, item, name or "")

    def correct_all(self, job: int, names: Mapping[str, str | None]) -> None:
        with self._writing():
            for item, name in names.items():
                self.correct(job, item, name)

    def corrections(self, job: int) -> dict[str, str | None]:
        query = "SELECT item, names.name FROM corrections"
        query += " LEFT JOIN names ON names.id = corrections.name WHERE job = ?"
        return dict(self._db.rows(query, job))

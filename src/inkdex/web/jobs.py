"""Runs slow calls in the background. Requests and results are kept in the index."""

import json
import logging
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Event, RLock
from typing import Any, Literal

from inkdex import Archive, InkdexError, NotFoundError, Progress, to_json
from inkdex.web.uploads import Uploads

MOST_WAITING = 50
RESULTS_IN_MEMORY = 8
UNEXPECTED = "Something went wrong. The server's log has the cause."
State = Literal["waiting", "running", "interrupted", "stopped", "done", "failed"]
Json = dict[str, Any]
Names = dict[str, str | None]
"""A name for each of a job's items. They are stored apart, so that they follow a rename."""


class _Stopped(Exception):
    pass


@dataclass
class Job:
    id: int
    task: str
    state: State
    request: Json
    created: float
    folder: Path
    """Holds its uploads, and the files that it writes."""
    progress: Progress | None = None
    stopping: Event = field(default_factory=Event)
    """Each run has its own, since a stopped run may still be ending when the next starts."""

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass(frozen=True)
class Task:
    run: Callable[[Archive, Job, Json], tuple[Json, Names]]
    """Its last argument is the result of an earlier run, or empty."""
    present: Callable[[Archive, Json, Names], Json] = lambda archive, result, names: result
    """The stored result as it is sent."""
    clean_up: Callable[[Archive, Job], None] = lambda archive, job: None


class Jobs:
    def __init__(
        self, open_archive: Callable[..., Archive], folder: Path, tasks: Mapping[str, Task]
    ) -> None:
        self._open, self._folder, self._tasks = open_archive, folder, tasks
        self._archive, self._lock = open_archive(), RLock()
        self._log = self._archive.job_log
        self._stored_result = lru_cache(RESULTS_IN_MEMORY)(self._read_result)
        # Indexing may take days, so it has a queue of its own.
        self._indexing, self._others = ThreadPoolExecutor(1), ThreadPoolExecutor(2)
        self._all: dict[str, Job] = {}
        folder.mkdir(0o700, exist_ok=True)
        with self._log() as log:
            for row in log.all():
                job = self._add(row.id, row.kind, row.state, row.request, row.created)
                job.state = "interrupted" if job.is_active else job.state

    def _add(self, number: int, task: str, state: State, request: Json, created: float) -> Job:
        job = Job(number, task, state, request, created, self._folder / str(number))
        self._all[str(number)] = job
        return job

    def start(self, task: str, request: Json, uploads: Uploads | None = None) -> Job:
        """The job owns the uploads from now on."""
        if sum(job.is_active for job in self.all()) >= MOST_WAITING:
            raise InkdexError("Too many jobs are waiting. Try again when some are done.")
        with self._lock, self._log() as log:
            job = self._add(log.add(task, request), task, "waiting", request, time.time())
            shutil.rmtree(job.folder, ignore_errors=True)  # of an index that was deleted
            if uploads:
                uploads.folder.rename(job.folder)
            job.folder.mkdir(0o700, exist_ok=True)
            self._queue(job)
        return job

    def resume(self, job: Job) -> None:
        with self._lock:
            if not job.is_active:
                self._set(job, "waiting")
                self._queue(job)

    def _queue(self, job: Job) -> None:
        job.progress, job.stopping = None, Event()
        queue = self._indexing if job.task == "index" else self._others
        queue.submit(self._run, job, job.stopping)

    def _run(self, job: Job, stopping: Event) -> None:
        def hear(progress: Progress) -> None:
            if stopping.is_set():
                raise _Stopped
            job.progress = progress

        def finish(state: State, result: Json | None = None, names: Names | None = None) -> None:
            with self._lock:
                if stopping.is_set():
                    return
                self.set_names(job, names or {})
                self._set(job, state, result)

        if stopping.is_set():
            return
        earlier: Json = {}
        try:
            finish("running")
            earlier = self._stored_result(job.id) or {}
            with self._open(hear) as archive:
                result, names = self._tasks[job.task].run(archive, job, earlier)
            finish("done", json.loads(to_json(result)), names)
        except _Stopped:
            pass
        except InkdexError as error:
            finish("failed", earlier | {"error": str(error)})
        except Exception:
            if not stopping.is_set():  # or its files may have been deleted under it
                logging.getLogger("uvicorn.error").exception("The %s job failed", job.task)
            finish("failed", earlier | {"error": UNEXPECTED})

    def _set(self, job: Job, state: State, result: Json | None = None) -> None:
        with self._log() as log:
            log.update(job.id, state, result)
        if result is not None:
            self._stored_result.cache_clear()
        job.state = state

    def stop(self, job: Job) -> None:
        """The job is stopped from now on. Its thread ends at the next page."""
        with self._lock:
            if job.is_active:
                job.stopping.set()
                self._set(job, "stopped")

    def remove(self, job: Job) -> None:
        """With its uploads and corrections."""
        with self._lock, self._log() as log, self._open() as archive:
            job.stopping.set()
            self._all.pop(str(job.id), None)
            log.remove(job.id)
            self._tasks[job.task].clean_up(archive, job)
        shutil.rmtree(job.folder, ignore_errors=True)

    def all(self) -> list[Job]:
        """Oldest first."""
        return list(self._all.values())

    def get(self, job: str, *tasks: str) -> Job:
        if (found := self._all.get(job)) and (not tasks or found.task in tasks):
            return found
        raise NotFoundError("There is no such job. It may have been removed.")

    def _read_result(self, job: int) -> Any:
        with self._log() as log:
            return log.result(job)

    def error(self, job: Job) -> str | None:
        with self._lock:
            return self._stored_result(job.id)["error"] if job.state == "failed" else None

    def result(self, job: Job) -> Json:
        with self._lock:
            if job.state != "done":
                raise InkdexError("The job is not done.")
            result: Json = self._stored_result(job.id)
            return result

    @contextmanager
    def editing(self, job: Job) -> Iterator[Json]:
        """The result, which is stored again after the block."""
        with self._lock:
            yield (result := self.result(job))
            self._set(job, "done", result)

    def presented(self, archive: Archive, job: Job) -> Json:
        return self._tasks[job.task].present(archive, self.result(job), self.names(job))

    def names(self, job: Job) -> Names:
        with self._log() as log:
            return log.corrections(job.id)

    def set_names(self, job: Job, names: Names) -> None:
        with self._log() as log:
            log.correct_all(job.id, names)

    def close(self) -> None:
        """Active jobs stay so in the index, and the next server finds them interrupted."""
        for job in self.all():
            job.stopping.set()
        for queue in (self._indexing, self._others):
            queue.shutdown(cancel_futures=True)
        self._archive.close()

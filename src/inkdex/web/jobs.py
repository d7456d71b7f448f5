"""Runs slow calls in the background, and keeps their results for a while."""

import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal

from inkdex import Archive, InkdexError, NotFoundError, Progress
from inkdex.web.uploads import Uploads

KEPT = 12  # finished jobs
MOST_WAITING = 50
Task = Literal["index", "discover", "sort", "verify"]


class _Stopped(Exception):
    pass


@dataclass
class Job:
    task: Task
    uploads: Uploads = field(repr=False)
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["waiting", "running", "done", "failed", "stopped"] = "waiting"
    progress: Progress | None = None
    error: str | None = None
    result: Any = None
    """As it is sent."""
    found: Any = field(default=None, repr=False)
    """As the archive returned it."""
    _stopping: bool = False

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")

    def hear(self, progress: Progress) -> None:
        self.progress = progress
        if self._stopping:
            raise _Stopped

    def stop(self) -> None:
        self._stopping = True

    def item(self, number: int) -> Any:
        """One of the things found, counted from 1."""
        if self.task == "index" or not 0 < number <= len(self.found or ()):
            raise NotFoundError(f"The job has no result {number}.")
        return self.found[number - 1]


class Jobs:
    def __init__(self, open_archive: Callable[[Callable[[Progress], None]], Archive]) -> None:
        self._open, self._all = open_archive, dict[str, Job]()
        # Indexing may take days, so it has a queue of its own.
        self._indexing, self._others = ThreadPoolExecutor(1), ThreadPoolExecutor(2)

    def start(
        self,
        task: Task,
        uploads: Uploads,
        work: Callable[[Archive], Any],
        present: Callable[[Any], object] = lambda found: found,
    ) -> Job:
        """The job owns the uploads from now on."""
        finished = [job for job in self.all() if job.is_over]
        if len(self._all) - len(finished) >= MOST_WAITING:
            uploads.delete()
            raise InkdexError("Too many jobs are waiting. Try again when some are done.")
        for old in finished[:-KEPT]:
            self._all.pop(old.id, old).uploads.delete()
        job = Job(task, uploads)
        self._all[job.id] = job
        (self._indexing if task == "index" else self._others).submit(self._run, job, work, present)
        return job

    def _run(
        self, job: Job, work: Callable[[Archive], Any], present: Callable[[Any], object]
    ) -> None:
        try:
            job.hear(Progress(0, 0, 0))
            job.state = "running"
            with self._open(job.hear) as archive:
                job.found = work(archive)
            job.result, job.state = present(job.found), "done"
        except _Stopped:
            job.state = "stopped"
        except InkdexError as error:
            job.error, job.state = job.uploads.shown(error), "failed"
        except Exception:
            logging.getLogger("uvicorn.error").exception("The %s job failed", job.task)
            job.error, job.state = "Something went wrong. The server's log has the cause.", "failed"

    def all(self) -> list[Job]:
        return list(self._all.values())

    def get(self, job: str, task: Task | None = None) -> Job:
        if (found := self._all.get(job)) and task in (None, found.task):
            return found
        raise NotFoundError("That job is over and forgotten. Start it again.")

    def close(self) -> None:
        for job in self.all():
            job.stop()
        for queue in (self._indexing, self._others):
            queue.shutdown(cancel_futures=True)
        for job in self.all():
            job.uploads.delete()

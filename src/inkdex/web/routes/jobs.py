"""The routes that all jobs share: list, follow, stop, resume and remove."""

from typing import Any

from fastapi import APIRouter, Response

from inkdex.web import schemas
from inkdex.web.jobs import Job, Json
from inkdex.web.service import Served, Service, answer
from inkdex.web.uploads import MOST_BYTES

router = APIRouter(prefix="/jobs", tags=["Jobs"])
STARTS_A_JOB: dict[str, Any] = {
    "status_code": 202,
    "response_model": schemas.Job,
    "max_body_size": MOST_BYTES,
}


def _summary(service: Service, job: Job) -> Json:
    state, error = job.state, service.jobs.error(job) if job.state == "failed" else None
    return {
        "id": str(job.id),
        "task": job.task,
        "state": state,
        "request": {key: value for key, value in job.request.items() if key != "paths"},
        "created": job.created,
        "progress": job.progress,
        "error": error and service.wording.message(error),
        "result": None,
    }


def accepted(service: Service, job: Job) -> Response:
    return answer(_summary(service, job), 202)


def _worded(service: Service, result: Json) -> Json:
    """The result, with uploads called by their names."""
    wording, shown = service.wording, {k: v for k, v in result.items() if k != "stamps"}
    if "failures" in result:
        shown["failures"] = [wording.failure(e["path"], e["cause"]) for e in result["failures"]]
    if "documents" in result:
        shown["documents"] = [
            one | {key: wording.path(one[key]) for key in ("path", "source") if key in one}
            for one in result["documents"]
        ]
    return shown


@router.get("", response_model=list[schemas.Job])
def jobs(service: Served) -> Response:
    """Oldest first, without their results."""
    return answer([_summary(service, job) for job in service.jobs.all()])


@router.get("/{job}", response_model=schemas.Job)
def job(service: Served, job: str) -> Response:
    summary = _summary(service, found := service.jobs.get(job))
    if summary["state"] == "done":
        summary["result"] = _worded(service, service.jobs.presented(service.archive, found))
    return answer(summary)


@router.delete("/{job}", status_code=204)
def stop(service: Served, job: str, remove: bool = False) -> None:
    """Stop a job. The files that it has indexed stay. `remove` deletes it, with its uploads."""
    (service.jobs.remove if remove else service.jobs.stop)(service.jobs.get(job))


@router.post("/{job}/resume", **STARTS_A_JOB)
def resume(service: Served, job: str) -> Response:
    """Run a job again. Indexing goes on where it ended, and a sort keeps its corrections."""
    service.jobs.resume(found := service.jobs.get(job))
    return accepted(service, found)

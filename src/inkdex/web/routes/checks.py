"""The routes of the verify job, which compares marks with a name's or requires kinds of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, File, Request, Response
from pydantic import Field

from inkdex import (
    Archive,
    Batch,
    Check,
    Kind,
    Location,
    NotFoundError,
    UnreadableError,
    UsageError,
    write_checks,
)
from inkdex.web.jobs import Job, Json, Names, Task
from inkdex.web.routes.jobs import STARTS_A_JOB, accepted
from inkdex.web.service import Id, Served, download
from inkdex.web.sources import Source, documents_of, left_out, stamps_of, start_job

router = APIRouter(prefix="/jobs", tags=["Verify"])
TABLE = "checks.csv"


class Verify(Source):
    name: str | None = None
    require: list[Kind] = Field([], description="Repeat a kind to require two")


def require_demand(name: str | None, kinds: Sequence[Kind] | None) -> None:
    if not (name or kinds):
        raise UsageError("Say what to verify: a name, the kinds that are required, or both.")


@router.post("/verify", **STARTS_A_JOB)
def verify(service: Served, request: Request, form: Annotated[Verify, File()]) -> Response:
    """Check documents against a name's mark, or for the kinds in `require`."""
    require_demand(form.name, form.require)
    return accepted(service, start_job(service, request, "verify", form))


def _run(archive: Archive, job: Job, earlier: Json) -> tuple[Json, Names]:
    given, name = documents_of(archive, job), job.request["name"]
    checks = archive.verify(given, name, require=job.request["require"])
    for number, check in enumerate(checks, 1):
        if overlay := check.picture():
            overlay.save(job.folder / f"differences-{number}.jpg", quality=85)
    write_checks(job.folder / TABLE, _as_listed(job, given, checks))
    result = {"documents": list(checks), "stamps": stamps_of(check.path for check in checks)}
    return result | left_out(archive, job, given, checks), {"expected": name}


def _as_listed(job: Job, given: Batch[Location], checks: Batch[Check]) -> Batch[Check]:
    """With every file that was not read, and uploads called by their names."""

    def listed(path: Any) -> Any:
        return path if "folder" in job.request else Path(path).name

    return Batch(
        (replace(check, path=listed(check.path)) for check in checks),
        (UnreadableError(listed(e.path), e.cause) for e in given.failures + checks.failures),
        checks.passed_over_files,
    )


TASK = Task(_run, lambda archive, result, names: result | {"name": names.get("expected")})


@router.get("/{job}/documents/{number}/differences", response_class=Response)
def differences(service: Served, job: str, number: Id) -> Response:
    """The example, the document's mark, and both overlaid."""
    if (path := service.jobs.get(job, "verify").folder / f"differences-{number}.jpg").exists():
        return Response(path.read_bytes(), media_type="image/jpeg")
    raise NotFoundError("The document has no such mark.")


@router.get("/{job}/checks.csv", response_class=Response)
def table(service: Served, job: str) -> Response:
    """A verify job's verdicts."""
    service.jobs.result(found := service.jobs.get(job, "verify"))
    return download(found.folder / TABLE, TABLE, "text/csv")

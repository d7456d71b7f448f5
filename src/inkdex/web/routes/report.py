"""The routes of the report, which has a row for each indexed document."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from inkdex import Archive, ReportRow
from inkdex.web.jobs import Job, Json, Names, Task
from inkdex.web.routes.jobs import STARTS_A_JOB, accepted
from inkdex.web.routes.library import Limit
from inkdex.web.service import Id, Served, answer, download
from inkdex.web.sources import indexed_folder

router = APIRouter(tags=["Report"])
ROWS_KEPT = 500  # in a job's result; its files have all


@router.get("/report")
def rows(
    service: Served, folder: str | None = None, after: Id | None = None, limit: Limit = 100
) -> Response:
    """Each document's sender, signers, stamps and certificates. `after` takes a row's `file`."""
    with service.open() as archive:
        report = archive.report(folder and indexed_folder(archive, folder), after=after)
        return answer(list(islice(report, limit)))


@router.post("/jobs/report", **STARTS_A_JOB)
def start(service: Served, folder: Annotated[str | None, Form()] = None) -> Response:
    """Write the whole report as CSV and as HTML. The result holds its first rows."""
    folder = folder and indexed_folder(service.archive, folder)
    return accepted(service, service.jobs.start("report", {"folder": folder or None}))


def _run(archive: Archive, job: Job, earlier: Json) -> tuple[Json, Names]:
    result: Json = {"rows": [], "total": 0}

    def noted() -> Iterator[ReportRow]:
        for row in archive.report(job.request["folder"]):
            if job.stopping.is_set():
                return
            result["total"] += 1
            if result["total"] <= ROWS_KEPT:
                result["rows"].append(row)
            yield row

    archive.write_report(noted(), csv=job.folder / "report.csv", html=job.folder / "report.html")
    return result, {}


TASK = Task(_run)


@router.get("/jobs/{job}/report.{suffix}", response_class=Response)
def written(service: Served, job: str, suffix: Literal["csv", "html"]) -> Response:
    service.jobs.result(found := service.jobs.get(job, "report"))
    return download(found.folder / f"report.{suffix}", f"report.{suffix}", f"text/{suffix}")

"""The routes of the discover job: its groups, their members and their names."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from inkdex import Archive, Group, NotFoundError, StoredMark, UsageError
from inkdex.web import schemas
from inkdex.web.jobs import Job, Json, Names, Task
from inkdex.web.routes.jobs import STARTS_A_JOB, accepted
from inkdex.web.routes.library import Limit
from inkdex.web.service import Id, Served, Service, answer

router = APIRouter(prefix="/jobs", tags=["Discover"])
GROUPS_KEPT, MARKS_SHOWN = 300, 4


@router.post("/discover", **STARTS_A_JOB)
def discover(service: Served, min_pages: Annotated[Id, Form()] = 2) -> Response:
    """Group the marks that recur. The result holds the largest groups, with a few marks each.

    Members that were taken out of an earlier job's groups stay out.
    """
    done = [job for job in service.jobs.all() if (job.task, job.state) == ("discover", "done")]
    groups = service.jobs.result(done[-1])["groups"] if done else []
    apart = [[group["marks"][0], mark] for group in groups for mark in group["taken_out"]]
    asked = {"min_pages": min_pages, "pages": service.archive.status().pages, "apart": apart}
    return accepted(service, service.jobs.start("discover", asked))


def _run(archive: Archive, job: Job, earlier: Json) -> tuple[Json, Names]:
    found = archive.discover(min_pages=job.request["min_pages"])
    groups = [_stored(group, job.request["apart"]) for group in found[:GROUPS_KEPT]]
    return {"groups": groups, "total": len(found)}, {}


def _stored(group: Group, apart: list[list[int]]) -> Json:
    """Of each pair in `apart` that is in the group, the second mark is taken out."""
    ids = {mark.id for mark in group.marks}
    out = {second for first, second in apart if first in ids and second in ids}
    marks = [mark for mark in group.marks if mark.id not in out]
    listed = {"marks": [mark.id for mark in marks], "taken_out": sorted(out)}
    return {"number": group.number, "kind": group.kind, "pages": _count_pages(marks)} | listed


def _count_pages(marks: list[StoredMark]) -> int:
    return len({(mark.file, mark.page) for mark in marks})


def _present(archive: Archive, result: Json, names: Names) -> Json:
    """Names are looked up now, so they are never those of the time of the job."""
    shown = [archive.marks(group["marks"][:MARKS_SHOWN]) for group in result["groups"]]
    name_of = {one.mark.id: one.name for one in archive.named(m[0].id for m in shown if m)}
    groups = [
        group | {"marks": marks, "name": name_of.get(marks[0].id)}
        for group, marks in zip(result["groups"], shown, strict=True)
        if marks
    ]
    return result | {"groups": groups}


TASK = Task(_run, _present)


def _group(result: Json, number: int) -> Json:
    groups: list[Json] = result["groups"]
    for group in groups:
        if group["number"] == number:
            return group
    raise NotFoundError(f"The job has no group {number}.")


def _name_of(service: Service, group: Json) -> str | None:
    return next((one.name for one in service.archive.named(group["marks"][:1])), None)


@router.get("/{job}/groups/{number}")
def members(
    service: Served, job: str, number: Id, skip: Annotated[int, Query(ge=0)] = 0, limit: Limit = 100
) -> Response:
    """A group with its marks, the most typical first, and those that were taken out."""
    group = _group(service.jobs.result(service.jobs.get(job, "discover")), number)
    marks = service.archive.marks(group["marks"])[skip : skip + limit]
    out = service.archive.marks(group["taken_out"])
    return answer(group | {"name": _name_of(service, group), "marks": marks, "taken_out": out})


@router.post("/{job}/groups/{number}", response_model=schemas.Name)
def name_group(service: Served, job: str, number: Id, name: Annotated[str, Form()]) -> Response:
    """Enroll a group. The name is wrong for the marks that were taken out of it."""
    group = _group(service.jobs.result(service.jobs.get(job, "discover")), number)
    with service.open() as archive:
        marks = archive.marks(group["marks"])
        if not marks:
            raise NotFoundError("The group's pages have left the index.")
        enrolled = archive.enroll(name, Group(number, group["kind"], group["pages"], marks))
        for mark in archive.marks(group["taken_out"]):
            archive.decide(mark.id, "wrong", enrolled.name)
    return answer(enrolled)


@router.put("/{job}/groups/{number}/marks/{mark}", status_code=204)
def set_member(service: Served, job: str, number: Id, mark: Id, member: bool) -> None:
    """Take a mark out of its group, or put it back. The group's name follows."""
    with service.jobs.editing(service.jobs.get(job, "discover")) as result:
        group = _group(result, number)
        source, target = ("taken_out", "marks") if member else ("marks", "taken_out")
        if mark not in group[source]:
            raise NotFoundError("The group has no such mark.")
        if group["marks"] == [mark]:
            raise UsageError("This is the group's last mark.")
        if member:
            service.archive.remove_decisions(mark)
        elif name := _name_of(service, group):
            service.archive.decide(mark, "wrong", name)
        group[source].remove(mark)
        group[target].append(mark)
        group["pages"] = _count_pages(service.archive.marks(group["marks"]))

"""The routes of background jobs: index, discover, sort and verify."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, File, Form, HTTPException, Request, Response, UploadFile
from pydantic import BaseModel, Field

import inkdex
from inkdex import Archive, Batch, Group, IndexReport, Kind, Location, UnreadableError, UsageError
from inkdex.web import schemas
from inkdex.web.routes.library import Side
from inkdex.web.service import Id, Served, Service, answer, picture, written
from inkdex.web.uploads import MOST_BYTES, Uploads

router = APIRouter(prefix="/jobs", tags=["Jobs"])
started = partial(
    router.post, status_code=202, response_model=schemas.Job, max_body_size=MOST_BYTES
)
GROUPS_SHOWN, MARKS_SHOWN = 300, 4


class Source(BaseModel):
    files: list[UploadFile] = []
    folder: str | None = Field(
        None, description="A path on the server. A remote client gets its indexed files only."
    )


class Sort(Source):
    by: Kind | None = None


class Verify(Source):
    name: str | None = None
    require: list[Kind] = []


def _documents(
    service: Service, request: Request, source: Source
) -> tuple[Uploads, Callable[[Archive], list[Location]]]:
    if bool(source.files) == bool(source.folder):
        raise UsageError("Give either files or a folder.")
    uploads, folder = Uploads(source.files), source.folder
    if not folder:
        return uploads, lambda _: [*uploads.paths]
    if service.access.is_local(request):
        return uploads, lambda _: [inkdex.locate(os.path.expanduser(folder))]
    return uploads, lambda archive: _still_indexed(archive, folder)


def _still_indexed(archive: Archive, folder: str) -> list[Location]:
    paths = []
    for file in archive.files(folder):
        with archive.original(file.id):
            paths.append(file.path)
    if not paths:
        raise UsageError(f"No indexed file lies in {folder}.")
    return paths


def _listed(uploads: Uploads, path_key: str) -> Callable[[Batch[Any]], object]:
    def present(batch: Batch[Any]) -> object:
        return {
            "documents": [
                replace(one, **{path_key: uploads.shown(getattr(one, path_key))}) for one in batch
            ],
            "failures": [UnreadableError(uploads.shown(e.path), e.cause) for e in batch.failures],
            "passed_over_files": [*map(uploads.shown, batch.passed_over_files)],
        }

    return present


@started("/index")
def index(service: Served, request: Request, source: Annotated[Source, File()]) -> Response:
    """Index a folder of the server, or uploads, which are kept in the index's folder."""
    if source.folder and not service.access.is_local(request):
        raise HTTPException(403, "Folders can be added only on the server's own machine.")
    uploads, documents = _documents(service, request, source)
    if source.folder:
        return answer(service.jobs.start("index", uploads, lambda a: a.index(documents(a))), 202)
    with uploads:
        _require_a_scan(service.archive, uploads.paths)
        kept = uploads.keep_in(service.archive.folder / "uploads")
    return answer(service.jobs.start("index", uploads, lambda a: _index_uploads(a, kept)), 202)


def _require_a_scan(archive: Archive, paths: list[Path]) -> None:
    for path in paths[:-1]:
        with suppress(UnreadableError):
            archive.render(path, side=16)
            return
    archive.render(paths[-1], side=16)


def _index_uploads(archive: Archive, kept: list[Path]) -> IndexReport:
    """An upload that cannot be read is reported once, and not kept."""
    report = archive.index(kept)
    for failure in report.failures:
        archive.remove_files(failure.path)
        Path(failure.path).unlink()
    return report


@started("/discover")
def discover(service: Served, min_pages: Annotated[Id, Form()] = 2) -> Response:
    """Group the marks that recur. The result holds the largest groups, with a few marks each."""

    def present(groups: list[Group]) -> object:
        shown = [replace(group, marks=group.marks[:MARKS_SHOWN]) for group in groups[:GROUPS_SHOWN]]
        return {"groups": shown, "total": len(groups)}

    job = service.jobs.start(
        "discover", Uploads([]), lambda archive: archive.discover(min_pages=min_pages), present
    )
    return answer(job, 202)


@started("/sort")
def sort(service: Served, request: Request, form: Annotated[Sort, File()]) -> Response:
    """Preview how documents would be filed. Nothing is moved."""
    uploads, documents = _documents(service, request, form)

    def preview(archive: Archive) -> Batch[inkdex.Filed]:
        with TemporaryDirectory() as nowhere:
            filed = archive.sort(documents(archive), nowhere, by=form.by, dry_run=True)
            filed[:] = [replace(f, destination=Path(*f.destination.parts[-2:])) for f in filed]
        return filed

    return answer(service.jobs.start("sort", uploads, preview, _listed(uploads, "source")), 202)


@started("/verify")
def verify(service: Served, request: Request, form: Annotated[Verify, File()]) -> Response:
    """Check documents against a name's mark, or for the kinds in `require`."""
    uploads, documents = _documents(service, request, form)
    job = service.jobs.start(
        "verify",
        uploads,
        lambda archive: archive.verify(documents(archive), form.name, require=form.require),
        _listed(uploads, "path"),
    )
    return answer(job, 202)


@router.get("", response_model=list[schemas.Job])
async def jobs(service: Served) -> Response:
    """Oldest first, without their results."""
    return answer([replace(job, result=None) for job in service.jobs.all()])


@router.get("/{job}", response_model=schemas.Job)
def job(service: Served, job: str) -> Response:
    return answer(service.jobs.get(job))


@router.delete("/{job}", status_code=204)
async def stop(service: Served, job: str) -> None:
    """Stop a job. The files that it has indexed stay."""
    service.jobs.get(job).stop()


@router.post("/{job}/groups/{number}", response_model=schemas.Name)
def name_group(service: Served, job: str, number: Id, name: Annotated[str, Form()]) -> Response:
    """Enroll a group of a discover job."""
    found = service.jobs.get(job, "discover")
    with service.open() as archive:
        enrolled = archive.enroll(name, found.item(number))
    if number <= len(shown := found.result["groups"]):
        shown[number - 1] = replace(shown[number - 1], name=enrolled.name)
    return answer(enrolled)


@router.get("/{job}/documents/{number}/image", response_class=Response)
def document_image(service: Served, job: str, number: Id, side: Side = 1600) -> Response:
    """The first page of a document of a sort or verify job, counted from 1."""
    found = service.jobs.get(job)
    if found.task not in ("sort", "verify"):
        raise inkdex.NotFoundError("The job has no documents.")
    document = found.item(number)
    path = document.source if found.task == "sort" else document.path
    return picture(service.archive.render(path, side=side))


@router.get("/{job}/documents/{number}/differences", response_class=Response)
def differences(service: Served, job: str, number: Id) -> Response:
    """The example, the document's mark, and both overlaid."""
    if overlay := service.jobs.get(job, "verify").item(number).picture():
        return picture(overlay)
    raise inkdex.NotFoundError("The document has no such mark.")


@router.post("/{job}/filed", response_class=Response)
def filed(
    service: Served,
    job: str,
    corrections: Annotated[dict[int, str | None], Body(description="Document number: name")],
) -> Response:
    """A ZIP of a sort job's documents, in a folder for each name."""
    found = service.jobs.get(job, "sort")
    if found.state != "done":
        raise inkdex.InkdexError("The job is not done.")
    documents = [
        replace(one, name=corrections[n] or None, kind=None, score=None)
        if n in corrections
        else one
        for n, one in enumerate(found.found, 1)
    ]
    return written(lambda to: inkdex.write_filed(to, documents), "filed.zip", "application/zip")

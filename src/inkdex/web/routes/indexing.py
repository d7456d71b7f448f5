"""The routes that add files to the index, take them out, and follow them to a new place."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, File, HTTPException, Request, Response

from inkdex import Archive, IndexReport, Location, NotFoundError, UnreadableError
from inkdex.web.jobs import Job, Json, Names, Task
from inkdex.web.routes.jobs import STARTS_A_JOB, accepted
from inkdex.web.service import Id, Served, Service, answer
from inkdex.web.sources import Source, about, anchored, indexed_folder
from inkdex.web.uploads import Uploads
from inkdex.web.wording import is_locked

router = APIRouter(tags=["Library"])


def _uploads_folder(archive: Archive) -> Path:
    return archive.folder / "uploads"


def _require_owner(service: Service, request: Request) -> None:
    if not service.access.is_local(request):
        advice = "Open the address that the server printed, on its own machine."
        raise HTTPException(403, f"Only the server's owner can name its folders. {advice}")


@router.post("/jobs/index", **STARTS_A_JOB)
def index(service: Served, request: Request, source: Annotated[Source, File()]) -> Response:
    """Index a folder of the server, or uploads, which are kept in the index's folder."""
    source.require_one()
    if source.folder:
        _require_owner(service, request)
        asked: Json = {"folder": anchored(os.path.expanduser(source.folder))}
    else:
        with Uploads(source.files, service.scratch) as uploads:
            _require_a_scan(service, uploads.paths)
            kept = uploads.keep_in(_uploads_folder(service.archive))
        asked = about(kept) | {"paths": [*map(str, kept)]}
    return accepted(service, service.jobs.start("index", asked))


def _require_a_scan(service: Service, paths: list[Path]) -> None:
    """A locked file counts, since its job can be resumed with the password."""
    faults = []
    for path in paths:
        try:
            service.archive.render(path, side=16)
            return
        except UnreadableError as error:
            if is_locked(error):
                return
            faults.append(service.wording.message(error))
    raise HTTPException(422, " ".join(faults))


def _run(archive: Archive, job: Job, earlier: Json) -> tuple[Json, Names]:
    if "folder" in job.request:
        return vars(_index_folder(archive, job.request["folder"])), {}
    report = archive.index([path for path in job.request["paths"] if os.path.exists(path)])
    _delete_unindexed(archive, (e.path for e in report.failures if not is_locked(e)))
    return vars(report), {}


def _index_folder(archive: Archive, folder: str) -> IndexReport:
    """A folder that was renamed on disk takes the place of its old entries."""
    report, pages = archive.index(folder), archive.status().pages
    if not (moved := min(archive.remove_moved(folder), report.copied)):
        return report
    return replace(
        report,
        indexed=report.indexed - moved,
        copied=report.copied - moved,
        moved=report.moved + moved,
        pages=max(0, report.pages - (pages - archive.status().pages)),
    )


def _delete_unindexed(archive: Archive, uploads: Iterable[str | os.PathLike[str]]) -> None:
    """An upload of which no page was read is reported once, and not kept."""
    for path in map(Path, uploads):
        if not any(file.path == path for file in archive.files(path.parent)):
            with suppress(NotFoundError):  # it was never tried
                archive.remove_files(path)
            path.unlink(missing_ok=True)


TASK = Task(
    _run, clean_up=lambda archive, job: _delete_unindexed(archive, job.request.get("paths", ()))
)


def _remove(service: Service, place: str | os.PathLike[str], paths: Iterable[Location]) -> Response:
    """The index's own copies of uploads go too. No other scan is touched."""
    home = _uploads_folder(service.archive)
    copies = [path for path in paths if isinstance(path, Path) and path.is_relative_to(home)]
    with service.open() as archive:
        removed = archive.remove_files(place)
    for path in copies:
        path.unlink(missing_ok=True)
    return answer({"removed": removed})


@router.delete("/files/{file}")
def remove_file(service: Served, file: Id) -> Response:
    """Take a file out of the index. The scan stays, unless it was an upload."""
    path = service.archive.file(file).path
    return _remove(service, path, [path])


@router.delete("/folders")
def remove_folder(service: Served, folder: str) -> Response:
    """Take a folder's files out of the index. The scans stay, unless they were uploads."""
    folder = indexed_folder(service.archive, folder)
    return _remove(service, folder, (file.path for file in service.archive.files(folder)))


@router.patch("/folders")
def relocate(service: Served, request: Request, folder: str, to: str) -> Response:
    """Point the files of a folder to the same files in its new place."""
    _require_owner(service, request)
    folder = indexed_folder(service.archive, folder)
    with service.open() as archive:
        moved = archive.relocate(folder, os.path.expanduser(to))
        return answer({"moved": moved, "stayed": sum(1 for _ in archive.files(folder))})

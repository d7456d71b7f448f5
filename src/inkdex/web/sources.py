"""Where a request's documents are: in uploads, in a folder of the server, or in the index."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fastapi import Request, UploadFile
from pydantic import BaseModel, Field

from inkdex import Archive, Batch, Location, UnreadableError, UsageError, locate
from inkdex.web.jobs import Job, Json
from inkdex.web.service import Service
from inkdex.web.uploads import Uploads, uploads_in

NAMES_KEPT = 3  # of a job's uploads, to tell it from other jobs


class Source(BaseModel):
    files: list[UploadFile] = []
    folder: str | None = Field(
        None, description="A path on the server. A remote client gets its indexed files only."
    )

    def require_one(self) -> None:
        if bool(self.files) == bool(self.folder):
            raise UsageError("Give either files or a folder.")


def indexed_folder(archive: Archive, given: str) -> str:
    """The full path of an indexed folder that was given by its last parts. Else, what was given."""
    if os.path.isabs(locate(given)) or any(archive.files(given)):
        return given
    found = archive.folders(given)
    if len(found) > 1:
        raise UsageError(f"Several folders are called {given}: {', '.join(map(str, found))}.")
    return str(found[0]) if found else given


def start_job(service: Service, request: Request, task: str, form: Source) -> Job:
    """The form's other fields become the job's request."""
    form.require_one()
    asked = form.model_dump(exclude={"files", "folder"})
    if not form.folder:
        with Uploads(form.files, service.scratch) as uploads:
            return service.jobs.start(task, asked | about(uploads.paths), uploads)
    local = service.access.is_local(request)
    folder = os.path.expanduser(form.folder) if local else form.folder
    if not (local and os.path.exists(folder)):
        folder = indexed_folder(service.archive, folder)
    return service.jobs.start(task, asked | {"folder": anchored(folder), "only_indexed": not local})


def anchored(folder: str) -> str:
    """A job may be resumed by a server that runs in another folder."""
    return str(place.absolute() if isinstance(place := locate(folder), Path) else place)


def about(uploads: list[Path]) -> Json:
    return {"uploads": len(uploads), "first_uploads": [p.name for p in uploads[:NAMES_KEPT]]}


def documents_of(archive: Archive, job: Job) -> Batch[Location]:
    """What a job may read."""
    if not (folder := job.request.get("folder")):
        return Batch(uploads_in(job.folder))
    if not job.request["only_indexed"]:
        return Batch([locate(folder)])
    if not (files := [file.id for file in archive.files(folder)]):
        raise UsageError(f"No indexed file lies in {folder}.")
    usable = still_indexed(archive, files)
    return Batch((archive.file(file).path for file in usable), usable.failures)


def still_indexed(archive: Archive, files: Iterable[int]) -> Batch[int]:
    """The files whose scans are there, with the content that was indexed."""
    usable: Batch[int] = Batch()
    for file in dict.fromkeys(files):
        try:
            with archive.original(file):
                usable.append(file)
        except UnreadableError as error:
            usable.failures.append(error)
    return usable


def left_out(archive: Archive, job: Job, given: Batch[Location], read: Batch[Any]) -> Json:
    """What a job's result says of the files that it did not read."""
    only_indexed = job.request.get("only_indexed")
    return {
        "failures": given.failures + read.failures,
        "passed_over_files": read.passed_over_files,
        # A number only: a remote client learns no name that the index does not hold.
        "not_indexed": archive.count_unindexed(job.request["folder"]) if only_indexed else 0,
    }


def stamps_of(paths: Iterable[object]) -> dict[str, list[int] | None]:
    """Sizes and times, which tell later whether the files are still the ones that were read."""
    return {str(path): _stamp(str(path)) for path in paths}


def _stamp(path: str) -> list[int] | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return [stat.st_size, stat.st_mtime_ns]


def unchanged(result: Json, path: str) -> Location:
    """A file of a job's result."""
    if (now := _stamp(path)) != result["stamps"][path]:
        raise UnreadableError(path, f"it {'has changed' if now else 'is gone'} since it was read")
    return locate(path)

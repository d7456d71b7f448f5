"""The routes that show scans outside the index: uploaded queries, and the documents of jobs."""

import os
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from inkdex import Box, Location, NotFoundError
from inkdex.web.routes.library import Side
from inkdex.web.service import Id, Served, Service, answer, picture
from inkdex.web.sources import unchanged
from inkdex.web.uploads import MOST_BYTES, Uploads, uploads_in

router = APIRouter(tags=["Scans"])
UPLOADS_KEPT = 100
KEPT = "kept_"  # starts the name of a kept upload's folder


@dataclass(frozen=True)
class Scan:
    path: Location
    first_page: int = 1


def kept_upload(service: Service, upload: str) -> Path:
    if upload.isalnum() and (found := uploads_in(service.scratch / f"{KEPT}{upload}")):
        return found[0]
    raise NotFoundError("That upload is no longer on the server. Drop it again.")


def scan_of_job(service: Service, job: str, number: int) -> Scan:
    result = service.jobs.result(service.jobs.get(job, "sort", "verify"))
    if number > len(result["documents"]):
        raise NotFoundError(f"The job has no document {number}.")
    document = result["documents"][number - 1]
    if "source" in document:
        return Scan(unchanged(result, document["source"]), document["pages"][0])
    return Scan(unchanged(result, document["path"]))


def _page(service: Service, path: Location, page: int) -> Response:
    return answer(vars(service.archive.preview(path, page)) | {"path": service.wording.path(path)})


def _image(service: Service, path: Location, page: int, side: int, box: str | None) -> Response:
    return picture(
        service.archive.render(path, page, side=side, box=Box.parse(box) if box else None)
    )


@router.post("/passwords", status_code=204)
def add_password(service: Served, password: Annotated[str, Form(max_length=1000)]) -> None:
    """Try a password on every locked PDF, until the server stops. It is never stored."""
    service.add_password(password)


@router.post("/uploads", max_body_size=MOST_BYTES)
def upload(service: Served, file: UploadFile) -> Response:
    """Keep a query or an example until the server stops, or a hundred more have come."""
    with Uploads([file], service.scratch) as uploads:
        pages, key = service.archive.count_pages(uploads.paths[0]), secrets.token_hex(8)
        uploads.folder.rename(service.scratch / f"{KEPT}{key}")
    for old in sorted(service.scratch.glob(f"{KEPT}*"), key=os.path.getmtime)[:-UPLOADS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return answer({"upload": key, "path": uploads.paths[0].name, "pages": pages})


@router.get("/uploads/{upload}/pages/{page}")
def upload_page(service: Served, upload: str, page: Id) -> Response:
    """A page's size and its clear marks."""
    return _page(service, kept_upload(service, upload), page)


@router.get("/uploads/{upload}/pages/{page}/image", response_class=Response)
def upload_image(
    service: Served, upload: str, page: Id, side: Side = 2400, box: str | None = None
) -> Response:
    return _image(service, kept_upload(service, upload), page, side, box)


@router.get("/jobs/{job}/documents/{number}/image", response_class=Response)
def first_image(service: Served, job: str, number: Id, side: Side = 1600) -> Response:
    """The first page of a document of a sort or verify job, counted from 1."""
    scan = scan_of_job(service, job, number)
    return _image(service, scan.path, scan.first_page, side, None)


@router.get("/jobs/{job}/documents/{number}/pages/{page}")
def document_page(service: Served, job: str, number: Id, page: Id) -> Response:
    """The size and the clear marks of a page of the document's file."""
    return _page(service, scan_of_job(service, job, number).path, page)


@router.get("/jobs/{job}/documents/{number}/pages/{page}/image", response_class=Response)
def document_image(
    service: Served, job: str, number: Id, page: Id, side: Side = 2400, box: str | None = None
) -> Response:
    return _image(service, scan_of_job(service, job, number).path, page, side, box)

"""The routes that answer at once: search, detect, identify, enroll and verify."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import BaseModel, Field

from inkdex import Archive, Batch, Box, Kind, Query, UsageError, write_hits
from inkdex.web import schemas
from inkdex.web.service import Id, Served, answer, written
from inkdex.web.uploads import MOST_BYTES, Uploads, name_of, small_crop

router = APIRouter(tags=["Marks"], max_body_size=MOST_BYTES)
Files = Annotated[list[UploadFile], File(description="PDFs or images")]
OnlyKind = Annotated[Kind | None, Form()]
MOST_EXAMPLES = 50  # images, and judged hits, in one request


class Pointer(BaseModel):
    """A mark: in the uploads, or else in the index."""

    page: Id | None = None
    box: str | None = Field(None, description="X,Y,W,H")
    file: Id | None = Field(None, description="An indexed file, instead of an upload")
    mark: Id | None = Field(None, description="An indexed mark, instead of an upload")
    kind: Kind | None = None


class Search(Pointer):
    query: list[UploadFile] = Field([], max_length=MOST_EXAMPLES, description="Several are pooled")
    name: str | None = Field(None, description="An enrolled name, instead of a query")
    top: int | None = Field(None, ge=1, le=100_000)
    folder: str | None = Field(None, description="Only files below this folder")
    right: list[Id] = Field([], max_length=MOST_EXAMPLES)
    wrong: list[Id] = Field([], max_length=MOST_EXAMPLES)
    format: Literal["json", "csv"] = "json"


class Enroll(Pointer):
    name: str
    examples: list[UploadFile] = Field([], max_length=MOST_EXAMPLES)
    printed: str | None = Field(None, description="The name as its letterhead prints it")


@contextmanager
def _queries(archive: Archive, pointer: Pointer, files: list[UploadFile]) -> Iterator[list[Query]]:
    """What a request points to."""
    query = partial(Query, page=pointer.page, box=Box.parse(pointer.box) if pointer.box else None)
    if sum(map(bool, (files, pointer.file, pointer.mark))) > 1:
        raise UsageError("Give an upload, a file or a mark, not several of these.")
    if pointer.mark:
        picture = archive.picture(pointer.mark)
        yield [Query(picture, box=Box(0, 0, *picture.size), name=f"mark {pointer.mark}")]
    elif pointer.file:
        with archive.original(pointer.file) as scan:
            yield [query(scan, name=str(archive.file(pointer.file).path))]
    elif len(files) == 1 and (pointer.page or 1) == 1 and (crop := small_crop(files[0])):
        yield [query(crop, name=name_of(files[0]))]
    else:
        with Uploads(files) as uploads:
            yield [query(path, name=path.name) for path in uploads.paths]


def _all_of(batch: Batch[Any], uploads: Uploads) -> Response:
    if batch.failures:
        raise batch.failures[0]
    return answer([replace(result, path=uploads.shown(result.path)) for result in batch])


@router.post("/search", response_model=list[schemas.Hit])
def search(service: Served, form: Annotated[Search, File()]) -> Response:
    """Rank the pages that carry a mark. Without `top`: every match, and a few near misses."""
    with _queries(service.archive, form, form.query) as queries:
        hits = service.archive.search(
            queries,
            name=form.name,
            top=form.top,
            kind=form.kind,
            right=form.right,
            wrong=form.wrong,
            folder=form.folder,
        )
    if form.format == "csv":
        return written(lambda to: write_hits(to, hits), "hits.csv", "text/csv")
    return answer(hits)


@router.post("/detect", response_model=list[schemas.PageMarks])
def detect(
    service: Served,
    files: Files,
    min_score: Annotated[float | None, Form(ge=0, le=1)] = None,
    kind: OnlyKind = None,
) -> Response:
    """List the marks on each page."""
    with Uploads(files) as uploads:
        return _all_of(
            service.archive.detect(uploads.paths, min_score=min_score, kind=kind), uploads
        )


@router.post("/identify", response_model=list[schemas.PageNames])
def identify(service: Served, files: Files, kind: OnlyKind = None) -> Response:
    """Name the enrolled marks on each page. An empty `found` means unknown."""
    with Uploads(files) as uploads, service.open() as archive:
        return _all_of(archive.identify(uploads.paths, kind=kind), uploads)


@router.post("/enroll", response_model=schemas.Enrolled)
def enroll(service: Served, form: Annotated[Enroll, File()]) -> Response:
    """Teach a name, or add examples to it."""
    with _queries(service.archive, form, form.examples) as queries, service.open() as archive:
        added = archive.enroll(form.name, queries, kind=form.kind, printed=form.printed)
        return answer(vars(added) | {"rivals": archive.rivals(added.name)})


@router.post("/verify", response_model=list[schemas.Check])
def verify(
    service: Served,
    files: Files,
    name: Annotated[str | None, Form(description="Whose mark is expected")] = None,
    require: Annotated[list[Kind] | None, Form(description="Repeat a kind to require two")] = None,
    kind: OnlyKind = None,
) -> Response:
    """Check that each document's mark is unaltered, or that none is lacking."""
    with Uploads(files) as uploads, service.open() as archive:
        return _all_of(
            archive.verify(uploads.paths, name, require=require or (), kind=kind), uploads
        )

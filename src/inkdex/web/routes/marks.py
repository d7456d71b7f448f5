"""The routes that answer at once: search, detect, identify, enroll and verify."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, File, Form, HTTPException, Response, UploadFile
from pydantic import BaseModel, Field

from inkdex import Batch, Box, Hit, Kind, Query, UsageError, write_hits
from inkdex.web import schemas
from inkdex.web.routes.checks import require_demand
from inkdex.web.routes.library import zip_of
from inkdex.web.routes.scans import kept_upload, scan_of_job
from inkdex.web.service import Id, Served, Service, answer
from inkdex.web.sources import indexed_folder
from inkdex.web.uploads import MOST_BYTES, Uploads, name_of, small_crop

router = APIRouter(tags=["Marks"], max_body_size=MOST_BYTES)
Files = Annotated[list[UploadFile], File(description="PDFs or images")]
OnlyKind = Annotated[Kind | None, Form()]
MOST_EXAMPLES = 50  # images in one request
MOST_JUDGED = 480  # hits of each verdict; a form holds 1,000 fields
FIRST_ASK = 60  # hits, which is enough for most searches


class Pointer(BaseModel):
    """A mark: in the uploads, or else in the index."""

    page: Id | None = None
    box: str | None = Field(None, description="X,Y,W,H")
    file: Id | None = Field(None, description="An indexed file, instead of an upload")
    mark: Id | None = Field(None, description="An indexed mark, instead of an upload")
    upload: str | None = Field(None, description="An earlier upload's id")
    job: str | None = Field(None, description="A sort or verify job, with `document`")
    document: Id = 1
    kind: Kind | None = None


class Search(Pointer):
    query: list[UploadFile] = Field([], max_length=MOST_EXAMPLES, description="Several are pooled")
    name: str | None = Field(None, description="An enrolled name, instead of a query")
    top: int | None = Field(None, ge=1, le=100_000)
    misses: int | None = Field(None, ge=0, le=1000, description="Near misses after every match")
    folder: str | None = Field(None, description="Only files below this folder")
    right: list[Id] = Field([], max_length=MOST_JUDGED)
    wrong: list[Id] = Field([], max_length=MOST_JUDGED)
    format: Literal["json", "csv", "zip"] = Field("json", description="A ZIP holds the matches")


class Enroll(Pointer):
    name: str
    examples: list[UploadFile] = Field([], max_length=MOST_EXAMPLES)
    printed: str | None = Field(None, description="The name as its letterhead prints it")


@contextmanager
def _queries(service: Service, pointer: Pointer, files: list[UploadFile]) -> Iterator[list[Query]]:
    """What a request points to."""
    archive = service.archive
    query = partial(Query, page=pointer.page, box=Box.parse(pointer.box) if pointer.box else None)
    if sum(map(bool, (files, pointer.file, pointer.mark, pointer.upload, pointer.job))) > 1:
        raise UsageError("Give an upload, a file or a mark, not several of these.")
    if pointer.mark:
        picture = archive.picture(pointer.mark)
        yield [Query(picture, box=Box(0, 0, *picture.size), name=f"mark {pointer.mark}")]
    elif pointer.file:
        with archive.original(pointer.file) as scan:
            yield [query(scan, name=str(archive.file(pointer.file).path))]
    elif pointer.upload:
        yield [query(path := kept_upload(service, pointer.upload), name=path.name)]
    elif pointer.job:
        yield [query(scan_of_job(service, pointer.job, pointer.document).path)]
    elif len(files) == 1 and (pointer.page or 1) == 1 and (crop := small_crop(files[0].file)):
        yield [query(crop, name=name_of(files[0]))]
    else:
        with Uploads(files, service.scratch) as uploads:
            yield [query(path, name=path.name) for path in uploads.paths]


def _all_of(service: Service, batch: Batch[Any]) -> Response:
    if batch.failures:
        raise HTTPException(422, " ".join(map(service.wording.message, batch.failures)))
    return answer([replace(result, path=service.wording.path(result.path)) for result in batch])


@router.post("/search", response_model=list[schemas.Hit])
def search(service: Served, form: Annotated[Search, File()]) -> Response:
    """Rank the pages that carry a mark. Without `top`: every match, and a few near misses."""
    with ExitStack() as stack:
        queries = stack.enter_context(_queries(service, form, form.query))
        # After a change of examples, a search by name first names every mark again.
        archive = stack.enter_context(service.open()) if form.name else service.archive
        ask = partial(
            archive.search,
            queries,
            name=form.name,
            kind=form.kind,
            right=form.right,
            wrong=form.wrong,
            folder=form.folder and indexed_folder(archive, form.folder),
        )
        if form.misses is None or form.top or form.name:
            hits = ask(top=form.top)
        else:
            hits = _with_misses(ask, form.misses, form.wrong)
    if form.format == "csv":
        return service.written(lambda to: write_hits(to, hits), "hits.csv", "text/csv")
    if form.format == "zip":
        return zip_of(service, (hit.file for hit in hits if hit.match))
    return answer(hits)


def _with_misses(ask: Callable[..., list[Hit]], misses: int, wrong: list[int]) -> list[Hit]:
    """Every match, and so many near misses that were not called wrong."""
    hits = ask(top=FIRST_ASK)
    if len(hits) == FIRST_ASK and sum(not hit.match for hit in hits) < misses:
        hits = ask(top=sum(hit.match for hit in ask()) + misses or 1)
    hits = [hit for hit in hits if hit.mark not in wrong]
    return hits[: sum(hit.match for hit in hits) + misses]


@router.post("/detect", response_model=list[schemas.PageMarks])
def detect(
    service: Served,
    files: Files,
    min_score: Annotated[float | None, Form(ge=0, le=1)] = None,
    kind: OnlyKind = None,
) -> Response:
    """List the marks on each page."""
    with Uploads(files, service.scratch) as uploads:
        return _all_of(
            service, service.archive.detect(uploads.paths, min_score=min_score, kind=kind)
        )


@router.post("/identify", response_model=list[schemas.PageNames])
def identify(service: Served, files: Files, kind: OnlyKind = None) -> Response:
    """Name the enrolled marks on each page. An empty `found` means unknown."""
    with Uploads(files, service.scratch) as uploads, service.open() as archive:
        return _all_of(service, archive.identify(uploads.paths, kind=kind))


@router.post("/enroll", response_model=schemas.Enrolled)
def enroll(service: Served, form: Annotated[Enroll, File()]) -> Response:
    """Teach a name, or add examples to it."""
    with _queries(service, form, form.examples) as queries, service.open() as archive:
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
    require_demand(name, require)
    with Uploads(files, service.scratch) as uploads, service.open() as archive:
        return _all_of(
            service, archive.verify(uploads.paths, name, require=require or (), kind=kind)
        )

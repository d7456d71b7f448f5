"""The routes that show what the index holds. Files are only ever asked for by id."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from inkdex import Box
from inkdex.web.service import Id, Served, Service, answer, download, picture
from inkdex.web.sources import indexed_folder, still_indexed

router = APIRouter(tags=["Library"])
Limit = Annotated[int, Query(ge=1, le=1000)]
Side = Annotated[int, Query(ge=16, le=4000, description="Most pixels on the long side")]
SHOWN = 200  # of the files that failed, and of those that were passed over


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/status")
def status(service: Served, request: Request) -> Response:
    """What the index holds. `local` tells whether this client may name paths."""
    with service.open() as archive:  # every screen waits for this, so it waits for no search
        state = archive.status()
    more = {
        "failed": len(state.failures),
        "failures": [service.wording.failure(e.path, e.cause) for e in state.failures[:SHOWN]],
        "passed_over": len(state.passed_over_files),
        "passed_over_files": state.passed_over_files[:SHOWN],
        "local": service.access.is_local(request),
    }
    return answer(vars(state) | more)


@router.get("/folders")
def folders(service: Served) -> Response:
    return answer(service.archive.folders())


@router.get("/files")
def files(
    service: Served,
    folder: str | None = None,
    named: Annotated[str, Query(max_length=200, description="A part of the path")] = "",
    after: Id | None = None,
    limit: Limit = 100,
) -> Response:
    """Indexed files in the order of their paths. For more, pass the last id as `after`."""
    folder = folder and indexed_folder(service.archive, folder)
    return answer(list(islice(service.archive.files(folder, after=after, named=named), limit)))


def zip_of(service: Service, files: Iterable[int]) -> Response:
    usable = still_indexed(service.archive, files)
    write = partial(service.archive.export, usable)
    return service.zipped(write, "documents.zip", usable.failures)


@router.post("/files/export", response_class=Response)
def export(service: Served, files: Annotated[list[Id], Body(max_length=100_000)]) -> Response:
    """A ZIP of indexed files. One that is missing or changed is named in it, and left out."""
    return zip_of(service, files)


@router.get("/files/{file}")
def file(service: Served, file: Id) -> Response:
    return answer(service.archive.file(file))


@router.get("/files/{file}/original", response_class=Response)
def original(service: Served, file: Id) -> Response:
    with service.archive.original(file) as scan:
        return download(scan, service.archive.file(file).path.name)


@router.get("/files/{file}/pages/{page}")
def page(service: Served, file: Id, page: Id) -> Response:
    """A page's size and its clear marks."""
    pages = service.archive.file(file).pages
    return answer(vars(service.archive.page(file, page)) | {"pages": pages})


@router.get("/files/{file}/pages/{page}/image", response_class=Response)
def page_image(
    service: Served, file: Id, page: Id, side: Side = 2400, box: str | None = None
) -> Response:
    """The page, or the part of it in `box` (X,Y,W,H)."""
    with service.archive.original(file) as scan:
        return picture(
            service.archive.render(scan, page, side=side, box=Box.parse(box) if box else None)
        )


@router.post("/marks")
def marks(service: Served, marks: Annotated[list[Id], Body(max_length=10_000)]) -> Response:
    """Indexed marks, each with its name or a suggestion, and the decisions on it."""
    return answer(service.archive.named(marks))


@router.get("/marks/{mark}/picture", response_class=Response)
def mark_picture(service: Served, mark: Id) -> Response:
    return picture(service.archive.picture(mark))

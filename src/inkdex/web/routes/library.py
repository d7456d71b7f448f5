"""The routes that show what the index holds. Files are only ever asked for by id."""

from dataclasses import replace
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from inkdex import Box
from inkdex.web.service import Id, Served, answer, download, picture, written

router = APIRouter(tags=["Library"])
Limit = Annotated[int, Query(ge=1, le=1000)]
Side = Annotated[int, Query(ge=16, le=4000, description="Most pixels on the long side")]
FAILURES_SHOWN = 200


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/status")
def status(service: Served, request: Request) -> Response:
    """What the index holds. `local` tells whether this client may name paths."""
    with service.open() as archive:
        state = archive.status()
    more = {"failed": len(state.failures), "local": service.access.is_local(request)}
    return answer(vars(replace(state, failures=state.failures[:FAILURES_SHOWN])) | more)


@router.get("/folders")
def folders(service: Served) -> Response:
    return answer(service.archive.folders())


@router.get("/files")
def files(
    service: Served, folder: str | None = None, after: Id | None = None, limit: Limit = 100
) -> Response:
    """Indexed files in the order of their paths. For more, pass the last id as `after`."""
    return answer(list(islice(service.archive.files(folder, after=after), limit)))


@router.post("/files/export", response_class=Response)
def export(service: Served, files: Annotated[list[Id], Body(max_length=100_000)]) -> Response:
    """A ZIP of indexed files."""
    return written(lambda to: service.archive.export(files, to), "documents.zip", "application/zip")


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
    return answer(service.archive.page(file, page))


@router.get("/files/{file}/pages/{page}/image", response_class=Response)
def page_image(
    service: Served, file: Id, page: Id, side: Side = 2400, box: str | None = None
) -> Response:
    """The page, or the part of it in `box` (X,Y,W,H)."""
    with service.archive.original(file) as scan:
        return picture(
            service.archive.render(scan, page, side=side, box=Box.parse(box) if box else None)
        )


@router.get("/marks/{mark}/picture", response_class=Response)
def mark_picture(service: Served, mark: Id) -> Response:
    return picture(service.archive.picture(mark))

"""The routes that look after names. A name may hold any character, so it is never in the path."""

from itertools import islice

from fastapi import APIRouter, Response

from inkdex.web import schemas
from inkdex.web.routes.library import Limit
from inkdex.web.service import Id, Served, answer, picture

router = APIRouter(tags=["Names"])


@router.get("/names", response_model=list[schemas.Name])
def names(service: Served) -> Response:
    return answer(service.archive.names())


@router.patch("/names", status_code=204)
def rename(service: Served, name: str, to: str) -> None:
    service.archive.rename(name, to)


@router.delete("/names", status_code=204)
def remove(service: Served, name: str) -> None:
    service.archive.remove(name)


@router.get("/examples")
def examples(service: Served, name: str) -> Response:
    return answer(service.archive.examples(name))


@router.get("/examples/{example}/picture", response_class=Response)
def example_picture(service: Served, example: Id) -> Response:
    return picture(service.archive.example_picture(example))


@router.delete("/examples/{example}", status_code=204)
def remove_example(service: Served, example: Id) -> None:
    """A name goes with its last example, unless it has a printed name."""
    service.archive.remove_example(example)


@router.get("/review")
def review(service: Served, before: Id | None = None, limit: Limit = 60) -> Response:
    """Indexed marks that get no name, newest first. For more, pass the last mark as `before`."""
    with service.open() as archive:
        return answer(list(islice(archive.review(before=before), limit)))

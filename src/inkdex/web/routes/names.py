"""The routes that look after names. A name may hold any character, so it is never in the path."""

from itertools import islice

from fastapi import APIRouter, Response

from inkdex import Verdict
from inkdex.web import schemas
from inkdex.web.routes.library import Limit
from inkdex.web.service import Id, Served, answer, picture

router = APIRouter(tags=["Names"])


@router.get("/names", response_model=list[schemas.Name])
def names(service: Served, count: bool = False) -> Response:
    """`count` fills in each name's number of documents, which takes longer."""
    if not count:
        return answer(service.archive.names())
    with service.open() as archive:
        return answer(archive.names(count=True))


@router.patch("/names", status_code=204)
def rename(service: Served, name: str, to: str) -> None:
    service.archive.rename(name, to)


@router.get("/names/rivals", response_model=list[str])
def rivals(service: Served, name: str) -> Response:
    """The other names that have one of this name's marks."""
    return answer(service.archive.rivals(name))


@router.post("/names/merge", status_code=204)
def merge(service: Served, name: str, into: str) -> None:
    service.archive.merge(name, into)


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


@router.get("/example-documents")
def example_documents(service: Served, name: str) -> Response:
    """The whole documents that teach a name, each with the cues that were learned from it."""
    return answer(service.archive.example_documents(name))


@router.delete("/example-documents/{document}", status_code=204)
def remove_example_document(service: Served, document: Id) -> None:
    service.archive.remove_example_document(document)


@router.get("/review")
def review(service: Served, before: Id | None = None, limit: Limit = 60) -> Response:
    """Indexed marks that get no name, newest first. For more, pass the last mark as `before`."""
    with service.open() as archive:
        return answer(list(islice(archive.review(before=before), limit)))


@router.get("/review/count")
def count_unnamed(service: Served) -> int:
    """The number of marks that await review. It takes a look at every mark."""
    return service.counter.count_unnamed()


@router.get("/decisions")
def decisions(service: Served) -> Response:
    return answer(service.archive.decisions())


@router.put("/marks/{mark}/decisions", status_code=204)
def decide(service: Served, mark: Id, verdict: Verdict, name: str | None = None) -> None:
    """Store a decision on a mark. The verdicts right and wrong are about a name."""
    service.archive.decide(mark, verdict, name)


@router.delete("/marks/{mark}/decisions", status_code=204)
def remove_decisions(service: Served, mark: Id) -> None:
    service.archive.remove_decisions(mark)

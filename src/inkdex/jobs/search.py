"""Ranks an index's pages for a query."""

from collections.abc import Iterable, Sequence

from inkdex.errors import UsageError
from inkdex.jobs.queries import Query, read_example, read_query
from inkdex.marks import Kind, as_count
from inkdex.matching.feedback import Request
from inkdex.matching.index import Index
from inkdex.matching.ranking import Hit, pages_with_name, rank_pages
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.runtime.batches import Reader
from inkdex.store.vectors import Scope


def checked_request(
    top: int | None, scope: Scope, right: Iterable[object], wrong: Iterable[object]
) -> Request:
    """From a caller's arguments, which may have any type."""
    request = Request(
        None if top is None else as_count(top, "top"),
        scope,
        [as_count(mark, "The id of a mark") for mark in right],
        [as_count(mark, "The id of a mark") for mark in wrong],
    )
    if set(request.right) & set(request.wrong):
        raise UsageError("A hit cannot be both right and wrong.")
    return request


def read_marks(
    queries: Sequence[Query], method: Method, reader: Reader, kind: Kind | None
) -> list[list[QueryFeatures]]:
    """The examples of each mark to look for.

    Several queries are examples of one mark. A lone page is searched for each of its marks.
    """
    if not queries:
        raise UsageError("Give at least one query, or a name.")
    if len(queries) > 1:
        return [[read_example(query, method, reader, kind) for query in queries]]
    return [[features] for features in read_query(queries[0], method, reader, kind)]


def search(
    index: Index,
    queries: Sequence[Query],
    marks: Sequence[Sequence[QueryFeatures]],
    request: Request,
) -> list[Hit]:
    """`marks` is what `read_marks` made of the queries."""
    return rank_pages(index, " + ".join(query.label for query in queries), marks, request)


def search_name(index: Index, name: str, request: Request) -> list[Hit]:
    if request.right or request.wrong:
        raise UsageError(
            "A search by name takes no feedback. Store a decision on the mark instead."
        )
    index.names.id_of(name)
    return pages_with_name(index, index.names.all(name)[0].name, request.top, request.scope)

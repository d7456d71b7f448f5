"""Search hits as CSV."""

from collections.abc import Iterable

from inkdex.export.tables import write_csv
from inkdex.locations import PathLike
from inkdex.matching.ranking import Hit

PLACE = ("path", "page", "kind", "x", "y", "w", "h")
HEADER = ("query", "rank", *PLACE, "score", "match", "mark", "same_picture")


def write_hits(to: PathLike, hits: Iterable[Hit]) -> None:
    """Write a CSV file with a row for each hit."""
    write_csv(to, HEADER, map(_cells, hits))


def _cells(hit: Hit) -> tuple[object, ...]:
    place = hit.path, hit.page, hit.kind, *hit.box
    copy = hit.same_picture and hit.same_picture.path
    return hit.query, hit.rank, *place, hit.score, hit.match, hit.mark, copy

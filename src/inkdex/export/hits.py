"""Search hits as CSV."""

from collections.abc import Iterable

from inkdex.export.tables import write_csv
from inkdex.locations import PathLike
from inkdex.matching.ranking import Hit

HEADER = ("query", "rank", "path", "page", "kind", "x", "y", "w", "h", "score", "match", "mark")


def write_hits(to: PathLike, hits: Iterable[Hit]) -> None:
    """Write a CSV file with a row for each hit."""
    rows = (
        (h.query, h.rank, h.path, h.page, h.kind, *h.box, h.score, h.match, h.mark) for h in hits
    )
    write_csv(to, HEADER, rows)

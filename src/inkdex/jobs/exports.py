"""Results as JSON, and hits as CSV."""

import json
import os
from collections.abc import Iterable

from inkdex.export.tables import write_csv as write_csv
from inkdex.export.zips import Zip as Zip
from inkdex.jobs.search import Hit
from inkdex.locations import PathLike
from inkdex.marks import Box

HIT_COLUMNS = (
    "query",
    "rank",
    "path",
    "page",
    "kind",
    "x",
    "y",
    "w",
    "h",
    "score",
    "match",
    "mark",
)


def to_json(result: object) -> str:
    """Any result of inkdex, or lists and dicts of them, as one line of ASCII."""
    return json.dumps(result, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Box):
        return list(value)
    return {key: field for key, field in vars(value).items() if not key.startswith("_")}


def write_hits(to: PathLike, hits: Iterable[Hit]) -> None:
    """As CSV."""
    rows = (
        (h.query, h.rank, h.path, h.page, h.kind, *h.box, h.score, h.match, h.mark) for h in hits
    )
    write_csv(to, HIT_COLUMNS, rows)

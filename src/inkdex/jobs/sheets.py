"""Contact sheets from the pictures that an index keeps, so the scans may be offline."""

import itertools
from collections.abc import Iterable, Sequence

from PIL import Image

from inkdex.errors import UsageError
from inkdex.jobs.discover import Group
from inkdex.jobs.drawings import COLUMNS, MATCH, MOST_TILES, NEUTRAL, Section, Tile, contact_sheet
from inkdex.jobs.search import Hit
from inkdex.jobs.workspace import Workspace
from inkdex.pixels import Gray, from_png


def picture(space: Workspace, mark: int) -> Gray:
    png = space.catalogue.png(mark)
    if png is None:
        raise UsageError(f"The index has no mark {mark}.")
    return from_png(png)


def sheet(space: Workspace, results: Sequence[Hit | Group]) -> Image.Image:
    hits = [result for result in results if isinstance(result, Hit)]
    groups = [result for result in results if isinstance(result, Group)]
    return contact_sheet(
        _hits(space, hits) + _groups(space, groups) or [Section("Nothing was found.", [])]
    )


def _hits(space: Workspace, hits: Iterable[Hit]) -> list[Section]:
    """A section for each query, with its matches in green and its near misses in gray."""
    sections = []
    for query, group in itertools.groupby(hits, lambda hit: hit.query):
        found = list(group)
        matches = sum(hit.match for hit in found)
        title = f"{query}: {matches or 'no'} matching page{'s' * (matches != 1)}"
        sections.append(Section(title, [_tile(space, hit) for hit in found[: MOST_TILES + 1]]))
    return sections


def _tile(space: Workspace, hit: Hit) -> Tile:
    detail = f"{'match' if hit.match else 'near miss'}, {hit.score:.2f}, page {hit.page}"
    return Tile(picture(space, hit.mark), hit.path.name, detail, MATCH if hit.match else NEUTRAL)


def _groups(space: Workspace, groups: Iterable[Group]) -> list[Section]:
    """A row for each group, with its most typical marks."""
    sections = []
    for group in itertools.islice(groups, MOST_TILES):
        tiles = [
            Tile(picture(space, m.id), m.path.name, f"page {m.page}") for m in group.marks[:COLUMNS]
        ]
        sections.append(
            Section(f"Group {group.number}: {group.kind} on {group.pages} pages", tiles)
        )
    return sections

"""Contact sheets, where possible from the pictures that an index keeps."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from inkdex.errors import NotFoundError, UnreadableError
from inkdex.export.drawings import (
    COLUMNS,
    MATCH,
    MOST_TILES,
    NEUTRAL,
    Section,
    Tile,
    contact_sheet,
    draw_spots,
)
from inkdex.jobs.discover import Group
from inkdex.jobs.search import Hit
from inkdex.jobs.workspace import Workspace
from inkdex.pixels import Gray, Pixels, from_png
from inkdex.reading.documents import read_page


def picture(space: Workspace, mark: int) -> Gray:
    png = space.lookup.png(mark)
    if png is None:
        raise NotFoundError(f"The index has no mark {mark}.")
    return from_png(png)


def picture_of_hit(space: Workspace, hit: Hit) -> Pixels:
    """The stored picture, or the page itself with the matched points and the outline."""
    if hit._sighting is None:
        return picture(space, hit.mark or 0)
    try:
        page = read_page(hit.path, hit.page, space.reader.passwords, draft=False)
    except UnreadableError:
        return np.full((8, 8), 230, np.uint8)  # keypoints keep no picture of an offline scan
    return draw_spots(page.image, hit._sighting.points.frame, hit._sighting.spots)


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
    return Tile(picture_of_hit(space, hit), hit.path.name, detail, MATCH if hit.match else NEUTRAL)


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

"""Contact sheets, where possible from the pictures that an index keeps."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from inkdex.errors import UnreadableError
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
from inkdex.matching.clustering import Group
from inkdex.matching.index import Index
from inkdex.matching.ranking import Hit
from inkdex.pixels import Pixels
from inkdex.reading.documents import read_page


def picture_of_hit(index: Index, hit: Hit) -> Pixels:
    """The stored picture, or the page itself with the matched points and the outline."""
    if hit.keypoints is None:
        return index.lookup.picture(hit.mark or 0)
    try:
        page = read_page(hit.path, hit.page, index.reader.passwords, draft=False)
    except UnreadableError:
        return np.full((8, 8), 230, np.uint8)  # keypoints keep no picture of an offline scan
    return draw_spots(page.image, hit.keypoints.frame, hit.keypoints.spots)


def sheet(index: Index, results: Sequence[Hit | Group]) -> Image.Image:
    hits = [result for result in results if isinstance(result, Hit)]
    groups = [result for result in results if isinstance(result, Group)]
    return contact_sheet(
        _hits(index, hits) + _groups(index, groups) or [Section("Nothing was found.", [])]
    )


def _hits(index: Index, hits: Iterable[Hit]) -> list[Section]:
    """A section for each query, with its matches in green and its near misses in gray."""
    sections = []
    for query, group in itertools.groupby(hits, lambda hit: hit.query):
        found = list(group)
        matches = sum(hit.match for hit in found)
        title = f"{query}: {matches or 'no'} matching page{'s' * (matches != 1)}"
        sections.append(Section(title, [_tile(index, hit) for hit in found[: MOST_TILES + 1]]))
    return sections


def _tile(index: Index, hit: Hit) -> Tile:
    detail = f"{'match' if hit.match else 'near miss'}, {hit.score:.2f}, page {hit.page}"
    return Tile(picture_of_hit(index, hit), hit.path.name, detail, MATCH if hit.match else NEUTRAL)


def _groups(index: Index, groups: Iterable[Group]) -> list[Section]:
    """A row for each group, with its most typical marks."""
    sections = []
    for group in itertools.islice(groups, MOST_TILES):
        tiles = [
            Tile(index.lookup.picture(m.id), m.path.name, f"page {m.page}")
            for m in group.marks[:COLUMNS]
        ]
        sections.append(
            Section(f"Group {group.number}: {group.kind} on {group.pages} pages", tiles)
        )
    return sections

"""A layer's keypoints, and one approximate index over them that shortlists pages."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkdex.locations import locate
from inkdex.pixels import Floats
from inkdex.store.caches import Cache, Recipe, search
from inkdex.store.database import Database
from inkdex.store.layers import Layer
from inkdex.store.records import Place

FEW_PAGES = 24  # up to so many, looking at each is quicker than a shortlist
LEAST_VOTE = 0.03  # squared distance; it lets neighbours vote that tie, as copies of a page do
CELLS_VISITED = 8
TRAINING_PAGES, TRAINING_ROWS = 256, 25_000
BATCH = 16  # pages
LABEL_BASE = 1 << 16  # a label is a page's id times this, plus its number of keypoints


@dataclass(frozen=True)
class StoredPoints:
    place: Place
    blob: bytes


class KeypointIndex:
    """`descriptors` decodes a stored blob into unit rows."""

    def __init__(
        self, database: Database, layer: Layer, descriptors: Callable[[bytes], Floats]
    ) -> None:
        self._db, self._layer, self._descriptors = database, layer, descriptors
        recipe = Recipe(
            "keypoints", "points", FEW_PAGES, BATCH, TRAINING_PAGES, self._decode, _trained
        )
        self._cache = Cache(database, layer, recipe)

    def __bool__(self) -> bool:
        return bool(self._cache.count(at_most=1))

    def tend(self, changed: bool) -> None:
        self._cache.tend(changed)

    def shortlist(self, queries: Floats, neighbours: int) -> list[int]:
        """Ids, likeliest first. Each keypoint votes for the pages of its nearest neighbours."""
        if not self._cache.is_needed():
            query = "SELECT id FROM keypoints WHERE layer = ? ORDER BY id"
            return [page for (page,) in self._db.rows(query, self._layer.id)]
        distances, labels = search(self._cache.current(), queries, neighbours)
        found = labels >= 0
        distances[~found] = 0
        furthest = np.maximum(distances.max(axis=1), distances[:, 0] + LEAST_VOTE)
        weights = (furthest[:, None] - distances)[found]
        pages, which = np.unique(labels[found], return_inverse=True)
        once = np.unique(which + len(pages) * np.nonzero(found)[0], return_index=True)[1]
        votes = np.bincount(which[once], weights[once], len(pages)) / (pages % LABEL_BASE) ** 0.25
        best = np.argsort(-votes, kind="stable")[: np.count_nonzero(votes)]
        return [*map(int, pages[best] // LABEL_BASE)]

    def fetch(self, ids: Iterable[int]) -> list[StoredPoints]:
        rows = self._db.rows(
            "SELECT points, file, files.path, number, width, height"
            " FROM json_each(?) CROSS JOIN keypoints ON keypoints.id = value"
            " JOIN pages ON pages.id = page JOIN files ON files.id = file",
            json.dumps(list(ids)),
        )
        return [
            StoredPoints(Place(file, locate(raw), number, (width, height)), blob)
            for blob, file, raw, number, width, height in rows
        ]

    def _decode(self, ids: Sequence[int], blobs: Sequence[bytes]) -> tuple[Floats, Floats]:
        rows = [self._descriptors(blob) for blob in blobs]
        counts = np.array([*map(len, rows)])
        return np.vstack(rows), np.repeat(
            np.array(ids) * LABEL_BASE + counts.clip(1, LABEL_BASE - 1), counts
        )


def _trained(sample: Floats, rows: int) -> Any:
    import faiss

    cells = min(int(rows**0.5), len(sample))
    index: Any = faiss.index_factory(sample.shape[1], f"IVF{cells},PQ32x4fs")
    index.cp.niter = 6
    index.cp.min_points_per_centroid = index.pq.cp.min_points_per_centroid = 1
    index.train(np.random.default_rng(0).permutation(sample)[: max(TRAINING_ROWS, 20 * cells)])
    index.nprobe = CELLS_VISITED
    return index

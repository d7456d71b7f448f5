"""A layer's keypoints, and one approximate index over them that shortlists pages."""

import hashlib
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np

from inkdex.pixels import Floats
from inkdex.store.catalogue import Layer, Place
from inkdex.store.database import Database

FEW_PAGES = 24  # up to so many, looking at each is quicker than a shortlist
NEIGHBOURS = 64  # of each query keypoint, which may recur on many pages
CELLS_VISITED = 8
TRAINING_ROWS = 25_000
BATCH = 64  # pages decoded at a time


@dataclass(frozen=True)
class StoredPoints:
    id: int
    place: Place
    blob: bytes


class KeypointIndex:
    """`descriptors` decodes a stored blob into unit rows."""

    def __init__(
        self, database: Database, layer: Layer, descriptors: Callable[[bytes], Floats]
    ) -> None:
        self.revision = database.revision()
        self._db, self._layer, self._descriptors = database, layer, descriptors
        query = "SELECT id, length(points) FROM keypoints WHERE layer = ? ORDER BY id"
        self._ids, self._sizes = np.array(database.rows(query, layer.id), np.int64).reshape(-1, 2).T

    def __len__(self) -> int:
        return len(self._ids)

    def shortlist(self, queries: Floats) -> list[int]:
        """Ids, likeliest first. Each keypoint votes once for a page, by how near it is."""
        if len(self) <= FEW_PAGES:
            return [*map(int, self._ids)]
        distances, pages = self._index.search(queries, NEIGHBOURS)
        distances[pages < 0] = 0
        weights = (distances.max(axis=1, keepdims=True) - distances)[pages >= 0]
        once = np.unique(
            (pages + len(self) * np.arange(len(pages))[:, None])[pages >= 0], return_index=True
        )[1]
        votes = np.bincount(pages[pages >= 0][once], weights[once], len(self)) / self._sizes**0.25
        return [*map(int, self._ids[np.argsort(-votes, kind="stable")[: np.count_nonzero(votes)]])]

    def fetch(self, ids: Iterable[int]) -> list[StoredPoints]:
        rows = self._db.rows(
            "SELECT keypoints.id, points, files.path, number, width, height"
            " FROM json_each(?) JOIN keypoints ON keypoints.id = value"
            " JOIN pages ON pages.id = page JOIN files ON files.id = file",
            json.dumps(list(ids)),
        )
        return [StoredPoints(id_, Place.from_row(*place), blob) for id_, blob, *place in rows]

    @cached_property
    def _index(self) -> Any:
        """From the cache file, whose name says which rows it holds, or else built and cached."""
        import faiss

        stem, folder = f"keypoints-{self._layer.id}-", self._db.folder
        digest = hashlib.sha256(self._ids.tobytes() + self._sizes.tobytes()).hexdigest()
        file = folder / f"{stem}{digest[:16]}.faiss"
        try:
            index: Any = faiss.deserialize_index(np.fromfile(file, np.uint8))
        except (OSError, RuntimeError, MemoryError):
            index, draft = self._build(), folder / f"{stem}{uuid4().hex}.part"
            with suppress(OSError):  # a read-only index is searched all the same
                for stale in folder.glob(f"{stem}*"):
                    stale.unlink()
                draft.touch(0o600)
                faiss.serialize_index(index).tofile(draft)
                draft.replace(file)
        index.nprobe = CELLS_VISITED
        return index

    def _build(self) -> Any:
        import faiss

        rng = np.random.default_rng(0)
        sampled = self.fetch(rng.permutation(self._ids)[: 4 * BATCH].tolist())
        sample = np.vstack([self._descriptors(stored.blob) for stored in sampled])
        cells = int(np.sqrt(len(sample) * len(self) / len(sampled)))
        index: Any = faiss.index_factory(sample.shape[1], f"IVF{cells},PQ32x4fs")
        index.cp.niter, index.cp.min_points_per_centroid, index.pq.cp.min_points_per_centroid = (
            6,
            1,
            1,
        )
        index.train(sample[rng.permutation(len(sample))[: max(TRAINING_ROWS, 20 * cells)]])
        for start in range(0, len(self), BATCH):
            if batch := self.fetch(self._ids[start : start + BATCH].tolist()):
                rows = [self._descriptors(stored.blob) for stored in batch]
                positions = np.searchsorted(self._ids, [stored.id for stored in batch])
                index.add_with_ids(np.vstack(rows), np.repeat(positions, [*map(len, rows)]))
        return index

"""A layer's vectors, ready to be searched."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkdex.marks import KINDS, Kind
from inkdex.pixels import Floats
from inkdex.store.catalogue import Layer
from inkdex.store.database import Database, unpack

CELLS_VISITED = 8  # of about the square root of the number of vectors


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Vectors, and for each its mark's id, page id, kind number and detection score."""

    rows: Floats
    marks: Floats
    pages: Floats
    kinds: Floats
    scores: Floats

    def __getitem__(self, which: Floats) -> "Shortlist":
        return Shortlist(*(column[which] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.rows)


class VectorIndex:
    def __init__(self, database: Database, layer: Layer, width: int) -> None:
        self.revision = database.revision()
        query = "SELECT vectors, id, page, kind, score FROM marks WHERE layer = ? ORDER BY id"
        blobs, marks, pages, kinds, scores = (
            list(zip(*database.rows(query, layer.id), strict=True)) or [()] * 5
        )
        rows, owners = unpack(blobs, width)
        columns = (marks, pages, [KINDS.index(kind) for kind in kinds], scores)
        self._all = Shortlist(rows, *(np.array(column)[owners] for column in columns))

    def nearest(
        self, likeness: Callable[[Floats], Floats], count: int, kind: Kind | None
    ) -> Shortlist:
        """The `count` vectors that `likeness` rates highest."""
        similarity = likeness(self._all.rows)
        allowed = np.flatnonzero(self._of_kind(kind))
        if count < len(allowed):
            allowed = np.sort(allowed[np.argpartition(-similarity[allowed], count)[:count]])
        return self._all[allowed]

    def of_mark(self, mark: int) -> Floats:
        """No rows if there is no such mark."""
        return self._all.rows[slice(*np.searchsorted(self._all.marks, [mark, mark + 1]))]

    def typical(self, min_score: float, kind: Kind | None) -> Shortlist:
        """The first vector of each mark."""
        first = np.diff(self._all.marks, prepend=0) != 0
        return self._all[first & (self._all.scores >= min_score) & self._of_kind(kind)]

    def _of_kind(self, kind: Kind | None) -> Floats:
        return np.isin(self._all.kinds, [KINDS.index(k) for k in KINDS if kind in (None, k)])


def neighbours(rows: Floats, queries: Floats, count: int) -> Floats:
    """For each query, the positions of about its nearest rows, padded with -1.

    The rows are sorted into cells, and a query visits only the nearest few.
    """
    import faiss

    width, cells = rows.shape[1], max(1, min(int(len(rows) ** 0.5), len(rows) // 40))
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, cells)
    index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, 64
    index.train(rows)
    index.add(rows)
    index.nprobe = CELLS_VISITED
    return np.asarray(index.search(queries, count)[1])

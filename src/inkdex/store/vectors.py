"""A layer's vectors: scanned exactly while they are few, and shortlisted by FAISS after that."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdex.locations import Location, is_below, span
from inkdex.marks import KINDS, Kind
from inkdex.pixels import Floats
from inkdex.store.caches import Cache, Recipe, search
from inkdex.store.database import Database, unpack
from inkdex.store.layers import Layer

FEW_MARKS = 20_000  # up to so many, loading them all is quicker than loading FAISS
BATCH = 4096  # marks read at a time
TRAINING_MARKS = 40_000
MOST_CELLS = 1024
VISITED = 0.25  # share of the cells; a weak hit can lie far from the query's own cell
CELLS_FOR_NEIGHBOURS = 8  # far fewer than for a search, as every mark asks
MOST_VIEWS = 5  # vectors of one stored mark
COLUMNS = "SELECT marks.id, page, kind, score, vectors"
MARKS = "described_marks AS marks"
IN_FOLDER = " JOIN pages ON pages.id = page JOIN files ON files.id = file"
Integers = NDArray[np.int64]
Mask = NDArray[np.bool]


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Vectors, and for each its mark's id, page id, kind number and detection score."""

    rows: Floats
    marks: Integers
    pages: Integers
    kinds: Integers
    scores: Floats

    def __getitem__(self, which: Integers | Mask) -> "Shortlist":
        return Shortlist(*(column[which] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.rows)

    def typical(self) -> "Shortlist":
        """The first row of each mark."""
        return self[np.sort(np.unique(self.marks, return_index=True)[1])]

    def by_mark(self) -> dict[int, Floats]:
        """Each mark's rows, which must be adjacent."""
        starts = np.flatnonzero(np.diff(self.marks, prepend=0))
        return dict(zip(self.marks[starts].tolist(), np.split(self.rows, starts)[1:], strict=True))

    @classmethod
    def joined(cls, parts: Iterable["Shortlist"]) -> "Shortlist":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Scope:
    """The part of an index that is searched."""

    kind: Kind | None = None
    folders: Sequence[Location] = ()
    """None of which lies in another. Empty means everywhere."""

    def holds(self, path: Location) -> bool:
        return not self.folders or any(is_below(path, folder) for folder in self.folders)


class VectorIndex:
    def __init__(self, database: Database, layer: Layer, width: int) -> None:
        self._db, self._layer, self._width = database, layer, width
        recipe = Recipe(
            "described_marks",
            "vectors",
            FEW_MARKS,
            BATCH,
            TRAINING_MARKS,
            self._decode,
            _trained,
            by="model",
        )
        self._cache = Cache(database, layer, recipe)
        self._revision: tuple[int, ...] | None = None
        self._all: Shortlist | None = None
        self._room = np.empty((0, width), np.float32)
        self._codes: Any = None

    def tend(self, changed: bool) -> None:
        self._cache.tend(changed)
        self._revision = None

    def _refresh(self) -> None:
        if (revision := self._db.revision()) == self._revision:
            return
        if self._cache.is_needed():
            self._all = self._codes = None
            self._codes = self._cache.current()
        else:
            self._codes = None
            intact = self._all is not None and self._all_exist(self._all.marks)
            self._append(self._all if self._all and intact else self._shortlist([]))
        self._revision = revision

    def _all_exist(self, marks: Integers) -> bool:
        query = "SELECT count(*) FROM vectors WHERE model = ? AND mark <= ?"
        there = self._db.value(query, self._layer.model, int(marks.max(initial=0)))
        return bool(there == np.count_nonzero(np.diff(marks, prepend=0)))

    def _append(self, known: Shortlist) -> None:
        """Add the newer marks in spare room: copying all for each new file would bloat a server."""
        new = list(self.batches(after=int(known.marks.max(initial=0))))
        end = len(known) + sum(map(len, new))
        if end > len(self._room):
            self._room = np.empty((2 * end, self._width), np.float32)
            self._room[: len(known)] = known.rows
        if new:
            np.concatenate([part.rows for part in new], out=self._room[len(known) : end])
        labels = Shortlist.joined(replace(part, rows=part.rows[:, :0]) for part in (known, *new))
        self._all = replace(labels, rows=self._room[:end])

    def __len__(self) -> int:
        """About the number of vectors."""
        self._refresh()
        return len(self._all) if self._all is not None else int(self._codes.ntotal)

    def nearest(
        self, views: Floats, likeness: Callable[[Floats], Floats], count: int, scope: Scope
    ) -> Shortlist:
        """The `count` vectors near `views` that `likeness` rates highest, or all that there are."""
        self._refresh()
        if scope.folders and (few := self._few_below(scope.folders)) is not None:
            return _best(self.of_marks(few), likeness, count, scope.kind)
        if self._all is not None:
            return _best(self._all, likeness, count, scope.kind)
        depth = count
        while True:
            marks, more = self._likely(views, depth)
            found = _best(self.of_marks(marks, scope), likeness, count, scope.kind)
            if len(found) == count or not more:
                return found
            depth *= 4

    def _likely(self, views: Floats, depth: int) -> tuple[list[int], bool]:
        """The nearest marks by their product codes, and whether the visited cells hold more."""
        distances, marks = search(self._codes, views, depth)
        distances -= (views**2).sum(axis=1, keepdims=True)  # so that views of any length compare
        found = marks[marks >= 0][np.argsort(distances[marks >= 0])]
        best = found[np.sort(np.unique(found, return_index=True)[1])]
        return best[:depth].tolist(), bool(marks[:, -1].max() >= 0 or len(best) > depth)

    def _few_below(self, folders: Sequence[Location]) -> list[int] | None:
        """The marks in some folders, unless they are too many to scan."""
        marks: list[int] = []
        for folder in folders:
            marks += self._db.column(
                "SELECT marks.id FROM files CROSS JOIN pages ON file = files.id"
                " CROSS JOIN marks ON page = pages.id WHERE path >= ? AND path < ? AND +layer = ?"
                " LIMIT ?",
                *(*span(folder), self._layer.id, FEW_MARKS + 1 - len(marks)),
            )
        return marks if len(marks) <= FEW_MARKS else None

    def of_marks(self, marks: Iterable[int], scope: Scope | None = None) -> Shortlist:
        """In the order of their ids. A mark that does not exist has no rows."""
        query = f"{COLUMNS} FROM json_each(?) CROSS JOIN {MARKS} ON marks.id = value"
        values = [json.dumps(sorted(marks)), self._layer.model, scope and scope.kind]
        wanted = " WHERE model = ? AND coalesce(kind = ?, 1)"
        if not (scope and scope.folders):
            return self._shortlist(self._db.rows(query + wanted, *values))
        query += f"{IN_FOLDER}{wanted} AND files.path >= ? AND files.path < ?"
        rows = (self._db.rows(query, *values, *span(folder)) for folder in scope.folders)
        return self._shortlist(sorted(chain.from_iterable(rows)))

    def neighbours(self, marks: Shortlist) -> Integers:
        """For each row, the id of about the nearest other mark. Without one, it is -1."""
        import faiss

        self._refresh()
        if self._all is not None:
            positions = faiss.knn(marks.rows, self._all.rows, MOST_VIEWS + 1)[1]
            near = np.append(self._all.marks, -1)[positions]
        else:
            usual, self._codes.nprobe = self._codes.nprobe, CELLS_FOR_NEIGHBOURS
            try:
                near = search(self._codes, marks.rows, MOST_VIEWS + 1)[1]
            finally:
                self._codes.nprobe = usual
        return np.asarray(near[np.arange(len(near)), (near != marks.marks[:, None]).argmax(axis=1)])

    def newest(self, min_score: float, before: int, count: int) -> Shortlist:
        query = f"{COLUMNS} FROM {MARKS} WHERE model = ? AND id < ? AND score >= ?"
        query += " ORDER BY id DESC LIMIT ?"
        return self._shortlist(self._db.rows(query, self._layer.model, before, min_score, count))

    def batches(self, after: int = 0, min_score: float = 0) -> Iterator[Shortlist]:
        query = f"{COLUMNS} FROM {MARKS} WHERE model = ?2 AND id > ?1 AND score >= ?3"
        query += " ORDER BY id LIMIT ?4"
        batches = self._db.batches(query, self._layer.model, min_score, BATCH, after=after)
        return map(self._shortlist, batches)

    def _shortlist(self, records: Sequence[Any]) -> Shortlist:
        marks, pages, kinds, scores, blobs = list(zip(*records, strict=True)) or [()] * 5
        rows, owners = unpack(blobs, self._width)
        numbers = np.array([marks, pages, [*map(KINDS.index, kinds)]], np.int64)[:, owners]
        return Shortlist(rows, numbers[0], numbers[1], numbers[2], np.array(scores)[owners])

    def _decode(self, ids: Sequence[int], blobs: Sequence[bytes]) -> tuple[Floats, Integers]:
        rows, owners = unpack(blobs, self._width)
        return rows, np.array(ids)[owners]


def _best(
    among: Shortlist, likeness: Callable[[Floats], Floats], count: int, kind: Kind | None
) -> Shortlist:
    allowed = np.flatnonzero(among.kinds == KINDS.index(kind)) if kind else np.arange(len(among))
    if count < len(allowed):
        allowed = np.sort(allowed[np.argpartition(-likeness(among.rows)[allowed], count)[:count]])
    return among[allowed]


def _trained(sample: Floats, rows: int) -> Any:
    """An inverted file of product codes: 4 bits for two numbers, or for one of a short vector."""
    import faiss

    width, cells = sample.shape[1], min(MOST_CELLS, int(rows**0.5))
    parts = width // 2 if width > 64 and width % 2 == 0 else width
    index: Any = faiss.index_factory(width, f"IVF{cells},PQ{parts}x4fs")
    index.cp.niter = 8
    index.cp.min_points_per_centroid = index.pq.cp.min_points_per_centroid = 1
    index.train(sample)
    index.nprobe = max(min(cells, 128), int(VISITED * cells))
    return index

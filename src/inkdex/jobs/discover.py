"""Groups the marks that recur in an index."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkdex.errors import UsageError
from inkdex.jobs.identify import VectorNamer
from inkdex.jobs.workspace import Workspace
from inkdex.marks import KINDS, Kind, Mark
from inkdex.methods.interface import Probe, Similarity
from inkdex.pixels import Floats, from_png
from inkdex.store.records import StoredMark
from inkdex.store.vectors import Shortlist, neighbours

NEIGHBOURS = 16  # looked up for each mark or group
CLEAR_ENOUGH = 0.6  # share of the method's sure score; recurring makes a doubtful mark likelier
SAMPLE = 40_000  # marks that are clustered at most; a larger index adds the rest to their groups
EXAMPLES = 5  # marks of a group that are enrolled
GOLDEN = 0.6180339887  # its multiples spread evenly between 0 and 1
TURNED = 300  # groups, and as many of stamps, that are tried at other turns
TURNED_MARGIN = 0.05  # similarity; the best of many turns flatters a stranger


@dataclass(frozen=True)
class Group:
    number: int
    """From 1, largest first."""
    kind: Kind
    pages: int
    marks: list[StoredMark]
    """The most typical first."""
    name: str | None = None
    """What `identify` calls its most typical mark."""


class _Clusters:
    """Compared by their mean vectors. Where similarity is a product, that is average linkage."""

    def __init__(self, rows: Floats, limits: Floats, similarity: Similarity) -> None:
        self.similarity = similarity
        self._sums, self._limits = rows.copy(), limits.copy()
        self.members = {row: [row] for row in range(len(rows))}
        self.home = np.arange(len(rows))

    def means(self) -> tuple[Floats, Floats]:
        """The clusters' numbers, and their mean vectors."""
        numbers = np.array(list(self.members))
        return numbers, np.array([self.mean(number) for number in numbers], np.float32)

    def mean(self, cluster: int) -> Floats:
        return np.asarray(self._sums[cluster] / len(self.members[cluster]))

    def limit(self, a: int, b: int) -> float:
        return float(self._limits[a] + self._limits[b]) / (
            len(self.members[a]) + len(self.members[b])
        )

    def join(self, a: int, b: int) -> None:
        if len(self.members[a]) < len(self.members[b]):
            a, b = b, a
        self.home[self.members[b]] = a
        self.members[a] += self.members.pop(b)
        self._sums[a] += self._sums[b]
        self._limits[a] += self._limits[b]

    def most_typical(self, cluster: int, rows: Floats) -> list[int]:
        members = np.array(self.members[cluster])
        return list(
            members[
                np.argsort(
                    -self.similarity(self.mean(cluster)[None], rows[members])[0], kind="stable"
                )
            ]
        )


def discover(space: Workspace, kind: Kind | None, min_pages: int) -> list[Group]:
    method, share = space.method, min(1, SAMPLE / max(1, space.vectors.count()))
    if not (parts := [*_typical(space, share, sampled=True)]):
        return []
    marks = Shortlist.joined(parts)
    limits = np.array([method.thresholds[KINDS[k]].group for k in marks.kinds])
    clusters = _Clusters(marks.rows, limits, space.describer.similarity)
    while _join_neighbours(clusters, float(limits.min())):
        pass
    _join_turned(space, clusters, marks)
    later = _later_members(space, clusters, share) if share < 1 else {}
    found = []
    for cluster, members in clusters.members.items():
        ids, pages = later.get(cluster, ([], []))
        if (count := len({*marks.pages[members].tolist(), *pages})) >= min_pages:
            usual = KINDS[np.bincount(marks.kinds[members]).argmax()]
            typical = marks.marks[clusters.most_typical(cluster, marks.rows)].tolist()
            found.append((count, usual, typical + ids))
    found.sort(key=lambda group: (-group[0], min(group[2])))
    namer = VectorNamer(space, None)
    return [
        _group(space, namer, number, *group)
        for number, group in enumerate(found, 1)
        if kind in (None, group[1])
    ]


def _typical(space: Workspace, share: float, sampled: bool) -> Iterator[Shortlist]:
    """The clear marks that a fixed draw of `share` takes, or those that it leaves."""
    for batch in space.vectors.typical(CLEAR_ENOUGH * space.method.sure):
        drawn = batch.marks * GOLDEN % 1 < share
        if (wanted := drawn == sampled).any():
            yield batch[wanted]


def _later_members(
    space: Workspace, clusters: _Clusters, share: float
) -> dict[int, tuple[list[int], list[int]]]:
    """For each group in the sample, the ids and pages of the other marks that belong to it."""
    warnings.warn(
        f"The index is large, so groups start from one mark in {1 / share:,.0f}."
        f" A mark on fewer than {5 / share:,.0f} pages may get no group.",
        stacklevel=4,
    )
    numbers = [number for number, members in clusters.members.items() if len(members) > 1]
    means = np.array([clusters.mean(number) for number in numbers], np.float32)
    limits = np.array([clusters.limit(number, number) for number in numbers], np.float32)
    later: dict[int, tuple[list[int], list[int]]] = {number: ([], []) for number in numbers}
    for batch in _typical(space, share, sampled=False) if numbers else ():
        alike = clusters.similarity(batch.rows, means)
        best = alike.argmax(axis=1)
        for row in np.flatnonzero(alike[np.arange(len(best)), best] >= limits[best]):
            ids, pages = later[numbers[best[row]]]
            ids.append(int(batch.marks[row]))
            pages.append(int(batch.pages[row]))
    return later


def _group(
    space: Workspace, namer: VectorNamer, number: int, pages: int, kind: Kind, ids: list[int]
) -> Group:
    stored = space.lookup.marks(ids)
    marks, name = [stored[i] for i in ids if i in stored], None
    if marks and len(vectors := space.vectors.of_marks([marks[0].id]).rows):
        likeliest, sure = namer.opinion(Mark(kind, marks[0].box, 1), vectors)
        name = likeliest if sure else None
    return Group(number, kind, pages, marks, name)


def _likeliest_first(
    similarity: Similarity, rows: Floats, queries: Floats, least: float
) -> Iterator[tuple[int, int, float]]:
    """Pairs of a query and a row near it, with their similarity."""
    positions = neighbours(rows, queries, NEIGHBOURS)
    alike = np.array(
        [
            similarity(query[None], rows[near])[0]
            for query, near in zip(queries, positions, strict=True)
        ]
    )
    asked, places = np.nonzero((alike >= least) & (positions >= 0))
    for n in np.argsort(-alike[asked, places], kind="stable"):
        yield asked[n], positions[asked[n], places[n]], alike[asked[n], places[n]]


def _join_neighbours(clusters: _Clusters, least: float) -> bool:
    """One round. Later rounds join the fragments of a group that is larger than NEIGHBOURS."""
    numbers, means = clusters.means()
    for one, other, _ in _likeliest_first(clusters.similarity, means, means, least):
        a, b = clusters.home[numbers[one]], clusters.home[numbers[other]]
        if a != b and clusters.similarity(
            clusters.mean(a)[None], clusters.mean(b)[None]
        ) >= clusters.limit(a, b):
            clusters.join(a, b)
    return len(clusters.members) < len(numbers)


def _join_turned(space: Workspace, clusters: _Clusters, marks: Shortlist) -> None:
    """Join a group with its turned copies, by asking for its most typical mark as a query.

    That costs far more than a look-up, so it is done for the largest groups, and for the largest
    of stamps, down to lone ones.
    """
    numbers, means = clusters.means()
    by_size = sorted(numbers, key=lambda n: -len(clusters.members[n]))
    groups = [n for n in by_size if len(clusters.members[n]) > 1]
    stamps = [n for n in by_size if KINDS[marks.kinds[n]] == "stamp"]
    askers = dict.fromkeys(groups[:TURNED] + stamps[:TURNED])
    probes = {
        n: probe
        for n in askers
        if (probe := _probe(space, marks.marks[clusters.most_typical(n, marks.rows)[0]]))
    }
    if not probes:
        return
    owners = [n for n, probe in probes.items() for _ in probe.vectors]
    views = np.vstack([probe.vectors for probe in probes.values()])
    strict = np.array([space.method.thresholds[KINDS[k]].name for k in marks.kinds])
    for view, other, similarity in _likeliest_first(
        clusters.similarity, means, views, strict.min()
    ):
        a, b = clusters.home[owners[view]], clusters.home[numbers[other]]
        if a != b and similarity >= max(strict[a], strict[b], clusters.limit(a, b)) + TURNED_MARGIN:
            clusters.join(a, b)


def _probe(space: Workspace, mark: int) -> Probe | None:
    png = space.lookup.png(int(mark))
    return space.method.probe(from_png(png)) if png else None


def examples_of(space: Workspace, group: Group) -> list[Probe]:
    """A few marks from the typical two thirds of a group, spread over its variety."""
    typical = group.marks[: max(1, 2 * len(group.marks) // 3)]
    probes = [_probe(space, mark.id) for mark in typical[:: -(-len(typical) // EXAMPLES)]]
    if not any(probes):
        raise UsageError(f"Group {group.number} is no longer in the index. Run discover again.")
    return [probe for probe in probes if probe]

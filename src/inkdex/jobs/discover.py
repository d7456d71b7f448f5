"""Groups the marks that recur in an index."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkdex.errors import UsageError
from inkdex.jobs.workspace import Workspace
from inkdex.marks import KINDS, Kind
from inkdex.methods.interface import Probe, Similarity
from inkdex.pixels import Floats, from_png
from inkdex.store.catalogue import StoredMark
from inkdex.store.vectors import Shortlist, neighbours

NEIGHBOURS = 16  # looked up for each mark or group
CLEAR_ENOUGH = 0.6  # share of the method's sure score; recurring makes a doubtful mark likelier
EXAMPLES = 5  # marks of a group that are enrolled
LONE_TURNED = 200  # lone stamps that are tried at other turns
TURNED_MARGIN = 0.05  # similarity; the best of many turns flatters a stranger


@dataclass(frozen=True)
class Group:
    number: int
    """From 1, largest first."""
    kind: Kind
    pages: int
    marks: list[StoredMark]
    """The most typical first."""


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
    method = space.method
    marks = space.vectors().typical(CLEAR_ENOUGH * method.sure, None)
    if not len(marks):
        return []
    limits = np.array([method.thresholds[KINDS[k]].group for k in marks.kinds])
    clusters = _Clusters(marks.rows, limits, space.describer.similarity)
    while _join_neighbours(clusters, float(limits.min())):
        pass
    _join_turned(space, clusters, marks)
    found = []
    for cluster, members in clusters.members.items():
        pages, usual = (
            len(set(marks.pages[members])),
            KINDS[np.bincount(marks.kinds[members]).argmax()],
        )
        if pages >= min_pages:
            found.append(
                (pages, usual, marks.marks[clusters.most_typical(cluster, marks.rows)].tolist())
            )
    found.sort(key=lambda group: (-group[0], min(group[2])))
    stored = space.catalogue.marks(mark for *_, ids in found for mark in ids)
    groups = [
        Group(n, usual, pages, [stored[i] for i in ids if i in stored])
        for n, (pages, usual, ids) in enumerate(found, 1)
    ]
    return [group for group in groups if kind in (None, group.kind)]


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

    That costs far more than a look-up, so it is done for groups, and for lone marks only if they
    are among the first LONE_TURNED stamps.
    """
    numbers, means = clusters.means()
    lone_stamps = [
        n for n in numbers if len(clusters.members[n]) == 1 and KINDS[marks.kinds[n]] == "stamp"
    ]
    askers = [n for n in numbers if len(clusters.members[n]) > 1] + lone_stamps[:LONE_TURNED]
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
    png = space.catalogue.png(int(mark))
    return space.method.probe(from_png(png)) if png else None


def examples_of(space: Workspace, group: Group) -> list[Probe]:
    """A few marks from the typical two thirds of a group, spread over its variety."""
    typical = group.marks[: max(1, 2 * len(group.marks) // 3)]
    probes = [_probe(space, mark.id) for mark in typical[:: -(-len(typical) // EXAMPLES)]]
    if not any(probes):
        raise UsageError(f"Group {group.number} is no longer in the index. Run discover again.")
    return [probe for probe in probes if probe]

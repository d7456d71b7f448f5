"""Rates a shortlist, letting the copies of a mark speak for each other.

Each of the best rows is averaged with its mutual nearest neighbours, and the query with its best
hits. That cancels what is peculiar to one copy. The result is blended with the plain similarity,
which keeps the query from drifting to a frequent look-alike.
"""

from collections.abc import Sequence

import numpy as np

from inkdex.methods.feedback import credit, nearest
from inkdex.pixels import Floats, unit

SMOOTHED = 150  # best rows that take part; the others keep their plain similarity
NEIGHBOURS = 6
SHARPNESS = 2  # power of the similarity that weighs a neighbour
BLEND = 0.7  # share of the smoothed similarity
DOUBT = 0.25  # share of its similarity that the most doubtful mark loses


def rank(
    examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats, clarity: Floats
) -> Floats:
    """`clarity` runs from 0 to 1, where the detector was sure of the row's mark."""
    trust = (1 - DOUBT * (1 - clarity)).astype(np.float32) * credit(
        similarity, examples, wrong, rows
    )
    scores: Floats = nearest(similarity, examples, rows) * trust
    best = np.argsort(-scores, kind="stable")[:SMOOTHED]
    smooth = _smoothed(rows[best])
    queries = [_expanded(views, rows[best], smooth, trust[best]) for views in examples]
    if len(queries) > 1:
        queries.append(unit(np.sum([views[:1] for views in queries], axis=0)))
    gain = nearest(similarity, queries, smooth) * trust[best] - scores[best]
    scores[best] += BLEND * gain
    return scores


def similarity(queries: Floats, rows: Floats) -> Floats:
    return np.asarray(queries @ rows.T)


def drawn_together(examples: Sequence[Floats]) -> list[Floats]:
    """Each example's first view moved halfway to the mean of them all."""
    centre = unit(np.mean([views[0] for views in examples], axis=0))
    return [np.vstack([unit(views[0] + centre), views[1:]]) for views in examples]


def _smoothed(rows: Floats) -> Floats:
    alike = rows @ rows.T
    near = alike >= np.sort(alike, axis=1)[:, -min(len(rows), NEIGHBOURS + 1), None]
    mutual = near & near.T | np.eye(len(rows), dtype=bool)
    return unit((alike.clip(0) ** SHARPNESS * mutual) @ rows)


def _expanded(views: Floats, rows: Floats, smooth: Floats, trust: Floats) -> Floats:
    """Each view joined by the best hits that are like it, the one that fits the very best first."""
    alike = views @ rows.T * trust
    helpers = np.argsort(-alike.max(axis=0))[:NEIGHBOURS]
    joined = unit(views + alike[:, helpers].clip(0) ** SHARPNESS @ smooth[helpers])
    joined *= np.linalg.norm(views, axis=1, keepdims=True)  # a turned view keeps its handicap
    return joined[np.argsort(-alike[:, helpers[0]])]

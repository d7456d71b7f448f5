"""Re-ranks a shortlist with query expansion and database-side augmentation.

Each of the best rows is averaged with its mutual nearest neighbours, and the query with its best
hits. That cancels what is peculiar to one copy. The result is blended with the plain similarity,
which keeps the query from drifting to a frequent look-alike.
"""

from collections.abc import Sequence

import numpy as np

from inkdex.methods.feedback import nearest
from inkdex.pixels import Floats, unit

AUGMENTED = 150  # best rows that are averaged with their neighbours; the cost is their square
NEIGHBOURS = 6
SHARPNESS = 2  # power of the similarity that weighs a neighbour
BLEND = 0.7  # share of the expanded query's similarity
DOUBT = 0.4  # share of its similarity that the most doubtful mark loses


def rank(examples: Sequence[Floats], weights: Floats, rows: Floats, clarity: Floats) -> Floats:
    """`clarity` runs from 0 to 1, where the detector was sure of the row's mark."""
    weights = weights * (1 - DOUBT * (1 - clarity)).astype(np.float32)
    scores = nearest(np.inner, examples, rows) * weights
    best = np.argsort(-scores, kind="stable")[:AUGMENTED]
    augmented = rows.copy()
    augmented[best] = _augmented(rows[best])
    queries = [_expanded(views, rows[best], augmented[best], weights[best]) for views in examples]
    if len(queries) > 1:
        queries.append(unit(np.sum([views[:1] for views in queries], axis=0)))
    expanded = nearest(np.inner, queries, augmented) * weights
    return np.asarray((1 - BLEND) * scores + BLEND * expanded)


def towards_mean(examples: Sequence[Floats]) -> list[Floats]:
    """Each example's first view moved halfway to the mean of them all."""
    centre = unit(np.mean([views[0] for views in examples], axis=0))
    return [np.vstack([unit(views[0] + centre), views[1:]]) for views in examples]


def _augmented(rows: Floats) -> Floats:
    alike = rows @ rows.T
    near = alike >= np.sort(alike, axis=1)[:, -min(len(rows), NEIGHBOURS + 1), None]
    mutual = near & near.T | np.eye(len(rows), dtype=bool)
    return unit((alike.clip(0) ** SHARPNESS * mutual) @ rows)


def _expanded(views: Floats, rows: Floats, augmented: Floats, weights: Floats) -> Floats:
    """Each view averaged with the best hits. The view nearest to the very best hit comes first."""
    alike = views @ rows.T * weights
    hits = np.argsort(-alike.max(axis=0))[:NEIGHBOURS]
    joined = unit(views + alike[:, hits].clip(0) ** SHARPNESS @ augmented[hits])
    joined *= np.linalg.norm(views, axis=1, keepdims=True)  # a turned view stays shorter
    return joined[np.argsort(-alike[:, hits[0]])]

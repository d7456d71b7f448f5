"""Similarity to a query's examples, lessened near the marks that the user called wrong."""

from collections.abc import Sequence

import numpy as np

from inkdex.methods.interface import Similarity
from inkdex.pixels import Floats

REPULSION = 2  # share of its similarity that a row loses for each unit it is nearer a wrong mark


def nearest(similarity: Similarity, marks: Sequence[Floats], rows: Floats) -> Floats:
    return np.asarray(similarity(np.vstack(marks), rows).max(axis=0))


def credit(
    similarity: Similarity, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats
) -> Floats:
    """1 for a row, down to 0 if it is much nearer to a wrong mark than to any example."""
    if not wrong:
        return np.ones(len(rows), np.float32)
    lead = nearest(similarity, wrong, rows) - nearest(similarity, examples, rows)
    return np.asarray((1 - REPULSION * lead).clip(0, 1))


def judged(
    similarity: Similarity, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats
) -> Floats:
    return np.asarray(
        nearest(similarity, examples, rows) * credit(similarity, examples, wrong, rows)
    )

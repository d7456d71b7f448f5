"""Relevance feedback: similarity to the examples, lessened near marks that were called wrong."""

from collections.abc import Callable, Sequence

import numpy as np

from inkdex.pixels import Floats

REPULSION = 2  # share of its similarity that a row loses for each unit it is nearer a wrong mark
Similarity = Callable[[Floats, Floats], Floats]


def nearest(similarity: Similarity, marks: Sequence[Floats], rows: Floats) -> Floats:
    """Each row's similarity to the nearest of the marks."""
    return np.asarray(similarity(np.vstack(marks), rows).max(axis=0))


def feedback_weights(
    similarity: Similarity, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats
) -> Floats:
    """1 for a row, down to 0 if it is much nearer to a wrong mark than to any example."""
    if not wrong:
        return np.ones(len(rows), np.float32)
    lead = nearest(similarity, wrong, rows) - nearest(similarity, examples, rows)
    return np.asarray((1 - REPULSION * lead).clip(0, 1))


def with_feedback(
    similarity: Similarity, examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats
) -> Floats:
    weights = feedback_weights(similarity, examples, wrong, rows)
    return np.asarray(nearest(similarity, examples, rows) * weights)

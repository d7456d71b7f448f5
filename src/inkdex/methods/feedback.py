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
    similarity: Similarity,
    examples: Sequence[Floats],
    wrong: Sequence[Floats],
    rows: Floats,
    marks: Floats,
) -> Floats:
    """1 for a row, down to 0 if its mark is much nearer to a wrong mark than to any example."""
    if not wrong:
        return np.ones(len(rows), np.float32)
    owners = np.unique(marks, return_inverse=True)[1]
    to_wrong, to_right = best = np.full((2, len(rows)), -1, np.float32)
    for by_mark, known in zip(best, (wrong, examples), strict=True):
        np.maximum.at(by_mark, owners, nearest(similarity, known, rows))
    return np.asarray((1 - REPULSION * (to_wrong - to_right)[owners]).clip(0, 1))

"""Lets a classifier that is slow to fit choose among only the nearest few names."""

from collections.abc import Callable
from functools import cache

import numpy as np

from inkdex.methods.interface import Choose
from inkdex.pixels import Floats

RIVALS = 4  # names; the texture paper's network has as many outputs
Predict = Callable[[Floats], Floats]
"""From rows to a score for each class."""


def among_nearest_names(
    train: Callable[[Floats, Floats], Predict], rows: Floats, names: Floats
) -> Choose:
    """`train` gets the rivals' rows and one-hot targets, once for each set of rivals."""

    @cache
    def trained_for(rivals: tuple[int, ...]) -> Predict:
        theirs = np.isin(names, rivals)
        return train(rows[theirs], names[theirs, None] == rivals)

    def choose(vectors: Floats, similarities: Floats) -> int | None:
        nearest_first = [*dict.fromkeys(names[np.argsort(-similarities)].tolist())]
        rivals = tuple(sorted(nearest_first[:RIVALS]))
        return int(rivals[trained_for(rivals)(vectors[:1]).argmax() if len(rivals) > 1 else 0])

    return choose

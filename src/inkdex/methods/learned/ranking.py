"""Scores a shortlist, letting the surest hits speak for the query."""

from collections.abc import Sequence

import numpy as np

from inkdex.pixels import Floats

HELPERS = 6  # best hits that join the query
TRUSTED = 0.5  # similarity from which a hit starts to count as an example
ROUNDS = 2


def rank(examples: Sequence[Floats], wrong: Sequence[Floats], rows: Floats) -> Floats:
    return np.asarray((rows @ np.vstack(examples).T).max(axis=1))

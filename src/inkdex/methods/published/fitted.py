"""The small models that `python -m training.published` fits, kept as plain arrays."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from inkdex.methods.networks import WEIGHTS
from inkdex.pixels import Floats

Model = Mapping[str, Floats]


@cache
def fitted(name: str) -> Model:
    with np.load(WEIGHTS / f"{name}.npz", allow_pickle=False) as arrays:
        return dict(arrays)


def standardised(features: Floats, model: Model) -> Floats:
    return np.asarray((features - model["mean"]) / model["spread"], np.float32)


def squared_distances(a: Floats, b: Floats) -> Floats:
    return np.asarray(((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T).clip(0))

"""Vectors of marks that match nothing, to crowd an index. Run training/fetch.sh first."""

from functools import cache

import numpy as np

from inkdex import KINDS
from inkdex.methods import networks
from inkdex.methods.learned.inputs import FRAME, framed
from inkdex.pixels import Floats
from training.bank import shelf

PAGES_A_FILE = 10


@cache
def _frames(kind: str, bank: int) -> np.ndarray:
    return np.stack([framed(mark) for mark in shelf(kind, bank)])


def embed(bank: int, file: int) -> Floats:
    """(pages, kinds, width): each the left of one generated mark, joined to the right of another.

    `bank` is the seed of the designs. Fit thresholds with one, and measure them with another.
    """
    rng, vectors = np.random.default_rng(file), []
    for frames in (_frames(kind, bank) for kind in KINDS):
        left, right = frames[rng.integers(len(frames), size=(2, PAGES_A_FILE))]
        seam = rng.integers(FRAME[0] // 3, 2 * FRAME[0] // 3)
        left[..., seam:] = right[..., :: rng.choice([1, 1, -1])][..., seam:]
        vectors.append(networks.run("embedder", left[:, None]))
    return np.stack(vectors, 1).astype(np.float16)

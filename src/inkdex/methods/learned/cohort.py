"""Normalises vectors against a cohort of strangers, so that one threshold suits every script.

The embedder finds all signatures of one script or style somewhat alike. Each vector therefore
loses most of its component along its nearest strangers. This is adaptive score normalisation
carried out on the vectors, so a score depends on the two marks alone, and not on the index.
"""

from functools import cache

import numpy as np

from inkdex.methods.networks import WEIGHTS
from inkdex.pixels import Floats, unit

FILE = WEIGHTS / "cohort.npz"  # training signers' mean vectors and generated paraphs
NEAREST = 12  # strangers
REMOVED = 0.7  # share of the component


@cache
def load_cohort() -> Floats:
    with np.load(FILE) as arrays:
        return np.asarray(arrays["means"], np.float32)


def normalised(vectors: Floats) -> Floats:
    """Unit rows in, unit rows out."""
    cohort = load_cohort()
    nearest = np.argpartition(-(vectors @ cohort.T), NEAREST)[:, :NEAREST]
    common = unit(cohort[nearest].sum(axis=1))
    return unit(vectors - REMOVED * np.vecdot(vectors, common)[:, None] * common)

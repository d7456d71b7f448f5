import numpy as np

from inkdex.methods.learned.cohort import NEAREST, load_cohort, normalised
from inkdex.pixels import unit


def test_strangers_of_one_style_part_while_copies_stay_together():
    cohort, rng = load_cohort(), np.random.default_rng(0)
    style = unit(cohort[np.argsort(-cohort @ cohort[-1])[:NEAREST]].sum(axis=0))
    one, other, wear = unit(rng.normal(size=(3, cohort.shape[1])))
    before = unit(np.array([style + one, style + other, style + one + wear / 3]))
    after = normalised(before)
    assert np.allclose(np.linalg.norm(after, axis=1), 1)
    assert after[0] @ after[1] < before[0] @ before[1] - 0.25
    assert after[0] @ after[2] > 0.9

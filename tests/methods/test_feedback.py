import numpy as np

from inkdex.methods.feedback import feedback_weights


def test_every_view_of_a_wrong_marks_copy_loses_its_weight():
    query, wrong, other_view = np.eye(3, dtype=np.float32)
    rows = np.array([wrong, 0.4 * query + 0.9 * other_view, query])
    weights = feedback_weights(np.inner, [query[None]], [wrong[None]], rows, np.array([7, 7, 8]))
    assert weights.tolist() == [0, 0, 1]

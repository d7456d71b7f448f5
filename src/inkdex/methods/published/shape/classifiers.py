"""Two of the paper's classifiers. Each is fitted on example rows and the numbers of their names."""

from functools import partial

import numpy as np

from inkdex.methods.interface import Choose
from inkdex.methods.published.fitted import squared_distances
from inkdex.methods.published.shortlisting import Predict, among_nearest_names
from inkdex.pixels import Floats

VOTERS = 3
SVM_COST = 100


def three_neighbours(rows: Floats, names: Floats) -> Choose:
    """The commonest name among the nearest examples; a tie goes to the nearer."""

    def choose(_: Floats, similarities: Floats) -> int | None:
        voters = names[np.argsort(-similarities, kind="stable")[:VOTERS]].tolist()
        return int(max(voters, key=voters.count))

    return choose


def train_svms(rows: Floats, targets: Floats) -> Predict:
    """An RBF support vector machine for each column of `targets`, against the rest.

    With the squared hinge loss, and a constant in the kernel for the bias, the dual problem is
    non-negative least squares.
    """
    from scipy.optimize import nnls

    def kernel(others: Floats) -> Floats:
        squares = squared_distances(others.astype(float), rows.astype(float))
        return np.asarray(1 + np.exp(-squares / rows.shape[1]))

    root = np.linalg.cholesky(kernel(rows) + np.eye(len(rows)) / (2 * SVM_COST))
    weights = [
        signs * nnls(root.T * signs, np.linalg.solve(root, signs))[0]
        for signs in np.where(targets.T, 1, -1)
    ]
    return lambda queries: np.asarray(kernel(queries) @ np.transpose(weights))


support_vectors = partial(among_nearest_names, train_svms)

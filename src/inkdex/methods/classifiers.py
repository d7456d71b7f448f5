"""Ways to choose a name. Each is fitted on rows of examples and the numbers of their names."""

import warnings

import numpy as np

from inkdex.methods.interface import Choose
from inkdex.pixels import Floats

LEAD = 0.03  # similarity by which the nearest name must beat every other
VOTERS = 3
SVM_COST = 100


def nearest_neighbour(rows: Floats, names: Floats) -> Choose:
    """The nearest example's name, or none if another name is as near."""

    def choose(_: Floats, similarities: Floats) -> int | None:
        best = similarities.argmax()
        rival = similarities[names != names[best]].max(initial=-1)
        return int(names[best]) if similarities[best] >= rival + LEAD else None

    return choose


def three_neighbours(rows: Floats, names: Floats) -> Choose:
    """The commonest name among the nearest examples; a tie goes to the nearer."""

    def choose(_: Floats, similarities: Floats) -> int | None:
        voters = names[np.argsort(-similarities, kind="stable")[:VOTERS]].tolist()
        # A name with one example cannot win a vote, so count shares of the votes it could get.
        return int(
            max(voters, key=lambda name: voters.count(name) / min(VOTERS, np.sum(names == name)))
        )

    return choose


def support_vectors(rows: Floats, names: Floats) -> Choose:
    """An SVM with a radial kernel."""
    if len(set(names)) == 1:
        return nearest_neighbour(rows, names)
    from sklearn.svm import SVC

    machine = SVC(C=SVM_COST, gamma=1 / rows.shape[1], class_weight="balanced")
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of few examples a name
        machine.fit(rows, names)
    return lambda vectors, _: int(machine.predict(vectors[:1])[0])

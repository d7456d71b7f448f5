"""A network with one hidden layer, trained by Levenberg and Marquardt's method."""

from collections.abc import Callable
from functools import cache

import numpy as np

from inkdex.methods.interface import Choose
from inkdex.pixels import Floats

HIDDEN = 10
OUTPUTS = 4  # as in the paper; with more names, the network decides among the nearest so many
DECAY = 0.1  # weight of each parameter as a residual, which also makes few examples enough
MOST_STEPS = 25


def small_network(rows: Floats, names: Floats) -> Choose:
    """The solver's time grows with the cube of the outputs, so many names get small networks."""

    @cache
    def network_for(rivals: tuple[int, ...]) -> Callable[[Floats], Floats]:
        theirs = np.isin(names, rivals)
        return train(rows[theirs], names[theirs, None] == rivals)

    def choose(vectors: Floats, similarities: Floats) -> int | None:
        rivals = tuple(
            sorted([*dict.fromkeys(names[np.argsort(-similarities)].tolist())][:OUTPUTS])
        )
        return int(
            rivals[network_for(rivals)(vectors[:1]).argmax()] if len(rivals) > 1 else rivals[0]
        )

    return choose


def train(inputs: Floats, targets: Floats) -> Callable[[Floats], Floats]:
    """Fit tanh hidden units and linear outputs by least squares."""
    from scipy.optimize import least_squares

    x, outputs = _with_bias(inputs), targets.shape[1]
    split = x.shape[1] * HIDDEN

    def layers(weights: Floats) -> tuple[Floats, Floats]:
        return weights[:split].reshape(-1, HIDDEN), weights[split:].reshape(-1, outputs)

    def forward(weights: Floats, values: Floats) -> Floats:
        first, second = layers(weights)
        return np.asarray(_with_bias(np.tanh(_with_bias(values) @ first)) @ second)

    def residuals(weights: Floats) -> Floats:
        return np.concatenate([(forward(weights, inputs) - targets).ravel(), DECAY * weights])

    def jacobian(weights: Floats) -> Floats:
        first, second = layers(weights)
        hidden = np.tanh(x @ first)
        by_first = np.einsum("ni,nh,ho->noih", x, 1 - hidden**2, second[:-1])
        by_second = np.einsum("nh,op->nohp", _with_bias(hidden), np.eye(outputs))
        errors = np.hstack([part.reshape(targets.size, -1) for part in (by_first, by_second)])
        return np.vstack([errors, DECAY * np.eye(len(weights))])

    start = np.random.default_rng(0).normal(0, 0.2, split + (HIDDEN + 1) * outputs)
    solved = least_squares(
        residuals, start, jacobian, method="lm", x_scale=1.0, max_nfev=MOST_STEPS
    ).x
    return lambda values: forward(solved, values)


def _with_bias(values: Floats) -> Floats:
    return np.column_stack([values, np.ones(len(values))])

"""A network with one hidden layer, trained by Levenberg and Marquardt's method."""

from contextlib import suppress
from functools import partial

import numpy as np

from inkdex.methods.published.shortlisting import Predict, among_nearest_names
from inkdex.pixels import Floats

HIDDEN = 10
DECAY = 0.1  # weight of each parameter as a residual, which also makes few examples enough
MOST_STEPS = 25
VALIDATION_EVERY = 4  # examples of a class, of which the last is held out
MOST_FAILURES = 6  # steps in a row without a lower validation error


def train(rows: Floats, classes: Floats) -> Predict:
    """Fit tanh hidden units and linear outputs by least squares, with early stopping.

    `classes` is one-hot. Where no class has an example to spare, the last step's weights are kept.
    """
    from scipy.optimize import least_squares

    held_out = (classes.cumsum(axis=0) * classes).sum(axis=1) % VALIDATION_EVERY == 0
    inputs, targets = rows[~held_out], classes[~held_out]
    x, outputs = _with_bias(inputs), targets.shape[1]
    split = x.shape[1] * HIDDEN
    steps: list[tuple[float, Floats]] = []  # the best so far, and those after it

    def layers(weights: Floats) -> tuple[Floats, Floats]:
        return weights[:split].reshape(-1, HIDDEN), weights[split:].reshape(-1, outputs)

    def forward(weights: Floats, values: Floats) -> Floats:
        first, second = layers(weights)
        return np.asarray(_with_bias(np.tanh(_with_bias(values) @ first)) @ second)

    def residuals(weights: Floats) -> Floats:
        return np.concatenate([(forward(weights, inputs) - targets).ravel(), DECAY * weights])

    def validate(weights: Floats) -> None:
        error = float(np.sum((forward(weights, rows[held_out]) - classes[held_out]) ** 2))
        if steps and error <= steps[0][0]:
            steps.clear()
        steps.append((error, weights.copy()))
        if len(steps) > MOST_FAILURES:
            raise StopIteration

    def jacobian(weights: Floats) -> Floats:
        validate(weights)  # the solver has no callback, but asks for this once in each step
        first, second = layers(weights)
        hidden = np.tanh(x @ first)
        by_first = np.einsum("ni,nh,ho->noih", x, 1 - hidden**2, second[:-1])
        by_second = np.einsum("nh,op->nohp", _with_bias(hidden), np.eye(outputs))
        errors = np.hstack([part.reshape(targets.size, -1) for part in (by_first, by_second)])
        return np.vstack([errors, DECAY * np.eye(len(weights))])

    start = np.random.default_rng(0).normal(0, 0.2, split + (HIDDEN + 1) * outputs)
    with suppress(StopIteration):
        least_squares(residuals, start, jacobian, method="lm", x_scale=1.0, max_nfev=MOST_STEPS)
    return partial(forward, steps[0][1])


small_network = partial(among_nearest_names, train)


def _with_bias(values: Floats) -> Floats:
    return np.column_stack([values, np.ones(len(values))])

"""The co-occurrence matrix and its 22 statistics, after Haralick, Soh and Clausi."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from inkdex.methods.ink import extent
from inkdex.pixels import Floats, Gray, resize

LEVELS = 8
SIDE = 32  # pixels; the paper also brings every logo to one square size
# The paper gives neither of these. They did best on the training pages.
BLUR = 2.0  # pixels, the Gaussian filter's deviation
OFFSET = 10  # pixels down and to the right; neighbours mostly tell how worn a copy is


def smoothed(picture: Gray) -> Gray:
    """The mark in LEVELS grays, scaled by its mean because the weight of ink varies by copy."""
    mark = resize(extent(255 - picture).cut(picture), SIDE, SIDE).astype(np.float32)
    darkness = 255 - cv2.GaussianBlur(mark, (0, 0), BLUR)
    return np.asarray(
        (darkness * LEVELS / max(1, 2 * darkness.mean())).clip(0, LEVELS - 1), np.uint8
    )


def cooccurrence(levels: Gray, offset: int = OFFSET) -> Floats:
    """[i, j] is the share of the pairs `offset` apart on the diagonal that have levels i and j."""
    pairs = levels[:-offset, :-offset] * LEVELS + levels[offset:, offset:]
    counts = np.bincount(pairs.ravel(), minlength=LEVELS**2).reshape(LEVELS, LEVELS)
    return np.asarray(counts / pairs.size)


def _maximal_correlation(p: Floats) -> float:
    """Haralick's 14th feature. His Q's eigenvalues are the squares of these singular values."""
    independent = np.outer(p.sum(axis=1), p.sum(axis=0))
    return float(np.linalg.svd(p / np.sqrt(independent).clip(1e-12), compute_uv=False)[1])


def _entropy(shares: Floats) -> float:
    return float(-np.sum(shares[shares > 0] * np.log(shares[shares > 0])))


def statistics(p: Floats) -> Floats:
    """In the order of docs/methods.md. Levels count from 1, and logarithms are natural."""
    size = len(p)
    i, j = np.indices(p.shape) + 1
    gap = np.abs(i - j)

    def mean(values: ArrayLike) -> float:
        return float(np.sum(p * np.asarray(values)))

    mean_i, mean_j = mean(i), mean(j)
    deviations = max(1e-9, np.sqrt(mean((i - mean_i) ** 2) * mean((j - mean_j) ** 2)))
    centred_sum = i + j - mean_i - mean_j
    entropy, rows, columns = _entropy(p), _entropy(p.sum(axis=1)), _entropy(p.sum(axis=0))
    information = max(0, rows + columns - entropy)  # Haralick's HXY1 and HXY2 are both HX + HY
    return np.array(
        [
            mean(i * j),
            mean(gap**2),
            mean((i - mean_i) * (j - mean_j)) / deviations,
            _maximal_correlation(p),
            mean(centred_sum**4),
            mean(centred_sum**3),
            mean(gap),
            mean(p),
            entropy,
            mean(1 / (1 + gap)),
            mean(1 / (1 + gap**2)),
            p.max(),
            mean((i - mean_i) ** 2),
            mean_i + mean_j,
            mean(centred_sum**2),
            _entropy(np.bincount((i + j).ravel(), p.ravel())),
            mean((gap - mean(gap)) ** 2),
            _entropy(np.bincount(gap.ravel(), p.ravel())),
            -information / max(rows, columns, 1e-9),
            np.sqrt(1 - np.exp(-2 * information)),
            mean(1 / (1 + gap / size)),
            mean(1 / (1 + (gap / size) ** 2)),
        ]
    )

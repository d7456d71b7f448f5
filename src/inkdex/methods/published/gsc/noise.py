"""Removes print and specks from a signature's block."""

import numpy as np

from inkdex.methods.published.binary import Components
from inkdex.methods.published.fitted import fitted
from inkdex.pixels import Floats, Ink


def contour_features(parts: Components) -> Floats:
    """The logarithms of each component's size beside the largest, and of height over width."""
    widths, heights = parts.boxes[:, 2], parts.boxes[:, 3]
    return np.log(
        np.column_stack([(widths + heights) / (widths + heights).max(initial=1), heights / widths])
    )


def without_noise(binary: Ink) -> Ink:
    """Project on Fisher's discriminant, and apply Bayes's rule with normal class densities."""
    parts, model = Components.of(binary), fitted("gsc-noise")
    projected = contour_features(parts) @ model["direction"]
    deviations = (projected[:, None] - model["means"]) / model["spreads"]
    noise, signature = (np.log(model["priors"] / model["spreads"]) - deviations**2 / 2).T
    kept = signature > noise
    return parts.keeping(kept) if kept.any() else binary

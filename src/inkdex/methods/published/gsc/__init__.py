"""Signatures by 1,024 gradient, structural and concavity bits (Srihari and others, CEDAR)."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np

from inkdex.marks import Mark
from inkdex.methods.classifiers import nearest_neighbour
from inkdex.methods.feedback import nearest
from inkdex.methods.interface import Thresholds
from inkdex.methods.published.gsc.blocks import find_blocks
from inkdex.methods.published.gsc.features import BITS, gsc_bits
from inkdex.methods.published.gsc.noise import without_noise
from inkdex.methods.published.recogniser import Recogniser
from inkdex.pixels import Floats, Gray, Pixels, fit, to_gray, unit

SIDE = 256  # pixels on a signature's long side
FAINTEST = 212  # gray level; a stricter cut breaks hairlines, whose pieces then pass for specks
TIE = 1e-3  # by which the best hit stays ahead of what it brings in


class Gsc(Recogniser):
    layer = "gsc"
    version = "gsc-2"
    detector_version = "blocks-2"
    width = BITS
    sure = 0.5
    doubtful = 0.1
    thresholds = MappingProxyType({"signature": Thresholds(match=0.8, name=0.79, doubt=0.74)})
    classifiers = MappingProxyType({"nn": nearest_neighbour})

    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        return [mark for mark in find_blocks(to_gray(page)) if mark.score >= min_score]

    def describe_gray(self, picture: Gray) -> Floats:
        binary = np.asarray(fit(picture, SIDE) < FAINTEST).view(np.uint8)
        return centred(gsc_bits(without_noise(binary))[None])

    def similarity(self, queries: Floats, rows: Floats) -> Floats:
        """The paper's correlation measure, which is a half plus half the bits' correlation."""
        return np.asarray(0.5 + queries @ rows.T / 2)

    def rank(
        self, examples: Sequence[Floats], weights: Floats, rows: Floats, scores: Floats
    ) -> Floats:
        """Query expansion: add the best hit to the query, and rank by the nearer of the two."""
        first = nearest(self.similarity, examples, rows) * weights
        expanded = self.similarity(rows[first.argmax(), None], rows)[0] * weights
        # Without the cap, a best hit that is no match would make matches of its own copies.
        return np.asarray(np.maximum(first, expanded.clip(max=first.max() - TIE)))


def centred(bits: Floats) -> Floats:
    """Rows whose products are the correlations of the rows of bits."""
    rows = bits - bits.mean(axis=1, keepdims=True)
    return unit(rows).astype(np.float32)

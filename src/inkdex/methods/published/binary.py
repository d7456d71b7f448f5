"""Thresholding and connected components."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box
from inkdex.pixels import Floats, Gray, Ink

FLAT = 24  # gray levels; a picture with a smaller range holds no ink


def binarise(gray: Gray) -> Ink:
    """Otsu's threshold, with ink as 1."""
    darkest, lightest, *_ = cv2.minMaxLoc(gray)
    if lightest - darkest < FLAT:
        return np.zeros_like(gray)
    return cv2.threshold(gray, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]


@dataclass(frozen=True, eq=False)
class Components:
    """8-connected components. Row n of `boxes` and `areas` has the label n + 1."""

    labels: Floats
    boxes: Floats
    """x, y, width, height."""
    areas: Floats

    @classmethod
    def of(cls, binary: Ink) -> "Components":
        _, labels, stats, _ = cv2.connectedComponentsWithStats(binary, connectivity=8)
        return cls(labels, stats[1:, :4], stats[1:, 4])

    @property
    def centres(self) -> Floats:
        """Of the boxes."""
        return np.asarray(self.boxes[:, :2] + self.boxes[:, 2:] / 2)

    def box(self, n: int) -> Box:
        return Box(*self.boxes[n].tolist())

    def mask(self, n: int) -> Ink:
        """One component alone, cut to its box."""
        return np.asarray(self.box(n).cut(self.labels) == n + 1).view(np.uint8)

    def keeping(self, wanted: Floats) -> Ink:
        """The picture with only the components for which `wanted` is true."""
        return np.concatenate([[False], wanted]).view(np.uint8).take(self.labels)

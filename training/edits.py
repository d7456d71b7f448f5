"""Pairs of an example and an aligned copy, worn and perhaps edited, for the comparer."""

import itertools
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box, Size, size_of
from inkdex.methods.comparison.alignment import align
from inkdex.methods.ink import normalise_background
from inkdex.pixels import Floats, Ink, fit, rescale, resize, shrink, trim
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.edits import edited
from inkdex.synthetic.supplies import pick
from training.bank import shelf
from training.labelled import training_pages

STRIDE = 8  # pixels of the frame for each cell of the comparer's output
PARTNERS = 8  # other copies that each real mark is aligned with
WELL_ALIGNED = 0.5  # least correlation of a real pair


def real_pairs(data: Path, seed: int) -> list[list[tuple[Ink, Ink]]]:
    """For each identity, aligned copies from different training pages."""
    copies, rng = defaultdict(list), np.random.default_rng(seed)
    for page in training_pages(data):
        for label in page.labels:
            if label.kind != "signature" and label.identity:
                copies[label.identity].append(
                    trim(normalise_background(shrink(Box(*label.box).cut(page.gray()), 240)))
                )
    found = []
    for inks in copies.values():
        pairs = list(itertools.permutations(range(len(inks)), 2))
        chosen = rng.permutation(len(pairs))[: PARTNERS * len(inks)]
        aligned = [
            (inks[a], *align(inks[a], inks[b], Box(0, 0, *size_of(inks[b]))))
            for a, b in (pairs[n] for n in chosen)
        ]
        if good := [
            (example, copy) for example, copy, correlation in aligned if correlation > WELL_ALIGNED
        ]:
            found += [good] * int(np.sqrt(len(good)))
    return found


class Edits:
    def __init__(self, data: Path, seed: int) -> None:
        self.marks = shelf("logo", seed) + shelf("stamp", seed)[:4000]
        self.print, self.real = shelf("print", seed), real_pairs(data, seed)

    def draw(self, rng: Generator, frame: Size) -> tuple[Ink, Floats]:
        """The pair as (2, height, width), and for each cell how much it was changed, 0 to 1."""
        real = rng.random() < 0.3
        shape = frame[0] / frame[1]
        options = [
            pick(rng, pick(rng, self.real)) if real else (pick(rng, self.marks),) * 2
            for _ in range(3)
        ]
        pair = min(options, key=lambda pair: abs(np.log(pair[0].shape[1] / len(pair[0]) / shape)))
        flip = np.s_[:: pick(rng, [1, -1]), :: pick(rng, [1, -1])]
        example, copy = (fit(np.ascontiguousarray(ink[flip]), 200 * shape**0.4) for ink in pair)
        cells = frame[0] // STRIDE, frame[1] // STRIDE
        change = np.zeros(cells[::-1], np.float32)
        if rng.random() < 0.55:
            before, copy = (
                copy,
                edited(
                    rng,
                    copy,
                    np.exp(rng.uniform(np.log(0.02), np.log(0.14))),
                    pick(rng, [pick(rng, self.marks), example.T.copy()]),
                ),
            )
            soft = [cv2.GaussianBlur(resize(ink, *frame), (0, 0), 1) for ink in (before, copy)]
            difference = cv2.resize(cv2.absdiff(*soft), cells, interpolation=cv2.INTER_AREA)
            change = np.clip(
                (cv2.GaussianBlur(difference.astype(np.float32), (3, 3), 0.6) - 10) / 25, 0, 1
            )
        worn = [resize(self._worn(rng, ink, real), *frame) for ink in (example, copy)]
        return np.stack(worn[:: pick(rng, [1, -1])]), change

    def _worn(self, rng: Generator, ink: Ink, real: bool) -> Ink:
        height, width = ink.shape
        ink = ink.copy()
        if rng.random() < 0.12:  # the edge of an address beside the mark
            line = rescale(pick(rng, self.print), rng.uniform(0.4, 0.7))
            drawing.lay(
                ink, line, rng.uniform(0, 0.6) * width, height - rng.uniform(0.3, 1) * len(line)
            )
        x = drawing.clouds(rng, ink.shape, 4) * 0.7 + np.arange(width, dtype=np.float32)
        y = drawing.clouds(rng, ink.shape, 4) * 0.7 + np.arange(height, dtype=np.float32)[:, None]
        ink = cv2.remap(ink, x, y, cv2.INTER_LINEAR)
        if real and rng.random() < 0.6:
            return ink
        if rng.random() < 0.25:
            ink = wear.thicken(ink, 2)
        if rng.random() < 0.25:
            ink = wear.press(rng, ink, rng.uniform(0.2, 0.8))
        ink = rescale(ink, rng.uniform(0.5, 1))
        if rng.random() < 0.75:
            ink = wear.photocopy(rng, ink, rng.uniform(0.2, 1))
        return wear.speckle(rng, ink) if rng.random() < 0.2 else ink

"""Fit the trees that tell print from other ink: python -m training.text DATA

No set labels components, so the labels are derived: what lies in a logo's or stamp's box, or is
tall in a signature's box, or belongs to a pasted generated mark, is not text.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from inkdex.marks import Box, size_of
from inkdex.methods.published.binary import Components, binarise
from inkdex.methods.spotting.extraction import SCAN_SIDE
from inkdex.methods.spotting.text import component_features
from inkdex.pixels import Floats, Ink, fit, shrink
from inkdex.synthetic import wear
from inkdex.synthetic.supplies import pick
from training.bank import shelf
from training.labelled import LabelledPage, training_pages
from training.operators import save_trees

PASTED = 3  # generated logos tried on each page
TEXT_SAMPLED, MARK_SAMPLED = 110, 40  # components of a page
TALL = 24  # pixels; print in a signature's box is lower
TREES, DEPTH = 100, 6


def examples(page: LabelledPage, logos: list[Ink], rng: Generator) -> tuple[Floats, Floats]:
    gray = page.gray()
    binary = binarise(shrink(gray, SCAN_SIDE))
    marks = [(m.kind, Box(*m.box).reframed(size_of(gray), size_of(binary))) for m in page.labels]
    for _ in range(PASTED):
        logo = wear.photocopy(rng, fit(pick(rng, logos), rng.uniform(60, 260)), 0.6) // 255
        box = Box(
            *map(int, rng.integers(0, np.subtract(size_of(binary), size_of(logo)))), *size_of(logo)
        )
        if box.grown(8, 8).cut(binary).mean() < 0.003:
            box.cut(binary)[:] = logo
            marks.append(("logo", box))
    parts = Components.of(binary)
    classified, features = component_features(binary, parts)
    x, y, w, h = parts.boxes[classified].T
    marked, unsure = (
        np.zeros(len(classified), bool),
        h > 2 * TALL,
    )  # such as notes and unboxed stamps
    for kind, box in marks:
        inside = (abs(x + w / 2 - box.x - box.w / 2) < box.w / 2) & (
            abs(y + h / 2 - box.y - box.h / 2) < box.h / 2
        )
        marked |= inside & ((h > TALL) | (kind == "logo") | (kind == "stamp") & (h > TALL / 2))
        unsure |= inside
    # A mark's larger pieces matter most, since the small ones follow their neighbours.
    largest = np.flatnonzero(marked)[np.argsort(-parts.areas[classified][marked])[:MARK_SAMPLED]]
    chosen = np.concatenate(
        [largest, rng.permutation(np.flatnonzero(~marked & ~unsure))[:TEXT_SAMPLED]]
    )
    return features[chosen], marked[chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, logos = np.random.default_rng(options.seed), shelf("logo", options.seed)
    pages = [examples(page, logos, rng) for page in training_pages(options.data)]
    features, labels = (
        np.concatenate(part) for part in zip(*(p for p in pages if len(p[1])), strict=True)
    )
    tree = DecisionTreeClassifier(max_depth=DEPTH, max_features=8, min_samples_leaf=20)
    model = AdaBoostClassifier(
        tree, n_estimators=TREES, learning_rate=0.5, random_state=options.seed
    )
    save_trees("text", model.fit(features, labels))


if __name__ == "__main__":
    main()

"""Print what each threshold gives on the training split: python -m training.calibrate DATA

The embedder has seen no real logo or stamp, and no held-out signer, so these stand in for a
user's marks. The constants in each method and in `methods/comparison` are read off these tables.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from inkdex.jobs.queries import LARGEST_QUERY
from inkdex.marks import KINDS, Box
from inkdex.methods import DEFAULT_METHOD, load_method
from inkdex.methods.interface import Method
from inkdex.pixels import shrink
from training.labelled import LabelledPage, held_out_signers, training_pages

LEVELS = np.arange(0.2, 0.96, 0.025)


def trials(method: Method, pages: list[LabelledPage]) -> dict[str, dict[str, list[float]]]:
    """For each kind, the scores of right pages, wrong pages, and a stranger's best page."""
    unseen, found, crops = held_out_signers(pages), [], []
    for number, page in enumerate(pages):
        gray = page.gray()
        for candidate in method.describer.candidates(gray):
            vectors = method.describer.describe(candidate.picture, candidate.mark.kind)
            found += [(vector, number, candidate.mark.score) for vector in vectors]
        for label in page.labels:
            if (
                label.identity
                and label.kind in method.thresholds
                and (label.kind != "signature" or label.identity in unseen)
            ):
                crops.append(
                    (
                        number,
                        label,
                        method.probe(shrink(Box(*label.box).cut(gray).copy(), LARGEST_QUERY)),
                    )
                )
    rows, owners, clarity = map(np.array, zip(*found, strict=True))
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, label, probe in crops:
        of_kind = [[m for m in page.labels if m.kind == label.kind] for page in pages]
        same = np.array([any(m.identity == label.identity for m in marks) for marks in of_kind])
        related = np.array(
            [any(m.family in ("", label.family) for m in marks) for marks in of_kind]
        )
        same[number] = False

        def by_page(
            allowed: np.ndarray, ranked: bool, views: np.ndarray = probe.vectors
        ) -> np.ndarray:
            scores, best = (
                method.describer.similarity(views, rows[allowed]).max(axis=0),
                np.zeros(len(pages)),
            )
            scores = (
                method.describer.rank([views], [], rows[allowed], clarity[allowed])
                if ranked
                else scores
            )
            np.maximum.at(best, owners[allowed], scores)
            return best

        ranked, plain, scores = (
            by_page(owners != number, True),
            by_page(owners != number, False),
            results[label.kind],
        )
        scores["right"] += [*ranked[same]]
        scores["wrong"] += [*ranked[~related]]
        scores["stranger"].append(by_page(~related[owners], True).max())
        scores["plain right"] += [*plain[same]]
        scores["plain wrong"] += [*plain[~related]]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", default=DEFAULT_METHOD)
    options = parser.parse_args()
    results = trials(load_method(options.method), list(training_pages(options.data)))
    for kind in (kind for kind in KINDS if kind in results):
        print(f"\n{kind}: level | search F1, false alarms | one example's recall, precision")
        scores = {key: np.array(values) for key, values in results[kind].items()}
        for level in LEVELS:
            over = {key: np.sum(values >= level) for key, values in scores.items()}
            wanted = len(scores["right"])
            figures = (
                2 * over["right"] / (wanted + over["right"] + over["wrong"]),
                over["stranger"] / len(scores["stranger"]),
                over["plain right"] / wanted,
                over["plain right"] / max(1, over["plain right"] + over["plain wrong"]),
            )
            print(f"{level:.3f} |", *(f"{figure:.3f}" for figure in figures))


if __name__ == "__main__":
    main()

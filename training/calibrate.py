"""Print what each threshold gives on the training split: python -m training.calibrate DATA

The embedder has seen no real logo or stamp, and no held-out signer, so these stand in for a
user's marks. The constants in each method and in `methods/comparison` are read off these tables.
"""

import argparse
from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from inkdex.jobs.queries import LARGEST_QUERY
from inkdex.marks import KINDS, Box
from inkdex.matching.ranking import SHORTLIST
from inkdex.methods import DEFAULT_METHOD, load_method
from inkdex.methods.interface import Method
from inkdex.pixels import shrink
from training.labelled import LabelledPage, held_out_signers, training_pages
from training.strangers import PAGES_A_FILE, embed

STRANGERS = 3  # seed of a bank that neither trains a network nor fills the benchmarks' index
LEVELS = np.arange(0.2, 0.96, 0.025)


@dataclass(frozen=True)
class Crowd:
    """Vectors, and for each the number of its page and its detection score."""

    rows: np.ndarray
    pages: np.ndarray
    clarity: np.ndarray

    def joined_by(self, strangers: np.ndarray, first_page: int) -> "Crowd":
        more = strangers, first_page + np.arange(len(strangers)), np.ones(len(strangers))
        return Crowd(*map(np.concatenate, zip(astuple(self), more, strict=True)))

    def by_page(self, method: Method, views: np.ndarray, allowed: np.ndarray, ranked: bool):
        """The best score of each page, of which `allowed` has one flag each."""
        kept, best = allowed[self.pages], np.zeros(len(allowed))
        if ranked:
            scores = method.rank([views], [], self.rows[kept], self.clarity[kept])
        else:
            scores = method.similarity(views, self.rows[kept]).max(axis=0)
        np.maximum.at(best, self.pages[kept], scores)
        return best


def trials(
    method: Method, pages: list[LabelledPage], strangers: np.ndarray
) -> dict[str, dict[str, list[float]]]:
    """For each kind, the scores of right pages, wrong pages, and a stranger's best page."""
    unseen, found, crops = held_out_signers(pages), [], []
    for number, page in enumerate(pages):
        gray = page.gray()
        for candidate in method.candidates(gray):
            vectors = method.describe(candidate.picture, candidate.mark.kind)
            found += [(vector, number, candidate.mark.score) for vector in vectors]
        for label in page.labels:
            usable = label.kind != "signature" or label.identity in unseen
            if label.identity and label.kind in method.thresholds and usable:
                crop = shrink(Box(*label.box).cut(gray).copy(), LARGEST_QUERY)
                crops.append((number, label, method.describe_query(crop).vectors))
    real = Crowd(*map(np.array, zip(*found, strict=True)))
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, label, views in crops:
        likeness = method.similarity(views, strangers).max(axis=0)
        near = strangers[np.argsort(-likeness)[:SHORTLIST]]
        crowd = real.joined_by(near, len(pages))
        of_kind = [[m for m in page.labels if m.kind == label.kind] for page in pages] + [[]] * len(
            near
        )
        others = np.arange(len(of_kind)) != number
        same = others & [any(m.identity == label.identity for m in marks) for marks in of_kind]
        unrelated = np.array(
            [all(m.family not in ("", label.family) for m in marks) for marks in of_kind]
        )
        scores = results[label.kind]
        for way, ranked in (("", True), ("plain ", False)):
            best = crowd.by_page(method, views, others, ranked)
            scores[way + "right"] += [*best[same]]
            scores[way + "wrong"] += [*best[unrelated]]
        scores["stranger"].append(crowd.by_page(method, views, unrelated, True).max())
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--strangers", type=int, default=0, help="pages of generated marks to add")
    options = parser.parse_args()
    method, files = load_method(options.method), range(options.strangers // PAGES_A_FILE)
    strangers = np.array([embed(STRANGERS, file) for file in files], np.float32).reshape(
        -1, method.width
    )
    results = trials(method, list(training_pages(options.data)), strangers)
    for kind in (kind for kind in KINDS if kind in results):
        print(f"\n{kind}: level | F1, precision, false alarms | one example's recall, precision")
        scores = {key: np.array(values) for key, values in results[kind].items()}
        for level in LEVELS:
            over = {key: np.sum(values >= level) for key, values in scores.items()}
            wanted = len(scores["right"])
            figures = (
                2 * over["right"] / (wanted + over["right"] + over["wrong"]),
                over["right"] / max(1, over["right"] + over["wrong"]),
                over["stranger"] / len(scores["stranger"]),
                over["plain right"] / wanted,
                over["plain right"] / max(1, over["plain right"] + over["plain wrong"]),
            )
            print(f"{level:.3f} |", *(f"{figure:.3f}" for figure in figures))


if __name__ == "__main__":
    main()

"""Fit the scores at which `verify --require` counts a mark: python -m training.require DATA

The detector may have learned the training pages by heart. So newly generated pages are measured
too, and the stricter level holds.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from inkdex.marks import KINDS, Box, Kind, size_of
from inkdex.matching.evidence import LEVELS_FILE, one_for_each_place
from inkdex.methods import DEFAULT_METHOD, load_method
from inkdex.methods.interface import Method
from inkdex.pixels import Pixels
from training.labelled import training_pages
from training.pages.backgrounds import labelled_scene
from training.pages.scene import MAYBE, Scene
from training.pages.scenes import Scenes

SEED = 4  # of pages that no network was trained on
STEPS = {"office": 1, "seals": 1, "staver": 3, "tobacco800": 6}  # every so many pages are taken
FAINTEST = 0.1
# Shares of the pages on which a false mark may count, and a page's marks be counted too high.
# Generated pages are crowded with look-alikes: at one level, about eight times as many have one,
# and 25 times as many have handwriting that passes for a signature. True stamps score far above
# their level, so it can be stricter.
FALSE_PASSES = {
    "real": {"logo": 0.02, "signature": 0.02, "stamp": 0.01},
    "generated": {"logo": 0.15, "signature": 0.5, "stamp": 0.1},
}
Pages = Iterable[tuple[Pixels, Scene]]


@dataclass
class Scores:
    """One of each for a page, where it applies."""

    false: list[float] = field(default_factory=list)
    """The best mark that lies on no true one."""
    true: list[float] = field(default_factory=list)
    """The best mark of a page that has some."""
    surplus: list[float] = field(default_factory=list)
    """The mark after as many as the page has."""


def real_pages(data: Path) -> Pages:
    for name, step in STEPS.items():
        for page in [*training_pages(data, [name])][::step]:
            yield page.pixels(), labelled_scene(page)


def generated_pages(scenes: Scenes, count: int) -> Pages:
    rng = np.random.default_rng(SEED)
    return ((scene.image, scene) for scene in (scenes.draw(rng) for _ in range(count)))


def scores_on(method: Method, pages: Pages) -> dict[Kind, Scores]:
    scores: dict[Kind, Scores] = defaultdict(Scores)
    for image, scene in pages:
        marks = one_for_each_place(method.detect(image, FAINTEST))
        for number, kind in enumerate(KINDS):
            unsure = scene.unsure & MAYBE[kind] > 0
            if unsure.mean() > 0.5:
                continue
            true = [Box.between(box[1:]) for box in scene.boxes if box[0] == number]
            boxed = [
                (mark.box.reframed(size_of(image), size_of(unsure)), mark.score)
                for mark in marks
                if mark.kind == kind
            ]
            found = [(box, score) for box, score in boxed if not box.cut(unsure).any()]
            false = (score for box, score in found if all(box.overlap(t) < 0.3 for t in true))
            scores[kind].false.append(max(false, default=0))
            if true:
                scores[kind].true.append(max((score for _, score in boxed), default=0))
                scores[kind].surplus.append(found[len(true)][1] if found[len(true) :] else 0)
    return scores


def fit(method: Method, sources: Mapping[str, Pages]) -> None:
    """Write the levels, and print what each source makes of them."""
    measured = {source: scores_on(method, pages) for source, pages in sources.items()}
    levels = {}
    for kind in KINDS:
        first, further = (
            max(
                np.quantile(getattr(measured[s][kind], which), 1 - FALSE_PASSES[s][kind])
                for s in sources
            )
            for which in ("false", "surplus")
        )
        levels[kind] = {"first": round(first, 2), "further": round(max(first, further), 2)}
        for source in sources:
            for which, values in vars(measured[source][kind]).items():
                shares = (f"{np.mean(np.array(values) >= n / 20):.3f}" for n in range(4, 18))
                print(f"{kind:9} {source:9} {which:7} {len(values):4} | from 0.2 by 0.05:", *shares)
    print(json.dumps(levels))
    LEVELS_FILE.write_text(json.dumps({method.layer: levels}, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--generated", type=int, default=300, help="pages")
    options = parser.parse_args()
    generated = generated_pages(Scenes(options.data, SEED), options.generated)
    fit(load_method(DEFAULT_METHOD), {"real": real_pages(options.data), "generated": generated})


if __name__ == "__main__":
    main()

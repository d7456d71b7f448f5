"""The share of a logo's pages that `search --name` lists, once one crop of it is enrolled."""

import tempfile
from collections import defaultdict

import numpy as np

import inkdex
from benchmarks.sets import Shared, crop, named, report

ROUNDS = 3  # each with other crops


def main() -> None:
    labelled, rng = Shared.from_arguments(__doc__).val("tobacco800"), np.random.default_rng(0)
    families, right, wanted, listed = defaultdict(list), 0, 0, 0
    for label in named(labelled, "logo"):
        families[label.family].append(label)
    with tempfile.TemporaryDirectory() as folder, inkdex.Archive(folder) as archive:
        archive.index([*labelled.splits])
        for _ in range(ROUNDS):
            examples = {name: rng.choice(labels) for name, labels in families.items()}
            for name, example in examples.items():
                archive.enroll(name, crop(example), kind="logo")
            for name, example in examples.items():
                found = {hit.path for hit in archive.search(name=name)} - {example.path}
                same = {m.path for m in families[name] if m.identity == example.identity}
                variants = {m.path for m in families[name]} - same
                right += len(found & same)
                wanted += len(same) - 1
                listed += len(found - variants)
            for name in examples:
                archive.remove(name)
    report("other pages of the logo that are listed", f"{right} of {wanted}")
    report("listed pages that have the logo", f"{right} of {listed}")


if __name__ == "__main__":
    main()

"""How often `verify` catches a plain edit of a real mark, and how often it faults a true copy."""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path

import numpy as np

import inkdex
from benchmarks.plain_edits import EDITS
from benchmarks.sets import Shared, crop, named, report
from inkdex.jobs.evaluate.labels import Label
from inkdex.reading.documents import read_page

KIND_IN = {"tobacco800": "logo", "office": "logo", "staver": "stamp", "seals": "stamp"}
EXAMPLES = (1, 5)


def verdicts(
    archive: inkdex.Archive, labels: list[Label], examples: int, copies: int
) -> Iterator[tuple[str, str]]:
    """For some other copies of each mark: the verdict as it is, and after one of the edits."""
    rng, edits, by_identity = np.random.default_rng(0), cycle(EDITS), defaultdict(list)
    for label in labels:
        by_identity[label.identity].append(label)
    for name, same in by_identity.items():
        if len(same) <= examples:
            continue
        rng.shuffle(same)
        archive.enroll(name, [crop(label) for label in same[:examples]], kind=same[0].kind)
        for label in same[examples:][:copies]:
            page = read_page(label.path).image.copy()
            yield "true copies", archive.verify(page, name)[0].verdict
            mark, edit = label.box.cut(page), next(edits)
            EDITS[edit](rng, ink := 255 - mark)
            mark[:] = 255 - ink
            yield edit, archive.verify(page, name)[0].verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--sets", nargs="+", choices=KIND_IN, default=KIND_IN)
    parser.add_argument("--split", default="val")
    parser.add_argument("--copies", type=int, default=5, help="of each mark, at most")
    options = parser.parse_args()
    for name, examples in product(options.sets, EXAMPLES):
        kind = KIND_IN[name]
        labels = named(Shared(options.shared.resolve()).labelled(name), kind, options.split)
        found = defaultdict(Counter)
        with tempfile.TemporaryDirectory() as folder, inkdex.Archive(folder) as archive:
            for group, verdict in verdicts(archive, labels, examples, options.copies):
                found[group][verdict] += 1
        print(f"{name} {kind}s, {examples} enrolled")
        for group, counts in found.items():
            report(f"  {group}", dict(counts))


if __name__ == "__main__":
    main()

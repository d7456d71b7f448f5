"""Discovery, feedback and the printed name, on tobacco800's `val`."""

import itertools
import tempfile
from collections import defaultdict

import numpy as np

import inkdex
from benchmarks.sets import Shared, crop, named, report
from inkdex.jobs.evaluate.figures import average_precision
from inkdex.jobs.evaluate.labels import LabelledSet

JUDGED = 3  # hits that get feedback
# Model-labelled from the training pages: the printed name that goes with each family of logos.
PRINTED = {
    "pm": "Philip Morris",
    "chief": "The American Tobacco Company",
    "bw": "Brown & Williamson Tobacco Corporation",
    "lorillard": "Lorillard",
}


def discovery(archive: inkdex.Archive, labelled: LabelledSet, kind: str) -> None:
    """Pairwise F1 over the named marks. Pairs of variants in one family do not count."""
    on_page = defaultdict(list)
    for group in archive.discover():
        for mark in group.marks:
            on_page[mark.path].append((mark.box, group.number))
    labels, groups = named(labelled, kind), []
    for label in labels:
        overlap, number = max(
            ((box.iou(label.box), n) for box, n in on_page[label.path]), default=(0, 0)
        )
        groups.append(number if overlap >= 0.3 else None)
    pairs = np.array(
        [
            (a.identity == b.identity, one is not None and one == other)
            for (a, one), (b, other) in itertools.combinations(zip(labels, groups, strict=True), 2)
            if a.identity == b.identity or a.family != b.family
        ]
    )
    report(f"discover: pairwise F1 of {kind}s", float(2 * pairs.all(axis=1).sum() / pairs.sum()))


def feedback(archive: inkdex.Archive, labelled: LabelledSet) -> None:
    """MAP on the pages that were not judged, before and after judging the first hits."""
    unnamed = {m.path for m in labelled.labels if m.kind == "signature" and not m.identity}
    signatures, before, after = named(labelled, "signature"), [], []
    for label in signatures:
        wanted = {m.path for m in signatures if m.identity == label.identity} - {label.path}
        skipped, query = (unnamed - wanted) | {label.path}, crop(label)
        hits = [hit for hit in archive.search(query, top=300) if hit.path not in skipped]
        judged = {
            verdict: [h.mark for h in hits[:JUDGED] if (h.path in wanted) == verdict]
            for verdict in (True, False)
        }
        skipped |= {hit.path for hit in hits[:JUDGED]}
        if wanted := wanted - skipped:
            again = archive.search(query, top=300, right=judged[True], wrong=judged[False])
            for scores, ranking in ((before, hits), (after, again)):
                scores.append(
                    average_precision(
                        [h.path in wanted for h in ranking if h.path not in skipped], len(wanted)
                    )
                )
    report("feedback: signature MAP before", float(np.mean(before)))
    report("feedback: signature MAP after", float(np.mean(after)))


def printed_names(labelled: LabelledSet) -> None:
    """Each organisation has one training logo enrolled, so its other designs are new."""
    logos = {
        split: [(m, m.identity.split("-")[0]) for m in named(labelled, "logo", split)]
        for split in ("train", "val")
    }
    true = {(m.path, name) for m, name in logos["val"] if name in PRINTED}
    with_logo, paths = (
        {m.path for m, _ in logos["val"]},
        [path for path, split in labelled.splits.items() if split == "val"],
    )
    for printing in (False, True):
        with tempfile.TemporaryDirectory() as folder, inkdex.Archive(folder) as archive:
            for name, printed in PRINTED.items():
                example = next(m for m, its in logos["train"] if its == name)
                archive.enroll(name, crop(example), printed=printed if printing else None)
            said = {
                (page.path, found.name) for page in archive.identify(paths) for found in page.found
            }
        label = "logo and printed name" if printing else "logo alone"
        report(f"{label}: pages with a logo named rightly", f"{len(said & true)} of {len(true)}")
        report(
            f"{label}: named otherwise than their logo",
            sorted((p.name, n) for p, n in said - true if p in with_logo),
        )
        report(
            f"{label}: pages with no logo named",
            sorted((p.name, n) for p, n in said if p not in with_logo),
        )


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    for name, kinds in (("staver", ["stamp"]), ("tobacco800", ["logo", "signature"])):
        labelled = shared.labelled(name)
        with tempfile.TemporaryDirectory() as folder, inkdex.Archive(folder) as archive:
            archive.index(shared.pages(name))
            for kind in kinds:
                discovery(archive, labelled, kind)
            if "signature" in kinds:
                feedback(archive, labelled)
    printed_names(labelled)


if __name__ == "__main__":
    main()

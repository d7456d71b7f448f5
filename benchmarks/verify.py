"""How often `verify` catches a generated edit of a real logo, and how often it cries wolf."""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import inkdex
from benchmarks.sets import Shared, crop, named, report
from inkdex.reading.documents import read_page
from inkdex.synthetic.edits import edited
from inkdex.synthetic.letters import design

EDITED_SHARE = 0.05  # of the logo's box
EXAMPLES = 3  # of each logo, each enrolled alone in turn


def checks(shared: Shared, split: str) -> dict[str, list[inkdex.Check]]:
    """Verdicts on the other pages of each logo: as they are, edited, and of a variant design."""
    labelled, rng = shared.labelled("tobacco800"), np.random.default_rng(0)
    copies, results = defaultdict(list), defaultdict(list)
    for label in named(labelled, "logo", split):
        copies[label.identity].append(label)
    crests = [m for m in named(labelled, "logo", None) if m.identity == "pm-crest-globe"]
    with tempfile.TemporaryDirectory() as folder, inkdex.Archive(folder) as archive:
        for identity, labels in copies.items():
            for chosen in rng.permutation(len(labels))[:EXAMPLES]:
                name = f"{identity} {chosen}"
                archive.enroll(name, crop(labels[chosen]), kind="logo")
                for label in (m for m in labels if m.path != labels[chosen].path):
                    page = read_page(label.path).image.copy()
                    results["true copies"] += archive.verify(page, name)
                    logo = label.box.cut(page)
                    logo[:] = 255 - edited(
                        rng, 255 - logo, EDITED_SHARE, design("logo", int(rng.integers(999)))
                    )
                    results["edited copies"] += archive.verify(page, name)
                if identity == "pm-crest":
                    results["the globe crest as the plain crest"] += archive.verify(
                        [m.path for m in crests], name
                    )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--split", default="val", help="`train` also prints the table for ALTERED")
    options = parser.parse_args()
    for group, found in checks(Shared(options.shared.resolve()), options.split).items():
        report(group, dict(Counter(check.verdict for check in found)))
        report(
            f"{group}: share called altered",
            float(np.mean([c.verdict == "altered" for c in found])),
        )
        if options.split == "train":
            changes = np.array([check.change or 0 for check in found])
            report(
                "  by level",
                {
                    level / 10: round(float(np.mean(changes >= level / 10)), 3)
                    for level in range(2, 10)
                },
            )


if __name__ == "__main__":
    main()

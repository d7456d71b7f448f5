"""Search, detection and naming on `val`, scored from the outside by tools/score.py."""

import tempfile

from benchmarks.sets import Shared, report

RUNS = [
    ("search", "map map_unseen match_precision match_recall match_f1", []),
    ("search", "map false_alarms", ["--apart"]),
    ("search", "map", ["--apart", "--queries", "loose"]),
    ("search", "map", ["--apart", "--queries", "photo"]),
    ("detect", "ap50 precision recall page_accuracy", []),
    ("identify", "recall precision", ["--kinds", "logo", "stamp"]),
    ("identify", "recall precision", ["--kinds", "signature", "--examples", "3"]),
]
SETS = dict.fromkeys(("tobacco800", "staver", "office", "seals"), RUNS)
SETS["signers"] = [("search", "map match_f1", ["--limit", "100"])]


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    for name, runs in SETS.items():
        for job, keys, flags in runs:
            with tempfile.TemporaryDirectory() as index:
                result = shared.score(job, name, *flags, "--index", index)
            for kind, figures in result.items():
                if isinstance(figures, dict):
                    report(
                        " ".join([name, job, *flags, kind]),
                        {key: figures[key] for key in keys.split()},
                    )


if __name__ == "__main__":
    main()

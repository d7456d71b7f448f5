"""SIGKILL at 50 seeded moments of indexing, enrolling and rebuilding the cache."""

import sys
import tempfile
from pathlib import Path

from benchmarks.sets import report

MOMENTS = {"index": 24, "enroll": 13, "cache": 13}


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from faults import Trial, write_scans

    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(write_scans(Path(folder, "scans"), 30))
        for step, moments in MOMENTS.items():
            for seed in range(moments):
                trial.survives_a_kill(step, seed)
            report(f"{step}: kills survived", moments)


if __name__ == "__main__":
    main()

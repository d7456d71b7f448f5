"""Speed beside tools/sift_peer.py in one run, index size and worker memory. Linux only."""

import random
import sys
import tempfile
from pathlib import Path

from PIL import Image

import inkdex
from benchmarks.sets import INKDEX, Shared, crop, named, peak_megabytes, report, seconds
from inkdex.synthetic.letters import design

QUERIES = 8  # further ones, half logos and half signatures; the peer takes seconds for each
REPEATS = 25  # of those queries for inkdex, whose time would otherwise drown in its start
NAMES = 1000


def further_query(
    program: list, index: Path, crops: list[Path], repeats: int, *flags: str
) -> tuple[float, float]:
    """Seconds for a whole process with one query, and for each query after that."""
    search = [*program, "search", *flags, "--index", index, "--json", "--top", 20, crops[0]]
    first = min(seconds(*search) for _ in range(min(5, 1 + repeats)))
    return first, (seconds(*search, *crops * repeats) - first) / (len(crops) * repeats)


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    peer, pages = [sys.executable, shared.folder / "tools/sift_peer.py"], shared.pages("tobacco800")
    labelled = shared.labelled("tobacco800")
    count = len(labelled.splits)
    with tempfile.TemporaryDirectory() as folder:
        scratch, crops = Path(folder), []
        for kind in ("logo", "signature"):
            for label in random.Random(0).sample(named(labelled, kind), QUERIES // 2):
                crops.append(scratch / f"{len(crops)}.png")
                Image.fromarray(crop(label)).save(crops[-1])
        theirs = seconds(*peer, "index", pages, "--index", scratch / "peer")
        report("peer: pages indexed a second", count / theirs)
        _, their_query = further_query(peer, scratch / "peer", crops, 1)
        report("peer: seconds a further query", their_query)

        index = scratch / "index"
        ours = seconds(*INKDEX, "index", pages, "--index", index)
        report("pages indexed a second", count / ours)
        report("indexing rate over the peer's", theirs / ours)
        report(
            "seconds for an unchanged folder", seconds(*INKDEX, "index", pages, "--index", index)
        )
        first, our_query = further_query(INKDEX, index, crops, REPEATS)
        report("seconds for `inkdex search` as a whole process", first)
        bare = min(
            seconds(sys.executable, "-c", "import numpy, cv2, onnxruntime") for _ in range(5)
        )
        report("the same, over importing numpy, cv2 and onnxruntime", first / bare)
        report("milliseconds a further query", 1000 * our_query)
        report("a further query's speed over the peer's", their_query / our_query)
        report(
            "index kB a page", sum(file.stat().st_size for file in index.iterdir()) / count / 1000
        )
        peak = peak_megabytes(*INKDEX, "index", pages, "--index", scratch / "again")
        report("peak MB of the largest process while indexing", peak)

        for method in ("shape", "texture", "gsc"):
            taken = seconds(
                *INKDEX, "index", pages, "--index", scratch / method, "--method", method
            )
            report(f"{method}: indexing rate over the peer's", theirs / taken)

        taken = seconds(*INKDEX, "index", pages, "--index", scratch / "kp", "--method", "keypoints")
        report("keypoints: pages indexed a second", count / taken)
        _, spotting = further_query(INKDEX, scratch / "kp", crops, 3, "--method", "keypoints")
        report("keypoints: a further query's speed over the peer's", their_query / spotting)

        with inkdex.Archive(index) as archive:
            for number in range(NAMES):
                kind = inkdex.KINDS[number % 3]
                archive.enroll(f"name {number}", 255 - design(kind, number))
        naming = seconds(*INKDEX, "identify", pages, "--index", index, "--json")
        report(f"identify with {NAMES} names, time over index's", naming / ours)
        with inkdex.Archive(index) as archive:
            report(
                "pages given one of those generated names",
                sum(bool(page.found) for page in archive.identify(pages)),
            )


if __name__ == "__main__":
    main()

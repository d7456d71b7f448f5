"""Speed of the published methods on Tobacco-800, beside tools/sift_peer.py in one run."""

import sys
import tempfile
from pathlib import Path

from benchmarks.sets import INKDEX, Shared, report, seconds
from benchmarks.speed import PEER_QUERIES, further_query, write_queries


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    peer, pages = [sys.executable, shared.folder / "tools/sift_peer.py"], shared.pages("tobacco800")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        theirs = seconds(*peer, "index", pages, "--index", scratch / "peer")
        for method in ("shape", "texture", "gsc", "keypoints"):
            ours = seconds(*INKDEX, "index", pages, "--index", scratch / method, "--method", method)
            report(f"{method}: indexing rate over the peer's", theirs / ours)
        crops = write_queries(shared, "tobacco800", scratch)
        _, theirs = further_query(peer, scratch / "peer", crops[: PEER_QUERIES + 1])
        _, ours = further_query(INKDEX, scratch / "keypoints", crops, "--method", "keypoints")
        report("keypoints: a further query's speed over the peer's", theirs / ours)


if __name__ == "__main__":
    main()

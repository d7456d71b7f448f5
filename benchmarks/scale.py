"""Every job on indexes of 1,000 to 1,000,000 pages, with the `val` pages among generated ones.

Up to 10,000, pages are rendered and indexed. Beyond that, marks are embedded without a page.
"""

import random
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

import inkdex
from benchmarks import fillers
from benchmarks.sets import INKDEX, Shared, crop, named, peak_megabytes, report, seconds
from benchmarks.web import Asker, seconds_for
from inkdex.jobs.evaluate import trials
from inkdex.jobs.evaluate.figures import figures_of
from inkdex.jobs.workspace import Workspace
from inkdex.matching.ranking import SHORTLIST
from inkdex.methods.feedback import nearest
from inkdex.pixels import to_png
from inkdex.runtime.batches import Reader
from inkdex.store.vectors import Scope
from tests.servers import serving

SIZES = (1000, 10_000, 100_000, 1_000_000)
RENDERED = 10_000
SETS = {"logo": "tobacco800", "signature": "tobacco800", "stamp": "staver"}
BEST = 20


def open_space(index: Path) -> Workspace:
    return Workspace(index, inkdex.DEFAULT_METHOD, Reader(), create=True)


def shortlist_recall(space: Workspace, queries: list[np.ndarray]) -> float:
    """The share of an exact scan's best marks that the shortlist keeps."""
    index, alike, views = space.vectors, space.method.similarity, np.vstack(queries)
    starts = np.cumsum([0, *map(len, queries[:-1])])
    scores, marks = np.zeros((len(queries), 0)), np.zeros((len(queries), 0), int)
    for batch in index.batches():
        firsts = np.flatnonzero(np.diff(batch.marks, prepend=0))
        by_query = np.maximum.reduceat(alike(views, batch.rows), starts)
        scores = np.hstack([scores, np.maximum.reduceat(by_query, firsts, axis=1)])
        marks = np.hstack([marks, np.tile(batch.marks[firsts], (len(queries), 1))])
        best = np.argpartition(-scores, BEST, axis=1)[:, :BEST]
        scores, marks = np.take_along_axis(scores, best, 1), np.take_along_axis(marks, best, 1)
    kept = (
        index.nearest(q, lambda rows, q=q: nearest(alike, [q], rows), SHORTLIST, Scope())
        for q in queries
    )
    return float(np.mean([np.isin(m, k.marks).mean() for m, k in zip(marks, kept, strict=True)]))


def measure_accuracy(shared: Shared, index: Path) -> None:
    space, queries = open_space(index), []
    for kind, name in SETS.items():
        asked = list(trials.run_queries(space, shared.val(name), "val", kind))
        figures = figures_of(kind, asked, None)
        report(
            f"  {kind}: MAP, match precision, recall",
            (figures.map, figures.precision, figures.recall),
        )
        queries += [space.method.describe_query(trial.crop).vectors for trial in asked[::2]]
    report("  exact top 20 that the shortlist keeps", round(shortlist_recall(space, queries), 4))
    space.database.close()


def measure_speed(index: Path, crops: list[Path], scans: list[Path], more: Path) -> None:
    at = "--index", index
    with inkdex.Archive(index) as archive, serving(index) as client:
        ways = {"Python": lambda path: archive.search(path, top=50), "HTTP": Asker(client, crops)}
        for way, ask in ways.items():
            rounds = [np.mean([seconds_for(ask, path) for path in crops]) for _ in range(5)]
            report(f"  warm search, {way}, ms", 1000 * float(np.median(rounds[1:])))
    search = *INKDEX, "search", *at, "--json"
    report("  inkdex search, s", float(np.median([seconds(*search, path) for path in crops[::5]])))
    report("  inkdex search, peak MB", peak_megabytes(*search, *crops))
    report("  inkdex status, s", min(seconds(*INKDEX, "status", *at) for _ in range(2)))
    report("  inkdex identify, 100 pages, s", seconds(*INKDEX, "identify", more, *at))
    report("  unchanged folders, s", min(seconds(*INKDEX, "index", *scans, *at) for _ in range(2)))
    report("  adding 100 files, s", seconds(*INKDEX, "index", more, *at))
    report("  removing them, s", seconds(*INKDEX, "remove", more, *at))
    start, peak = time.perf_counter(), peak_megabytes(*INKDEX, "discover", *at)
    report("  inkdex discover, s and peak MB", (round(time.perf_counter() - start, 1), peak))


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    real = [path for name in sorted({*SETS.values()}) for path in shared.val(name).splits]
    with tempfile.TemporaryDirectory() as folder:
        scratch, crops = Path(folder), []
        for kind, name in SETS.items():
            for label in random.Random(0).sample(named(shared.labelled(name), kind), 12):
                crops.append(scratch / f"{len(crops)}.png")
                crops[-1].write_bytes(to_png(crop(label)))
        index, scans = scratch / "index", scratch / "scans"
        fillers.render_pages(scratch / "more", range(RENDERED, RENDERED + 100))
        for size in SIZES:
            print(f"{size:,} pages", flush=True)
            if size <= RENDERED:
                shutil.rmtree(index, ignore_errors=True)
                fillers.render_pages(scans, range(size - len(real)))
                report("  first run, s", seconds(*INKDEX, "index", scans, *real, "--index", index))
                with inkdex.Archive(index) as archive:
                    for path in crops[::4]:
                        archive.enroll(path.stem, path)
            else:
                fillers.add_embedded(space := open_space(index), size)
                start = time.perf_counter()
                space.tend(changed=True)
                report("  building the cache, s", time.perf_counter() - start)
                space.database.close()
            report("  MB on disk", sum(file.stat().st_size for file in index.iterdir()) // 10**6)
            measure_speed(index, crops, [scans, *real], scratch / "more")
            measure_accuracy(shared, index)


if __name__ == "__main__":
    main()

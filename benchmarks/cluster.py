"""Dask on loopback beside the local pool, and the most that the one writer can take."""

import os
import pickle
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.sets import INKDEX, Shared, report, seconds, unique_copies
from inkdex import DEFAULT_METHOD
from inkdex.jobs.describing import describe_page
from inkdex.jobs.workspace import Workspace
from inkdex.reading.files import FileState
from inkdex.runtime.batches import Reader
from tests.servers import dask_cluster

COPIES = 4  # of Tobacco-800
WRITTEN = 30_000  # pages


def writer_rate(pages: Path, index: Path, pages_a_file: int) -> float:
    """Real records, stored as if workers delivered them at once."""
    space, files = Workspace(index, DEFAULT_METHOD, Reader(), create=True), sorted(pages.iterdir())
    read = space.reader.each_file(
        files, partial(describe_page, DEFAULT_METHOD), space.reader.meter(len(files))
    )
    records, layer, start = [file.pages[0] for file in read], space.layer(), time.perf_counter()
    for number in range(0, WRITTEN, pages_a_file):
        path, state = Path(f"/scans/{number:08}.tif"), FileState(1, 1, os.urandom(32))
        some = [
            replace(records[(number + n) % len(records)], number=n + 1) for n in range(pages_a_file)
        ]
        space.catalogue.adopt(path, state, layer, ())
        space.catalogue.put(path, state, layer, pickle.loads(pickle.dumps(some)))
    space.database.close()
    return WRITTEN / (time.perf_counter() - start)


def main() -> None:
    pages = Shared.from_arguments(__doc__).pages("tobacco800")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        scans = unique_copies(pages, scratch / "scans", COPIES)
        count, index = len(os.listdir(scans)), partial(seconds, *INKDEX, "index", scans, "--index")
        local = index(scratch / "local")
        with dask_cluster(2) as (address, _):
            on_dask = index(scratch / "dask", "--scheduler", address)
        report("pages a second: local, Dask", (round(count / local), round(count / on_dask)))
        report("Dask with 2 workers, rate over the local pool's", local / on_dask)
        for size in (1, 10):
            rate = writer_rate(pages, scratch / f"written-{size}", size)
            report(f"pages a second that the writer takes, in files of {size}", round(rate))


if __name__ == "__main__":
    main()

"""The share of a logo's pages that `search --name` lists, once one crop of it is enrolled.

Then its speed among a million pages. Their marks are random vectors, so they time only the store.
"""

import os
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np

import inkdex
from benchmarks.sets import Shared, crop, named, report
from inkdex.jobs.workspace import Workspace
from inkdex.pixels import to_png, unit
from inkdex.reading.files import FileState
from inkdex.runtime.batches import Reader
from inkdex.store.records import MarkRecord, PageRecord

ROUNDS = 3  # each with other crops
FILES, PAGES_A_FILE = 2000, 500


def add_random_pages(folder: Path) -> None:
    space, rng = Workspace(folder, inkdex.DEFAULT_METHOD, Reader(), False), np.random.default_rng(0)
    picture, box = to_png(np.full((8, 8), 255, np.uint8)), inkdex.Box(100, 100, 200, 100)
    for file in range(FILES):
        vectors = unit(rng.standard_normal((PAGES_A_FILE, 1, space.method.width), np.float32))
        marks = (inkdex.Mark(inkdex.KINDS[n % 3], box, 0.8) for n in range(PAGES_A_FILE))
        pages = [
            PageRecord(number, (1240, 1654), [MarkRecord(mark, picture, vector)])
            for number, (mark, vector) in enumerate(zip(marks, vectors, strict=True), 1)
        ]
        state = FileState(1, 1, os.urandom(32))
        space.catalogue.put(Path(f"/fillers/{file}.pdf"), state, space.layer(), pages)
    space.tend(changed=True)
    space.database.close()


def time_among_many(archive: inkdex.Archive, examples: dict) -> None:
    add_random_pages(archive.folder)
    crops = {name: crop(example) for name, example in examples.items()}
    for name, picture in crops.items():
        archive.enroll(name, picture, kind="logo")
    start = time.perf_counter()
    archive.search(name=next(iter(crops)))
    report("seconds for the first search by name after enrolling", time.perf_counter() - start)
    by_name, by_crop = (
        np.mean([min(repeat(search, number=1, repeat=3)) for search in searches])
        for searches in (
            [partial(archive.search, name=name) for name in crops],
            [partial(archive.search, picture) for picture in crops.values()],
        )
    )
    report("milliseconds by name; by crop", f"{1000 * by_name:.1f}; {1000 * by_crop:.1f}")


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
        time_among_many(archive, examples)


if __name__ == "__main__":
    main()

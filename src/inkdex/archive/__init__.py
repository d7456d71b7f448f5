"""The public face of inkdex. The command line and the web app call nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inkdex import jobs
from inkdex.archive.base import Images, OnProgress
from inkdex.archive.browsing import Browsing
from inkdex.archive.finding import Finding
from inkdex.archive.keeping import Keeping
from inkdex.archive.naming import Naming
from inkdex.locations import PathLike, local_path
from inkdex.marks import Kind
from inkdex.methods import DEFAULT_METHOD
from inkdex.runtime.batches import Batch


class Archive(Keeping, Finding, Naming, Browsing):
    """An index of pages, with the names enrolled in it.

    `folder` defaults to `INKDEX_INDEX`, and then to the user's data folder. It is made by the
    first call that adds something. `passwords` are tried on every locked PDF. With `serving`,
    even a query is decoded in another process, and long jobs yield the cores to short ones.
    """


def detect(
    images: Images,
    *,
    min_score: float | None = None,
    kind: Kind | None = None,
    method: str = DEFAULT_METHOD,
    passwords: str | Sequence[str] = (),
    progress: OnProgress = None,
) -> Batch[jobs.detect.PageMarks]:
    """List the marks on each page of files, folders or images. It needs no index."""
    archive = Archive(method=method, passwords=passwords, progress=progress)
    return archive.detect(images, min_score=min_score, kind=kind)


def demo(folder: PathLike = "inkdex-demo", *, progress: OnProgress = None) -> jobs.demo.Demo:
    """Generate letters in a folder, index them there, and search for a mark of each kind."""
    folder = local_path(folder)
    crops = jobs.demo.write_samples(folder)
    with Archive(folder / "index", progress=progress) as archive:
        archive.index(folder / "letters")
        hits = [hit for crop in crops for hit in archive.search(crop, top=6)]
        archive.sheet(replace(hit, query=Path(hit.query).name) for hit in hits).save(
            folder / "hits.png"
        )
    return jobs.demo.Demo(folder / "letters", folder / "index", folder / "hits.png", hits)

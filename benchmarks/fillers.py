"""Generated pages, and generated marks embedded without a page, to make an index large.

They draw on the training bank, so run training/fetch.sh first.
"""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from inkdex import KINDS, Box, Mark
from inkdex.jobs.workspace import Workspace
from inkdex.pixels import Ink, fit, to_png
from inkdex.reading.files import FileState
from inkdex.runtime.local import EVERY_CORE
from inkdex.store.records import MarkRecord, PageRecord
from inkdex.synthetic import drawing, wear
from training.bank import shelf
from training.strangers import PAGES_A_FILE, embed

SEED = 2  # of a bank that no network was trained on
RECURRING = 600  # designs of each kind on the rendered pages
PLACES = {"logo": (90, 40, 170), "signature": (150, 1230, 300), "stamp": (720, 1230, 280)}


@cache
def _shelf(name: str) -> list[Ink]:
    return shelf(name, SEED)


def _render(path: Path) -> None:
    rng = np.random.default_rng(int(path.stem))
    page = fit(_shelf("page")[rng.integers(len(_shelf("page")))], 1654).copy()
    for kind, (x, y, side) in PLACES.items():
        mark = wear.thicken(fit(_shelf(kind)[rng.integers(RECURRING)], side), kind == "signature")
        drawing.lay(
            page, drawing.wobble(rng, mark, 1, 4), x + rng.uniform(0, 40), y + rng.uniform(0, 40)
        )
    Image.fromarray(page < 110).save(path, compression="group4")


def render_pages(folder: Path, numbers: range) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("page", *KINDS):
        shelf(name, SEED)  # drawn here, or both workers would
    paths = [path for n in numbers if not (path := folder / f"{n:07}.tif").exists()]
    list(EVERY_CORE.each(_render, paths, 50))


def add_embedded(space: Workspace, pages: int) -> None:
    """Grow an index to so many pages, each with three marks and one shared picture for each."""
    first, layer = space.lookup.count_pages() // PAGES_A_FILE, space.layer()
    marks = [Mark(kind, Box(x, y, side, side // 2), 0.8) for kind, (x, y, side) in PLACES.items()]
    picture = to_png(255 - fit(_shelf("signature")[0], 120) // 128 * 255)
    for file, vectors in EVERY_CORE.each(
        partial(embed, SEED), range(first, pages // PAGES_A_FILE), 50
    ):
        records = [
            PageRecord(
                n,
                (1240, 1654),
                [MarkRecord(m, picture, v[None]) for m, v in zip(marks, rows, strict=True)],
            )
            for n, rows in enumerate(vectors, 1)
        ]
        path = Path(f"/fillers/{file // 1000:03}/{file:06}.pdf")
        space.catalogue.put(path, FileState(1, 1, os.urandom(32)), layer, records)

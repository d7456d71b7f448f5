"""Search and detection on `val` pages that are turned, skewed, faxed, photographed or redesigned.

The queries are clean, upright crops of the original pages.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from benchmarks.sets import Shared, report
from inkdex import DEFAULT_METHOD, Box
from inkdex.jobs.evaluate import trials
from inkdex.jobs.evaluate.figures import figures_of
from inkdex.jobs.evaluate.labels import Label, LabelledSet
from inkdex.jobs.workspace import Workspace
from inkdex.marks import size_of
from inkdex.pixels import Gray, fit, rescale, resize
from inkdex.reading.documents import read_page
from inkdex.runtime.batches import Reader

SETS = {"tobacco800": ("logo", "signature"), "staver": ("stamp",)}
Changed = tuple[Gray, list[Label]]


def _moved(page: Gray, labels: list[Label], move: np.ndarray) -> list[Label]:
    """Each box round its own ink, after a projective move."""
    moved = []
    for label in labels:
        ink = cv2.findNonZero((label.box.cut(page) < 160).view(np.uint8)).reshape(-1, 2)
        ends = np.array([ink.min(0), ink.max(0)])
        # Stretched to the label's edges, so that a generous box stays generous.
        ink = (ink - ends[0]) / np.maximum(np.ptp(ends, axis=0), 1) * (label.box.w, label.box.h)
        ink = cv2.perspectiveTransform(ink[None] + (label.box.x, label.box.y), move)[0]
        moved.append(replace(label, box=Box.between((*ink.min(0), *ink.max(0)))))
    return moved


def turned(angles: list[float], rng: Generator, page: Gray, labels: list[Label]) -> Changed:
    size = np.array(size_of(page))
    move = cv2.getRotationMatrix2D((size - 1) / 2, rng.choice(angles), 1)
    canvas = (np.abs(move[:, :2]) @ size).round().astype(int)
    move[:, 2] += (canvas - size) / 2
    image = cv2.warpAffine(page, move, canvas, borderValue=(255,))
    return image, _moved(page, labels, np.vstack([move, (0, 0, 1)]))


def faxed_twice(rng: Generator, page: Gray, labels: list[Label]) -> Changed:
    """At 204 by 98 dpi, a little askew, with noise and lost lines."""
    for _ in range(2):
        page, labels = turned([-0.6, 0.6], rng, page, labels)
        coarse = resize(page, 1728, round(1728 * len(page) / page.shape[1] * 98 / 204))
        sent = (coarse + rng.normal(0, 18, coarse.shape) > 165) & (rng.random(coarse.shape) > 3e-4)
        sent[rng.integers(len(sent), size=8)] = True
        page = resize(sent.astype(np.uint8) * 255, *size_of(page))
    return page, labels


def on_a_desk(rng: Generator, page: Gray, labels: list[Label]) -> Changed:
    """A phone's picture: in perspective, on grained wood, in uneven light."""
    size, small = np.array((1800, 2400)), fit(page, 2000)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    seen = (corners - 0.5) * size_of(small) * rng.uniform(0.85, 1) + rng.normal(0, 45, (4, 2))
    seen = cv2.transform(seen[None], cv2.getRotationMatrix2D((0, 0), rng.uniform(-8, 8), 1))[0]
    from_page, from_small = (
        cv2.getPerspectiveTransform(
            np.float32(corners * size_of(image)), np.float32(seen + size / 2)
        )
        for image in (page, small)
    )
    wood = rng.uniform(70, 150) + rng.normal(0, 12, (300, 6))
    photo = resize(wood.clip(0, 255).astype(np.uint8), *size)
    paper = cv2.convertScaleAbs(small, alpha=0.78, beta=45)
    cv2.warpPerspective(paper, from_small, size, photo, borderMode=cv2.BORDER_TRANSPARENT)
    light = cv2.resize(rng.uniform(0.62, 1, (2, 2)).astype(np.float32), size)
    photo = cv2.GaussianBlur(photo, (0, 0), 1) * light + 4 * rng.standard_normal(light.shape, "f")
    return photo.clip(0, 255).astype(np.uint8), _moved(page, labels, from_page)


def redesigned(how: str, _: Generator, page: Gray, labels: list[Label]) -> Changed:
    """Halve each logo, halve it and move it to a footer, or set it light on a dark band."""
    page, changed, unit = page.copy(), [], len(page) // 100
    for label in labels:
        if label.kind == "logo" and how == "dark":
            band = label.box.grown(page.shape[1], 2 * unit).cut(page)
            band[:] = 255 - band * (band.mean() > 128)
        elif label.kind == "logo":
            logo, (x, y, _, _) = rescale(label.box.cut(page), 0.5), label.box
            label.box.cut(page)[:] = 255
            y = len(page) - len(logo) - 3 * unit if how == "footer" else y
            label = replace(label, box=Box(x, y, *size_of(logo)))
            label.box.grown(unit, unit).cut(page)[:] = 255
            label.box.cut(page)[:] = logo
        changed.append(label)
    return page, changed


CONDITIONS: dict[str, Callable[[Generator, Gray, list[Label]], Changed]] = {
    "as scanned": lambda _, page, labels: (page, labels),
    "sideways": partial(turned, [90, 270]),
    "upside down": partial(turned, [180]),
    "any of the four turns": partial(turned, [0, 90, 180, 270]),
    "skewed by 3 to 10 degrees": partial(turned, [-10, -6, -3, 3, 6, 10]),
    "faxed twice": faxed_twice,
    "photographed on a desk": on_a_desk,
    "logos at half size": partial(redesigned, "small"),
    "logos at half size, in the footer": partial(redesigned, "footer"),
    "logos light on dark": partial(redesigned, "dark"),
}


def write_pages(original: LabelledSet, condition: str, folder: Path) -> LabelledSet:
    """Under their old names: a file's content decides how it is read."""
    rng, labels = np.random.default_rng(0), []
    for path in original.splits:
        own = [label for label in original.labels if label.path == path]
        page, moved = CONDITIONS[condition](rng, read_page(path, draft=True).image, own)
        if condition == "photographed on a desk":
            Image.fromarray(page).save(folder / path.name, "JPEG", quality=80)
        else:
            Image.fromarray(page).save(folder / path.name, "TIFF", compression="packbits")
        labels += [replace(label, path=folder / path.name) for label in moved]
    return LabelledSet({folder / path.name: "val" for path in original.splits}, {}, labels, False)


def measure(original: LabelledSet, changed: LabelledSet, kinds: tuple[str, ...]) -> dict:
    with TemporaryDirectory() as index:
        space = Workspace(Path(index), DEFAULT_METHOD, Reader(), create=True)
        with closing(space.database):
            trials.index_set(space, changed)
            found = trials.run_detector(space, changed, "val", kinds)
            space.catalogue.relocate(*(next(iter(s.splits)).parent for s in (changed, original)))
            figures = [
                figures_of(k, [*trials.run_queries(space, original, "val", k)], found[k])
                for k in kinds
            ]
    return {f.kind: {"map": f.map, "recall": f.recall, "ap50": f.detection_ap} for f in figures}


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    for name, kinds in SETS.items():
        original = shared.val(name)
        for condition in (c for c in CONDITIONS if "logo" in kinds or "logo" not in c):
            with TemporaryDirectory() as folder:
                changed = write_pages(original, condition, Path(folder).resolve())
                report(f"{name}, {condition}", measure(original, changed, kinds))


if __name__ == "__main__":
    main()

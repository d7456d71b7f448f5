"""Each paper's experiment, as nearly as tobacco800's `val` allows, with `learned` beside it."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage.morphology import h_maxima
from skimage.segmentation import watershed

import inkdex
from benchmarks.sets import Shared, crop, named, report
from inkdex.jobs.evaluate.labels import LabelledSet
from inkdex.jobs.queries import LARGEST_QUERY
from inkdex.marks import Box, size_of
from inkdex.methods import load_classifier, load_method
from inkdex.methods.published import regions
from inkdex.methods.published.binary import binarise
from inkdex.pixels import Gray, fit, shrink, turn
from inkdex.reading.documents import read_page

DRAWS = 20  # random divisions into training and test images
NECK = 3  # pixels by which a region must narrow for the watershed to part it


def photographed(rng: np.random.Generator, logo: Gray) -> Gray:
    """Slightly tilted, soft, grainy and unevenly lit."""
    soft = cv2.GaussianBlur(
        255 - turn(np.pad(fit(255 - logo, 350), 15), rng.uniform(-4, 4)), (0, 0), 1.5
    )
    light = np.linspace(*rng.uniform(0.6, 0.9, 2), soft.shape[1])
    return ((soft * 0.8 + 40) * light + rng.normal(0, 3, soft.shape)).clip(0, 255).astype(np.uint8)


def recognition(
    method_name: str,
    classifier: str | None,
    classes: list[list[Gray]],
    chosen: int | None,
    photos: bool = False,
) -> float:
    """The share of test images that get their class, with half of each class for training."""
    method, rng, right = load_method(method_name), np.random.default_rng(0), []
    examples = [
        [method.describe_query(shrink(logo, LARGEST_QUERY)).vectors for logo in logos]
        for logos in classes
    ]
    tests = (
        [
            [
                method.describe_query(shrink(photographed(rng, logo), LARGEST_QUERY)).vectors
                for logo in logos
            ]
            for logos in classes
        ]
        if photos
        else examples
    )
    for _ in range(DRAWS):
        rows, names, asked = [], [], []
        for name in rng.permutation(len(classes))[:chosen]:
            order = rng.permutation(len(classes[name]))
            for n in order[: len(order) // 2]:
                rows += [*examples[name][n]]
                names += [name] * len(examples[name][n])
            asked += [(name, tests[name][n][:1]) for n in order[len(order) // 2 :]]
        choose = load_classifier(method_name, classifier)(np.array(rows), np.array(names))
        right += [choose(v, method.similarity(v, np.array(rows))[0]) == name for name, v in asked]
    return 100 * float(np.mean(right))


def logo_experiments(labelled: LabelledSet) -> None:
    for split in ("val", None):
        by_name = defaultdict(list)
        for label in named(labelled, "logo", split):
            by_name[label.identity].append(crop(label))
        classes = [logos for logos in by_name.values() if len(logos) >= 4]
        for method, classifier in (
            ("shape", "nn"),
            ("shape", "knn"),
            ("shape", "svm"),
            ("learned", None),
        ):
            title = f"{method} {classifier or ''}: % right of {len(classes)} classes"
            title += f" in {split or 'both splits'}"
            report(title, recognition(method, classifier, classes, None))
        for method in ("texture", "learned") if split else ():
            report(f"{method}: % right of 4 classes", recognition(method, None, classes, 4))
            report(
                f"{method}: the same, tested on photos",
                recognition(method, None, classes, 4, photos=True),
            )


def signature_experiments(shared: Shared, labelled: LabelledSet) -> None:
    signed = defaultdict(list)
    for label in labelled.labels:
        if label.kind == "signature" and labelled.splits[label.path] == "val":
            signed[label.path].append(label.box)
    with tempfile.TemporaryDirectory() as folder:
        for number, label in enumerate(named(labelled, "signature")):
            (Path(folder) / label.identity).mkdir(exist_ok=True)
            Image.fromarray(crop(label)).save(Path(folder) / label.identity / f"{number}.png")
        for method in ("gsc", "learned"):
            archive = inkdex.Archive(method=method)
            pages = archive.detect(list(signed), kind="signature", min_score=0.03)
            held = [
                any(
                    (m.box & true).area > true.area / 2
                    for m in p.marks[:1]
                    for true in signed[p.path]
                )
                for p in pages
            ]
            report(
                f"{method}: % of pages whose best block holds most of a signature",
                100 * float(np.mean(held)),
            )
            for title, source in (
                ("given crops", folder),
                ("end to end", shared.pages("tobacco800").parent),
            ):
                report(
                    f"{method}: F in the top 10, {title}",
                    100 * archive.evaluate(source, kind="signature").figures[0].f_top10,
                )


def watershed_experiment(labelled: LabelledSet) -> None:
    """On `train`: does parting the dilated regions at their necks box more logos?"""
    found = defaultdict(list)
    for label in named(labelled, "logo", "train"):
        page = read_page(label.path).image
        binary = binarise(fit(page, regions.SIDE))
        true = label.box.reframed(size_of(page), size_of(binary))
        grown = cv2.dilate(binary, np.ones(regions.LINES[1][::-1], np.uint8))
        cv2.drawContours(
            grown,
            [
                c
                for c in cv2.findContours(grown, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
                if cv2.contourArea(c) < regions.AREA[1]
            ],
            -1,
            (1,),
            cv2.FILLED,
        )
        near = true.grown(60, 60) & Box(0, 0, *size_of(binary))
        depth = cv2.distanceTransform(near.cut(grown).copy(), cv2.DIST_L2, 3)
        basins = watershed(
            -depth,
            cv2.connectedComponents(h_maxima(depth, NECK))[1],
            mask=depth > 0,
            watershed_line=True,
            connectivity=2,
        )
        parted = binary.copy()
        near.cut(parted)[
            cv2.dilate(((basins == 0) & (depth > 0)).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        ] = 0
        for title, ink in (("without", binary), ("with", parted)):
            found[title].append(any(true.iou(box) >= 0.7 for box, _ in regions.regions(ink)))
    for title, boxed in found.items():
        report(
            f"shape: % of training logos boxed at IoU 0.7 {title} a watershed",
            100 * float(np.mean(boxed)),
        )


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    labelled = shared.labelled("tobacco800")
    logo_experiments(labelled)
    watershed_experiment(labelled)
    signature_experiments(shared, labelled)
    for method, kinds in (
        ("shape", ["logo"]),
        ("texture", ["logo", "signature"]),
        ("gsc", ["signature"]),
        ("learned", ["logo", "signature"]),
    ):
        with tempfile.TemporaryDirectory() as index:
            start = time.perf_counter()
            pages = inkdex.Archive(index, method=method).index(shared.pages("tobacco800")).pages
            report(
                f"{method}: milliseconds to index a page",
                1000 * (time.perf_counter() - start) / pages,
            )
            scores = shared.score(
                "search",
                "tobacco800",
                "--index",
                index,
                "--kinds",
                *kinds,
                "--",
                "--method",
                method,
            )
        for kind in kinds:
            report(
                f"{method}: {kind} search by score.py",
                {key: scores[kind][key] for key in ("map", "match_precision", "match_recall")},
            )


if __name__ == "__main__":
    main()

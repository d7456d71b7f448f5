"""Puts a method to a labelled set, through the same jobs that users run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inkdex.errors import NoMarkError, UnreadableError
from inkdex.jobs.describing import describe_page, keypoints_of
from inkdex.jobs.detect import detect_marks
from inkdex.jobs.evaluate.labels import Label, LabelledSet
from inkdex.jobs.indexing import Intake
from inkdex.jobs.queries import LARGEST_QUERY, Query
from inkdex.jobs.search import read_marks
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Box, Kind, Mark, size_of
from inkdex.matching.feedback import Request
from inkdex.matching.ranking import Hit, rank_pages
from inkdex.methods import load_method
from inkdex.pixels import Pixels, shrink, to_png
from inkdex.reading.documents import read_page
from inkdex.reading.page import Page, Source
from inkdex.store.records import MarkRecord, PageRecord

DEPTH = 300  # hits for each query; a right page beyond it counts as not found
LOW_SCORE = 0.03  # least score of a detection that enters the average precision
FOUND = 0.5  # least IoU of a detection with a true box


@dataclass(frozen=True, eq=False)
class Trial:
    """One query and its hits, without the pages that are neither right nor wrong."""

    label: Label
    crop: Pixels
    hits: list[Hit]
    right: list[bool]
    wanted: int
    unwanted: int
    unseen: bool
    """Whether the mark's family is absent from `train`."""
    taken_for: str | None
    """The identity on the best page, if that is a match."""


@dataclass(frozen=True)
class Detections:
    right: list[bool]
    """Best first."""
    wanted: int


def index_set(space: Workspace, labelled: LabelledSet) -> list[UnreadableError]:
    work = partial(_describe_crop if labelled.of_crops else describe_page, space.method_name)
    return Intake(space, space.reader, work).run(labelled.splits, len(labelled.splits)).failures


def _describe_crop(method_name: str, _: Source | None, page: Page) -> PageRecord:
    """A picture that is one mark needs no detector."""
    method, marks = load_method(method_name), []
    if features := method.describe_query(shrink(page.image, LARGEST_QUERY)):
        mark, picture = Mark(features.kind, Box(0, 0, *page.size), 1.0), 255 - features.ink
        if len(vectors := method.describe(picture, mark.kind)):
            marks.append(MarkRecord(mark, to_png(picture), vectors))
    return PageRecord(
        page.number, page.size, marks, None if marks else keypoints_of(method_name, page)
    )


def run_queries(
    space: Workspace, labelled: LabelledSet, split: str, kind: Kind | None
) -> Iterator[Trial]:
    """Search for the largest copy of each identity on each page of the split."""
    labels = [label for label in labelled.labels if label.kind == kind]
    pages, relatives, on_page = defaultdict(set), defaultdict(set), defaultdict(list)
    for label in labels:
        pages[label.identity].add(label.path)
        relatives[label.family].add(label.path)
        on_page[label.path].append(label.identity)
    training = {path for path, its in labelled.splits.items() if its == "train" != split}
    asked = [label for label in labels if label.identity and labelled.splits[label.path] == split]
    asked.sort(key=lambda label: label.box.area if label.box else 0)
    for label in {(label.path, label.identity): label for label in asked}.values():
        wanted = pages[label.identity] - training - {label.path}
        if not wanted:
            continue
        neither = (relatives[label.family] | relatives[""] | pages[label.identity]) - wanted
        crop = _crop(space, labelled, label)
        try:
            query = Query(crop, box=Box(0, 0, *size_of(crop)))
            marks = read_marks([query], space.method, space.reader, None)
            ranked = rank_pages(space, query.label, marks, Request(DEPTH))
        except NoMarkError:
            ranked = []
        best: dict[Path, Hit] = {}
        for hit in ranked:
            best.setdefault(Path(hit.path), hit)
        hits = [hit for path, hit in best.items() if path not in neither]
        right, taken_for = [hit.path in wanted for hit in hits], None
        if hits and hits[0].match:
            taken_for = (
                label.identity
                if right[0]
                else next(iter(on_page[Path(hits[0].path)]), "(unlabelled)")
            )
        unwanted, unseen = (
            len(labelled.splits) - len(wanted | neither),
            not relatives[label.family] & training,
        )
        yield Trial(label, shrink(crop, 240), hits, right, len(wanted), unwanted, unseen, taken_for)


def _crop(space: Workspace, labelled: LabelledSet, label: Label) -> Pixels:
    page = read_page(label.path, passwords=space.reader.passwords)
    if label.box is None:
        return page.image
    crop = label.box.reframed(labelled.sizes.get(label.path, page.size), size_of(page.image)).cut(
        page.image
    )
    if not crop.size:
        raise NoMarkError(f"The box {list(label.box)} in marks.csv", f"lies outside {label.path}")
    return crop.copy()


def run_detector(
    space: Workspace, labelled: LabelledSet, split: str, kinds: Sequence[Kind]
) -> dict[Kind, Detections]:
    paths = [path for path, its in labelled.splits.items() if its == split]
    pages = [
        page
        for page in detect_marks(paths, space.method_name, space.reader, LOW_SCORE, None)
        if page.page == 1
    ]
    found = [
        (
            Path(page.path),
            replace(
                mark,
                box=mark.box.reframed(
                    page.page_size, labelled.sizes.get(Path(page.path), page.page_size)
                ),
            ),
        )
        for page in pages
        for mark in page.marks
        if page.path
    ]
    found.sort(key=lambda pair: -pair[1].score)
    results = {}
    for kind in kinds:
        free = defaultdict(list)
        for label in labelled.labels:
            if label.kind == kind and label.box and labelled.splits[label.path] == split:
                free[label.path].append(label.box)
        wanted, right = sum(map(len, free.values())), []
        for path, mark in (pair for pair in found if pair[1].kind == kind):
            nearest = max(free[path], key=mark.box.iou, default=None)
            right.append(nearest is not None and mark.box.iou(nearest) >= FOUND)
            if nearest and right[-1]:
                free[path].remove(nearest)
        results[kind] = Detections(right, wanted)
    return results

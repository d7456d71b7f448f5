"""Fit the weights that cut a stack: python -m training.splitting DATA

Pairs of neighbouring pages come from the training split of `documents`, each as it is and as a
scan, and from generated letters. Refit after any change to the detector or to
`matching/splitting`.
"""

import argparse
import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from inkdex.jobs.describing import describe_marks
from inkdex.marks import size_of
from inkdex.matching.layout import Layout
from inkdex.matching.splitting.boundaries import MODEL, features
from inkdex.matching.splitting.outline import Outline, outline_of
from inkdex.methods import DEFAULT_METHOD, load_method
from inkdex.reading.documents import opened
from inkdex.reading.files import on_disk
from inkdex.reading.page import Page
from inkdex.synthetic.letters import design, letter

MOST_PAGES = 6  # of one document, so that long tables do not outweigh letters
GENERATED_LETTERS = 45
FOLLOWERS = 6  # documents that each one is put in front of
CUT_SHARE = 0.4  # of a stack's page pairs, if its documents have two or three pages
PRIOR, PENALTY = 0.7, 0.003  # weights are drawn towards one value, as the pairs are few
FOLDS = 5


@dataclass(frozen=True)
class Document:
    stack: str
    """Documents of one stack may follow each other."""
    origin: str
    """Documents of one origin are held out together."""
    pages: Sequence[Outline | None]


def outline(page: Page) -> Outline | None:
    return outline_of(Layout.of(page), describe_marks(DEFAULT_METHOD, page))


def rows_of(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["split"] == "train"]


def pdf_documents(folder: Path) -> Iterator[Document]:
    for row in rows_of(folder / "documents.csv"):
        typed, scanned = [], []
        with on_disk(folder / "files" / row["file"]) as file, opened(file) as source:
            numbers = range(1, len(source) + 1)
            for number in sorted({*numbers[: MOST_PAGES - 1], numbers[-1]}):
                page = source.page(number, draft=True)
                marks = describe_marks(DEFAULT_METHOD, page)
                jpeg = cv2.imencode(".jpg", page.image, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
                scan = Page(number, cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED), page.size)
                typed.append(outline_of(Layout.of(page, source.text(number)), marks))
                scanned.append(outline_of(Layout.of(scan), marks))
        yield Document("typed", row["repo"], typed)
        yield Document("scanned", row["repo"], scanned)


def generated_letters() -> Iterator[Document]:
    """A logo heads the first page, and a signature may end the last, or a covering first."""
    for seed in range(GENERATED_LETTERS):
        pages, count = [], 1 + seed % 3
        for number in range(count):
            marks = {"logo": design("logo", 100 + seed)} if number == 0 else {}
            if number == (count - 1 if seed % 5 else 0) and seed % 4:
                marks["signature"] = design("signature", 100 + seed)
            image = letter(1000 + 10 * seed + number, marks).image
            pages.append(outline(Page(1, image, size_of(image))))
        yield Document("generated", f"generated {seed}", pages)


def pairs(documents: Sequence[Document]) -> Iterator[tuple[Document, dict[str, float], bool]]:
    """Each pair's document and features, and whether a cut belongs between its pages."""
    method, rng = load_method(DEFAULT_METHOD), np.random.default_rng(0)
    for document in documents:
        if not (pages := [page for page in document.pages if page]):
            continue
        for before, page in pairwise(pages):
            yield document, features(method, before, page), False
        if pages[0].number == 1 or pages[0].has_salutation:  # as two letters from one sender
            yield document, features(method, pages[-1], pages[0]), True
        others = [d for d in documents if d.stack == document.stack and d.pages[0]]
        for place in rng.choice(len(others), FOLLOWERS, replace=False):
            if others[place] is not document:
                yield document, features(method, pages[-1], others[place].pages[0]), True


def fit(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Logistic regression with weights of at least zero. The last column is the bias's."""
    share = np.where(cuts, CUT_SHARE / cuts.sum(), (1 - CUT_SHARE) / (~cuts).sum())

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, shrunk = values @ weights, np.append(weights[:-1] - PRIOR, 0)
        cost = share @ (np.logaddexp(0, odds) - cuts * odds) + PENALTY * shrunk @ shrunk / 2
        return cost, values.T @ (share * (expit(odds) - cuts)) + PENALTY * shrunk

    bounds = [(0, None)] * (values.shape[1] - 1) + [(None, None)]
    return minimize(loss, np.zeros(values.shape[1]), jac=True, bounds=bounds).x


def train(documents: Sequence[Document]) -> dict[str, float]:
    """Print the cross-validated errors, and return the weights."""
    owners, named, labels = zip(*pairs(documents), strict=True)
    values, cuts = np.array([[*row.values(), 1] for row in named]), np.array(labels)
    folds = np.unique([owner.origin for owner in owners], return_inverse=True)[1] % FOLDS
    said = np.zeros_like(cuts)
    for fold in range(FOLDS):
        said[folds == fold] = (
            values[folds == fold] @ fit(values[folds != fold], cuts[folds != fold]) > 0
        )
    stacks = np.array([owner.stack for owner in owners])
    for stack in np.unique(stacks):
        cut, joined = said[cuts & (stacks == stack)], ~said[~cuts & (stacks == stack)]
        print(f"{stack}: {cut.sum()} of {len(cut)} cuts, {joined.sum()} of {len(joined)} joins")
    return dict(zip([*named[0], "bias"], fit(values, cuts).round(3).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds `documents`")
    data = parser.parse_args().data
    documents = [*pdf_documents(data / "documents"), *generated_letters()]
    MODEL.write_text(json.dumps(train(documents), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

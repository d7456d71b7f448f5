"""The `train` split of the labelled sets. No other split can be read from here."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from inkdex.methods.learned.inputs import page_ink
from inkdex.pixels import Gray, Ink, Pixels

SETS = ("tobacco800", "staver")
LEARNED_SETS = ("tobacco800", "signers")  # whose signers the embedder is trained on


@dataclass(frozen=True)
class Label:
    kind: str
    box: tuple[int, ...]  # x, y, width, height
    identity: str
    family: str


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    labels: list[Label]
    stamps_labelled: bool

    def pixels(self) -> Pixels:
        image = Image.open(self.path)
        return np.array(image.convert("L" if image.mode in ("1", "L") else "RGB"))

    def gray(self) -> Gray:
        return np.array(Image.open(self.path).convert("L"))

    def ink(self) -> Ink:
        return page_ink(self.gray())


def training_pages(data: Path, sets: Sequence[str] = SETS) -> Iterator[LabelledPage]:
    for name in sets:
        labels = defaultdict(list)
        for row in _rows(data / name / "marks.csv"):
            box = tuple(int(row[key]) for key in "xywh")
            labels[row["file"]].append(Label(row["kind"], box, row["identity"], row["family"]))
        for row in _rows(data / name / "pages.csv"):
            if row["split"] == "train":
                yield LabelledPage(
                    data / name / "pages" / row["file"], labels[row["file"]], name != "tobacco800"
                )


def training_documents(data: Path) -> list[Path]:
    rows = _rows(data / "documents" / "documents.csv")
    return [data / "documents" / "files" / row["file"] for row in rows if row["split"] == "train"]


def held_out_signers(pages: list[LabelledPage]) -> set[str]:
    """Every fifth signer, whom the embedder never sees, so that thresholds can be set on them."""
    signers = {m.identity for page in pages for m in page.labels if m.kind == "signature"}
    return set(sorted(signers - {""})[2::5])


def _rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))

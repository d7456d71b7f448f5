"""The labelled sets and outside tools that the benchmarks use."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from inkdex.jobs.evaluate.labels import Label, LabelledSet, read_set
from inkdex.pixels import Gray
from inkdex.reading.documents import read_page

INKDEX = [sys.executable, "-m", "inkdex"]


@dataclass(frozen=True)
class Shared:
    folder: Path

    @classmethod
    def from_arguments(cls, description: str | None) -> "Shared":
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("shared", type=Path, help="the folder that holds data/ and tools/")
        return cls(parser.parse_args().shared.resolve())

    def pages(self, name: str) -> Path:
        return self.folder / "data" / name / "pages"

    def labelled(self, name: str) -> LabelledSet:
        return read_set(self.folder / "data" / name)

    def score(self, job: str, name: str, *flags: object) -> dict:
        command = [sys.executable, self.folder / "tools/score.py", job, self.folder / "data" / name]
        return json.loads(
            subprocess.check_output([*command, "--command", " ".join(INKDEX), *map(str, flags)])
        )


def named(labelled: LabelledSet, kind: str, split: str | None = "val") -> list[Label]:
    return [
        m
        for m in labelled.labels
        if m.kind == kind and m.identity and split in (None, labelled.splits[m.path])
    ]


def crop(label: Label) -> Gray:
    return label.box.cut(read_page(label.path).image).copy()


def report(figure: str, value: object) -> None:
    print(f"{figure:<68} {round(value, 3) if isinstance(value, float) else value}", flush=True)

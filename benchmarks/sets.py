"""The labelled sets and outside tools that the benchmarks use."""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex import KINDS
from inkdex.jobs.evaluate.labels import Label, LabelledSet, read_set
from inkdex.pixels import Gray
from inkdex.reading.documents import read_page

INKDEX = [sys.executable, "-m", "inkdex"]
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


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
        """Without the marks of other kinds, such as initials, which some sets box too."""
        folder = self.folder / "data" / name
        header, *rows = (folder / "marks.csv").read_text(encoding="utf-8").splitlines()
        with TemporaryDirectory() as scratch:
            kept = [header, *(row for row in rows if row.split(",")[1] in KINDS)]
            Path(scratch, "marks.csv").write_text("\n".join(kept), encoding="utf-8")
            for part in ("pages", "pages.csv"):
                Path(scratch, part).symlink_to(folder / part)
            return read_set(Path(scratch))

    def val(self, name: str) -> LabelledSet:
        whole = self.labelled(name)
        splits = {path: split for path, split in whole.splits.items() if split == "val"}
        return replace(whole, splits=splits, labels=[m for m in whole.labels if m.path in splits])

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


def seconds(*command: object, env: dict | None = None, check: bool = True) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=check, env=env)
    return time.perf_counter() - start


def peak_megabytes(*command: object) -> int:
    """Of the largest process that a command starts. Linux only."""
    return round(float(subprocess.check_output([sys.executable, "-c", PEAK, *map(str, command)])))


def unique_copies(pages: Path, folder: Path, copies: int) -> Path:
    """Each with a few bytes appended, since equal files are described only once."""
    folder.mkdir()
    for copy in range(copies):
        for page in pages.iterdir():
            (folder / f"{copy}-{page.name}").write_bytes(page.read_bytes() + b"copy %d" % copy)
    return folder


def report(figure: str, value: object) -> None:
    print(f"{figure:<68} {round(value, 3) if isinstance(value, float) else value}", flush=True)

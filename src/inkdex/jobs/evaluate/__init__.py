"""Measures a method on a labelled set."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex.errors import UnreadableError, UsageError
from inkdex.export import sheets
from inkdex.jobs.evaluate import report, trials
from inkdex.jobs.evaluate.figures import Figures, figures_of
from inkdex.jobs.evaluate.labels import LabelledSet, read_set
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Kind
from inkdex.methods import load_method
from inkdex.runtime.batches import Reader


@dataclass(frozen=True)
class Evaluation:
    figures: list[Figures]
    """For each kind that the set labels."""
    failures: list[UnreadableError]
    """Files that could not be read, and were left out."""
    html: str = field(repr=False)
    """The report."""


def evaluate_set(
    folder: Path, method_name: str, reader: Reader, split: str | None, kind: Kind | None
) -> Evaluation:
    labelled = read_set(folder)
    split = _chosen_split(labelled, split)
    kinds = [
        k
        for k in load_method(method_name).thresholds
        if kind in (None, k) and any(label.kind == k for label in labelled.labels)
    ]
    if not kinds and not labelled.of_crops:
        raise UsageError(f"{folder} labels no {kind or 'mark'} for the {method_name} method.")
    with TemporaryDirectory() as scratch:
        space = Workspace(Path(scratch).resolve(), method_name, reader, create=True)
        try:
            failures = trials.index_set(space, labelled)
            labelled = _without(labelled, {Path(error.path) for error in failures})
            detections = trials.run_detector(space, labelled, split, kinds) if kinds else {}
            outcomes = []
            for each in (*kinds,) or (None,):
                asked = list(trials.run_queries(space, labelled, split, each))
                found = detections[each] if each else None
                outcomes.append(report.Outcome(figures_of(each, asked, found), asked, found))
            title = f"The {method_name} method on {folder.resolve().name} {split}".strip()
            html = report.render(title, outcomes, partial(sheets.picture_of_hit, space))
        finally:
            space.database.close()
    return Evaluation([outcome.figures for outcome in outcomes], failures, html)


def _chosen_split(labelled: LabelledSet, split: str | None) -> str:
    splits = set(labelled.splits.values())
    chosen = split.lower() if split else "val" if len(splits) > 1 else next(iter(splits), "")
    if chosen not in splits:
        raise UsageError(
            f"The set has no pages in a split {chosen!r}. Use --split with one of {sorted(splits)}."
        )
    return chosen


def _without(labelled: LabelledSet, paths: set[Path]) -> LabelledSet:
    return replace(
        labelled,
        splits={path: split for path, split in labelled.splits.items() if path not in paths},
        labels=[label for label in labelled.labels if label.path not in paths],
    )

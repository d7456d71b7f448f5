"""The figures of retrieval and detection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkdex.jobs.evaluate.trials import Detections, Trial
from inkdex.marks import Kind

TOP = 10  # hits over which F is taken


@dataclass(frozen=True)
class Figures:
    """A figure is None where the set cannot give it. docs/evaluate.md defines each."""

    kind: Kind | None
    queries: int
    map: float | None
    map_unseen: float | None
    r_precision: float | None
    precision: float | None
    recall: float | None
    f_top10: float | None
    false_acceptance: float | None
    false_rejection: float | None
    recognition_rate: float | None
    detection_ap: float | None


def average_precision(right: Sequence[bool], wanted: int) -> float:
    """Not interpolated. What was wanted and never found counts as 0."""
    return float(np.sum(precisions(right) * np.array(right, bool)) / wanted)


def precisions(right: Sequence[bool]) -> np.ndarray:
    """At each rank."""
    return np.asarray(np.cumsum(right) / np.arange(1, len(right) + 1))


def figures_of(
    kind: Kind | None, trials: Sequence[Trial], detections: Detections | None
) -> Figures:
    accepted = [
        right for t in trials for hit, right in zip(t.hits, t.right, strict=True) if hit.match
    ]
    wanted, true = sum(t.wanted for t in trials), sum(accepted)
    return Figures(
        kind=kind,
        queries=len(trials),
        map=_mean(average_precision(t.right, t.wanted) for t in trials),
        map_unseen=_mean(average_precision(t.right, t.wanted) for t in trials if t.unseen),
        r_precision=_mean(sum(t.right[: t.wanted]) / t.wanted for t in trials),
        precision=_share(true, len(accepted)),
        recall=_share(true, wanted),
        f_top10=_mean(2 * sum(t.right[:TOP]) / (TOP + t.wanted) for t in trials),
        false_acceptance=_share(len(accepted) - true, sum(t.unwanted for t in trials)),
        false_rejection=_share(wanted - true, wanted),
        recognition_rate=_mean(any(t.right[:1]) for t in trials),
        detection_ap=round(average_precision(detections.right, detections.wanted), 4)
        if detections and detections.wanted
        else None,
    )


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return _share(sum(listed), len(listed))

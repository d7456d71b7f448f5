"""Fit a method's thresholds on the training split: python -m training.calibrate DATA

For the default method, this also writes the cohort and the manifest. For another, it only prints.
"""

import argparse
import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np

from inkdex.marks import Box, Kind
from inkdex.matching.decision import on_scale_of_hits, with_details
from inkdex.methods import DEFAULT_METHOD, load_method, networks
from inkdex.methods.interface import Thresholds
from inkdex.methods.learned import cohort, manifest
from inkdex.methods.learned.inputs import framed
from inkdex.methods.learned.segmentation import signature_ink
from inkdex.pixels import Floats, Ink, unit
from inkdex.synthetic import wear
from training.labelled import LEARNED_SETS, LabelledPage, held_out_signers, training_pages
from training.pairs import paraphs
from training.trials import Trial, trials_on

SETS = ("tobacco800", "staver", "office", "seals", "signers")
PARAPH_STEP = 12  # every so many generated ones join the cohort
COPIES = 6  # of each signer, from a set of cut-out signatures
FALSE_ALARM_COST = 1  # points of F1 that are given for each point of false alarms
# In a search that has no details to check. At the full cost, it would miss a third of the copies.
UNCHECKED_COST = 0.25
WRONG_NAME_COST = 2  # for a lone pair that has none: a wrong name is far worse than no name
PAIR_COST = 0.5  # for a checked pair. At the full cost, two near-twin seals would decide the level.
LEVELS = np.arange(0.2, 0.96, 0.01).round(2).tolist()
WEIGHTS, CORRELATIONS = (0.3, 0.4, 0.5, 0.6, 0.7), np.arange(0.2, 0.56, 0.02).round(2).tolist()
AGREEING = 0.5  # correlation from which a "stranger" may be a copy that has no label
CERTAIN_MARGIN = 1 / 3  # of the way to 1, from the score that one stranger in a hundred reaches
# A normal tail's rise per tenfold goes with 1 / sqrt(log n). This is from 200 marks to 200,000.
THINNING = 0.66
FORGONE = 0.01  # share of the agreeing copies that score too low to be checked
Scores = Callable[[Thresholds, Trial], Floats]


class Trials:
    """One set's trials of one kind, in flat arrays."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        columns = zip(*(list(vars(trial).values())[2:] for trial in trials), strict=True)
        self.flat = Trial(trials[0].kind, 0, *map(np.concatenate, columns))
        self.wanted = np.array([trial.wanted for trial in trials])
        self.owners = np.repeat(np.arange(len(trials)), [len(trial.pages) for trial in trials])
        self._hits = self.owners * (self.flat.pages.max() + 1) + self.flat.pages

    def figures(self, matches: Floats) -> tuple[float, float]:
        """The F1 of the matched pages, and the share of absent marks that get a match."""
        found = np.flatnonzero(matches)[np.unique(self._hits[matches], return_index=True)[1]]
        counts = np.bincount(self.owners[found], minlength=len(self.wanted))
        total = counts[self.wanted > 0].sum() + self.wanted.sum()
        return 2 * self.flat.right[found].sum() / total, np.mean(counts[self.wanted == 0] > 0)

    def best_strangers(self, values: Floats) -> Floats:
        best = np.zeros(len(self.wanted))
        np.maximum.at(best, self.owners, values)
        return best[self.wanted == 0]


def _checked(limits: Thresholds, scores: Floats, trial: Trial) -> Floats:
    correlations = trial.correlations * (scores >= limits.possible)
    return np.where(scores < limits.certain, with_details(limits, scores, correlations), scores)


def searched(limits: Thresholds, trial: Trial) -> Floats:
    return _checked(limits, trial.scores, trial)


def paired(limits: Thresholds, trial: Trial) -> Floats:
    return _checked(limits, on_scale_of_hits(limits, trial.similarities), trial)


def figures(sets: Iterable[Trials], limits: Thresholds, scores: Scores) -> Floats:
    """(sets, 2): F1 and false alarms."""
    return np.array([one.figures(scores(limits, one.flat) >= limits.match) for one in sets])


def fit(sets: Sequence[Trials], limits: Thresholds) -> Thresholds:
    """Each set counts alike. `doubt` is kept, and so is whether details are checked."""

    def best(options: Iterable[Thresholds], scores: Scores, cost: float) -> Thresholds:
        return max(options, key=lambda o: (figures(sets, o, scores) @ (1, -cost)).mean())

    levels = [level for level in LEVELS if level > limits.doubt]
    # Where details are checked, that is what stops false alarms.
    costs = (0, 0) if limits.detail_weight else (UNCHECKED_COST, WRONG_NAME_COST)
    limits = best((replace(limits, match=level, certain=0) for level in levels), searched, costs[0])
    limits = best((replace(limits, name=level) for level in levels), paired, costs[1])
    if limits.detail_weight:
        limits = replace(limits, possible=_possible(sets), certain=_certain(sets))
        options = (
            replace(limits, detail_weight=weight, correlation=correlation)
            for weight, correlation in product(WEIGHTS, CORRELATIONS)
        )
        limits = best(options, searched, FALSE_ALARM_COST)
        # With the check in place, a lone pair can be trusted from a lower similarity.
        limits = best((replace(limits, name=level) for level in levels), paired, PAIR_COST)
    return replace(limits, crowding=_crowding(sets, limits))


def _possible(sets: Sequence[Trials]) -> float:
    """Low enough for the set whose copies score lowest."""
    copies = (one.flat.scores[one.flat.right & (one.flat.correlations >= AGREEING)] for one in sets)
    return round(min(float(np.quantile(scores, FORGONE)) for scores in copies), 2)


def _certain(sets: Sequence[Trials]) -> float:
    best = [
        one.best_strangers(one.flat.scores * (one.flat.correlations < AGREEING)) for one in sets
    ]
    reached = float(np.quantile(np.concatenate(best), 0.99))
    return round(reached + CERTAIN_MARGIN * (1 - reached), 2)


def _crowding(sets: Sequence[Trials], limits: Thresholds) -> float:
    """The tenth best of the real strangers is about the best among a tenth as many."""
    rises = []
    for one in sets:
        for trial in np.flatnonzero(one.wanted == 0):
            scores = np.sort(on_scale_of_hits(limits, one.flat.similarities[one.owners == trial]))
            rises += [scores[-1] - scores[-10]] if len(scores) >= 10 else []
    return round(float(np.median(rises)) * THINNING * (1 - limits.detail_weight), 3)


def few_of_each(pages: Iterable[LabelledPage]) -> list[LabelledPage]:
    by_signer = defaultdict(list)
    for page in pages:
        by_signer[page.labels[0].identity].append(page)
    return [page for copies in by_signer.values() for page in copies[:COPIES]]


def write_cohort(pages: Iterable[LabelledPage], signers: set[str]) -> None:
    """The real signers write legible names, so generated paraphs stand in for all other hands."""

    def embed(ink: Ink) -> Floats:
        return networks.run("embedder", framed(ink)[None, None])[0]

    vectors = defaultdict(list)
    for page in pages:
        for label in (label for label in page.labels if label.identity in signers):
            vectors[label.identity].append(embed(signature_ink(Box(*label.box).cut(page.gray()))))
    means = [np.mean(vectors[signer], axis=0) for signer in sorted(vectors)]
    means += [embed(wear.thicken(ink, 1)) for ink in paraphs(0)[::PARAPH_STEP]]
    np.savez(cohort.FILE, means=unit(np.array(means)).astype(np.float16))


def write_manifest(thresholds: dict[Kind, Thresholds]) -> None:
    fields = json.loads(manifest.FILE.read_bytes())
    fields["thresholds"] = {kind: asdict(limits) for kind, limits in thresholds.items()}
    fields["sha256"] = {
        name: hashlib.sha256((networks.WEIGHTS / name).read_bytes()).hexdigest()
        for name in fields["sha256"]
    }
    manifest.FILE.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def run_trials(data: Path, method_name: str) -> dict[Kind, dict[str, Trials]]:
    pages = {name: list(training_pages(data, [name])) for name in SETS}
    pages["signers"] = few_of_each(pages["signers"])
    learned = set()
    for name in LEARNED_SETS:
        signers = {m.identity for page in pages[name] for m in page.labels if m.kind == "signature"}
        learned |= signers - {"", *held_out_signers(pages[name])}
    if method_name == DEFAULT_METHOD:
        write_cohort((page for name in LEARNED_SETS for page in pages[name]), learned)
    pages["signers"] = [p for p in pages["signers"] if p.labels[0].identity not in learned]
    found: dict[Kind, dict[str, Trials]] = defaultdict(dict)
    for name in SETS:
        trials = list(trials_on(method_name, pages[name], learned))
        for kind in {trial.kind for trial in trials if trial.wanted}:
            found[kind][name] = Trials([trial for trial in trials if trial.kind == kind])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", default=DEFAULT_METHOD)
    options = parser.parse_args()
    thresholds = dict(load_method(options.method).thresholds)
    for kind, sets in run_trials(options.data, options.method).items():
        thresholds[kind] = limits = fit([*sets.values()], thresholds[kind])
        print(f"{kind}: {limits}\n  F1 and false alarms of a search, and of lone pairs")
        table = np.hstack([figures(sets.values(), limits, way) for way in (searched, paired)])
        for (name, one), row in zip(sets.items(), table, strict=True):
            print(f"  {name:10}", row.round(3), f"{np.sum(one.wanted == 0)} queries")
    if options.method == DEFAULT_METHOD:
        write_manifest(thresholds)


if __name__ == "__main__":
    main()

"""Every job gives one answer to whether two marks are the same."""

import numpy as np
import pytest
from samples import LETTERS, crop, matched

import inkdex
from inkdex.matching.decision import (
    MOST_MISSES,
    PLAUSIBLE,
    checked_scores,
    keypoint_score,
    pair_score,
    same_mark,
)
from inkdex.methods import METHODS, load_method


@pytest.mark.parametrize("name", METHODS)
def test_more_evidence_or_less_certainty_never_undoes_a_match(name):
    method = load_method(name)
    for kind, limits in method.thresholds.items():
        scores = np.array([pair_score(method, kind, s) for s in np.linspace(0, 1, 101)])
        assert (np.diff(scores) >= 0).all()
        counts = [
            same_mark(method, kind, scores, certainty=c).sum() for c in (PLAUSIBLE, 0, 0.5, 1)
        ]
        assert counts == sorted(counts, reverse=True)
        assert counts[-1] == 1
        assert same_mark(method, kind, pair_score(method, kind, limits.name + 0.001))
        assert not same_mark(method, kind, pair_score(method, kind, limits.name - 0.001))


def test_a_doubtful_mark_or_a_large_index_needs_more():
    method = load_method("learned")
    barely = method.thresholds["logo"].name + 0.01
    assert not same_mark(method, "logo", pair_score(method, "logo", barely, method.sure / 3))
    assert not same_mark(method, "logo", pair_score(method, "logo", barely), among=10**7)


@pytest.mark.parametrize("kind", ["logo", "stamp"])
def test_details_decide_where_the_vectors_leave_doubt(kind):
    method = load_method("learned")
    limits = method.thresholds[kind]
    doubtful = (limits.possible + limits.match) / 2
    scores = np.array([limits.certain, limits.match + 0.01, doubtful, 0.1])
    checked = checked_scores(method, kind, scores, {1: 0.05, 2: 0.8}.__getitem__)
    assert same_mark(method, kind, checked).tolist() == [True, False, True, False]


def test_checks_stop_after_a_run_of_unlikely_misses_but_no_match_goes_unchecked():
    method, asked = load_method("learned"), []
    limits = method.thresholds["stamp"]
    scores = np.repeat([limits.match, limits.possible], 50)
    checked_scores(method, "stamp", scores, lambda n: asked.append(n) or 0)
    assert asked == list(range(50 + MOST_MISSES))


def test_keypoints_match_from_a_strength_of_one():
    method = load_method("keypoints")
    decided = [same_mark(method, "logo", keypoint_score(method, s)) for s in (0, 0.99, 1, 9)]
    assert decided == [False, False, True, True]


@pytest.mark.parametrize(
    ("name", "kind", "number"),
    [("Alpha", "logo", 2), ("Treasurer", "signature", 1), ("Paid", "stamp", 1)],
)
def test_the_jobs_agree(archive, letters, name, kind, number):
    true = {file for file, marks in LETTERS.items() if marks[inkdex.KINDS.index(kind)] == number}
    (group,) = [group for group in archive.discover() if group.name == name]
    named = [page for page in archive.identify(letters) if name in [f.name for f in page.found]]
    assert matched(archive.search(crop(kind, number))) == true
    assert matched(archive.search(name=name)) == true
    assert {page.path.name for page in named} == true
    assert {check.path.name for check in archive.verify(letters, name) if check.ok} == true
    assert {mark.path.name for mark in group.marks} == true
    assert not [one for one in archive.review() if one.mark in group.marks]

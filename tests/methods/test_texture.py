import numpy as np
import pytest
from samples import crop

from inkdex.methods import load_method
from inkdex.methods.published.texture.features import cooccurrence, statistics
from inkdex.methods.published.texture.network import train
from inkdex.pixels import rescale, to_gray


def test_pairs_are_counted_by_hand():
    matrix = cooccurrence(np.array([[0, 0, 1], [1, 1, 0], [0, 1, 1]], np.uint8), 1)
    assert matrix[:2, :2].tolist() == [[0.25, 0.25], [0, 0.5]]


def test_all_22_statistics_by_hand():
    log = np.log
    entropy = 1.5 * log(2)
    other = -(0.25 * log(0.25) + 0.75 * log(0.75))  # of the columns, and of the differences
    information = log(2) + other - entropy
    correlation = 0.125 / np.sqrt(0.25 * 0.1875)
    expected = [2.75, 0.25, correlation, correlation]
    expected += [(1.25**4 + 0.25**4 + 2 * 0.75**4) / 4, (-(1.25**3) - 0.25**3 + 2 * 0.75**3) / 4]
    expected += [0.25, 0.375, entropy, 0.875, 0.875, 0.5, 0.25, 3.25, 0.6875, entropy, 0.1875]
    expected += [other, -information / log(2), np.sqrt(1 - np.exp(-2 * information))]
    expected += [0.75 + 0.25 / 1.5, 0.75 + 0.25 / 1.25]
    assert statistics(np.array([[0.25, 0.25], [0, 0.5]])) == pytest.approx(expected)


def test_the_network_learns_what_no_line_can_part():
    inputs = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]], float)
    assert train(inputs, np.eye(2)[[0, 1, 1, 0]])(inputs).argmax(axis=1).tolist() == [0, 1, 1, 0]


def test_a_dim_enlarged_photo_is_nearest_to_its_own_scan():
    method, scans = load_method("texture"), [to_gray(crop("logo", n)) for n in range(2, 10)]
    rows = np.vstack([method.describe_query(scan).vectors for scan in scans])
    for number, scan in enumerate(scans):
        large = rescale(scan, 1.5)
        photo = (large * np.linspace(0.6, 0.8, large.shape[1]) + 25).astype(np.uint8)
        assert method.similarity(method.describe_query(photo).vectors, rows).argmax() == number


def test_the_two_correlations_differ_where_levels_depend_without_a_trend():
    linear, maximal = statistics(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4)[2:4]
    assert (linear, maximal) == pytest.approx((0, 1))


def test_training_stops_before_it_memorises_noise():
    inputs, classes = np.random.default_rng(0).normal(size=(40, 22)), np.eye(2)[np.arange(40) % 2]
    trained_on = np.arange(40) // 2 % 4 != 3
    errors = (train(inputs, classes)(inputs) - classes)[trained_on]
    assert np.abs(errors).max() > 0.05  # without the stop, it falls under 0.01

import cv2
import numpy as np
import pytest

from inkdex.methods import load_classifier
from inkdex.methods.published.shape.classifiers import train_svms
from inkdex.methods.published.shape.features import HU_FLOORS, normalised, shape_features
from inkdex.pixels import rescale, turn
from inkdex.synthetic.letters import design


def test_a_bar_by_hand():
    features = shape_features(np.pad(np.ones((10, 40), np.uint8), 3))
    major, minor = 4 * 40 / np.sqrt(12), 4 * 10 / np.sqrt(12)
    perimeter = 2 * (39 + 9)  # through the centres of the outer pixels
    expected = [400, perimeter, 4 * np.pi * 400 / perimeter**2, major, minor]
    expected += [1600 / (np.pi * major**2), 1, 1, 10, 0]
    assert features[:10] == pytest.approx(expected)
    across, down = (40**2 - 1) / 12 / 400, (10**2 - 1) / 12 / 400
    hu = [across + down, (across - down) ** 2, 0, 0, 0, 0, 0]
    assert np.sinh(features[10:]) * HU_FLOORS == pytest.approx(hu, abs=1e-9)


def test_a_disc_by_hand():
    disc = cv2.circle(np.zeros((220, 220), np.uint8), (110, 110), 100, 1, -1)
    features = shape_features(disc)
    assert features[[0, 3, 4]] == pytest.approx([np.pi * 100**2, 200, 200], rel=0.01)
    assert features[[1, 2]] == pytest.approx([2 * np.pi * 100, 1], rel=0.11)  # a stepped outline
    assert features[5:8] == pytest.approx([1, 1, np.pi / 4], rel=0.02)
    assert features[9] == pytest.approx(100**2 * (8 / 3 - np.pi**2 / 4), rel=0.1)
    assert np.sinh(features[10]) * HU_FLOORS[0] == pytest.approx(1 / (2 * np.pi), rel=0.001)


def test_a_corner_is_not_solid():
    corner = np.ones((100, 100), np.uint8)
    corner[:50, 50:] = 0
    assert shape_features(corner)[6] == pytest.approx(7500 / 8750, rel=0.01)


@pytest.mark.parametrize("degrees", [30, 90, 200])
def test_hu_moments_ignore_a_turn(degrees):
    ink = np.zeros((300, 300), np.uint8)
    ink[:, :70] = ink[230:, :200] = 255
    upright, turned = (shape_features((turn(ink, a) > 127).view(np.uint8)) for a in (0, degrees))
    assert turned[10:] == pytest.approx(upright[10:], abs=0.05)


def test_resolution_and_margin_do_not_matter():
    logo = design("logo", 3)
    one, other = (
        shape_features(normalised(255 - ink)) for ink in (logo, np.pad(rescale(logo, 2.5), 30))
    )
    assert other[:9] == pytest.approx(one[:9], rel=0.08)


@pytest.mark.parametrize(("classifier", "expected"), [("nn", 1), ("knn", 0)])
def test_three_neighbours_outvote_the_nearest(classifier, expected):
    names = np.array([0, 0, 0, 1, 1, 1])
    similarities = np.array([0.8, 0.8, 0.1, 0.9, 0.1, 0.1])
    assert load_classifier("shape", classifier)(np.eye(6), names)(None, similarities) == expected


def test_votes_are_not_weighted_by_the_size_of_a_class():
    choose = load_classifier("shape", "knn")(np.eye(4), np.array([0, 0, 0, 1]))
    assert choose(None, np.array([0.8, 0.8, 0.1, 0.9])) == 0


def test_holes_are_filled():
    ring = cv2.circle(np.full((220, 220), 255, np.uint8), (110, 110), 100, 0, 5)
    assert shape_features(normalised(ring))[7] == pytest.approx(np.pi / 4, rel=0.05)


def test_the_svm_puts_its_support_vectors_on_the_margin():
    rows = np.array([[0.0, 0], [1, 1], [0, 1], [1, 0], [1.1, 1.1]])
    classes = np.eye(2, dtype=bool)[[0, 0, 1, 1, 0]]
    margins = train_svms(rows, classes)(rows)[:, 0]
    assert margins[:4] == pytest.approx([1, 1, -1, -1], abs=0.05)
    assert margins[4] > 1

import cv2
import numpy as np
import pytest

from inkdex.methods import load_method
from inkdex.methods.published.gsc import centred
from inkdex.methods.published.gsc.blocks import component_features
from inkdex.methods.published.gsc.features import (
    concavity,
    directions,
    grid_lines,
    gsc_bits,
    structure,
)
from inkdex.methods.published.gsc.noise import without_noise
from inkdex.pixels import fit, rescale
from inkdex.synthetic import drawing
from inkdex.synthetic.letters import design

GSC = load_method("gsc")


def test_similarity_is_the_papers_measure():
    a, b = np.random.default_rng(0).random((2, 1024)) < [[0.3], [0.5]]
    b[:400] = a[:400]
    s11, s00, s10, s01 = (float(np.sum(x & y)) for x, y in [(a, b), (~a, ~b), (a, ~b), (~a, b)])
    root = np.sqrt((s10 + s11) * (s01 + s00) * (s11 + s01) * (s00 + s10))
    expected = 0.5 + (s11 * s00 - s10 * s01) / (2 * root)
    assert GSC.similarity(centred(a[None]), centred(b[None]))[0, 0] == pytest.approx(expected)


def test_the_grid_splits_the_ink_equally():
    assert grid_lines(np.array([4, 0, 0, 2, 2, 1, 1, 1, 1, 4]), 4).tolist() == [0, 1, 5, 9, 10]


def test_a_bar_has_horizontal_edges():
    direction = directions(np.pad(np.ones((6, 60), np.uint8), 5))
    assert (direction[5, 35], direction[10, 35], direction[8, 5], direction[0, 0]) == (3, 9, 0, -1)
    rules = np.array(structure(direction))
    assert np.flatnonzero(rules[:, 5, 35]).tolist() == [0]
    assert np.flatnonzero(rules[:, 10, 35]).tolist() == [1]


@pytest.mark.parametrize(
    ("gap", "plane"),
    [
        (np.s_[0, 1:-1], 3),
        (np.s_[-1, 1:-1], 4),
        (np.s_[1:-1, 0], 5),
        (np.s_[1:-1, -1], 6),
        (np.s_[:0], 7),
    ],
)
def test_a_box_opens_where_its_side_is_missing(gap, plane):
    box = np.pad(np.zeros((20, 20), np.uint8), 1, constant_values=1)
    box[gap] = 0
    assert np.flatnonzero(np.array(concavity(box))[:, 10, 10]).tolist() == [plane]


def test_bits_ignore_margin_and_nearly_ignore_scale():
    ink = design("signature", 1)
    binary = (ink > 127).view(np.uint8)
    assert gsc_bits(binary).shape == (1024,)
    assert np.array_equal(gsc_bits(binary), gsc_bits(np.pad(binary, ((3, 40), (25, 0)))))
    one, other = (GSC.describe(255 - i, "signature") for i in (ink, rescale(ink, 1.7)))
    assert GSC.similarity(one, other) > 0.92


def test_component_features_of_a_bar_and_a_slash():
    bar = component_features(np.ones((5, 40), np.uint8), 1000)
    assert np.exp(bar[:7]) == pytest.approx([40, 5, 1, 40, 5, 1, 1])
    assert bar[7:10] == pytest.approx([0, 0, 0])
    assert np.argmax(bar[10:14]) == 2
    slash = cv2.line(np.zeros((30, 30), np.uint8), (0, 29), (29, 0), 1, 2)
    assert component_features(slash, 1000)[9] < -0.95


def test_print_is_removed_and_the_pen_kept():
    signature = np.pad(fit(design("signature", 1), 256), ((0, 25), (0, 0)))
    block = signature.copy()
    drawing.lay(block, drawing.text("Head of Accounts", None, 14), 40, len(block) - 18)
    cleaned = without_noise((block > 127).view(np.uint8))
    assert not cleaned[-20:].any()
    assert cleaned.sum() > 0.8 * (signature > 127).sum()


def test_the_best_hit_pulls_its_neighbour_up():
    rows = np.array([[0.7, 0.714, 0], [0.3, 0.954, 0], [0.4, 0, 0.917]], np.float32)
    assert np.argsort(-GSC.rank([np.eye(3)[:1]], np.ones(3), rows, np.ones(3))).tolist() == [
        0,
        1,
        2,
    ]


def test_expansion_lifts_nothing_above_the_best_hit():
    rows = np.array([[0.2, 0.98, 0], [0.19, 0.982, 0]], np.float32)
    assert GSC.rank([np.eye(3)[:1]], np.ones(2), rows, np.ones(2)).max() == pytest.approx(0.6)

import cv2
import numpy as np
import pytest

from inkdex import Box
from inkdex.methods.comparison.alignment import align
from inkdex.methods.ink import extent, normalise_background, tilt, without_intruders
from inkdex.pixels import rescale, trim, turn
from inkdex.synthetic.letters import design


@pytest.mark.parametrize("degrees", [-40, -25, -7, 0, 4, 25])
def test_tilt_undoes_a_known_turn(degrees):
    assert tilt(turn(design("stamp", 1), degrees)) == pytest.approx(-degrees, abs=1)


def test_lift_takes_out_tint_and_shadow():
    ink = np.pad(design("signature", 1), 20)
    light = np.linspace(150, 220, ink.shape[1])
    lifted = normalise_background((light * (1 - 0.5 * ink / 255)).astype(np.uint8))
    assert lifted[ink == 0].max() < 20
    assert lifted[ink > 230].min() > 200


def test_extent_overlooks_a_speck():
    ink = np.zeros((100, 100), np.uint8)
    ink[20:60, 30:80] = ink[2, 2] = 255
    assert extent(ink) == Box(30, 20, 50, 40)


def test_ink_that_the_edge_cuts_is_dropped():
    mark = np.pad(design("logo", 2), 30)
    sloppy = mark.copy()
    sloppy[-12:, 10:60] = 255
    assert np.array_equal(without_intruders(sloppy, extent(mark)), mark)


@pytest.mark.parametrize("seed", range(6))
def test_align_undoes_a_known_turn_and_scale(seed):
    rng, example = np.random.default_rng(seed), trim(design("logo", 2 + seed))
    copy = np.pad(trim(rescale(turn(example, rng.uniform(-180, 180)), rng.uniform(0.8, 1.6))), 40)
    aligned, correlation = align(example, copy, extent(copy).grown(5, 5))
    assert correlation > 0.93
    assert cv2.absdiff(aligned, example).mean() < 20

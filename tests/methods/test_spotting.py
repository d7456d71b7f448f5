from dataclasses import replace

import cv2
import numpy as np
import pytest
from samples import known, photo_with

from benchmarks import baselines
from inkdex.methods import load_method
from inkdex.methods.published.binary import binarise
from inkdex.methods.published.context.corners import corners
from inkdex.methods.published.context.similarity import NO_CELL, cells, context_matches, support
from inkdex.methods.published.keypoints.matching import exact_neighbours, tree_neighbours, two_stage
from inkdex.methods.spotting.extraction import Extractor, is_photo
from inkdex.methods.spotting.points import Points, sift_points
from inkdex.methods.spotting.text import non_text
from inkdex.pixels import to_gray, turn
from inkdex.synthetic import drawing
from inkdex.synthetic.letters import design

LOGO = 255 - np.pad(design("logo", 2), 30)


@pytest.fixture(scope="module")
def points():
    return sift_points(LOGO, None, 0.04)


def test_stored_points_come_back(points):
    again = Points.from_bytes(points.to_bytes())
    assert again.frame == points.frame
    assert again.places == pytest.approx(points.places, abs=0.2)
    assert again.poses == pytest.approx(points.poses, rel=0.02)
    assert np.sum(again.sift * points.sift, axis=1).min() > 0.99
    assert np.array_equal(again.brief, points.brief)


def test_inverted_points_are_those_of_the_negative(points):
    negative = sift_points(255 - LOGO, None, 0.04)
    assert np.median((points.inverted().sift @ negative.sift.T).max(axis=1)) > 0.99
    assert np.median((points.sift @ negative.sift.T).max(axis=1)) < 0.95


def test_brief_follows_a_turn(points):
    turned = sift_points(255 - turn(255 - LOGO, 50), None, 0.04)
    columns, distances = exact_neighbours(points, turned)
    same = distances[:, 0] < 0.5 * distances[:, 1]
    assert (
        np.median(np.bitwise_count(points.brief ^ turned.brief[columns[:, 0]])[same].sum(axis=1))
        < 45
    )


def test_brief_settles_what_sift_cannot(points):
    twins = points[np.array([0, 0, 1, 2])]
    twins.brief[0] ^= 255
    distances = np.array([[0.1, 0.1, 0.9]])
    assert two_stage(points[:1], twins, np.array([[0, 1, 2]]), distances)[1].tolist() == [1]
    twins.brief[1] ^= 255
    assert two_stage(points[:1], twins, np.array([[0, 1, 2]]), distances)[1].tolist() == []


def test_trees_mostly_agree_with_the_exact_search(points):
    other = sift_points(255 - turn(255 - LOGO, 20), None, 0.04)
    exact, rough = (
        search(points, other)[0][:, 0] for search in (exact_neighbours, tree_neighbours)
    )
    assert np.mean(exact == rough) > 0.85


@pytest.mark.parametrize(("remove", "kept"), [(non_text, 0.99), (baselines.non_text_by_rlsa, 0.75)])
def test_print_goes_and_the_logo_stays(remove, kept):
    letter = known("a2.jpg")
    binary = binarise(to_gray(letter.image))
    layer, logo = remove(binary), letter.boxes["logo"]
    assert logo.cut(layer).sum() > kept * logo.cut(binary).sum()
    assert layer[320:1200].sum() < 0.4 * binary[320:1200].sum()


def test_print_goes_from_a_toned_page_too():
    letter = known("a1.png")
    page = to_gray(letter.image).copy()
    page[-500:] = 140
    assert is_photo(page)
    kept, every = (Extractor(remove_text=remove).of_page(page) for remove in (non_text, None))
    logo = letter.boxes["logo"].reframed(page.shape[::-1], kept.frame)
    assert len(kept) < len(every) / 2
    assert len(kept.within(logo)) >= len(every.within(logo)) > 20


def test_only_photographs_pay_for_keypoints_by_default():
    spotter = load_method("learned")
    assert not any(is_photo(to_gray(known(name).image)) for name in ("a1.png", "a2.jpg", "a3.tif"))
    page = to_gray(known("a1.png").image)
    assert spotter.extract((page * np.linspace(0.6, 1, page.shape[1])).astype(np.uint8)) is None
    assert len(spotter.extract(photo_with(0)[0])) > 100


def test_cells_follow_a_keypoints_own_size_and_angle(points):
    three = replace(points[:3], places=np.complex64([0, 3, 10j]), poses=np.complex64([1, 1j, 0.1]))
    assert cells(three).tolist() == [[NO_CELL, 8, 26], [10, NO_CELL, 24], [NO_CELL] * 3]


def test_sparse_support_is_the_papers_sum(points):
    x, y = points[:7], points[:9]
    k = np.random.default_rng(0).random((7, 9))
    expected = np.zeros_like(k)
    for cell in range(40):
        p, q = (cells(x) == cell) * 1.0, (cells(y) == cell) * 1.0
        expected += p @ k @ q.T + p.T @ k @ q
    rows, columns = np.indices(k.shape).reshape(2, -1)
    assert expected.any()
    assert support(x[rows], y[columns]) @ k.ravel() == pytest.approx(expected.ravel())


def test_context_tells_repeated_parts_apart():
    ink = np.pad(drawing.text("RARARA", None, 50, 1), 20)
    reference, image = (
        sift_points(255 - i, None, 0.04) for i in (ink, cv2.GaussianBlur(ink, (0, 0), 1))
    )

    def right(**options):
        rows, columns = context_matches(reference, image, **options)
        return np.sum(np.abs(reference.places[rows] - image.places[columns]) < 3)

    assert right() > 1.5 * right(alpha=0) + 5


def test_context_runs_until_the_matches_settle(points, monkeypatch):
    image = sift_points(cv2.GaussianBlur(LOGO, (0, 0), 2), None, 0.04)
    settled = set(zip(*context_matches(points, image), strict=True))
    monkeypatch.setattr("inkdex.methods.published.context.similarity.CONVERGED", 0)
    assert len(settled ^ set(zip(*context_matches(points, image), strict=True))) <= 1 < len(settled)


def test_corners_of_a_square_and_none_of_a_disc():
    square = np.pad(np.zeros((60, 60), np.uint8), 30, constant_values=255)
    places, openings = corners(square)
    true = np.array([30 + 30j, 89 + 30j, 30 + 89j, 89 + 89j])
    gaps = np.abs(places[:, None] - true)
    assert gaps.min(axis=0).max() < 3
    assert gaps.min(axis=1).max() < 3
    assert np.abs(np.angle(openings / (60 + 60j - places))).max() < 0.3
    assert (
        len(
            corners(
                cv2.circle(np.full((300, 300), 255, np.uint8), (150, 150), 120, 0, -1, cv2.LINE_AA)
            )[0]
        )
        <= 2
    )


@pytest.mark.parametrize(
    "matcher",
    [
        baselines.nearest_neighbour,
        baselines.ransac,
        baselines.neighbour_voting,
        baselines.partial_context,
    ],
)
def test_each_baseline_prefers_the_true_logo(matcher):
    extractor = Extractor()
    reference = extractor.of_crop(LOGO)
    true, false = (
        matcher(reference, extractor.of_photo(photo_with(0, (n, 100, 100, 10))[0])) for n in (2, 5)
    )
    assert true > 2 * false + 5


def test_a_cover_with_broad_tones_gets_no_keypoints():
    cover = to_gray(known("a1.png").image).copy()
    cover[500:1100] = 140
    assert is_photo(cover) and load_method("learned").extract(cover) is None


def test_a_photograph_is_not_one_cut_out_mark():
    photo = photo_with(0, (2, 100, 100, 10))[0]
    marks = load_method("learned").detect(photo, 0.1)
    assert all(mark.box.area < photo.shape[0] * photo.shape[1] / 2 for mark in marks)


def test_a_letter_on_a_desk_is_no_photograph():
    desk = np.full((2100, 1700), 110, np.uint8)
    desk[220:1874, 230:1470] = to_gray(known("a1.png").image)
    assert not is_photo(desk)
    assert is_photo(photo_with(0)[0])

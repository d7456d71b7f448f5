import numpy as np
from samples import known, save

from inkdex.store.vectors import neighbours


def test_groups_the_recurring_marks_largest_first(archive):
    groups = archive.discover()
    found = [(group.kind, sorted(mark.path.name for mark in group.marks)) for group in groups]
    assert found[0] == ("logo", ["a1.png", "a2.jpg", "a3.tif"])
    assert sorted(found[1:]) == [
        ("logo", ["b1.pdf", "b2.png"]),
        ("signature", ["a1.png", "a2.jpg"]),
        ("signature", ["a3.tif", "b1.pdf"]),
        ("stamp", ["a1.png", "b1.pdf"]),
        ("stamp", ["a3.tif", "c1.png"]),
    ]
    assert archive.discover(kind="stamp") == [group for group in groups if group.kind == "stamp"]


def test_a_large_group_stays_whole_and_can_be_named(fresh, tmp_path):
    page = known("b2.png").image[::2, ::2]
    fresh.index(save(tmp_path / "many.tif", *[page] * 40, page[::-1, ::-1]))
    (group,) = fresh.discover(kind="logo")
    assert group.pages == 41
    fresh.enroll("Beta", group)
    assert [found.name for found in fresh.identify(known("b1.pdf").image)[0].found] == ["Beta"]


def test_neighbours_finds_planted_twins_without_comparing_all_pairs():
    import faiss

    rng = np.random.default_rng(0)
    rows = np.repeat(rng.normal(size=(4000, 32)), 2, axis=0) + rng.normal(0, 0.1, (8000, 32))
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
    faiss.cvar.indexIVF_stats.reset()
    positions = neighbours(rows, rows, 2)
    assert np.mean(positions[:, 1] == np.arange(8000) ^ 1) > 0.99
    assert 0 < faiss.cvar.indexIVF_stats.ndis < 0.15 * 8000**2

import shutil

from samples import known, save

import inkdex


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


def test_a_group_is_what_a_search_for_its_mark_matches(archive):
    for group in archive.discover():
        picture = archive.picture(group.marks[0].id)
        hits = archive.search(picture, box=(0, 0, *picture.size))
        assert {hit.mark for hit in hits if hit.match} == {mark.id for mark in group.marks}


def test_a_large_index_loses_no_small_group(archive, tmp_path, monkeypatch):
    groups = archive.discover()
    archive.close()
    monkeypatch.setattr("inkdex.store.vectors.FEW_MARKS", 4)
    monkeypatch.setattr("inkdex.matching.clustering.LONE_SEARCHES", 0)
    with inkdex.Archive(shutil.copytree(archive.folder, tmp_path / "copy")) as large:
        assert large.discover() == groups
    assert list(tmp_path.glob("copy/*.faiss"))

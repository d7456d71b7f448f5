import pytest
from samples import known, sample

import inkdex


@pytest.mark.parametrize("name", ["a1.png", "a3.tif", "b2.png"])
def test_finds_each_mark_and_nothing_else(letters, name):
    (page,) = inkdex.detect(letters / name)
    truth = known(name).boxes
    assert sorted(mark.kind for mark in page.marks) == sorted(truth)
    assert all(mark.box.iou(truth[mark.kind]) > 0.7 for mark in page.marks)


def test_an_array_gives_what_its_file_gives(letters):
    in_memory, on_disk = inkdex.detect([known("a1.png").image, letters / "a1.png"])
    assert (in_memory.path, on_disk.path) == (None, letters / "a1.png")
    assert [mark.box for mark in in_memory.marks] == [mark.box for mark in on_disk.marks]


def test_print_alone_has_no_marks():
    assert inkdex.detect(sample(50).image)[0].marks == []

import cv2
import numpy as np
import pytest
from samples import known, sample, save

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


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_page_has_its_boxes_in_its_own_frame_and_its_pictures_upright(
    fresh, tmp_path, quarters
):
    letter = known("a1.png")
    fresh.index(save(tmp_path / "turned.png", np.rot90(letter.image, quarters)))
    marks = {mark.kind: mark for mark in fresh.page(1, 1).marks}
    for kind, box in letter.boxes.items():
        mask = np.zeros(letter.image.shape[:2], np.uint8)
        box.cut(mask)[:] = 1
        assert (
            marks[kind].box.iou(inkdex.Box(*cv2.boundingRect(np.rot90(mask, quarters).copy())))
            > 0.75
        )
        assert fresh.search(box.grown(6, 6).cut(letter.image))[0].score > 0.9
    width, height = fresh.picture(marks["signature"].id).size
    assert width > 2 * height

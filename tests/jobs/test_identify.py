import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from samples import crop, known, sample, save, typed

import inkdex

BODY = "we are writing to tell you that the order which you placed with us is on its way"


def names(page):
    return sorted(found.name for found in page.found)


def test_names_every_enrolled_mark_and_no_stranger(archive, letters):
    assert {page.path.name: names(page) for page in archive.identify(letters)} == {
        "a1.png": ["Alpha", "Paid", "Treasurer"],
        "a2.jpg": ["Alpha", "Treasurer"],
        "a3.tif": ["Alpha"],
        "b1.pdf": ["Beta", "Paid"],
        "b2.png": ["Beta"],
        "c1.png": [],
    }


def test_two_signatures_on_a_page_are_both_named(fresh):
    page = sample(1, signature=1).image.copy()
    second = crop("signature", 2)
    page[1260:, 700:][: len(second), : second.shape[1]] = second
    fresh.enroll("Buyer", crop("signature", 1))
    fresh.enroll("Seller", crop("signature", 2))
    assert names(fresh.identify(page)[0]) == ["Buyer", "Seller"]


@pytest.mark.filterwarnings("ignore:.*has the same mark")
def test_a_mark_under_two_names_gets_neither(fresh):
    for name in ("One", "Other"):
        fresh.enroll(name, crop("logo", 3))
    assert names(fresh.identify(known("b2.png").image)[0]) == []


def test_names_can_grow_change_and_go(fresh):
    fresh.enroll("Cafe\u0301", crop("logo", 2))
    assert fresh.enroll("Caf\u00e9", [crop("logo", 2), crop("logo", 3)]).examples == 2
    fresh.enroll("Taken", crop("logo", 5))
    with pytest.raises(inkdex.InkdexError, match="already enrolled"):
        fresh.rename("Caf\u00e9", "Taken")
    fresh.rename("Caf\u00e9", "Bistro")
    assert names(fresh.identify(known("b2.png").image)[0]) == ["Bistro"]
    fresh.remove("Bistro")
    assert [name.name for name in fresh.names()] == ["Taken"]
    assert names(fresh.identify(known("b2.png").image)[0]) == []


def test_a_bad_example_enrolls_nothing(fresh):
    with pytest.raises(inkdex.NoMarkError, match="is blank"):
        fresh.enroll("Alpha", [crop("logo", 2), np.full((50, 50), 255, np.uint8)])
    assert fresh.names() == []


def test_a_folder_enrolls_a_name_for_each_subfolder(fresh, tmp_path):
    save(tmp_path / "crops/Alpha/1.png", crop("logo", 2))
    save(tmp_path / "crops/Beta/1.png", crop("logo", 3))
    save(tmp_path / "crops/Beta/2.png", np.full((50, 50), 255, np.uint8))
    enrolled = fresh.enroll_folder(tmp_path / "crops")
    assert [(name.name, name.examples) for name in enrolled] == [("Alpha", 1), ("Beta", 1)]
    assert [error.path.name for error in enrolled.failures] == ["2.png"]


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ([("HARBOUR & MILL LTD.", 200, 60, 20), ("4 Quay Road", 240, 80, 9)], True),
        ([("Harbour and Mill, 4 Quay Road", 72, 50, 10)], True),
        ([("HARBOUR", 72, 50, 18), ("& MILL", 72, 70, 18)], True),
        ([("FAX 0123 456", 20, 14, 7), ("Harbour & Mill", 200, 70, 20)], True),
        ([("Harbour & Mill Bakery", 200, 60, 20)], False),
        ([("Other Firm", 200, 50, 20), ("Harbour & Mill", 72, 120, 11)], False),
        ([("3 May 2020", 72, 60, 11), ("Harbour & Mill", 72, 110, 11)], False),
        ([(BODY, 72, 60, 11), ("Harbour & Mill.", 72, 74, 11)], False),
        ([("Harbour & Mill, whom we asked, said no", 72, 60, 11)], False),
        ([("Harbour & Mill", 72, 60, 11), ("Page 2", 72, 74, 11)], False),
        ([("Harbour & Mill", 72, 400, 20)], False),
    ],
)
def test_only_a_letterhead_counts_as_a_printed_name(fresh, tmp_path, lines, named):
    fresh.enroll("Mill", printed="Harbour & Mill")
    (tmp_path / "letter.pdf").write_bytes(typed(*lines, (BODY, 72, 300, 11)))
    found = fresh.identify(tmp_path / "letter.pdf")[0].found
    assert [(f.name, f.cue) for f in found] == [("Mill", "print")] * named


@pytest.mark.filterwarnings("ignore:.*has the same mark")
def test_ocr_settles_a_logo_that_two_names_share(fresh):
    fresh.enroll("North", crop("logo", 3), printed="Northern Works")
    fresh.enroll("South", crop("logo", 3), printed="Southern Works")
    page = Image.fromarray(known("b2.png").image)
    pen = ImageDraw.Draw(page)
    pen.rectangle((560, 0, 1240, 270), page.getpixel((5, 5)))
    pen.text((620, 80), "SOUTHERN WORKS", "black", ImageFont.load_default(44))
    assert [(f.name, f.cue) for f in fresh.identify(page)[0].found] == [("South", "both")]


@pytest.mark.parametrize("kind", inkdex.KINDS)
def test_the_kind_of_an_example_is_mostly_guessed_right(fresh, kind):
    guesses = [fresh.enroll(f"name {n}", crop(kind, n)).kinds for n in range(1, 11)]
    # Out of its page, a stamp that is only a picture looks like a logo. Four of these are.
    assert guesses.count((kind,)) >= (6 if kind == "stamp" else 8)

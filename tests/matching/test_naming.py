"""The names that an index keeps, and the user's decisions."""

import shutil

import pytest
from samples import crop, known, matched, save

import inkdex

ALPHA, BETA = {"a1.png", "a2.jpg", "a3.tif"}, {"b1.pdf", "b2.png"}


@pytest.fixture
def own(archive, tmp_path):
    """A copy of the shared index that a test may change."""
    archive.close()
    with inkdex.Archive(shutil.copytree(archive.folder, tmp_path / "copy")) as copy:
        yield copy


def logo_on(archive, file):
    stored = next(one for one in archive.files() if one.path.name == file)
    return next(mark.id for mark in archive.page(stored.id, 1).marks if mark.kind == "logo")


def names_on(archive, path):
    return [found.name for found in archive.identify(path, kind="logo")[0].found]


def test_stored_names_follow_enrolment_removal_and_indexing(own, letters, tmp_path):
    assert matched(own.search(name="Alpha")) == ALPHA
    own.index(save(tmp_path / "new/a4.png", known("a2.jpg")))
    assert matched(own.search(name="Alpha")) == ALPHA | {"a4.png"}
    assert matched(own.search(name="Alpha", folder=tmp_path / "new")) == {"a4.png"}
    own.remove_files(letters / "a1.png")
    own.enroll("Alpha", crop("logo", 5))
    assert matched(own.search(name="Alpha")) == {"a2.jpg", "a3.tif", "a4.png", "c1.png"}
    own.remove_example(own.examples("Alpha")[0].id)
    own.rename("Alpha", "Gamma")
    assert [(hit.query, hit.path.name) for hit in own.search(name="gamma")] == [("Gamma", "c1.png")]


def test_a_name_is_a_look_up_once_it_is_current(own, monkeypatch):
    own.search(name="Alpha")
    monkeypatch.delattr("inkdex.matching.naming.Gallery.name_stored")
    assert matched(own.search(name="Beta")) == BETA


def test_a_wrong_mark_loses_the_name_everywhere(own, letters):
    own.decide(mark := logo_on(own, "a3.tif"), "wrong", "Alpha")
    assert "a3.tif" not in matched(own.search(name="Alpha")) | matched(own.search(crop("logo", 2)))
    assert names_on(own, letters / "a3.tif") == []
    assert mark in [one.mark.id for one in own.review()]
    assert matched(own.search(crop("logo", 2), right=mark)) == ALPHA
    own.remove_decisions(mark)
    assert matched(own.search(name="Alpha")) == ALPHA


def test_a_right_mark_has_the_name_and_teaches_it(own, letters):
    own.decide(mark := logo_on(own, "c1.png"), "right", "alpha")
    assert [(d.mark, d.verdict, d.name) for d in own.decisions()] == [(mark, "right", "Alpha")]
    assert matched(own.search(name="Alpha")) == ALPHA | {"c1.png"}
    assert matched(own.search(crop("logo", 2))) == ALPHA | {"c1.png"}
    assert matched(own.search(crop("logo", 3))) == BETA
    assert names_on(own, letters / "c1.png") == ["Alpha"]


def test_a_right_mark_leaves_the_name_that_it_had(own, letters):
    own.decide(logo_on(own, "b2.png"), "right", "Alpha")
    assert "b2.png" in matched(own.search(name="Alpha")) - matched(own.search(name="Beta"))
    assert names_on(own, letters / "b2.png") == ["Alpha"]


def test_what_is_not_a_mark_shows_nowhere_even_in_a_later_copy(own, letters, tmp_path):
    def is_copy(mark):
        return mark.path.name in ("c1.png", "c2.png")

    (dismissed,) = (mark.box for mark in own.marks([logo_on(own, "c1.png")]))
    own.decide(logo_on(own, "c1.png"), "not a mark")
    own.index(shutil.copy(letters / "c1.png", tmp_path / "c2.png"))
    assert matched(own.search(crop("logo", 5))) == set()
    assert [one for one in own.review() if one.mark.kind == "logo"] == []
    grouped = [mark for group in own.discover(min_pages=1) for mark in group.marks]
    assert grouped and not any(mark.box.iou(dismissed) > 0.5 for mark in grouped if is_copy(mark))
    assert own.identify(letters / "c1.png", kind="logo")[0].strangers == []


@pytest.mark.parametrize(
    ("verdict", "name", "message"),
    [
        ("fine", None, "no verdict"),
        ("right", None, "Give a name"),
        ("wrong", "Who", "not enrolled"),
    ],
)
def test_a_senseless_decision_is_refused(archive, verdict, name, message):
    with pytest.raises(inkdex.InkdexError, match=message):
        archive.decide(1, verdict, name)


def test_names_that_differ_in_case_or_spacing_are_one(own):
    assert own.enroll("  aLPHA ", crop("logo", 2, 12)).name == "Alpha"
    assert matched(own.search(name="Alpha")) == ALPHA


def test_a_mark_that_another_name_has_is_reported_and_can_be_merged(own):
    with pytest.warns(UserWarning, match="'Alpha Ltd' has the same mark as 'Alpha'"):
        own.enroll("Alpha Ltd", crop("logo", 2, 12))
    assert own.rivals("alpha") == ["Alpha Ltd"]
    assert own.search(name="Alpha") == []
    own.merge("Alpha Ltd", "Alpha")
    assert matched(own.search(name="Alpha")) == ALPHA


@pytest.mark.filterwarnings("ignore:.*has the same mark")
def test_unrelated_names_take_no_name(own):
    for number in range(20, 50):
        own.enroll(f"Other {number}", crop("logo", number))
    assert matched(own.search(name="Alpha")) == ALPHA

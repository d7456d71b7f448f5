from pathlib import Path

import pytest

from inkdex import NotFoundError
from inkdex.store.catalogue import Catalogue
from inkdex.store.decisions import Decisions
from inkdex.store.names import Names


def said(db, layer):
    return [(one.mark, one.verdict, one.name) for one in Decisions(db).of_layer(layer)]


def test_a_decision_passes_to_the_mark_that_a_new_detector_finds_in_its_place(db, put):
    _, (first, second) = put("/a", ("signature", 0), ("logo", 300))
    Decisions(db).put(first, "right", "Ada")
    Decisions(db).put(second, "not a mark")
    layer, marks = put("/a", ("stamp", 0), ("signature", 10), ("logo", 380), detector="2")
    assert said(db, layer) == [(marks[1], "right", "Ada")]


def test_a_decision_follows_the_content_and_not_the_path(db, put):
    Decisions(db).put(put("/a", ("logo", 0))[1][0], "wrong", "Ada")
    Catalogue(db).forget([Path("/a")])
    put("/a", ("logo", 0), content=b"other")
    layer, (moved,) = put("/b", ("logo", 0))
    _, (copy,) = put("/c", ("logo", 0))
    assert said(db, layer) == [(moved, "wrong", "Ada"), (copy, "wrong", "Ada")]


def test_a_later_decision_replaces_those_that_it_contradicts(db, put):
    layer, (mark,) = put("/a", ("logo", 0))
    for decision, expected in [
        (("wrong", "Ada"), [("wrong", "Ada")]),
        (("right", "Bea"), [("wrong", "Ada"), ("right", "Bea")]),
        (("right", "ada"), [("right", "Ada")]),
        (("not a mark",), [("not a mark", None)]),
        (("wrong", "Bea"), [("wrong", "Bea")]),
    ]:
        Decisions(db).put(mark, *decision)
        assert [one[1:] for one in said(db, layer)] == expected
    Decisions(db).clear(mark)
    assert said(db, layer) == []
    with pytest.raises(NotFoundError, match="no mark 99"):
        Decisions(db).put(99, "skipped")


def test_a_decision_follows_a_merge_and_goes_with_its_name(db, put):
    layer, (mark,) = put("/a", ("logo", 0))
    Decisions(db).put(mark, "right", "Ada")
    Names(db).merge("Ada", "Bea")
    assert said(db, layer) == [(mark, "right", "Bea")]
    assert [(name.name, name.examples) for name in Names(db).all()] == [("Bea", 2)]
    Names(db).remove("BEA")
    assert said(db, layer) == []

from pathlib import Path

from inkdex.store.catalogue import Catalogue
from inkdex.store.mark_names import MarkName, MarkNames, NamingProgress
from inkdex.store.names import Names


def test_names_are_replaced_by_range_and_follow_renames_and_removals(db, put):
    put("/a", ("logo", 0), ("logo", 200))
    layer, _ = put("/b", ("logo", 0))
    names = MarkNames(db)
    names.put(layer, "first", 0, 3, [MarkName(mark, "Ada", mark / 4) for mark in (1, 2, 3)])
    assert names.count_files(layer) == {"Ada": 2}
    names.put(layer, "second", 0, 2, [MarkName(2, "Bea", 1)])
    assert names.progress(layer) == NamingProgress("second", 2)
    Names(db).rename("Ada", "Cy")
    assert names.marks_of("cy", layer) == [MarkName(3, "Cy", 0.75)]
    Catalogue(db).forget([Path("/b")])
    assert names.of_marks([1, 2, 3], layer) == {2: MarkName(2, "Bea", 1)}

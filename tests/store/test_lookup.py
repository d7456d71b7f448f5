import shutil

import numpy as np
from samples import crop, known, matched, save

from inkdex.store.lookup import Lookup


def test_a_marks_picture_keeps_its_colour_with_the_scan_offline(fresh, tmp_path):
    page = np.asarray(known("b2.png").image).min(axis=2)
    fresh.index(save(tmp_path / "red.png", np.dstack([np.maximum(page, 200), page, page])))
    (tmp_path / "red.png").unlink()
    picture = np.asarray(fresh.picture(fresh.search(crop("logo", 3))[0]))
    red, green, _ = picture.reshape(-1, 3).mean(axis=0)
    assert red > green + 20


def test_a_search_in_a_folder_covers_the_folders_that_it_links_to(fresh, letters, tmp_path):
    for folder, name in (("top", "a1.png"), ("real", "a2.jpg"), ("other", "a3.tif")):
        (tmp_path / folder).mkdir()
        shutil.copy(letters / name, tmp_path / folder)
    (tmp_path / "top/link").symlink_to("../real")
    fresh.index([tmp_path / "top", tmp_path / "other"])
    assert matched(fresh.search(crop("logo", 2), folder=tmp_path / "top")) == {"a1.png", "a2.jpg"}
    assert matched(fresh.search(crop("logo", 2), folder=tmp_path / "top/link")) == {"a2.jpg"}


def test_files_and_folders_are_found_by_name(db, put):
    for path in ("/a/in/Ärger [1].pdf", "/a/in/deep/x.pdf", "/b/in/y*.pdf", "/b/inbox/z.pdf"):
        put(path, ("logo", 0))
    lookup = Lookup(db)
    for named, found in (("äRGER [1]", ["Ärger [1].pdf"]), ("*", ["y*.pdf"]), ("?", [])):
        assert [file.path.name for file in lookup.files(None, None, 9, named)] == found
    assert [*map(str, lookup.folders_named("in", 9))] == ["/a/in", "/b/in"]
    assert [*map(str, lookup.folders_named("in/deep/", 9))] == ["/a/in/deep"]

import os

import pytest

from inkdex import InkdexError
from inkdex.reading.folders import list_files


def test_walks_any_case_and_counts_the_rest(tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    for name in ("b.PDF", "deep/er/a.Tiff", "notes.txt", "._b.PDF"):
        (tmp_path / name).touch()
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.png")
    listing = list_files([tmp_path, tmp_path / "b.PDF"])
    assert listing.files == [tmp_path / "b.PDF", tmp_path / "deep/er/a.Tiff"]
    assert listing.passed_over == 3


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InkdexError, match="nowhere: no such file or folder"):
        list_files([tmp_path / "nowhere"])

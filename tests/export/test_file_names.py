import random
import zipfile
from pathlib import Path

import pytest

from inkdex.export.filing import folder_names
from inkdex.export.zips import Zip


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("Harbour & Mill Ltd.", "Harbour & Mill Ltd"),
        ("A/S \u0141\u00f3d\u017a", "A_S \u0141\u00f3d\u017a"),
        ("Acme .NET", "Acme .NET"),
        ("Con Edison", "Con Edison"),
        ("aux.com", "_aux.com"),
        ("conin$", "_conin$"),
        ("-rf", "_-rf"),
        ("..", "_"),
        ("a\u202eb\x7f", "a_b_"),
        ("\u00e9" * 70, "\u00e9" * 60),
    ],
)
def test_a_name_keeps_its_folder(name, folder):
    assert folder_names([name])[name] == folder


def test_names_in_a_zip_are_legal_and_distinct(tmp_path):
    (scan := tmp_path / "scan").write_bytes(b"scan")
    with Zip(tmp_path / "scans.zip") as bundle:
        for name in ("a.pdf", "A.pdf", "a.pdf ", "nul.pdf", "b:c\udce9.tif", "SCAN1"):
            bundle.add(scan, name)
    with zipfile.ZipFile(tmp_path / "scans.zip") as bundle:
        names = bundle.namelist()
    assert names == ["a.pdf", "A (2).pdf", "a (3).pdf", "_nul.pdf", "b_c\ufffd.tif", "SCAN1"]


def test_folders_are_always_distinct_and_legal():
    rng = random.Random(0)
    pieces = ["..", "/", "\\", " ", "a", "A", "nul", ".", ":", "\u00e9" * 70, "unknown"]
    names = {"".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(2000)}
    folders = list(folder_names(names).values())
    assert len({folder.casefold() for folder in folders}) == len(names) + 1
    for folder in folders:
        assert Path(folder).parts == (folder,)
        assert folder == folder.strip(". ")
        assert not set(folder) & set("\\:")
        assert folder.split(".")[0].strip() != "nul"
        assert len(folder.encode()) <= 255

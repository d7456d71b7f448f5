import os
import shutil

import pytest
from samples import crop, known, matched, sample, save

import inkdex


@pytest.fixture
def folder(tmp_path, letters):
    return shutil.copytree(letters, tmp_path / "scans")


def test_a_second_run_reads_only_what_changed(fresh, folder):
    assert fresh.index(folder).indexed == 6
    save(folder / "a1.png", known("c1.png"))
    save(folder / "new.png", known("b2.png"))
    (folder / "a2.jpg").unlink()
    os.utime(folder / "b2.png", (1, 1))
    report = fresh.index(folder)
    assert (report.indexed, report.unchanged, report.removed) == (2, 4, 1)
    assert matched(fresh.search(crop("logo", 2))) == {"a3.tif"}
    assert matched(fresh.search(crop("logo", 3))) == {"b1.pdf", "b2.png", "new.png"}


def test_an_emptied_folder_is_taken_for_an_unmounted_disk(fresh, folder):
    fresh.index(folder)
    shutil.rmtree(folder)
    folder.mkdir()
    assert fresh.index(folder).removed == 0
    assert fresh.status().pages == 6


def test_a_failure_is_kept_until_the_file_is_mended(fresh, folder):
    (folder / "bad.tif").write_bytes(b"II*\0 no more")
    report = fresh.index(folder)
    assert report.indexed == 6
    assert [error.path.name for error in fresh.status().failures] == ["bad.tif"]
    save(folder / "bad.tif", known("a1.png"))
    assert fresh.index(folder).indexed == 1
    assert fresh.status().failures == []


def test_an_interrupted_run_resumes(tmp_path, folder):
    def interrupt(progress):
        if progress.files_done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        inkdex.Archive(tmp_path / "index", progress=interrupt).index(folder)
    report = inkdex.Archive(tmp_path / "index").index(folder)
    assert (report.unchanged, report.indexed) == (2, 4)


def test_a_long_colour_pdf_keeps_its_page_numbers(fresh, tmp_path):
    pages = [known("a1.png") if n in (3, 17) else sample(50) for n in range(1, 19)]
    assert fresh.index(save(tmp_path / "long.pdf", *pages)).pages == 18
    assert {hit.page for hit in fresh.search(crop("stamp", 1)) if hit.match} == {3, 17}


def test_a_file_name_need_not_be_utf8(fresh, tmp_path):
    path = save(tmp_path / "a.pdf", known("a1.png")).rename(tmp_path / os.fsdecode(b"caf\xe9.pdf"))
    fresh.index(path)
    assert fresh.search(crop("logo", 2))[0].path == path

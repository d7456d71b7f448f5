import multiprocessing
import os
import shutil
import struct
import subprocess
import sys

import pytest
from invoices import stacked
from PIL import Image
from samples import crop, known, matched, pdf, sample, save, typed

import inkdex
from inkdex.jobs.indexing import _plain_page
from inkdex.reading import files
from inkdex.reading.documents import opened

CURVE = "100 100 m 120 160 160 40 200 100 c S"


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


def blank_pages(path, count):
    first, *rest = [Image.new("1", (200, 200), 1)] * count
    first.save(path, save_all=True, append_images=rest)
    return path


@pytest.mark.parametrize("name", ["long.pdf", "long.tif"])
def test_an_interrupted_long_file_resumes_where_it_stopped(fresh, tmp_path, name):
    def interrupt(progress):
        if progress.pages_done > 20:
            raise KeyboardInterrupt

    long = blank_pages(tmp_path / name, 40)
    with pytest.raises(KeyboardInterrupt):
        inkdex.Archive(fresh.folder, progress=interrupt).index(long)
    status = fresh.status()
    assert status.pages == 24
    assert "only some of its pages" in status.failures[0].cause
    assert fresh.index(long).pages == 16
    assert (fresh.status().pages, fresh.status().failures) == (40, [])
    assert fresh.index(long).unchanged == 1


@pytest.fixture
def oversized(tmp_path):
    """A TIFF of 10 pages, of which page 9 claims 20,000 pixels a side."""
    pages = [Image.new("1", (side, side), 1) for side in [200] * 8 + [257, 200]]
    pages[0].save(path := tmp_path / "fax.tif", save_all=True, append_images=pages[1:])
    content = path.read_bytes()
    for tag in (256, 257):
        entry = struct.pack("<HHI", tag, 4, 1)
        content = content.replace(entry + struct.pack("<I", 257), entry + struct.pack("<I", 20_000))
    path.write_bytes(content)
    return path


def test_one_oversized_page_is_refused_and_the_others_are_indexed(fresh, oversized):
    for pages in (9, 0):
        report = fresh.index(oversized)
        assert report.pages == pages
        assert report.failures[0].cause.startswith("page 9 was refused")
        assert (fresh.status().pages, len(fresh.status().failures)) == (9, 1)


def test_a_refused_page_costs_detect_that_page_and_verify_its_verdict(fresh, oversized):
    pages, checks = fresh.detect(oversized), fresh.verify(oversized, require="signature")
    assert [page.page for page in pages] == [*range(1, 9), 10]
    assert (len(pages.failures), len(checks.failures), checks) == (1, 1, [])


def test_pages_of_an_older_detector_are_searchable_until_they_are_read_again(fresh, folder, run):
    fresh.index(folder)
    fresh.enroll("Alpha", crop("logo", 2))
    fresh.decide(fresh.search(crop("logo", 2))[0].mark, "right", "Alpha")
    stored, hits, space = [*fresh.files()], fresh.search(crop("logo", 2)), fresh._space
    space.database.rows("UPDATE coverage SET detector = 'older'")
    marks = fresh.status().marks
    assert fresh.search(crop("logo", 2)) == hits
    assert "6 pages came from an older detector" in run("status", "--index", fresh.folder).stdout
    assert fresh.index(folder / "c1.png").outdated == 5
    report = fresh.index(folder)
    assert (report.indexed, report.outdated, fresh.status().marks) == (5, 0, marks)
    assert [*fresh.files()] == stored
    (decision,) = space.decisions.of_layer(space.layer())
    assert decision.mark == fresh.search(crop("logo", 2))[0].mark != hits[0].mark


def test_what_is_passed_over_is_named_until_it_is_gone(fresh, tmp_path, run):
    notes = blank_pages(tmp_path / "scan.tif", 1).with_name("Łódź.txt")
    notes.touch()
    done = run("index", tmp_path, "--index", fresh.folder, "--json")
    assert done.lines[0]["passed_over_files"] == [str(notes)]
    assert notes.name in done.stderr
    status = subprocess.check_output(
        [sys.executable, "-m", "inkdex", "status", "--index", fresh.folder],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert notes.name.encode() in status
    notes.unlink()
    fresh.index(tmp_path)
    assert fresh.status().passed_over_files == []


def test_a_new_file_is_hashed_once(fresh, tmp_path, monkeypatch):
    hashed, digest_of = [], files.digest_of
    monkeypatch.setattr(files, "digest_of", lambda path: hashed.append(path) or digest_of(path))
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)  # so, no workers
    assert fresh.index(blank_pages(tmp_path / "long.tif", 10)).pages == 10
    assert hashed == [tmp_path / "long.tif"]


def test_only_later_pages_of_plain_type_go_undrawn(tmp_path):
    prose, script = (typed(("Kind regards", 60, 400, size)) for size in (11, 30))
    (file := tmp_path / "long.pdf").write_bytes(stacked(prose, prose, script, pdf(CURVE)))
    with files.on_disk(file) as local, opened(local) as source:
        skipped = [number for number in (1, 2, 3, 4) if _plain_page(source, number)]
    assert skipped == [2]

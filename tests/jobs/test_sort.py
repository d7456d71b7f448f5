import csv
import json
import os
import shutil
import subprocess

import pytest
from samples import crop, known, locked, sample, save
from servers import running

import inkdex

MANIFEST = "inkdex-manifest.csv"
SORTED = {"Alpha/a1.png", "Alpha/a2.jpg", "Alpha/a3.tif", "Beta/b1.pdf", "Beta/b2.png"}
SORTED |= {"unknown/c1.png", MANIFEST}


@pytest.fixture(autouse=True)
def _no_quiet_period(monkeypatch):
    monkeypatch.setattr("inkdex.runtime.watching.QUIET", 0)


@pytest.fixture
def inbox(tmp_path, letters):
    return shutil.copytree(letters, tmp_path / "inbox")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def tree(folder):
    return {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


def contents(*folders):
    return {
        p.read_bytes() for f in folders for p in f.rglob("*") if p.is_file() and p.name != MANIFEST
    }


def manifest(folder):
    return list(csv.DictReader((folder / MANIFEST).read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("mode", ["copy", "link", "move"])
def test_files_each_document_once(archive, inbox, letters, out, mode):
    archive.sort(inbox, out, mode=mode)
    assert {filed.action for filed in archive.sort(inbox, out, mode=mode)} <= {"present"}
    assert tree(out) == SORTED
    assert contents(out) == contents(letters)
    assert len(tree(inbox)) == (0 if mode == "move" else 6)
    assert (out / "Alpha/a1.png").is_symlink() == (mode == "link")
    assert len(manifest(out)) == 6
    assert manifest(out)[0]["other_names"] == "Paid; Treasurer"


def test_a_dry_run_foretells_and_changes_nothing(archive, inbox, out):
    save(inbox / "more/a1.png", sample(7, logo=2))
    foretold = archive.sort(inbox, out, mode="move", dry_run=True)
    assert not out.exists()
    assert foretold == archive.sort(inbox, out, mode="move")
    assert {"Alpha/a1.png", "Alpha/a1 (2).png"} < tree(out)


def test_by_chooses_the_cue(archive, inbox, out):
    filed = archive.sort(inbox, out, by="stamp")
    assert {f.source.name for f in filed if f.name} == {"a1.png", "b1.pdf"}
    assert {f.name for f in filed} == {"Paid", None}


def test_a_strangers_letter_is_not_filed_under_its_enclosure(archive, tmp_path, out):
    save(tmp_path / "in/cover.pdf", known("c1.png"), known("b2.png"))
    save(tmp_path / "in/two.pdf", sample(50), known("b2.png"), known("a2.jpg"))
    assert [filed.name for filed in archive.sort(tmp_path / "in", out)] == [None, "Beta"]


def test_a_folder_inside_the_inbox_is_not_sorted_again(archive, inbox):
    for _ in range(2):
        assert len(archive.sort(inbox, inbox / "out")) == 6
    assert tree(inbox / "out") == SORTED


@pytest.mark.parametrize("first", ["link", "copy"])
def test_moving_after_an_earlier_run_loses_nothing(archive, inbox, letters, out, first):
    archive.sort(inbox, out, mode=first)
    archive.sort(inbox, out, mode="move")
    archive.sort([out / "Alpha", out / "unknown"], out, mode="move")
    assert contents(out) == contents(letters)


def test_a_name_enrolled_later_empties_unknown(fresh, inbox, out):
    fresh.enroll("Alpha", crop("logo", 2))
    fresh.sort(inbox, out)
    fresh.enroll("Beta", crop("logo", 3))
    fresh.sort(inbox, out)
    assert tree(out) == SORTED


@pytest.mark.parametrize("step", ["shutil.copy2", "os.link", "inkdex.export.manifest.write_csv"])
def test_an_interrupted_move_loses_nothing(archive, inbox, letters, out, monkeypatch, step):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(step, interrupt)
        archive.sort(inbox, out, mode="move")
    assert contents(inbox) == contents(letters)
    archive.sort(inbox, out, mode="move")
    assert tree(out) == SORTED
    assert contents(out) == contents(letters)


def test_split_cuts_at_each_letterhead(archive, tmp_path, out):
    pages = [known("a2.jpg"), sample(50), known("c1.png"), known("b2.png"), sample(50)]
    batch = save(tmp_path / "batch.pdf", *pages)
    filed = archive.sort(batch, out, split=True)
    assert [(f.name, f.pages) for f in filed] == [
        ("Alpha", (1, 2)),
        (None, (3, 3)),
        ("Beta", (4, 5)),
    ]
    assert [len(list(inkdex.read_pages(f.destination))) for f in filed] == [2, 1, 2]
    archive.sort(batch, out, split=True, mode="move")
    assert len(tree(out)) == 5
    assert (out / "originals/batch.pdf").exists()
    assert not batch.exists()


def test_split_never_strips_a_password(archive, tmp_path, out):
    batch = locked(save(tmp_path / "batch.pdf", known("a2.jpg"), known("b2.png")), "sesame")
    filed = inkdex.Archive(archive.folder, passwords="sesame").sort(batch, out, split=True)
    assert "locked" in filed.failures[0].cause
    assert tree(out) == set()


@pytest.mark.parametrize(
    ("name", "folder", "cell"),
    [
        ("../M\u00fcller & S\u00f6hne", "_M\u00fcller & S\u00f6hne", None),
        ("CON", "_CON", None),
        ("=1+1", "=1+1", "'=1+1"),
    ],
)
def test_any_name_is_a_safe_folder_and_stays_text(fresh, letters, out, name, folder, cell):
    fresh.enroll(name, crop("logo", 3))
    fresh.sort(letters / "b2.png", out)
    assert tree(out) == {f"{folder}/b2.png", MANIFEST}
    assert manifest(out)[0]["name"] == (cell or name)


def test_a_watch_that_moves_follows_no_link_to_a_folder(archive, tmp_path, out):
    elsewhere = save(tmp_path / "elsewhere/a.png", known("a1.png"))
    own = save(tmp_path / "in/b.png", known("b2.png"))
    (tmp_path / "in/link").symlink_to(elsewhere.parent)
    for path in (elsewhere, own):
        os.utime(path, (0, 0))
    words = "sort", own.parent, "--to", out, "--watch", "--move", "--json"
    with running("inkdex", *words, "--index", archive.folder, stdout=subprocess.PIPE) as sorting:
        assert json.loads(sorting.stdout.readline())["source"] == str(own)
    assert elsewhere.exists()
    assert tree(out) == {"Beta/b.png", "inkdex-manifest.csv"}

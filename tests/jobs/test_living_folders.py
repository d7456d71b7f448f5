import json
import os
import shutil
import subprocess

import pytest
from PIL import Image
from samples import crop, known, matched, png, save
from servers import eventually, running

import inkdex


@pytest.fixture
def folder(tmp_path, letters, fresh):
    fresh.index(shutil.copytree(letters, tmp_path / "scans"))
    return tmp_path / "scans"


def marks(archive):
    return {hit.path.name: hit.mark for hit in archive.search(crop("logo", 2)) if hit.match}


def test_moved_and_copied_files_are_not_described_again(fresh, folder):
    before, heard = marks(fresh), []
    (folder / "old").mkdir()
    (folder / "a1.png").rename(folder / "old/first.png")
    shutil.copy(folder / "a2.jpg", folder / "twin.jpg")
    report = inkdex.Archive(fresh.folder, progress=heard.append).index(folder)
    assert (report.moved, report.copied, report.removed, heard[-1].pages_done) == (1, 1, 0, 0)
    after = marks(fresh)
    assert set(after) == {"first.png", "a2.jpg", "twin.jpg", "a3.tif"}
    assert after["first.png"] == before["a1.png"]
    fresh.remove_files(folder / "a2.jpg")
    assert fresh.picture(after["twin.jpg"]).width > 50


def test_twins_in_one_run_are_described_once(tmp_path):
    for number in range(5):
        save(tmp_path / f"scans/{number}.png", known("a1.png"))
        (tmp_path / f"scans/{number}.tif").write_bytes(b"torn")
    heard = []
    report = inkdex.Archive(tmp_path / "index", progress=heard.append).index(tmp_path / "scans")
    assert (report.pages, report.copied, len(report.failures)) == (5, 4, 5)
    assert heard[-1] == inkdex.Progress(10, 10, 1)


def test_an_unmounted_subfolder_keeps_its_entries_and_a_deleted_one_does_not(fresh, folder):
    for name in ("disk/deep/a1.png", "old/a2.jpg"):
        os.renames(folder / os.path.basename(name), folder / name)
    fresh.index(folder)
    shutil.rmtree(folder / "disk/deep")
    shutil.rmtree(folder / "old")
    report = fresh.index(folder)
    assert (report.offline, report.removed) == (1, 1)
    assert matched(fresh.search(crop("logo", 2))) == {"a1.png", "a3.tif"}


def test_remove_leaves_no_trace_of_the_pictures(fresh, folder, run):
    secret = fresh._space.lookup.png(marks(fresh)["a1.png"])[100:200]
    assert run("remove", folder / "a1.png", "--index", fresh.folder, "--json").lines == [
        {"removed": 1}
    ]
    assert set(marks(fresh)) == {"a2.jpg", "a3.tif"}
    assert not any(secret in file.read_bytes() for file in fresh.folder.iterdir())
    assert (folder / "a1.png").exists()
    with pytest.raises(inkdex.NotFoundError, match="holds nothing"):
        fresh.remove_files(str(folder)[:-1])
    assert fresh.remove_files(folder) == 5


def test_relocate_follows_a_moved_archive(fresh, folder, tmp_path, run):
    before = marks(fresh)
    new = folder.rename(tmp_path / os.fsdecode(b"nouveau-\xe9"))
    fresh.index(new / "a1.png")
    run("relocate", folder, new, "--index", fresh.folder)
    assert marks(fresh) == before
    assert {file.path.parent for file in fresh.files()} == {new}
    assert (fresh.index(new).unchanged, fresh.status().pages) == (6, 6)


def test_a_watch_waits_for_the_scanner(fresh, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    arrivals, whole = fresh.watch(inbox, quiet=0.05), png(known("a1.png").image)
    with (inbox / "slow.png").open("wb", buffering=0) as scanner:
        scanner.write(whole[:1000])
        (inbox / "quick.png").write_bytes(whole)
        assert next(arrivals) == [inbox / "quick.png"]
        scanner.write(whole[1000:])
    assert next(arrivals) == [inbox / "slow.png"]
    (inbox / "quick.png").unlink()
    assert next(arrivals) == []


def test_the_commands_follow_an_inbox(archive, letters, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "torn.png").write_bytes(b"torn")
    filed, quiet = inbox / "filed", {"stderr": subprocess.DEVNULL}
    sort = "sort", inbox, "--to", filed, "--watch", "--index", archive.folder
    index = "index", inbox / "..", "--watch", "--json", "--index", tmp_path / "index"
    with (
        running("inkdex", *sort, **quiet),
        running("inkdex", *index, stdout=subprocess.PIPE, **quiet) as indexing,
    ):
        shutil.copy(letters / "b2.png", inbox)
        eventually((filed / "Beta/b2.png").exists)
        assert any(json.loads(line)["indexed"] for line in indexing.stdout)


def write_blanks(folder, *names):
    """Small scans, each different from every other name's and of the same size."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        Image.new("L", (64, 64), 255 - ord(name) % 32).save(folder / f"{name}.bmp")
    return folder


def stems(archive, folder=None):
    return sorted(file.path.stem for file in archive.files(folder))


@pytest.mark.parametrize("top", ["top", "alias"])
def test_a_folder_holds_the_files_of_the_folders_that_it_links_to(fresh, tmp_path, top):
    (write_blanks(tmp_path / "top", "a") / "link").symlink_to("../real")
    (write_blanks(tmp_path / "real", "b", "c") / "on").symlink_to("../further")
    (tmp_path / "alias").symlink_to("top")
    write_blanks(tmp_path / "further", "d")
    fresh.index([tmp_path / top, write_blanks(tmp_path / "other", "e")])
    assert stems(fresh, tmp_path / top) == ["a", "b", "c", "d"]
    (tmp_path / "real/b.bmp").unlink()
    assert fresh.index(tmp_path / top).removed == 1
    assert fresh.remove_files(tmp_path / top) == 3
    assert stems(fresh) == ["e"]


def test_removing_a_dangling_link_leaves_its_targets_entry(fresh, tmp_path):
    scans = write_blanks(tmp_path / "scans", "a")
    (scans / "link.bmp").symlink_to("a.bmp")
    fresh.index(scans)
    (scans / "a.bmp").unlink()
    assert fresh.remove_files(scans / "link.bmp") == 1
    assert stems(fresh) == ["a"]


@pytest.fixture
def relinked(fresh, tmp_path):
    """A folder that was indexed, and then moved and replaced by a link."""
    old, new = tmp_path / "old", tmp_path / "new"
    fresh.index(write_blanks(write_blanks(old, "a") / "deep", "b").parent)
    old.symlink_to(old.rename(new))
    return old, new


@pytest.mark.parametrize("which", [0, 1])
def test_a_folder_that_became_a_link_is_not_indexed_twice(fresh, relinked, which):
    assert fresh.index(relinked[which]).unchanged == 2
    assert stems(fresh) == stems(fresh, relinked[1]) == ["a", "b"]


def test_a_folder_that_became_a_link_can_be_relocated(fresh, relinked):
    assert fresh.relocate(*relinked) == 2
    assert stems(fresh, relinked[1]) == ["a", "b"]


def test_a_folder_that_became_a_link_can_be_removed(fresh, relinked):
    assert fresh.remove_files(relinked[0] / "deep/b.bmp") == 1
    assert fresh.remove_files(relinked[0]) == 1


def test_relocate_points_only_to_the_same_content(fresh, tmp_path):
    fresh.index(old := write_blanks(tmp_path / "old", "a", "b", "c"))
    with pytest.raises(inkdex.UsageError, match="None of the files"):
        fresh.relocate(old, new := write_blanks(tmp_path / "new"))
    (write_blanks(new, "a", "x") / "x.bmp").rename(new / "b.bmp")
    with pytest.warns(UserWarning, match="2 of the files are missing or different"):
        assert fresh.relocate(old, new) == 1
    assert (stems(fresh, new), stems(fresh, old)) == (["a"], ["b", "c"])


def test_a_link_to_other_files_of_the_same_names_does_not_take_their_entries(fresh, tmp_path):
    old, other = write_blanks(tmp_path / "old", "a"), write_blanks(tmp_path / "other", "x")
    (other / "x.bmp").rename(other / "a.bmp")
    os.utime(other / "a.bmp", (1, 1))
    fresh.index([old, other])
    (kept,) = fresh.files(other)
    shutil.rmtree(old)
    old.symlink_to(other)
    fresh.index(old)
    assert [*fresh.files()] == [kept]

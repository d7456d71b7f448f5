import os

import fsspec
import pytest
from PIL import Image

from inkdex import Archive, InkdexError, UsageError
from inkdex.reading.folders import list_files


def test_walks_any_case_and_names_the_rest(tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    for name in ("b.PDF", "deep/er/a.Tiff", "notes.txt", "._b.PDF"):
        (tmp_path / name).touch()
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.png")
    listing = list_files([tmp_path, tmp_path / "b.PDF"])
    assert listing.files == [tmp_path / "b.PDF", tmp_path / "deep/er/a.Tiff"]
    assert [path.name for path in listing.passed_over] == ["._b.PDF", "notes.txt", "pipe.png"]


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InkdexError, match="nowhere: no such file or folder"):
        list_files([tmp_path / "nowhere"])


@pytest.mark.parametrize("kind", ["PDF", "TIFF", "JPEG", "PNG", "GIF", "WEBP", "BMP", "JPEG2000"])
def test_a_scan_is_known_by_its_content_where_its_name_does_not_say(tmp_path, kind):
    for name in ("fax.001", "SCAN0001", "a.pdf ", "a.pdf.part", ".a.pdf.Xy12Ab"):
        Image.new("RGB", (8, 8)).save(tmp_path / name, kind)
    (tmp_path / "README").write_text("BMW sent these, each starting with %PDF-")
    listing = list_files([tmp_path])
    assert [path.name for path in listing.files] == ["SCAN0001", "a.pdf ", "fax.001"]
    assert len(listing.passed_over) == 3


@pytest.mark.parametrize("name", ["@eaDir", "#recycle", ".@__thumb", "$Recycle.Bin", ".Trash-1000"])
def test_thumbnails_and_recycle_bins_are_read_only_if_named(tmp_path, name):
    (tmp_path / name).mkdir()
    (tmp_path / name / "a.jpg").touch()
    listing = list_files([tmp_path])
    assert (listing.files, listing.passed_over) == ([], [tmp_path / name])
    assert list_files([tmp_path / name]).files == [tmp_path / name / "a.jpg"]


def test_a_walk_can_leave_linked_folders_alone(tmp_path):
    for name in ("inbox", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/a.png").touch()
    (link := tmp_path / "inbox/shortcut").symlink_to("../elsewhere")
    assert list_files([link.parent]).files == [tmp_path / "elsewhere/a.png"]
    listing = list_files([link.parent], follow_links=False)
    assert (listing.files, listing.passed_over) == ([], [link])


def test_an_empty_path_is_not_the_current_folder(fresh, run):
    for call in (Archive, fresh.index, fresh.remove_files, lambda path: next(fresh.files(path))):
        with pytest.raises(UsageError, match="path is empty"):
            call("")
    assert "path is empty" in run("status", "--index", "", status=2).stderr


def test_remote_scans_are_known_by_content_too(tmp_path):
    for name in ("fax.001", "#recycle/a.png"):
        with fsspec.open(f"memory://{tmp_path.name}/{name}", "wb") as file:
            Image.new("1", (8, 8)).save(file, "TIFF")
    fsspec.filesystem("memory").pipe(f"{tmp_path.name}/README", b"words")
    listing = list_files([f"memory://{tmp_path.name}"])
    assert [url.name for url in listing.files] == ["fax.001"]
    assert sorted(url.name for url in listing.passed_over) == ["README", "a.png"]

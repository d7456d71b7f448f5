from PIL import Image

from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Reader


def test_a_shortcut_answers_for_the_pages_that_it_can(tmp_path):
    page = Image.new("1", (64, 64))
    page.save(tmp_path / "a.tif", save_all=True, append_images=[page] * 2)
    batch = Reader().batch(
        list_files([tmp_path]),
        lambda _, page: "drawn",
        lambda file: file.pages,
        shortcut=lambda _, number: "spared" if number == 2 else None,
    )
    assert batch == ["drawn", "spared", "drawn"]


def test_a_file_that_changes_while_it_is_read_fails(tmp_path):
    Image.new("1", (64, 64)).save(scan := tmp_path / "a.png")
    batch = Reader().batch(
        list_files([scan]), lambda *_: scan.write_bytes(b"other"), lambda file: file.pages
    )
    assert (batch, batch.failures[0].cause) == ([], "it changed while it was being read")

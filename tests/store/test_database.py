import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from samples import crop, known, matched

import inkdex
from inkdex.store import layers
from inkdex.store.database import FORMAT


def execute(folder, script):
    with closing(sqlite3.connect(folder / "inkdex.sqlite")) as connection:
        connection.executescript(script)


def test_a_new_index_is_its_owners_alone(fresh):
    fresh.enroll("Alpha", crop("logo", 2))
    for path in (fresh.folder, *fresh.folder.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_newer_format_is_refused(fresh):
    fresh.enroll("Alpha", crop("logo", 2))
    fresh.close()
    execute(fresh.folder, "PRAGMA user_version = 99")
    with pytest.raises(inkdex.InkdexError, match=r"format 99.*Upgrade inkdex"):
        fresh.status()


def test_a_damaged_index_is_named(fresh):
    fresh.folder.mkdir()
    (fresh.folder / "inkdex.sqlite").write_bytes(b"not SQLite" * 50)
    with pytest.raises(inkdex.InkdexError, match="Cannot use the index"):
        fresh.status()


def test_other_weights_are_replaced_with_the_scans_offline(fresh, letters, tmp_path):
    scans = shutil.copytree(letters, tmp_path / "scans")
    fresh.index(scans)
    fresh.enroll("Beta", crop("logo", 3))
    before = fresh.search(crop("logo", 2))
    shutil.rmtree(scans)
    execute(
        fresh.folder,
        "UPDATE models SET version = 'old'; UPDATE vectors SET vectors = zeroblob(6);"
        "UPDATE example_vectors SET version = 'old', vectors = zeroblob(6)",
    )
    assert fresh.search(crop("logo", 2)) == before
    assert fresh.identify(known("b2.png").image)[0].found[0].name == "Beta"


def test_an_interrupted_upgrade_resumes(fresh, letters, monkeypatch):
    fresh.index(letters)
    before, marks = fresh.search(crop("logo", 2)), fresh.status().marks["learned"]
    execute(
        fresh.folder, "UPDATE models SET version = 'old'; UPDATE vectors SET vectors = zeroblob(6)"
    )
    monkeypatch.setattr(layers, "BATCH", 4)
    with pytest.raises(ZeroDivisionError):
        inkdex.Archive(fresh.folder, progress=lambda _: 1 / 0).search(crop("logo", 2))
    heard = []
    assert inkdex.Archive(fresh.folder, progress=heard.append).search(crop("logo", 2)) == before
    assert heard[-1].files == marks - 4


def test_a_search_sees_what_another_writer_added(fresh, letters):
    fresh.index(letters / "a1.png")
    assert matched(fresh.search(crop("logo", 2))) == {"a1.png"}
    inkdex.Archive(fresh.folder).index(letters / "a2.jpg")
    assert matched(fresh.search(crop("logo", 2))) == {"a1.png", "a2.jpg"}


def vectors_of(file):
    with closing(sqlite3.connect(file.as_uri() + "?immutable=1", uri=True)) as connection:
        return dict(connection.execute("SELECT id, vectors FROM marks"))


def test_an_index_made_with_the_first_weights_is_described_again(fresh):
    fresh.folder.mkdir()
    old = Path(__file__).with_name("format-1.sqlite")
    new = shutil.copy(old, fresh.folder / "inkdex.sqlite")
    assert not any(file.path.exists() for file in fresh.files())
    assert fresh.search(crop("signature", 1))[0].match
    fresh.close()
    assert vectors_of(new).keys() == vectors_of(old).keys()
    assert not vectors_of(new).items() & vectors_of(old).items()


@pytest.mark.parametrize("number", range(1, FORMAT))
def test_an_index_of_every_format_opens_whole(fresh, number):
    fresh.folder.mkdir()
    shutil.copy(Path(__file__).with_name(f"format-{number}.sqlite"), fresh.folder / "inkdex.sqlite")
    assert matched(fresh.search(crop("logo", 2))) == {"a1.png", "wall.png"}
    assert [(name.name, name.printed) for name in fresh.names()] == [("Beta", "Beta Works")]
    assert fresh.identify(known("b2.png").image)[0].found[0].name == "Beta"

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from samples import crop, known, matched

import inkdex
from inkdex.store import layers
from inkdex.store.database import FORMAT, Database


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


def vectors_of(file, table):
    with closing(sqlite3.connect(file.as_uri() + "?immutable=1", uri=True)) as connection:
        return dict(connection.execute(f"SELECT id, vectors FROM {table}"))


def test_an_index_made_with_the_first_weights_is_described_again(fresh):
    fresh.folder.mkdir()
    old = Path(__file__).with_name("format-1.sqlite")
    new = shutil.copy(old, fresh.folder / "inkdex.sqlite")
    assert not any(file.path.exists() for file in fresh.files())
    assert fresh.search(crop("signature", 1))[0].match
    fresh.close()
    assert vectors_of(new, "described_marks").keys() == vectors_of(old, "marks").keys()
    assert not vectors_of(new, "described_marks").items() & vectors_of(old, "marks").items()


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_an_index_of_every_format_opens_whole(fresh, number):
    fresh.folder.mkdir()
    shutil.copy(Path(__file__).with_name(f"format-{number}.sqlite"), fresh.folder / "inkdex.sqlite")
    assert matched(fresh.search(crop("logo", 2))) == {"a1.png", "wall.png"}
    assert [(name.name, name.printed) for name in fresh.names()] == [("Beta", "Beta Works")]
    assert fresh.identify(known("b2.png").image)[0].found[0].name == "Beta"


def old_index(folder, script=""):
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("format-2.sqlite"), folder / "inkdex.sqlite")
    execute(folder, script)


def dump(folder):
    with closing(sqlite3.connect(folder / "inkdex.sqlite")) as connection:
        return [*connection.iterdump(), connection.execute("PRAGMA user_version").fetchall()]


KILLED_MIGRATION = """
import os, pathlib, sys
from inkdex.store.database import Database
rows = Database.rows
Database.rows = lambda db, sql, *v: os._exit(9) if sys.argv[2] in sql else rows(db, sql, *v)
Database(pathlib.Path(sys.argv[1]), create=False)
"""


@pytest.mark.parametrize("at", ["RENAME TO files", "user_version ="])
def test_a_killed_migration_leaves_the_old_index(fresh, at):
    old_index(fresh.folder)
    before = dump(fresh.folder)
    assert subprocess.call([sys.executable, "-c", KILLED_MIGRATION, fresh.folder, at]) == 9
    assert dump(fresh.folder) == before
    assert fresh.status().pages == 3
    assert Database(fresh.folder, create=False).rows("PRAGMA foreign_key_check") == []


def test_migration_merges_names_that_differ_in_case(fresh):
    old_index(
        fresh.folder,
        "INSERT INTO names VALUES (7, 'BETA ', NULL);"
        "INSERT INTO examples SELECT NULL, 7, kind, digest, png FROM examples;"
        "INSERT INTO examples SELECT NULL, 7, kind, x'00', png FROM examples LIMIT 1",
    )
    assert fresh.names() == [inkdex.Name("Beta", "Beta Works", ("logo",), 2)]


def test_migration_finishes_an_interrupted_change_of_weights(fresh):
    old_index(
        fresh.folder,
        "INSERT INTO upgrades SELECT 1, 1, max(id) FROM marks;"
        "UPDATE marks SET vectors = zeroblob(6) WHERE id > 1",
    )
    assert fresh.search(crop("logo", 3))[0].match


def test_ids_are_never_reused(fresh, letters):
    seen = []
    for _ in range(2):
        fresh.index(letters / "a1.png")
        fresh.enroll("Alpha", crop("logo", 2))
        (file,), (example,) = fresh.files(), fresh.examples("Alpha")
        seen.append((file.id, example.id, fresh._space.names.id_of("Alpha")))
        fresh.remove_files(file.path)
        fresh.remove("Alpha")
    assert all(first < second for first, second in zip(*seen, strict=True))


def test_a_second_model_shares_the_marks_and_leaves_the_first_its_vectors(fresh, letters):
    fresh.index(letters / "a1.png")
    before, db = fresh.search(crop("logo", 2)), fresh._space.database
    second = layers.open_layer(db, "learned", "second-1", method="second")
    assert layers.count_undescribed(db, second) == fresh.status().marks["learned"]
    batches = layers.undescribed_pictures(db, second)
    layers.add_vectors(db, second, ({m: np.ones((1, 3)) for m, _, _ in b} for b in batches))
    assert layers.count_undescribed(db, second) == 0
    assert fresh.search(crop("logo", 2)) == before


def test_what_is_removed_or_renamed_leaves_no_trace(fresh, letters, tmp_path):
    def traces(word):
        return [file.name for file in fresh.folder.iterdir() if word in file.read_bytes()]

    for name in ("Erased", "Renamed"):
        fresh.enroll(name, crop("logo", 2 + len(name)))
    (scans := tmp_path / "scans").mkdir()
    for name in ("deleted", "moved", "stays"):
        shutil.copy(letters / "b2.png", scans / f"{name}.png")
    fresh.index(scans)
    fresh.remove("Erased")
    assert not traces(b"Erased")
    fresh.rename("Renamed", "Other")
    assert not traces(b"Renamed")
    (scans / "moved.png").rename(scans / "new.png")
    fresh.index(scans)
    assert not traces(b"moved.png")
    (scans / "deleted.png").unlink()
    fresh.index(scans)
    assert not traces(b"deleted.png")
    assert traces(b"stays.png")


def test_any_folder_name_can_hold_an_index(tmp_path):
    folder = tmp_path / os.fsdecode(b"a?b#c%41 \\\xff")
    Database(folder, create=True).close()
    assert (folder / "inkdex.sqlite").stat().st_size > 0
    assert [*tmp_path.iterdir()] == [folder]

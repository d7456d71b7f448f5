import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import LETTERS, crop, known, save
from servers import serving

import inkdex


@pytest.fixture(autouse=True)
def _never_the_users_index(monkeypatch, tmp_path):
    monkeypatch.setenv("INKDEX_INDEX", str(tmp_path / "default-index"))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real pages in ../shared/data are absent")
    return folder


@pytest.fixture(scope="session")
def letters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("letters")
    for name in LETTERS:
        save(folder / name, known(name))
    return folder


@pytest.fixture(scope="session")
def archive(tmp_path_factory, letters):
    """The letters indexed, with two senders, a signer and a stamp enrolled. Tests only read it."""
    with inkdex.Archive(tmp_path_factory.mktemp("index")) as archive:
        archive.index(letters)
        archive.enroll("Alpha", crop("logo", 2))
        archive.enroll("Beta", crop("logo", 3))
        archive.enroll("Treasurer", crop("signature", 1))
        archive.enroll("Paid", crop("stamp", 1))
        yield archive


@pytest.fixture
def fresh(tmp_path):
    with inkdex.Archive(tmp_path / "index") as archive:
        yield archive


@pytest.fixture(scope="session")
def served(tmp_path_factory, archive):
    """A client of a server on a copy of `archive`. Tests leave its files and names as they are."""
    archive.close()
    with serving(
        shutil.copytree(archive.folder, tmp_path_factory.mktemp("served") / "index")
    ) as client:
        yield client


@pytest.fixture
def run(tmp_path):
    def run(*words, status=0):
        command = [sys.executable, "-m", "inkdex", *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        if "--json" in words:
            done.lines = [json.loads(line) for line in done.stdout.splitlines()]
        return done

    return run

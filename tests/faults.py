"""Ways to disturb inkdex, for the tests and the benchmark."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from samples import crop, sample, save

import inkdex

PAGES = 3  # in each file
# The command line, with a vector cache from the first mark on, so that it is built and saved.
SMALL_CACHES = """
from inkdex.store import vectors
vectors.FEW_MARKS, vectors.BATCH = 16, 8
from inkdex.cli import main
main()
"""


def write_scans(folder, files):
    for number in range(files):
        pages = [sample(PAGES * number + n, 2 + number % 2, 1 + n, 1, True) for n in range(PAGES)]
        save(folder / f"{number}.tif", *pages)
    for number in range(1, 4):
        for margin in range(4, 16):
            save(
                folder.parent / f"examples/{number}/{margin}.png", crop("signature", number, margin)
            )
    return folder


def command(*words):
    return [sys.executable, "-c", SMALL_CACHES, *map(str, words)]


def steps(scans, index):
    """What is done to an index, in order. The search builds the cache, which is deleted first."""
    examples = scans.parent / "examples"
    return {
        "index": command("index", scans, "--index", index),
        "enroll": command("enroll", examples, "--index", index),
        "cache": command("search", examples / "1/4.png", "--index", index),
    }


def outcome(scans, index):
    """All that a user can see of an index."""
    search = command("search", scans.parent / "examples/2/4.png", "--index", index, "--json")
    with inkdex.Archive(index) as archive:
        hits = [
            (hit["path"], hit["page"], hit["box"], hit["score"])
            for hit in map(json.loads, subprocess.check_output(search).splitlines())
        ]
        return sorted(hits), archive.names(), archive.status().marks


def assert_whole(index):
    if (file := index / "inkdex.sqlite").exists():
        with inkdex.Archive(index) as archive:
            assert {stored.pages for stored in archive.files()} <= {PAGES}
            assert {name.examples for name in archive.names()} <= {12}
        with closing(sqlite3.connect(file)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert connection.execute("PRAGMA foreign_key_check").fetchall() == []


class Trial:
    """An undisturbed run, with the index as it stood before each step and the time each took."""

    def __init__(self, scans):
        self.scans, self.seconds, index = scans, {}, scans.parent / "undisturbed"
        index.mkdir()
        for step, words in steps(scans, index).items():
            for cache in index.glob("*.faiss") if step == "cache" else ():
                cache.unlink()
            shutil.copytree(index, scans.parent / f"before-{step}")
            start = time.monotonic()
            subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
            self.seconds[step] = time.monotonic() - start
        self.index, self.expected = index, outcome(scans, index)

    def survives_a_kill(self, step, seed):
        index = self.scans.parent / f"killed-{step}-{seed}"
        todo, delay = (
            steps(self.scans, index),
            self.seconds[step] * random.Random(seed).uniform(0.3, 1),
        )
        while True:
            shutil.copytree(self.scans.parent / f"before-{step}", index)
            with subprocess.Popen(
                todo[step], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                time.sleep(delay)
                process.kill()
            if process.returncode:
                break
            shutil.rmtree(index)  # it had finished, so the next kill comes sooner
            delay *= 0.8
        assert_whole(index)
        for later in list(todo)[list(todo).index(step) :]:
            subprocess.run(todo[later], check=True, stdout=subprocess.DEVNULL)
        assert outcome(self.scans, index) == self.expected

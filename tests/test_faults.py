import os
import random
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pillow_heif
import pytest
from faults import Trial, assert_whole, command, outcome, steps, write_scans
from PIL import Image
from samples import crop, known, matched, save

import inkdex

# Root reads and writes anything, unless it gives up these capabilities.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)


def needs(*words):
    with suppress(OSError):
        if subprocess.run([*words, "true"], capture_output=True).returncode == 0:
            return
    pytest.skip(f"{words[0]} does not work here")


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return Trial(write_scans(tmp_path_factory.mktemp("trial") / "scans", 8))


def finish(trial, index):
    for words in steps(trial.scans, index).values():
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    assert outcome(trial.scans, index) == trial.expected


@pytest.mark.parametrize(
    ("step", "seed"), [("index", 0), ("index", 5), ("enroll", 0), ("cache", 2)]
)
def test_a_kill(trial, step, seed):
    trial.survives_a_kill(step, seed)


def test_a_full_disk(trial, tmp_path):
    needs("unshare", "-rm")
    (disk := tmp_path / "disk").mkdir()
    todo = {step: shlex.join(words) for step, words in steps(trial.scans, disk / "index").items()}
    script = f"""mount -t tmpfs -o size=700k full {disk}
        {todo["index"]}; echo "index: $?"; cat /dev/zero > {disk}/rest 2> /dev/null
        {todo["cache"]}; echo "search: $?"; cp -r {disk}/index {tmp_path}"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert "index: 1" in done.stdout
    assert "search: 0" in done.stdout
    assert "disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert_whole(tmp_path / "index")
    finish(trial, tmp_path / "index")


@pytest.mark.parametrize("old", [False, True])
def test_a_read_only_index(trial, tmp_path, old):
    needs(*AS_A_USER)
    index = shutil.copytree(trial.index, tmp_path / "index")
    if old:
        shutil.copy(Path(__file__).parent / "store/format-1.sqlite", index / "inkdex.sqlite")
    before = {file: file.read_bytes() for file in index.iterdir()}
    for path in (*before, index):
        path.chmod(0o500)

    def attempt(*words):
        return subprocess.run(
            [*AS_A_USER, *command(*words, "--index", index)], capture_output=True, text=True
        )

    query, page = (
        save(tmp_path / "q.png", crop("logo", 2)),
        save(tmp_path / "p.png", known("b2.png")),
    )
    assert "matching pages" in attempt("search", query).stdout
    assert attempt("identify", page).returncode == 0
    for change in (("enroll", "New", query), ("index", page)):
        assert "it is read-only" in attempt(*change).stderr.splitlines()[-1]
    assert {file: file.read_bytes() for file in index.iterdir()} == before


@pytest.mark.parametrize(
    "harm", [lambda _: b"", lambda b: b[:-99], lambda b: b[:-40] + bytes(40), None]
)
def test_a_damaged_or_deleted_cache(trial, tmp_path, harm):
    index = shutil.copytree(trial.index, tmp_path / "index")
    (cache,) = index.glob("*.faiss")
    whole = cache.read_bytes()
    cache.write_bytes(harm(whole)) if harm else cache.unlink()
    assert outcome(trial.scans, index) == trial.expected
    assert cache.read_bytes() == whole
    assert cache.stat().st_mode & 0o077 == 0


def test_two_runs_at_once_and_searches_during_both(trial, tmp_path):
    index = tmp_path / "index"
    runs = [subprocess.Popen(steps(trial.scans, index)["index"]) for _ in range(2)]
    with inkdex.Archive(index) as archive:
        while any(run.poll() is None for run in runs):
            try:
                assert archive.search(crop("stamp", 1))[0].match
            except inkdex.InkdexError as error:
                assert "has no pages" in str(error) or "There is no index" in str(error)
    assert [run.returncode for run in runs] == [0, 0]
    finish(trial, index)


def test_cut_off_and_flipped_files_of_every_format(fresh, tmp_path):
    pillow_heif.register_heif_opener()
    rng, small = random.Random(0), Image.fromarray(known("c1.png").image).reduce(4)
    good = save(tmp_path / "scans/good.png", known("a1.png"))
    for suffix in ("pdf", "tif", "g4.tif", "jpg", "png", "webp", "bmp", "gif", "jp2", "heic"):
        fax = {"compression": "group4"} if suffix == "g4.tif" else {}
        (small.convert("1") if fax else small).save(file := tmp_path / f"whole.{suffix}", **fax)
        whole = file.read_bytes()
        for number in range(3):
            (good.parent / f"cut{number}.{suffix}").write_bytes(
                whole[: rng.randrange(len(whole) - 200)]
            )
            flipped = bytearray(whole)
            for _ in range(4):
                flipped[rng.randrange((200, 600, len(whole))[number])] ^= 1 << rng.randrange(8)
            (good.parent / f"flip{number}.{suffix}").write_bytes(flipped)
    report = fresh.index(good.parent)
    assert report.indexed + len(report.failures) == 61
    assert sum(error.path.name.startswith("cut") for error in report.failures) == 30
    assert matched(fresh.search(crop("logo", 2))) == {"good.png"}


def test_link_loops_and_closed_folders(fresh, tmp_path):
    needs(*AS_A_USER)
    scans = tmp_path / "scans"
    save(scans / "closed/a1.png", known("a1.png"))
    save(scans / os.fsdecode(b"\xff/\xfe.png"), known("b2.png"))
    (scans / "around").symlink_to(scans)
    for name in ("itself", "itself.png"):
        (scans / name).symlink_to(name)
    assert fresh.index(scans).pages == 2
    (scans / "closed").chmod(0)
    done = subprocess.run(
        [*AS_A_USER, *command("index", scans, "--index", fresh.folder)], capture_output=True
    )
    assert (done.returncode, b"closed: permission denied" in done.stderr) == (3, True)
    assert fresh.status().pages == 2


def test_a_file_past_the_limit_is_refused_unread(fresh, tmp_path):
    (tmp_path / "vast.pdf").touch()
    os.truncate(tmp_path / "vast.pdf", 1 << 40)
    assert fresh.index(tmp_path / "vast.pdf").failures[0].cause == "it is larger than 8 GiB"


BEHIND_A_MOUNT = """
import sys, inkdex
writable, read_only, *scans = sys.argv[1:]
reader = inkdex.Archive(read_only)
print(reader.status().files)
for scan in scans:
    with inkdex.Archive(writable) as writer:
        writer.index(scan)
    print(reader.status().files, len(reader.search(scan, box=(0, 0, 600, 300), top=9)))
"""


def test_a_reader_behind_a_read_only_mount_follows_a_writer(fresh, letters, tmp_path):
    needs("unshare", "-rm")
    fresh.index(letters / "a1.png")
    fresh.close()
    (view := tmp_path / "view").mkdir()
    words = sys.executable, "-c", BEHIND_A_MOUNT, fresh.folder, view
    words += letters / "b2.png", letters / "c1.png"
    script = f"mount -o bind,ro {fresh.folder} {view} && {shlex.join(map(str, words))}"
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["1", "2 2", "3 3"], done.stderr

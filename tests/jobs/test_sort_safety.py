"""`sort` never loses, doubles or misfiles a content.

Pages here are flat grays, and the gray says who sent them, so thousands can be sorted quickly.
"""

import csv
import io
import itertools
import os
import random
import shutil
import subprocess
import sys
import threading
import time
import zipfile
from collections import Counter
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from samples import crop

import inkdex
from inkdex.export.filing import FilingFolder
from inkdex.export.manifest import MANIFEST
from inkdex.jobs.stacks import Decision

ALPHA, BETA, STRANGER, NO_LETTERHEAD = 10, 20, 30, 200
FILE_OPERATIONS = ("link", "symlink", "rename", "replace", "unlink", "fsync", "utime")
serial_numbers = itertools.count()


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    with inkdex.Archive(tmp_path_factory.mktemp("index")) as archive:
        archive.enroll("Alpha", crop("logo", 2))
        archive.enroll("Beta", crop("logo", 3))
        yield archive


@pytest.fixture
def senders():
    return {ALPHA: "Alpha"}


@pytest.fixture
def sort(named, senders, out, monkeypatch):
    def decide(_, pages):
        name = senders.get(pages[0].gray)
        return Decision(name and SimpleNamespace(name=name, kind="logo", score=1.0))

    def documents_in(_, pages, split):
        starts = [n for n, page in enumerate(pages) if not n or page.gray != NO_LETTERHEAD]
        return [pages[a:b] for a, b in itertools.pairwise([*starts, len(pages)])]

    def inspect(source, page):
        inspection = SimpleNamespace(record=SimpleNamespace(number=page.number), member=None)
        return SimpleNamespace(inspection=inspection, gray=int(page.image.flat[0]), found=[])

    inspector = SimpleNamespace(page_of_stack=inspect, page_of_document=inspect, text_layer=None)
    namer = SimpleNamespace(inspector=inspector, name=lambda page: page)
    monkeypatch.setattr("inkdex.jobs.sort.Namer", lambda *_: nullcontext(namer))
    monkeypatch.setattr("inkdex.jobs.sort.Decider.decide", decide)
    monkeypatch.setattr("inkdex.jobs.sort.documents_in", documents_in)
    monkeypatch.setattr("inkdex.runtime.watching.QUIET", 0)
    return lambda paths, **options: named.sort(paths, out, **options)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def scan(*grays):
    """A TIFF that differs from every other, in bytes but not in size."""
    first, *rest = (Image.new("L", (8, 8), gray) for gray in grays)
    file, serial = io.BytesIO(), f"{next(serial_numbers):08}"
    first.save(file, "TIFF", save_all=True, append_images=rest, description=serial)
    return file.getvalue()


def put(path, content):
    """As a scanner does, by renaming a finished file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name(".upload").write_bytes(content)
    return path.with_name(".upload").replace(path)


def files(folder):
    return sorted(p for p in folder.rglob("*") if not p.is_dir() and p.name != MANIFEST)


def tree(folder):
    return [path.relative_to(folder).as_posix() for path in files(folder)]


def contents(folder, pattern="*"):
    return Counter(p.read_bytes() for p in files(folder) if p.match(pattern) and not p.is_symlink())


def grays(path):
    return [int(page.image.flat[0]) for page in inkdex.read_pages(path)]


def manifest(folder):
    return list(csv.DictReader((folder / MANIFEST).read_text("utf-8-sig").splitlines()))


@contextmanager
def before_each_operation(event):
    """Call `event` with the number of each operation on a file that this thread makes."""
    count, thread, busy = itertools.count(), threading.current_thread(), threading.Lock()

    def watched(operation):
        def call(*arguments, **options):
            if threading.current_thread() is thread and not busy.locked():
                with busy:
                    event(next(count))
            return operation(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in FILE_OPERATIONS:
            patch.setattr(os, name, watched(getattr(os, name)))
        yield


def stop_at(step, killed):
    """A killed process does not even clean up."""

    def event(number):
        if number == step or (killed and number > step):
            raise Killed

    return event


@pytest.mark.parametrize("seed", range(25))
def test_every_content_that_existed_still_exists_once(sort, senders, inbox, out, tmp_path, seed):
    rng, existed, sender_of = random.Random(seed), set(), {}

    def new_content():
        gray = rng.choice([ALPHA, BETA, STRANGER])
        existed.add(content := scan(gray))
        sender_of[content] = gray
        return content

    def any_path():
        path = inbox / rng.choice(["", "a", "a/b"]) / f"{rng.choice('uvwxyz')}.tif"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def replace_a_scan():
        path = any_path()
        old = path.read_bytes() if path.is_file() else None
        put(path, new_content())
        if old not in contents(tmp_path, "*.tif"):  # the scanner has overwritten the only one
            existed.discard(old)

    def change_the_inbox():
        scans, path = [p for p in files(inbox) if p.is_file()], any_path()
        if not scans or os.path.lexists(path) or rng.random() < 0.4:
            replace_a_scan()
        else:
            change = rng.choice([shutil.copy, os.rename, os.symlink, os.link])
            change(rng.choice(scans).resolve(), path)

    outside = put(tmp_path / "elsewhere/private.tif", private := scan(ALPHA))
    (inbox / "shortcut").symlink_to(outside.parent)
    for _ in range(6):
        for _ in range(rng.randint(1, 4)):
            change_the_inbox()
        senders[rng.choice([ALPHA, BETA])] = rng.choice(["Alpha", "Beta"])
        step = rng.randrange(30)
        event = rng.choice(
            [
                stop_at(step, killed=True),
                stop_at(step, killed=False),
                lambda number, step=step: number % 7 == step % 7 and replace_a_scan(),
            ]
        )
        with suppress(Killed), before_each_operation(event):
            sort(inbox, mode=rng.choice(["copy", "move", "link"]))
        assert existed <= contents(tmp_path, "*.tif").keys()

    # A run that is cut short while it renames a document leaves two copies, until it comes again.
    for number, content in enumerate(sorted(existed)):
        if contents(out, "*.tif")[content] > 1:
            put(inbox / f"again-{number}.tif", content)
    time.sleep(0.02)  # file times are coarser than the clock
    last = sort(inbox, mode="move")
    assert not last.failures
    assert not contents(inbox)
    filed = contents(out)
    assert existed <= filed.keys()
    assert [path for path in files(out) if path.is_file() and filed[path.read_bytes()] > 1] == []
    assert all(sender_of[p.read_bytes()] != STRANGER for p in out.glob("[AB]*/*") if p.is_file())
    assert outside.read_bytes() == private


@pytest.mark.parametrize("killed", [False, True])
def test_a_move_survives_an_interruption_at_every_step(sort, inbox, out, killed):
    for step in itertools.count():
        shutil.rmtree(out, ignore_errors=True)
        put(inbox / "a.tif", content := scan(ALPHA))
        with suppress(Killed), before_each_operation(stop_at(step, killed)):
            sort(inbox, mode="move")
            break
        time.sleep(0.02)
        sort(inbox, mode="move")
        assert (tree(inbox), tree(out)) == ([], ["Alpha/a.tif"])
        assert contents(out) == {content: 1}
        assert manifest(out)[0]["destination"] == str(Path("Alpha/a.tif"))
    assert step > 5


@pytest.mark.parametrize("mode", ["copy", "move"])
def test_a_scan_replaced_at_any_step_is_kept_and_not_misfiled(sort, inbox, out, mode):
    for step in range(8):
        shutil.rmtree(out, ignore_errors=True)
        old, new = scan(ALPHA), scan(STRANGER)
        put(inbox / "a.tif", old)
        replaced = []

        def replace(number, step=step, new=new, replaced=replaced):
            if number == step:
                replaced.append(put(inbox / "a.tif", new))

        with before_each_operation(replace):
            sort(inbox, mode=mode)
        assert set(contents(out)) <= {old}
        assert (new in contents(inbox)) == bool(replaced)


@pytest.mark.parametrize("options", [{}, {"mode": "move"}, {"mode": "link"}, {"split": True}])
def test_a_scan_replaced_after_reading_is_left(sort, inbox, out, monkeypatch, options):
    path, folder_of = put(inbox / "a.tif", scan(ALPHA, ALPHA)), FilingFolder.folder_of

    def replace(*arguments):
        put(path, scan(STRANGER, STRANGER))
        return folder_of(*arguments)

    monkeypatch.setattr(FilingFolder, "folder_of", replace)
    (failure,) = sort(inbox, **options).failures
    assert str(failure) == f"Left {path} in place: it changed after it was read; sort it again."
    assert (tree(inbox), tree(out)) == (["a.tif"], [])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who writes a file")
def test_a_scan_that_is_open_for_writing_is_left(sort, inbox, out):
    with put(inbox / "a.tif", scan(ALPHA)).open("ab"):
        assert "still being written" in sort(inbox, mode="move").failures[0].cause
    assert (tree(inbox), tree(out)) == (["a.tif"], [])


def test_a_scanner_that_pauses_between_pages_is_waited_for(sort, inbox, out, monkeypatch):
    path = put(inbox / "a.tif", scan(ALPHA))

    def next_page_arrives(seconds):
        if seconds:
            path.write_bytes(scan(ALPHA, NO_LETTERHEAD))

    monkeypatch.setattr("inkdex.runtime.watching.QUIET", 3600)
    clock = SimpleNamespace(time=time.time, monotonic=time.monotonic, sleep=next_page_arrives)
    monkeypatch.setattr("inkdex.runtime.watching.time", clock)
    assert "still being written" in sort(inbox, mode="move").failures[0].cause
    os.utime(path, (0, 0))
    sort(inbox, mode="move")
    assert grays(out / "Alpha/a.tif") == [ALPHA, NO_LETTERHEAD]


@pytest.fixture
def mounted(inbox, out):
    """The inbox is `unknown` under a second path."""
    (out / "unknown").mkdir(parents=True)
    command = ["mount", "--bind", out / "unknown", inbox]
    if sys.platform != "linux" or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("this user may not mount folders")
    yield
    subprocess.run(["umount", inbox], check=True)


@pytest.mark.parametrize("hidden", [False, True], ids=["bind mount", "as if by a share"])
@pytest.mark.parametrize("mode", ["copy", "move"])
def test_one_folder_under_two_paths(sort, inbox, out, mounted, monkeypatch, mode, hidden):
    if hidden:
        for module in ("jobs.sort", "export.filing"):
            monkeypatch.setattr(f"inkdex.{module}.entry_id", str)
    put(inbox / "a.tif", scan(ALPHA))
    put(inbox / "b.tif", scan(STRANGER))
    sort(inbox, mode=mode)
    assert tree(inbox) == (["b.tif"] if mode == "move" else ["a.tif", "b.tif"])
    assert tree(out / "Alpha") == ["a.tif"]


def test_links_are_moved_as_links_and_never_followed_into_folders(sort, inbox, out, tmp_path):
    put(inbox / "m.tif", scan(ALPHA))
    for name in ("far.tif", "private.tif"):
        put(tmp_path / "elsewhere" / name, scan(STRANGER))
    links = {"a.tif": "m.tif", "z.tif": "a.tif", "far.tif": "../elsewhere/far.tif"}
    for name, target in (links | {"shortcut": "../elsewhere"}).items():
        (inbox / name).symlink_to(target)
    filed = sort(inbox, mode="move")
    assert (len(filed), filed.failures) == (4, [])
    assert os.listdir(inbox) == ["shortcut"]
    assert tree(tmp_path / "elsewhere") == ["far.tif", "private.tif"]
    assert tree(out) == ["Alpha/m.tif", "unknown/far.tif"]


@pytest.mark.parametrize("first", ["copy", "link"])
@pytest.mark.parametrize("then", ["copy", "link", "move"])
def test_a_renamed_source_or_name_doubles_nothing(sort, senders, inbox, out, first, then):
    put(inbox / "a.tif", scan(ALPHA))
    put(inbox / "b.tif", scan(BETA))
    senders[BETA] = "Beta"
    sort(inbox, mode=first)
    (inbox / "b.tif").rename(inbox / "c.tif")
    senders[ALPHA] = "Beta"
    foretold = sort(inbox, mode=then, dry_run=True)
    assert sort(inbox, mode=then) == foretold
    assert tree(out) == ["Beta/a.tif", "Beta/b.tif" if first == "copy" else "Beta/c.tif"]
    assert {(p.is_file(), p.is_symlink()) for p in files(out)} == {(True, first == then == "link")}


def test_a_persons_own_filing_stands(sort, inbox, out):
    put(inbox / "a.tif", scan(ALPHA))
    put(out / "Backup/b.tif", put(inbox / "b.tif", scan(ALPHA)).read_bytes())
    sort(inbox)
    os.renames(out / "Alpha/a.tif", out / "Beta/a.tif")
    assert {filed.action for filed in sort(inbox)} == {"present"}
    assert tree(out) == ["Alpha/b.tif", "Backup/b.tif", "Beta/a.tif"]


def test_a_part_follows_its_name_with_its_edits(sort, senders, inbox, out):
    put(inbox / "stack.tif", scan(ALPHA, NO_LETTERHEAD, BETA))
    _, unknown = sort(inbox, split=True)
    put(unknown.destination, edited := scan(BETA))
    (inbox / "stack.tif").rename(inbox / "renamed.tif")
    senders[BETA] = "Beta"
    first, second = sort(inbox, split=True)
    assert (first.action, grays(first.destination)) == ("present", [ALPHA, NO_LETTERHEAD])
    assert files(out) == [first.destination, second.destination]
    assert (second.destination.parent.name, second.destination.read_bytes()) == ("Beta", edited)


def test_new_cuts_replace_the_old(sort, inbox, out, monkeypatch):
    put(inbox / "stack.tif", scan(STRANGER, BETA, ALPHA))
    sort(inbox)
    with monkeypatch.context() as patch:
        patch.setattr(
            "inkdex.jobs.sort.documents_in", lambda _, pages, split: [pages[:2], pages[2:]]
        )
        sort(inbox, split=True)
    sort(inbox, split=True)
    assert [(path.parent.name, grays(path)) for path in files(out)] == [
        ("Alpha", [ALPHA]),
        ("originals", [STRANGER, BETA, ALPHA]),
        ("unknown", [STRANGER]),
        ("unknown", [BETA]),
    ]


def test_the_manifest_names_what_was_passed_over_once(sort, inbox, out):
    others = [put(inbox / "notes.txt", b"notes"), put(inbox / "@eaDir/a.tif", scan(ALPHA)).parent]
    for _ in range(2):
        assert sort(inbox, mode="move") == []
    rows = sorted((row["source"], row["action"]) for row in manifest(out))
    assert rows == sorted((str(path), "passed over") for path in others)
    assert len(files(inbox)) == 2


def test_a_read_only_scan_moves_where_deleting_needs_write_access(sort, inbox, out, monkeypatch):
    unlink = os.unlink

    def unlink_as_on_windows(path, **options):
        if not os.stat(path, **options).st_mode & 0o200:
            raise PermissionError
        unlink(path, **options)

    put(inbox / "a.tif", scan(ALPHA)).chmod(0o444)
    monkeypatch.setattr(os, "unlink", unlink_as_on_windows)
    assert not sort(inbox, mode="move").failures
    assert (tree(inbox), tree(out)) == ([], ["Alpha/a.tif"])


def test_a_disk_without_hard_links(sort, inbox, out, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    put(out / "Alpha/a.tif", scan(ALPHA))
    put(inbox / "a.tif", scan(ALPHA))
    sort(inbox, mode="move")
    assert (tree(inbox), len(contents(out))) == ([], 2)


def test_the_zip_holds_only_the_bytes_that_were_previewed(sort, inbox, tmp_path):
    put(inbox / "stack.tif", scan(ALPHA, BETA))
    preview = sort(inbox, split=True, dry_run=True)
    inkdex.write_filed(tmp_path / "filed.zip", preview)
    with zipfile.ZipFile(tmp_path / "filed.zip") as bundle:
        bundle.extractall(unpacked := tmp_path / "unpacked")
    parts = [(path.parent.name, grays(path)) for path in files(unpacked)]
    assert parts == [("Alpha", [ALPHA]), ("unknown", [BETA])]
    for previewed in (preview, sort(inbox, dry_run=True)):
        put(inbox / "stack.tif", scan(STRANGER, BETA))
        with pytest.raises(inkdex.UnreadableError, match="changed"):
            inkdex.write_filed(tmp_path / "late.zip", previewed)
    assert not (tmp_path / "late.zip").exists()

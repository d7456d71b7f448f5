import csv
import shutil

import numpy as np
import pytest
from PIL import Image
from samples import crop, known, locked, save


@pytest.fixture
def query(tmp_path):
    return save(tmp_path / "=logo.png", crop("logo", 2)).name


def test_index_goes_on_past_bad_files(run, tmp_path):
    save(tmp_path / "in/good.png", known("a1.png"))
    locked(save(tmp_path / "in/secret.pdf", known("b2.png")), "sesame")
    (tmp_path / "in/notes.txt").touch()
    done = run("index", "in", status=3)
    assert done.stdout == "Indexed 1 page in 1 file, 1 failed.\n"
    assert "Passed over 1 file" in done.stderr
    assert "in/secret.pdf: it is locked" in done.stderr
    assert "locked" in run("status", "--json").lines[0]["failures"][0]["cause"]
    assert "1 unchanged" in run("index", "in", "--password", "sesame").stdout
    assert "2 pages in 2 files" in run("status").stdout


def test_search_as_json_csv_and_sheet(run, archive, query, tmp_path):
    words = ("--top", 4, "--csv", "hits.csv", "--sheet", "hits.png", "--json")
    hits = run("search", query, "--index", archive.folder, *words).lines
    assert [hit["match"] for hit in hits] == [True, True, True, False]
    assert {"query", "rank", "path", "page", "page_size", "kind", "box", "score"} < set(hits[0])
    rows = list(csv.DictReader((tmp_path / "hits.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["query"], row["path"]) for row in rows] == [
        ("'=logo.png", h["path"]) for h in hits
    ]
    assert np.asarray(Image.open(tmp_path / "hits.png")).std() > 20


def test_search_sets_matches_apart_from_misses(run, archive, query, tmp_path):
    save(tmp_path / "stranger.png", crop("logo", 11))
    done = run("search", query, "stranger.png", "--index", archive.folder)
    assert "--method keypoints" in done.stderr
    matches, misses, _ = done.stdout.split("Nearest misses")
    assert "3 matching pages" in matches
    assert "b2.png" not in matches
    assert "stranger.png: no matches" in misses


def test_failures_are_one_clear_line(run, archive, query, tmp_path):
    save(tmp_path / "blank.png", np.full((80, 80), 255, np.uint8))
    (tmp_path / "broken.png").write_text("no picture")
    (tmp_path / "nothing").mkdir()
    run("index", "nothing", "--index", "empty")
    for words, status, message in [
        (("search", query), 1, "There is no index"),
        (("search", query, "--index", "empty"), 1, "has no pages"),
        (("search", "blank.png", "--index", archive.folder), 1, "blank.png is blank"),
        (("search", "broken.png", "--index", archive.folder), 1, "Cannot read broken.png"),
        (("search", query, "--method", "magic", "--index", archive.folder), 2, "no method"),
        (("identify", query, "--index", "empty"), 1, "No names are enrolled"),
        (("index", query, "--index", "blank.png/below"), 1, "Cannot open an index"),
    ]:
        (line,) = run(*words, status=status).stderr.splitlines()
        assert message in line


def test_a_bad_query_does_not_stop_the_others(run, archive, query):
    done = run("search", "gone.png", query, "--index", archive.folder, "--json", status=3)
    assert {hit["query"] for hit in done.lines} == {query}


def test_detect_draws_equal_names_apart(run, letters, tmp_path):
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        shutil.copy(letters / "b2.png", tmp_path / folder)
    pages = run("detect", "one", "two", "--draw", "one", "--json").lines
    assert [[mark["kind"] for mark in page["marks"]] for page in pages] == [["logo"]] * 2
    assert len(list((tmp_path / "one").glob("*.marks.png"))) == 2
    assert (tmp_path / "one/b2.png").read_bytes() == (letters / "b2.png").read_bytes()


def test_a_file_name_cannot_drive_the_terminal(run, tmp_path):
    save(tmp_path / "in" / "[red]\x1b[2J.png", known("b2.png"))
    assert "[red]\\x1b[2J.png" in run("detect", "in").stdout


def test_from_discovery_to_sorted_and_verified(run, letters, tmp_path):
    run("index", letters)
    assert run("discover", "--sheet", "groups.png", "--json").lines[0]["pages"] == 3
    run("enroll", "First", "--group", 1)
    run("names", "--rename", "First", "Alpha")
    assert [name["name"] for name in run("names", "--json").lines] == ["Alpha"]
    (page,) = run("identify", letters / "a3.tif", "--json").lines
    assert [(found["name"], found["kind"]) for found in page["found"]] == [("Alpha", "logo")]
    assert "Filed 6 documents in out: 3 unknown" in run("sort", letters, "--to", "out").stderr
    checks = run("verify", "out/Alpha", "--as", "Alpha", "--draw", "why", "--json").lines
    assert [check["verdict"] for check in checks] == ["consistent"] * 3
    assert len(list((tmp_path / "why").iterdir())) == 3
    lacking = run("verify", letters, "--require", "signature:1,stamp").stdout
    assert [line.split()[0][-6:] for line in lacking.splitlines() if "lacks" in line] == [
        "a2.jpg",
        "b2.png",
    ]
    run("verify", letters, "--require", "seal", status=2)


def test_the_demo_leaves_other_files_alone(run, tmp_path):
    save(tmp_path / "mine/logo.png", crop("logo", 3))
    assert "holds other files" in run("demo", "mine", status=1).stderr

"""Jobs and corrections belong to the server, and last."""

import shutil

import pytest
from browsing import HOSTILE, downloaded, enter, entries_of, follow, listed, look, press, visit
from playwright.sync_api import expect
from servers import finished, hosting

from inkdex.store import database


def test_an_empty_index_fills_while_the_user_is_elsewhere(page, tmp_path, letters, hold):
    scans = tmp_path / "scans"
    scans.mkdir()
    shutil.copy(letters / "a2.jpg", scans / f"{HOSTILE}.jpg")
    (scans / "torn.pdf").write_bytes(b"%PDF-1.7 and no more")
    (scans / "notes.txt").write_text("no scan")
    with hosting(tmp_path / "index") as client:
        page.goto(client.address)
        folder = page.get_by_label("A folder on this computer")
        enter(folder, tmp_path / "nowhere")
        expect(page.get_by_role("alert")).to_contain_text("no such file or folder")
        look(page, "start")
        released = hold("index")
        enter(folder, scans)
        expect(page.get_by_text("0 of 1, 16 pages read")).to_be_visible()
        follow(page, "Search")

        page.route("**/api/jobs", lambda route: route.abort(), times=2)
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        released.set()
        expect(page.get_by_text("Drop or paste a logo")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        follow(page, "Library")
        expect(listed(page, "Files")).to_contain_text([HOSTILE])
        for left_out in ("torn.pdf: it is cut off", "notes.txt"):
            expect(page.get_by_text(left_out)).to_be_visible()
        look(page, "library")


def test_a_job_is_stopped_interrupted_resumed_and_reopened(page, index, letters, hold):
    released = hold("verify")
    with hosting(index) as client:
        visit(page, client, "/check")
        page.get_by_label("Choose files").set_input_files(letters / "b2.png")
        expect(page.get_by_text("16 pages read")).to_be_visible()
        follow(page, "Library")
        follow(page, "Check")
        press(listed(page, "Recent jobs"), "Stop")
        expect(page.get_by_text("Stopped before its end")).to_be_visible()
        press(page, "Resume")
        expect(page.get_by_role("link", name="Jobs 1 running")).to_be_visible()
    released.set()
    (stray := index / "web/scratch_crashed/upload").parent.mkdir()
    stray.touch()
    with hosting(index) as client:
        assert not stray.exists()
        visit(page, client, "/jobs")
        expect(listed(page, "Jobs")).to_contain_text(["Interrupted"])
        look(page, "jobs")
        press(page, "Resume")
        follow(page, "Check b2.png")
        expect(listed(page, "Lacking")).to_contain_text(["b2.png"])
        page.go_back()
        press(page, "Remove")
        expect(page.get_by_text("No jobs yet")).to_be_visible()
        assert not list(index.rglob("b2.png"))


@pytest.mark.filterwarnings("ignore:.*has the same mark")
def test_a_correction_lasts_teaches_and_follows_a_rename(page, index, letters):
    with hosting(index) as client:
        visit(page, client, "/sort")
        page.get_by_label("Choose files").set_input_files([letters / "a1.png", letters / "c1.png"])
        folder = page.get_by_label("Folder of c1.png")
        folder.press("ArrowDown")
        expect(listed(page, "Unknown")).to_have_count(1)
        look(page, "sort")
        for name in ("Mistake", "Gamma"):
            enter(folder, name)
            expect(listed(page, name)).to_have_count(1)
            expect(folder).to_be_focused()
        assert "Mistake" not in client.get("/api/names").text
        taught = client.post("/api/search", data={"name": "Gamma"}).json()
        assert [hit["path"] for hit in taught] == [str(letters / "c1.png")]
        for old, new in (("Alpha", "First"), ("Gamma", "Third")):
            client.patch("/api/names", params={"name": old, "to": new}).raise_for_status()
    with hosting(index) as client:
        visit(page, client, "/sort")
        follow(page, "Sort a1.png, c1.png")
        entries = entries_of(downloaded(page, "Download ZIP"))
        assert entries == {"First/a1.png", "Third/c1.png", "inkdex-manifest.csv"}


def test_a_stopped_upload_can_be_resumed_or_removed(app, index, letters, hold):
    released = hold("index")
    jobs = [
        app.post("/api/jobs/index", files={"files": (name, (letters / "a1.png").read_bytes())})
        for name in ("kept.png", "dropped.png")
    ]
    kept, dropped = (f"/api/jobs/{job.json()['id']}" for job in jobs)
    app.delete(kept)
    assert app.get(kept).json()["state"] == "stopped"
    app.delete(dropped, params={"remove": True})
    released.set()
    assert finished(app, app.post(f"{kept}/resume"))["state"] == "done"
    assert len(app.get("/api/files", params={"named": "kept.png"}).json()) == 1
    assert [path.name for path in index.glob("uploads/*/*")] == ["kept.png"]


def test_a_second_server_leaves_the_uploads_of_the_first(app, index, letters):
    upload = app.post("/api/uploads", files={"file": (letters / "a2.jpg").read_bytes()}).json()
    with hosting(index):
        pass
    assert app.get(f"/api/uploads/{upload['upload']}/pages/1/image?side=16").status_code == 200


def test_a_read_only_index_still_runs_jobs(index, letters, monkeypatch):
    monkeypatch.setattr(database, "_why_unwritable", lambda _: "it is read-only")
    with hosting(index) as client:
        started = client.post("/api/jobs/sort", data={"folder": letters / "a1.png"})
        assert [one["name"] for one in finished(client, started)["result"]["documents"]] == [
            "Alpha"
        ]

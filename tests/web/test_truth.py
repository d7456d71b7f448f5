"""The screen tells the truth, and an export is the screen."""

import shutil

import pytest
from browsing import (
    downloaded,
    enter,
    entries_of,
    follow,
    give,
    listed,
    look,
    press,
    rows_of,
    visit,
)
from playwright.sync_api import expect
from samples import crop, known, png, save
from servers import finished

from inkdex.synthetic.letters import design, letter


def test_the_exports_of_a_search_are_its_screen(page, app, letters, tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    for name in ("one.png", "two.png"):
        shutil.copy(letters / "a1.png", inbox / name)
    finished(app, app.post("/api/jobs/index", data={"folder": inbox}))
    visit(page, app, "/search")
    expect(page.get_by_text("Drop or paste a logo")).to_be_visible()
    give(page, png(crop("logo", 2)))
    expect(listed(page, "Matches")).to_have_count(5)
    look(page, "hits")
    shown = page.locator(".tile b").all_inner_texts()
    rows = rows_of(downloaded(page, "Export CSV"))
    assert [row["path"].rpartition("/")[2] for row in rows] == shown

    (inbox / "two.png").unlink()
    page.get_by_label("Folder").fill("inbox")
    assert entries_of(downloaded(page, "Download ZIP")) == {"one.png", "inkdex-left-out.csv"}
    expect(page.get_by_role("alert")).to_contain_text("The ZIP lacks 1 file")
    expect(listed(page, "Matches")).to_have_count(2)
    page.get_by_label("Kind").select_option("signature")
    expect(page.get_by_text("No signature matches in inbox")).to_be_visible()
    press(page, "Search without the filters")
    expect(listed(page, "Matches")).to_have_count(5)
    give(page, b"no picture", how="paste")
    expect(page.get_by_text("Cannot read crop.png")).to_be_visible()


def test_check_shows_its_evidence_and_passes_nothing_unread(page, app, letters, tmp_path):
    (pile := tmp_path / "pile").mkdir()
    (pile / "torn.pdf").write_bytes(b"%PDF-1.7 and no more")
    visit(page, app, "/check")
    enter(page.get_by_label("A folder on this computer"), pile)
    expect(page.get_by_text("0 of 1 file in order")).to_be_visible()
    expect(page.get_by_text("Nothing was checked")).to_be_visible()

    save(pile / "signed.pdf", known("b2.png"), known("a1.png"))
    shutil.copy(letters / "b2.png", pile)
    (pile / "notes.txt").write_text("no scan")
    follow(page, "Check others")
    enter(page.get_by_label("A folder on this computer"), pile)
    expect(page.get_by_text("1 of 4 files in order")).to_be_visible()
    expect(listed(page, "Lacking")).to_contain_text(["b2.png"])
    look(page, "check")
    passed = {
        row["path"].rpartition("/")[2]: row["ok"] for row in rows_of(downloaded(page, "Export CSV"))
    }
    assert passed == dict.fromkeys(("torn.pdf", "notes.txt", "b2.png"), "False") | {
        "signed.pdf": "True"
    }
    follow(listed(page, "In order"), "signature on page 2")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    expect(page.locator(".box.found")).to_be_visible()


def test_verify_says_whose_mark_it_checked_and_where(page, app, tmp_path):
    logo = design("logo", 2).copy()
    logo[int(0.68 * len(logo)) : -8, logo.shape[1] // 10 : int(0.38 * logo.shape[1])] = 255
    forged = save(tmp_path / "forged.tif", known("a1.png"), letter(3, {"logo": logo}))
    app.patch("/api/names", params={"name": "Alpha", "to": "Omega"})
    visit(page, app, "/verify?name=Omega")
    page.get_by_label("Choose files").set_input_files(forged)
    expect(listed(page, "Verdicts")).to_contain_text(["alteredforged.tif, page 2"])
    expect(page.get_by_text("Expected the mark of Omega")).to_be_visible()
    expect(page.get_by_alt_text("their differences")).not_to_have_js_property("naturalWidth", 0)
    look(page, "verify")
    assert "/pages/2?box=" in page.get_by_role("link", name="forged.tif").get_attribute("href")
    follow(page, "Check others")
    expect(page.get_by_label("Expect the mark of")).to_have_value("Omega")


def test_a_group_is_opened_trimmed_named_and_forgotten(page, app):
    app.delete("/api/names", params={"name": "Alpha"})
    visit(page, app, "/discover?kind=logo")
    expect(listed(page, "Groups")).to_have_count(2)
    look(page, "discover")
    follow(page, "Show all")
    expect(listed(page, "Members")).to_have_count(3)
    press(listed(page, "Members").filter(has_text="a3.tif"), "Take out")
    expect(listed(page, "Taken out")).to_contain_text(["a3.tif"])
    look(page, "group")
    enter(page.get_by_label("Whose is it?"), "Again")
    follow(page, "Again")
    expect(listed(page, "Documents")).to_have_count(2)
    press(page, "Forget")
    expect(page.get_by_text("Teach another name")).to_be_visible()
    follow(page, "Discover")
    press(page, "Group again")
    logos = listed(page, "Groups").filter(has_text="logo on 2 pages")
    expect(logos).to_have_count(2)
    expect(logos.get_by_label("Whose is it?")).to_have_count(1)


@pytest.mark.parametrize("fault", ["is gone", "has changed"])
def test_a_filed_zip_leaves_out_what_is_not_as_previewed(app, letters, tmp_path, fault):
    (pile := tmp_path / "pile").mkdir()
    for name in ("a2.jpg", "b2.png"):
        shutil.copy(letters / name, pile)
    job = finished(app, app.post("/api/jobs/sort", data={"folder": pile}))["id"]
    (pile / "b2.png").unlink()
    if fault == "has changed":
        shutil.copy(letters / "c1.png", pile / "b2.png")
    (bundle := tmp_path / "filed.zip").write_bytes(
        app.post(f"/api/jobs/{job}/filed", json={"1": "Other"}).content
    )
    assert entries_of(bundle) == {"Other/a2.jpg", "inkdex-manifest.csv", "inkdex-left-out.csv"}
    assert fault in app.get(f"/api/jobs/{job}/documents/2/image").json()["detail"]


def test_every_bad_upload_is_named(app):
    files = [("files", (f"bad{number}.png", b"words")) for number in range(4)]
    for route in ("jobs/index", "detect"):
        detail = app.post(f"/api/{route}", files=files).json()["detail"]
        assert all(f"bad{number}.png" in detail for number in range(4))

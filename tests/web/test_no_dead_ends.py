"""Every document, mark and name leads to the others, and every refusal to a way on."""

import shutil

import pytest
from browsing import (
    HOSTILE,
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
from invoices import ALDER, BIRCH, CEDAR, invoice, stacked
from playwright.sync_api import expect
from samples import crop, known, locked, png, save
from servers import finished


@pytest.mark.filterwarnings("ignore:.*has the same mark")
def test_names_documents_and_marks_lead_to_each_other(page, app):
    visit(page, app, "/names")
    page.get_by_label("Choose examples").set_input_files(
        {"name": "crop.png", "mimeType": "image/png", "buffer": png(crop("logo", 3, 12))}
    )
    enter(page.get_by_label("Name", exact=True), "   ")
    expect(page.get_by_role("alert")).to_have_text("Type something first.")
    enter(page.get_by_label("Name", exact=True), HOSTILE)
    press(page, "Merge into Beta")
    expect(listed(page, "Documents")).to_have_count(2)
    look(page, "names")
    follow(listed(page, "Documents"), "b1.pdf")
    expect(page.get_by_label("Find this logo")).to_have_text("Beta")
    look(page, "page")
    follow(page, "Paid")
    enter(page.get_by_label("New name"), "alpha")
    expect(page.get_by_role("heading", name="Alpha")).to_be_visible()
    assert [one["name"] for one in app.get("/api/names").json()] == ["Alpha", "Beta", "Treasurer"]
    press(page, "Not Alpha: a2.jpg")
    expect(listed(page, "Your answers")).to_contain_text(["Is not Alpha"])
    expect(listed(page, "Documents").filter(has_text="a2.jpg")).to_have_count(0)
    press(page, "Undo")
    expect(listed(page, "Documents").filter(has_text="a2.jpg")).to_have_count(1)


def test_a_mark_is_chosen_on_a_locked_upload(page, app, tmp_path):
    secret = locked(save(tmp_path / "secret.pdf", known("b2.png"), known("c1.png")), "sesame")
    visit(page, app, "/search")
    page.get_by_label("Choose a file").set_input_files(secret)
    expect(page.get_by_role("dialog")).to_contain_text("Cannot read secret.pdf: it is locked.")
    enter(page.get_by_label("Its password"), "sesame")
    expect(page.get_by_text("This is page 1 of 2.")).to_be_visible()
    expect(page.get_by_alt_text("you are looking for")).not_to_have_js_property("naturalWidth", 0)
    follow(page, "Choose on the page")
    press(page, "Next page")
    page.get_by_label("Find this signature").click()
    expect(listed(page, "Matches")).to_contain_text(["c1.png"])
    enter(page.get_by_label("Name", exact=True), "Clerk")
    expect(listed(page, "Examples")).to_contain_text(["signature"])


def test_a_stack_is_cut_and_strangers_are_named_together(page, app, tmp_path):
    for name, firm in (("Alder", ALDER), ("Birch", BIRCH)):
        files = {"examples": ("example.pdf", invoice(firm, 9))}
        app.post("/api/enroll", data={"name": name}, files=files).raise_for_status()
    (pile := tmp_path / "pile").mkdir()
    (pile / "stack.pdf").write_bytes(stacked(invoice(ALDER), invoice(BIRCH), invoice(ALDER, 2)))
    for number in (1, 2):
        (pile / f"cedar{number}.pdf").write_bytes(invoice(CEDAR, number))
    visit(page, app, "/sort")
    enter(page.get_by_label("A folder on this computer"), pile)
    expect(listed(page, "Alder")).to_have_count(2)
    listed(page, "Birch").get_by_text("Why").click()
    expect(listed(page, "Birch")).to_contain_text([BIRCH.domain])
    look(page, "groups-of-unknowns")
    enter(page.get_by_label("Name for all 2"), "Cedar")
    expect(listed(page, "Cedar")).to_have_count(2)
    follow(page, "page 1 of 3: show and cut")
    expect(listed(page, "Pages")).to_have_count(3)
    press(page, "Cut before page 3")
    expect(page.get_by_role("heading", name="stack.pdf: 2 documents")).to_be_visible()
    look(page, "stack")
    follow(page, "Done")
    parts = {entry[:16] for entry in entries_of(downloaded(page, "Download ZIP"))}
    assert parts > {"Alder/stack-p1-1", "Birch/stack-p2-3", "Cedar/cedar1.pdf", "Cedar/cedar2.pdf"}


def test_the_library_finds_follows_and_removes(page, app, letters, tmp_path):
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    first.mkdir()
    shutil.copy(letters / "a1.png", first / "Ärger.png")
    finished(app, app.post("/api/jobs/index", data={"folder": first}))
    finished(app, app.post("/api/jobs/index", data={"folder": first.rename(second)}))
    second.rename(third)
    visit(page, app, "/library")
    expect(listed(page, "Files")).to_have_count(7)
    enter(page.get_by_label("Find by name"), "äRG")
    expect(listed(page, "Files")).to_have_count(1)
    enter(page.get_by_label("Folder", exact=True), "second")
    enter(page.get_by_label("new place"), third)
    expect(page.get_by_text("Relocated 1 file.")).to_be_visible()
    press(page, "Remove this folder")
    expect(page.get_by_text("Nothing here")).to_be_visible()
    assert (third / "Ärger.png").exists()
    give(page, (letters / "a3.tif").read_bytes(), "dropped.tif")
    expect(listed(page, "Files")).to_have_count(7)
    press(page, "Remove dropped.tif")
    expect(listed(page, "Files")).to_have_count(6)
    assert not list(tmp_path.rglob("dropped.tif"))


def test_the_report_leads_to_names_and_is_exported(page, app):
    visit(page, app, "/library")
    follow(page, "Report")
    press(page, "Make a report")
    expect(listed(page, "Documents")).to_have_count(6)
    look(page, "report")
    senders = [row["sender"] for row in rows_of(downloaded(page, "Export CSV"))]
    assert senders == ["Alpha", "Alpha", "Alpha", "Beta", "Beta", ""]
    assert "Treasurer" in downloaded(page, "Export HTML").read_text()
    assert [row["sender"] for row in app.get("/api/report?after=3&limit=2").json()] == ["Beta"] * 2
    follow(listed(page, "Documents").first, "Treasurer")
    expect(page.get_by_role("heading", name="Treasurer")).to_be_visible()


def test_a_mistyped_address_gets_a_page(page, app):
    for path in ("/librery", "/api/files/999/original"):
        visit(page, app, path)
        expect(page.get_by_role("link", name="Go to the start")).to_be_visible()
    visit(page, app, "/sort?job=999")
    follow(page, "Start again")
    expect(page.get_by_label("Choose files")).to_be_attached()
    visit(page, app, "/docs")
    search = page.locator("section", has=page.get_by_text("/api/search", exact=True))
    expect(search).to_contain_text("query: list of file")


def test_no_refusal_names_a_flag_or_a_command(app, letters):
    blank = {"examples": ("page.png", (letters / "b2.png").read_bytes())}
    details = [
        response.json()["detail"]
        for response in (
            app.post("/api/enroll", data={"name": "x", "kind": "stamp", "page": 1}, files=blank),
            app.get("/api/examples", params={"name": "Nobody"}),
            app.post("/api/verify", files={"files": blank["examples"]}),
            app.post("/api/search", data={"mark": 1, "wrong": [2] * 500}),
            app.get("/api/health", headers={"Host": "other.localhost"}),
        )
    ]
    assert not [detail for detail in details if " --" in detail or ": inkdex" in detail]
    assert app.post("/api/search", data={"mark": 1, "wrong": [2] * 51}).status_code == 200

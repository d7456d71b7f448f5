"""The main paths in headless Chromium. With INKDEX_SCREENSHOTS set, each view is saved there."""

import os
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect
from samples import crop, known, png, save
from servers import chromium, serving

from inkdex.synthetic.letters import design, letter

HOSTILE = "<img src=x onerror=alert(1)>"
TRANSFER = """([bytes, type]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "crop.png"));
  dispatchEvent(type === "drop"
    ? new DragEvent(type, { dataTransfer: data })
    : new ClipboardEvent(type, { clipboardData: data }));
}"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """It fails the test on a script error, a blocked resource or a request to another host."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else faults.append(d.message))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        own = re.compile(r"(blob:)?http://127\.0\.0\.1|data:")
        page.on("request", lambda request: own.match(request.url) or faults.append(request.url))
        yield page
    assert faults == []


def look(page, name):
    """Every view must fit a phone."""
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("INKDEX_SCREENSHOTS"):
            page.wait_for_timeout(1200)
            page.screenshot(path=f"{folder}/{name}-{width}.png")


def listed(page, name):
    return page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def test_from_an_empty_index_to_an_export(page, tmp_path, letters):
    scans = shutil.copytree(letters, tmp_path / "scans")
    (scans / "a2.jpg").rename(scans / f"{HOSTILE}.jpg")
    (scans / "torn.pdf").write_bytes(b"%PDF-1.7 and no more")
    with serving(tmp_path / "index") as client:
        page.goto(client.address)
        expect(page.get_by_role("heading", name="Start with your documents")).to_be_visible()
        look(page, "start")
        page.get_by_label("A folder on this computer").fill(str(tmp_path / "nowhere"))
        press(page, "Add folder")
        expect(page.get_by_role("alert")).to_contain_text("no such file or folder")
        page.get_by_label("A folder on this computer").fill(str(scans))
        page.keyboard.press("Enter")
        expect(listed(page, "Files")).to_have_count(6)
        expect(page.get_by_text("it is cut off")).to_be_visible()
        look(page, "library")

        press(page, "Add documents")
        long = save(tmp_path / "long.pdf", known("c1.png"), known("a1.png"))
        page.get_by_label("Choose files").set_input_files(long)
        expect(listed(page, "Files")).to_have_count(7)

        page.get_by_role("navigation").get_by_role("link", name="Search").click()
        expect(page.get_by_text("Drop or paste a logo")).to_be_visible()
        look(page, "search")
        page.evaluate(TRANSFER, [list(png(crop("logo", 2))), "drop"])
        expect(listed(page, "Matches")).to_have_count(4)
        expect(listed(page, "Matches").filter(has_text=HOSTILE)).to_have_count(1)
        look(page, "hits")
        assert downloaded(page, "Export CSV").read_text("utf-8-sig").count(",True,") == 4
        assert "long.pdf" in zipfile.ZipFile(downloaded(page, "Download ZIP")).namelist()
        page.get_by_label("Folder").fill(str(scans))
        page.keyboard.press("Enter")
        expect(listed(page, "Matches")).to_have_count(3)
        page.get_by_label("Folder").fill("")
        page.keyboard.press("Enter")

        listed(page, "Matches").get_by_role("link", name="long.pdf").click()
        expect(page.get_by_text("Page 2 of 2")).to_be_visible()
        expect(page.locator(".box.found")).to_be_visible()
        look(page, "page")
        page.keyboard.press("+")
        expect(page.get_by_role("button", name="140%")).to_be_visible()
        page.keyboard.press("p")
        expect(page.get_by_text("Page 1 of 2")).to_be_visible()


def test_search_from_a_page_and_judge_the_hits(page, served):
    page.goto(f"{served.address}library")
    page.get_by_role("link", name="a1.png").click()
    page.get_by_label("Find this stamp").click()
    expect(listed(page, "Matches")).to_have_count(2)
    page.go_back()
    logo = page.get_by_label("Find this logo").bounding_box()
    page.mouse.move(logo["x"] - 12, logo["y"] - 12)
    page.mouse.down()
    page.mouse.move(logo["x"] + logo["width"] + 12, logo["y"] + logo["height"] + 12, steps=3)
    page.mouse.up()
    expect(listed(page, "Matches")).to_have_count(3)
    page.get_by_label("Right: b2.png").focus()
    page.keyboard.press("Enter")
    expect(listed(page, "Matches").filter(has_text="b1.pdf")).to_have_count(1)
    page.reload()
    press(page, "Undo 1 judgement")
    expect(listed(page, "Matches")).to_have_count(3)
    page.get_by_label("Kind").select_option("signature")
    expect(page.get_by_role("heading", name="No matches")).to_be_visible()
    page.evaluate(TRANSFER, [list(b"no picture"), "paste"])
    expect(page.get_by_role("alert")).to_contain_text("Cannot read crop.png")
    look(page, "error")


def test_from_discovery_to_filing(page, fresh, letters):
    fresh.index(letters)
    with serving(fresh.folder) as client:
        page.goto(f"{client.address}sort")
        expect(page.get_by_text("No names yet")).to_be_visible()
        page.goto(f"{client.address}discover?kind=logo")
        expect(listed(page, "Groups")).to_have_count(2)
        page.get_by_label("Whose is it?").first.fill(HOSTILE)
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
        page.get_by_label("Kind").select_option("")
        look(page, "discover")

        page.get_by_role("link", name=HOSTILE).click()
        page.get_by_label("New name").fill("Alpha")
        press(page, "Rename")
        expect(page.get_by_role("heading", name="Alpha")).to_be_visible()
        expect(listed(page, "Examples")).to_have_count(2)
        example = {"name": "crop.png", "mimeType": "image/png", "buffer": png(crop("logo", 2))}
        page.get_by_label("Add examples").set_input_files(example)
        expect(listed(page, "Examples")).to_have_count(3)
        look(page, "names")
        page.get_by_role("button", name="Remove").last.click()
        expect(listed(page, "Examples")).to_have_count(2)

        page.get_by_role("link", name="Review").click()
        unnamed = page.get_by_role("listitem").filter(has_text="logo")
        expect(unnamed).to_have_count(3)
        look(page, "review")
        unnamed.filter(has_text="b2.png").get_by_role("combobox").fill("Beta")
        page.keyboard.press("Enter")
        expect(unnamed).to_have_count(1)

        page.get_by_role("link", name="Sort").click()
        page.get_by_label("A folder on this computer").fill(str(letters))
        press(page, "Preview")
        expect(listed(page, "Unknown")).to_have_count(1)
        look(page, "sort")
        page.get_by_label("Folder of c1.png").select_option("Beta")
        expect(listed(page, "Beta")).to_have_count(3)
        entries = zipfile.ZipFile(downloaded(page, "Download ZIP")).namelist()
        assert {"Alpha/a1.png", "Beta/c1.png", "inkdex-manifest.csv"} < set(entries)


def test_verify_and_check(page, served, letters, tmp_path):
    logo = design("logo", 2).copy()
    logo[int(0.68 * len(logo)) : -8, logo.shape[1] // 10 : int(0.38 * logo.shape[1])] = 255
    forged = save(tmp_path / "forged.png", letter(3, {"logo": logo}))
    page.goto(f"{served.address}verify?name=Alpha")
    page.get_by_label("Choose files").set_input_files([letters / "a1.png", forged])
    expect(listed(page, "Verdicts").first).to_contain_text("alteredforged.png")
    expect(page.get_by_alt_text("their differences").first).to_have_js_property(
        "naturalWidth", 1136
    )
    look(page, "verify")
    page.get_by_role("link", name="Check", exact=True).click()
    page.get_by_label("Each document needs").select_option("A stamp")
    page.get_by_label("A folder on this computer").fill(str(letters))
    press(page, "Check")
    expect(listed(page, "Lacking")).to_have_text([re.compile("a2.jpg"), re.compile("b2.png")])
    look(page, "check")


@pytest.mark.filterwarnings("ignore:.*has the same mark")
def test_two_names_of_one_mark_can_be_merged(page, fresh):
    for name, margin in (("Alpha", 6), ("Alpha Ltd", 12)):
        fresh.enroll(name, crop("logo", 2, margin))
    with serving(fresh.folder) as client:
        page.goto(f"{client.address}names?name=Alpha+Ltd")
        press(page, "Merge into Alpha")
        expect(listed(page, "Examples")).to_have_count(2)
    assert [name.name for name in fresh.names()] == ["Alpha"]


def test_the_api_page_works_offline(page, served):
    page.goto(f"{served.address}docs")
    search = page.locator("section", has=page.get_by_text("/api/search", exact=True))
    expect(search).to_contain_text("query: list of file")
    expect(search).to_contain_text("Answers 200 with list of Hit.")

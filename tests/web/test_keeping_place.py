"""The user keeps their place."""

import shutil

import pytest
from browsing import PHONE, enter, follow, give, listed, look, press, visit
from PIL import Image
from playwright.sync_api import expect
from samples import crop, known, png, save
from servers import finished


def test_back_and_reload_keep_the_list_and_the_scroll(page, app, letters, tmp_path):
    for number in range(50):
        (tmp_path / "many").mkdir(exist_ok=True)
        shutil.copy(letters / "a3.tif", tmp_path / f"many/{number:02}.tif")
    finished(app, app.post("/api/jobs/index", data={"folder": tmp_path / "many"}))
    page.route("**/image?side=360", lambda route: route.abort())  # they would only cost time
    visit(page, app, "/library?folder=many")
    press(page, "Show more")
    expect(page.get_by_role("link", name="48.tif")).to_be_focused()
    page.get_by_role("link", name="49.tif").scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    assert top > 500
    follow(page, "49.tif")
    expect(page.get_by_text("Page 1 of 1")).to_be_visible()
    for step in (page.go_back, page.reload):
        step()
        expect(listed(page, "Files")).to_have_count(50)
        expect(page.locator("html")).to_have_js_property("scrollTop", top)


def test_a_pasted_query_and_its_judgements_outlast_a_reload(page, app, letters):
    visit(page, app, "/search")
    expect(page.get_by_text("Drop or paste a logo")).to_be_visible()
    look(page, "search")
    give(page, png(crop("logo", 2)), how="paste")
    press(page, "Wrong: a3.tif")
    press(page, "Wrong: b2.png")
    page.reload()
    expect(listed(page, "Marked wrong")).to_have_count(2)
    press(listed(page, "Marked wrong"), "Wrong: a3.tif")
    expect(listed(page, "Matches")).to_have_count(3)
    expect(listed(page, "Marked wrong")).to_contain_text(["b2.png"])
    enter(page.get_by_label("Folder"), letters)
    page.wait_for_url(lambda url: "folder=" in url)
    expect(page.get_by_label("Folder")).to_be_focused()


def test_the_viewer_keeps_its_focus_zoom_and_box(page, app, tmp_path):
    long = save(tmp_path / "long.tif", known("b2.png"), known("a1.png"))
    finished(app, app.post("/api/jobs/index", data={"folder": long}))
    visit(page, app, "/library?named=long")
    follow(page, "long.tif")
    press(page, "Next page")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    expect(page.get_by_label("Next page")).to_be_focused()
    logo = page.get_by_label("Find this logo").bounding_box()
    page.mouse.move(logo["x"] - 12, logo["y"] - 12)
    page.mouse.down()
    page.mouse.move(logo["x"] + logo["width"] + 12, logo["y"] + logo["height"] + 12, steps=3)
    page.mouse.up()
    follow(listed(page, "Matches"), "a1.png")
    expect(page.locator(".box.found")).to_be_visible()
    for _ in range(4):
        press(page, "Zoom in")
    for step in (lambda: None, page.reload):
        step()
        expect(page.get_by_role("button", name="384%")).to_be_visible()
        expect(page.locator(".box.found")).to_be_in_viewport(ratio=0.5)


def test_an_answer_in_review_moves_nothing_and_lasts(page, app):
    app.delete("/api/names", params={"name": "Beta"})
    visit(page, app, "/review")
    marks = listed(page, "Marks")
    logos, stamps = (marks.filter(has_text=kind) for kind in ("logo", "stamp"))
    expect(logos).to_have_count(3)
    total, order = marks.count(), marks.locator(".foot > .clip").all_inner_texts()
    half_typed = logos.filter(has_text="c1.png").get_by_label("Whose is it?")
    half_typed.fill("Gam")
    enter(logos.filter(has_text="b2.png").get_by_label("Whose is it?"), "Beta")
    expect(logos.get_by_role("link", name="Beta")).to_have_count(2)
    expect(page.locator("input:focus")).to_have_count(1)
    press(stamps.first, "Skip")
    press(marks.filter(has_text="signature c1.png"), "Not a mark")
    expect(page.get_by_role("heading", name=f"{total - 4} marks waiting")).to_be_visible()
    expect(half_typed).to_have_value("Gam")
    assert marks.locator(".foot > .clip").all_inner_texts() == order
    look(page, "review")
    page.reload()
    expect(marks).to_have_count(total - 4)
    assert app.get("/api/review/count").json() == total - 4
    press(page, "Your answers")
    press(listed(page, "Your answers").filter(has_text="Skipped"), "Undo")
    expect(listed(page, "Your answers")).to_contain_text(["Not a mark"])


def test_no_to_a_suggestion_is_stored(page, app):
    first = app.get("/api/review").json()[0]
    page.route(
        "**/api/review?*", lambda route: route.fulfill(json=[first | {"suggestion": "Paid"}])
    )
    visit(page, app, "/review")
    press(page, "No")
    expect(listed(page, "Marks")).to_contain_text(["Is not Paid"])
    assert [(one["mark"], one["verdict"]) for one in app.get("/api/decisions").json()] == [
        (first["mark"]["id"], "wrong")
    ]


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_phone_takes_a_photo_and_shows_what_is_tapped(page, app, tmp_path):
    photo, turned = tmp_path / "IMG_0001.jpg", Image.Exif()
    turned[0x0112] = 6  # a phone that is held upright stores its picture on its side
    Image.fromarray(crop("logo", 2, 20)).rotate(90, expand=True).save(photo, exif=turned)
    visit(page, app, "/search")
    camera = page.get_by_label("Take a photo")
    expect(camera).to_have_attribute("capture", "environment")
    camera.set_input_files(photo)
    expect(listed(page, "Matches")).to_have_count(3)
    hit = listed(page, "Matches").first
    assert min(hit.get_by_label("Wrong").bounding_box()[side] for side in ("width", "height")) >= 44
    assert hit.get_by_text("p. 1").evaluate("text => text.scrollWidth <= text.clientWidth")
    follow(page, "Names")
    page.get_by_role("link", name="Treasurer").tap()
    expect(page.get_by_role("heading", name="Treasurer")).to_be_in_viewport()

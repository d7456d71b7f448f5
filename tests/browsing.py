"""Steps that the browser tests share. With INKDEX_SCREENSHOTS set, `look` saves each view there."""

import csv
import io
import os
import zipfile

TRANSFER = """([bytes, name, type]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name));
  dispatchEvent(type === "drop"
    ? new DragEvent(type, { dataTransfer: data })
    : new ClipboardEvent(type, { clipboardData: data }));
}"""
HOSTILE = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}


def visit(page, client, path):
    page.goto(f"{client.base_url}{path}")


def look(page, name):
    """Every view must fit a phone."""
    size = page.viewport_size
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("INKDEX_SCREENSHOTS"):
            page.wait_for_timeout(1200)
            page.screenshot(path=f"{folder}/{name}-{width}.png")
    page.set_viewport_size(size)


def listed(page, name):
    return page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def enter(field, text):
    field.fill(str(text))
    field.press("Enter")


def give(page, content, name="crop.png", how="drop"):
    page.evaluate(TRANSFER, [list(content), name, how])


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def entries_of(path):
    with zipfile.ZipFile(path) as bundle:
        return set(bundle.namelist())

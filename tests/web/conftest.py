import re
import shutil
from threading import Event

import pytest
from playwright.sync_api import expect
from servers import chromium, hosting

from inkdex import Archive, Progress

expect.set_options(timeout=90_000)
# A spinner that turns would cost more processor time than the test.
DESKTOP = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
OWN_HOSTS = re.compile(r"(blob:)?https?://(127\.0\.0\.1|scans\.localhost)[:/]|data:")


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, request):
    """It fails the test on a script error, a blocked resource or a request to another host."""
    faults = []
    with browser.new_context(**DESKTOP | getattr(request, "param", {})) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else faults.append(d.message))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda asked: OWN_HOSTS.match(asked.url) or faults.append(asked.url))
        yield page
    assert faults == []


@pytest.fixture
def index(archive, tmp_path):
    """The folder of a copy of `archive`, for a test to change."""
    archive.close()
    return shutil.copytree(archive.folder, tmp_path / "copy")


@pytest.fixture
def app(index):
    with hosting(index) as client:
        yield client


@pytest.fixture
def hold(monkeypatch):
    """Makes a method of `Archive` report progress within a file, until the event is set."""
    released = Event()

    def hold(name):
        method = getattr(Archive, name)

        def held(archive, *arguments, **options):
            while archive._reader.progress and not released.wait(0.02):
                archive._reader.progress(Progress(0, 1, 16))
            return method(archive, *arguments, **options)

        monkeypatch.setattr(Archive, name, held)
        return released

    yield hold
    released.set()

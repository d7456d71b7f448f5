"""How the app's screens and an answer in Review slow down as an index grows.

The indexes are filled through the store, with random vectors, and kept in the given folder. Times
are the processor time of the server and the browser, so a busy machine changes them little.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import inkdex
from benchmarks.sets import report
from inkdex import KINDS, Box, Mark
from inkdex.jobs.workspace import Workspace
from inkdex.pixels import to_png
from inkdex.reading.files import FileState
from inkdex.runtime.batches import Reader
from inkdex.store.records import MarkRecord, PageRecord
from inkdex.synthetic.letters import design
from tests.servers import chromium, eventually, serving

PAGES_A_FILE, ROUNDS = 10, 3
SMALL, LARGE = (1000, 10), (100_000, 1000)  # pages and names
FEW, MANY = (34, 10), (3334, 10)  # the same, for 100 and 10,000 marks that wait
SCREENS = {  # the address, and what shows that its content is there
    "/search": ".dropzone",
    "/search?mark=1": ".tile",
    "/library": ".tile",
    "/files/1/pages/1": ".mark-row",
    "/discover": ".toolbar",
    "/names": ".menu li",
    "/names?name=Name+1": ".tile",
    "/review": ".tile",
    "/verify": "select",
    "/sort": ".dropzone",
    "/check": ".dropzone",
    "/report": ".toolbar",
    "/jobs": ".empty",
}
# They follow the first content, and their work would count towards the next screen's. So does
# the search for a name's documents.
LATER = ("**/api/review/count", "**/api/jobs/discover", "**/image*")


def filled(parent: Path, pages: int, names: int) -> Path:
    """An index with three marks a page."""
    folder, rng = parent / f"{pages}-{names}", np.random.default_rng(0)
    if folder.exists():
        return folder
    space = Workspace(folder, inkdex.DEFAULT_METHOD, Reader(), create=True)
    layer, picture = space.layer(), to_png(design("logo", 1)[::6, ::6])
    marks = [Mark(kind, Box(100, 400 * n, 300, 150), 0.9) for n, kind in enumerate(KINDS)]

    def vectors() -> np.ndarray:
        row = rng.standard_normal((1, space.method.width), np.float32)
        return row / np.linalg.norm(row)

    with space.database.transaction():
        for first in range(0, pages, PAGES_A_FILE):
            records = [
                PageRecord(n + 1, (1240, 1654), [MarkRecord(m, picture, vectors()) for m in marks])
                for n in range(min(PAGES_A_FILE, pages - first))
            ]
            path = Path(f"/fillers/{first // 10_000:02}/{first:06}.pdf")
            space.catalogue.put(path, FileState(1, 1, rng.bytes(32)), layer, records)
        for n in range(names):
            space.names.add(f"Name {n}", None, [("logo", picture, vectors())], space.method.version)
    space.tend(changed=True)
    space.database.close()
    return folder


def processor_seconds() -> dict[int, float]:
    """Of each process that this one has started."""
    seconds = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds[process.pid] = sum(process.cpu_times()[:2])
    return seconds


def milliseconds(step: Callable[[], object], server: psutil.Process) -> tuple[float, float]:
    """The median time of a step: in all, and in the server. The first round warms up."""

    def is_idle() -> bool:
        before = server.cpu_times()
        time.sleep(0.4)
        return server.cpu_times() == before

    rounds = []
    for _ in range(ROUNDS + 1):
        eventually(is_idle, 3000)
        before = processor_seconds()
        step()
        spent = {pid: now - before.get(pid, 0) for pid, now in processor_seconds().items()}
        rounds.append((sum(spent.values()), spent[server.pid]))
    total, own = (round(1000 * statistics.median(each)) for each in zip(*rounds[1:], strict=True))
    return total, own


def time_screens(page, index: Path) -> dict[str, tuple[float, float]]:
    def show(address: str) -> None:
        page.goto(f"{client.base_url}{address}", wait_until="commit")
        page.locator(SCREENS[address]).first.wait_for()

    with serving(index) as client:
        server = psutil.Process(client.process.pid)
        return {address: milliseconds(partial(show, address), server) for address in SCREENS}


def time_answers(page, index: Path) -> tuple[float, float]:
    def answer() -> None:
        tile = page.locator(".tile").nth(len(client.get("/api/decisions").json()))
        tile.get_by_label("Whose is it?").fill("Name 1")
        page.keyboard.press("Enter")
        tile.get_by_role("link", name="Name 1").wait_for()

    with serving(index) as client:
        for decision in client.get("/api/decisions").json():
            client.delete(f"/api/marks/{decision['mark']}/decisions")
        page.goto(f"{client.base_url}/review")
        page.get_by_role("heading", name="waiting").wait_for()
        return milliseconds(answer, psutil.Process(client.process.pid))


def compare(what: str, small: tuple[float, float], large: tuple[float, float]) -> None:
    report(f"{what}: ms (all, server) {small} and {large}; ratio", large[0] / small[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    small, large, few, many = (
        filled(parser.parse_args().folder, *size) for size in (SMALL, LARGE, FEW, MANY)
    )
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(600_000)
        compare("an answer", time_answers(page, few), time_answers(page, many))
        for request in LATER:
            page.route(request, lambda route: route.abort())
        page.route("**/api/search", lambda r: r.abort() if "/names" in page.url else r.continue_())
        before, after = time_screens(page, small), time_screens(page, large)
    for address in SCREENS:
        compare(address, before[address], after[address])


if __name__ == "__main__":
    main()

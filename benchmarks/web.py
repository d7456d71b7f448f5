"""The HTTP API and the app on Tobacco-800: overhead, load while indexing, and time to pictures."""

import http.client
import json
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil

import inkdex
from benchmarks.sets import Shared, crop, named, report, unique_copies
from inkdex.pixels import to_png
from tests.servers import chromium, serving

CLIENTS, SECONDS, TOP = 16, 60, 50
UNTIL_SHOWN = """async ([bytes, wanted]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "crop.png"));
  const start = performance.now();
  dispatchEvent(new DragEvent("drop", { dataTransfer: data }));
  const shown = () => [...document.querySelectorAll(".tile img")].filter((i) => i.naturalWidth);
  while (shown().length < wanted && performance.now() < start + 9000) {
    await new Promise(requestAnimationFrame);
  }
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


class Asker:
    """A lean client, since it shares the cores with the server."""

    def __init__(self, client: httpx.Client, crops: list[Path]) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port)
        self._requests = {
            path: client.build_request(
                "POST", "/api/search", data={"top": TOP}, files={"query": path.read_bytes()}
            )
            for path in crops
        }

    def __call__(self, path: Path) -> list:
        request = self._requests[path]
        self._connection.request("POST", "/api/search", request.read(), dict(request.headers))
        answer = self._connection.getresponse()
        assert answer.status == 200, answer.read()
        return json.loads(answer.read())


def seconds_for(ask, path: Path) -> float:
    start = time.perf_counter()
    assert ask(path)
    return time.perf_counter() - start


def load(client: httpx.Client, crops: list[Path], seconds: float) -> tuple[float, int, list[int]]:
    """The 95th percentile in milliseconds, the searches, and the server's MB every 10 seconds."""
    end, memory = time.monotonic() + seconds, []

    def one_client(seed: int) -> list[float]:
        ask, rng, times = Asker(client, crops), random.Random(seed), []
        while time.monotonic() < end:
            times.append(seconds_for(ask, rng.choice(crops)))
        return times

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(one_client, range(CLIENTS))
        while time.monotonic() < end:
            time.sleep(10)
            memory.append(psutil.Process(client.process.pid).memory_info().rss // 10**6)
        times = np.concatenate(list(clients))
    return round(1000 * float(np.percentile(times, 95))), len(times), memory


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    labelled = shared.labelled("tobacco800")
    with tempfile.TemporaryDirectory() as folder, inkdex.Archive(Path(folder, "index")) as archive:
        archive.index(shared.pages("tobacco800"))
        labels = [*named(labelled, "logo"), *named(labelled, "signature")]
        crops = [Path(folder, f"{number}.png") for number in range(40)]
        for path, label in zip(crops, random.Random(0).sample(labels, len(crops)), strict=True):
            path.write_bytes(to_png(crop(label)))
        with serving(archive.folder) as client:
            ways = {
                "Python": lambda path: archive.search(path, top=TOP),
                "HTTP": Asker(client, crops),
            }
            rounds = [
                [sum(seconds_for(ask, path) for path in crops) for ask in ways.values()]
                for _ in range(9)
            ]
            python, over_http = 1000 * np.median(rounds[2:], axis=0) / len(crops)
            report("milliseconds a search: Python, HTTP", np.round((python, over_http), 2))
            report("a search over HTTP, time over the Python call's", over_http / python)

            commonest = max(crops, key=lambda path: sum(hit.match for hit in archive.search(path)))
            with chromium() as browser:
                times = []
                for _ in range(5):
                    page = browser.new_page(viewport={"width": 1920, "height": 1200})
                    page.goto(f"{client.address}search")
                    page.get_by_text("Drop or paste a logo").wait_for()
                    page.wait_for_timeout(500)
                    times.append(page.evaluate(UNTIL_SHOWN, [list(commonest.read_bytes()), 50]))
                    page.close()
            report("seconds from a drop to 50 thumbnails", float(np.median(times)))

            report(f"{CLIENTS} clients: p95 ms, searches, server MB", load(client, crops, 20))
            more = unique_copies(shared.pages("tobacco800"), Path(folder, "more"), 12)
            job = client.post("/api/jobs/index", data={"folder": str(more)}).json()["id"]
            report("the same while indexing", load(client, crops, SECONDS))
            state = client.get(f"/api/jobs/{job}").json()
            report("the job after that", (state["state"], state["progress"]))


if __name__ == "__main__":
    main()

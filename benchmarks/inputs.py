"""Odd sizes of input through each interface, and where a page's time goes."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import inkdex
from benchmarks.sets import INKDEX, Shared, peak_megabytes, report, seconds
from inkdex.jobs.describing import describe_page
from inkdex.methods import load_method
from inkdex.reading.documents import read_page
from inkdex.runtime.local import EVERY_CORE
from inkdex.synthetic.letters import design, letter
from tests.servers import finished, serving


def write_inputs(folder: Path) -> dict[str, Path]:
    import pypdfium2

    pages = [
        Image.fromarray(letter(n, {kind: design(kind, n) for kind in inkdex.KINDS}).image)
        for n in range(20)
    ]
    pages[0].save(folder / "page.jpg")
    pages[0].save(folder / "colour.pdf", save_all=True, append_images=pages[1:], resolution=150)
    long, short = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(folder / "colour.pdf")
    for _ in range(100):
        long.import_pages(short)
    long.save(folder / "long.pdf")
    for name in ("photos", "tiny"):
        (folder / name).mkdir()
    for number, page in enumerate(pages):
        desk = Image.new("RGB", (3000, 4000), (120, 90, 60))
        desk.paste(page.resize((2600, 3470)), (200, 260))
        grain = np.random.default_rng(number).integers(0, 12, (4000, 3000, 1), np.uint8)
        Image.fromarray(np.asarray(desk) // 8 * 7 + grain).save(
            folder / f"photos/{number}.jpg", quality=90
        )
    for number in range(10_000):
        x, y = number % 100 * 9, 300 + number // 100 * 5
        pages[number % 20].crop((x, y, x + 96, y + 64)).save(file := folder / f"tiny/{number}.png")
        with file.open("ab") as end:
            end.write(b"%d" % number)
    names = {"one page": "page.jpg", "a colour PDF of 20 pages": "colour.pdf"}
    names |= {"20 photos of 12 megapixels": "photos", "10,000 tiny files": "tiny"}
    return {title: folder / name for title, name in names.items()}


def timed(call, *arguments, **options) -> float:
    start = time.perf_counter()
    call(*arguments, **options)
    return round(time.perf_counter() - start, 4)


def stages(path: Path) -> tuple[float, float, float]:
    """Seconds to decode a page, to detect, and for the rest, in a worker."""
    decoding, page = timed(read_page, path), read_page(path)
    detecting = timed(load_method("learned").detect, page.image, 0.1)
    return decoding, detecting, timed(describe_page, "learned", None, page) - detecting


def main() -> None:
    scans = sorted(Shared.from_arguments(__doc__).pages("tobacco800").iterdir())
    times = [result for _, result in EVERY_CORE.each(stages, scans, 8)][32:]
    report("ms a page on one core: decode, detect, the rest", 1000 * np.mean(times, 0).round(4))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, path in write_inputs(folder).items():
            command, python, http = (folder / f"{way}-{path.name}" for way in range(3))
            query = min(path.iterdir()) if path.name == "photos" else folder / "page.jpg"
            with inkdex.Archive(python) as archive, serving(http) as client:
                client.get("/api/health")
                add = {"data": {"folder": str(path)}}
                indexing = (
                    round(seconds(*INKDEX, "index", path, "--index", command), 2),
                    timed(archive.index, path),
                    timed(lambda add=add: finished(client, client.post("/api/jobs/index", **add))),
                )
                report(f"{title}: s to index by command, Python, HTTP", indexing)
                ask = {"files": {"query": query.read_bytes()}}
                searching = (
                    round(seconds(*INKDEX, "search", query, "--index", command), 2),
                    min(timed(archive.search, query) for _ in range(2)),
                    min(timed(client.post, "/api/search", **ask) for _ in range(2)),
                )
                report(f"{title}: s to search it for a whole page", searching)
                archive.enroll("Sender", 255 - design("logo", 0))
            jobs = (
                ["detect"],
                ["identify"],
                ["verify", "--as", "Sender"],
                ["sort", "--to", folder / "to"],
            )
            env = os.environ | {"INKDEX_INDEX": str(python)}
            taken = [round(seconds(*INKDEX, *job, path, env=env), 2) for job in jobs]
            report(f"{title}: s to detect, identify, verify, sort", taken)
        for name in ("colour.pdf", "long.pdf"):
            start = time.perf_counter()
            peak = peak_megabytes(
                *INKDEX, "index", folder / name, "--index", folder / f"{name}.index"
            )
            report(f"{name}: s to index, peak MB", (round(time.perf_counter() - start, 1), peak))


if __name__ == "__main__":
    main()

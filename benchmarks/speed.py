"""Speed on each kind of page beside the peers, in one run, and the index's size. Linux only."""

import csv
import random
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from benchmarks.sets import INKDEX, Shared, crop, named, peak_megabytes, report, seconds
from inkdex import KINDS
from inkdex.runtime.local import EVERY_CORE

SETS = ("tobacco800", "office", "flickr27")
QUERIES, PEER_QUERIES = 60, 6  # all different; the peer takes seconds for each
SENDERS = 8


def write_queries(shared: Shared, name: str, folder: Path) -> list[Path]:
    """Crops of `val` marks, with the kinds in turn."""
    labelled = shared.labelled(name)
    kinds = [labels for kind in KINDS if (labels := named(labelled, kind))]
    each = min(QUERIES // len(kinds), *map(len, kinds))
    chosen = zip(*(random.Random(0).sample(labels, each) for labels in kinds), strict=True)
    crops = []
    for label in (label for turn in chosen for label in turn):
        crops.append(folder / f"{name}-{len(crops)}.png")
        Image.fromarray(crop(label)).save(crops[-1])
    return crops


def further_query(
    program: list, index: Path, crops: list[Path], *flags: str
) -> tuple[float, float]:
    """Seconds for a whole process with one query, and for each query after that."""
    search = [*program, "search", *flags, "--index", index, "--json", "--top", 20]
    rounds = range(3 if program == INKDEX else 1)
    first, every = (min(seconds(*search, *some) for _ in rounds) for some in (crops[:1], crops))
    return first, (every - first) / (len(crops) - 1)


def beside_sift(shared: Shared, name: str, scratch: Path) -> None:
    peer, pages = [sys.executable, shared.folder / "tools/sift_peer.py"], shared.pages(name)
    count, crops = len([*pages.iterdir()]), write_queries(shared, name, scratch)
    ours, theirs = scratch / name, scratch / f"{name}-peer"
    slow, fast = (
        seconds(*program, "index", pages, "--index", index)
        for program, index in ((peer, theirs), (INKDEX, ours))
    )
    print(f"{name}, {count} pages")
    _beside("pages indexed a second", count / fast, count / slow, slow / fast)
    first, fast = further_query(INKDEX, ours, crops)
    _, slow = further_query(peer, theirs, crops[: PEER_QUERIES + 1])
    _beside("milliseconds a further query", 1000 * fast, 1000 * slow, slow / fast)
    report("  seconds for a search as a whole process", first)
    report("  index kB a page", sum(file.stat().st_size for file in ours.iterdir()) / count / 1000)


def _draw(file: Path) -> int:
    pages = pdfium.PdfDocument(file)
    for page in pages:
        page.render(768 / max(page.get_size()))
    return len(pages)


def beside_pdfium(shared: Shared, scratch: Path) -> None:
    folder = shared.folder / "data/documents/files"
    files = sorted(folder.iterdir())
    list(EVERY_CORE.each(_draw, files[: 2 * EVERY_CORE.size()]))  # starts the workers
    start = time.perf_counter()
    count = sum(pages for _, pages in EVERY_CORE.each(_draw, files))
    drawing = time.perf_counter() - start
    start = time.perf_counter()
    peak = peak_megabytes(*INKDEX, "index", folder, "--index", scratch / "documents")
    ours = time.perf_counter() - start
    print(f"documents, {count} pages")
    _beside("seconds to index, and for PDFium to draw", ours, drawing, ours / drawing)
    report("  peak MB of the largest process", peak)


def beside_tesseract(shared: Shared, scratch: Path) -> None:
    """The peer is timed on a picture of each PDF's first page."""
    pictures = {path: path for path in sorted(shared.pages("receipts").iterdir())[::2]}
    _filing(shared, "receipts", pictures, scratch)
    folder, pictures = shared.folder / "data/documents", {}
    for row in csv.DictReader((folder / "documents.csv").read_text().splitlines()):
        page = pdfium.PdfDocument(file := folder / "files" / row["file"])[0]
        if row["split"] == "val" and page.get_textpage().count_chars():
            pictures[file] = scratch / f"{file.stem}.png"
            page.render(200 / 72).to_pil().save(pictures[file], compress_level=1)
    _filing(shared, "PDFs with text", pictures, scratch)


def _filing(shared: Shared, name: str, pictures: dict[Path, Path], scratch: Path) -> None:
    peer, taken = [sys.executable, shared.folder / "tools/text_peer.py"], []
    for program, files in ((INKDEX, [*pictures]), (peer, [*pictures.values()])):
        at = "--index", scratch / f"{name}-{len(taken)}"
        for example in files[:SENDERS]:
            seconds(*program, "enroll", example.stem, example, *at, check=False)
        filing = "--to", scratch / "filed", "--dry-run"
        taken.append(seconds(*program, "sort", *files[SENDERS:], *at, *filing))
    (fast, slow), count = taken, len(pictures) - SENDERS
    print(f"{name}, {count} documents")
    _beside("documents filed a second", count / fast, count / slow, slow / fast)


def _beside(figure: str, ours: float, theirs: float, ratio: float) -> None:
    report(f"  {figure}", f"{ours:.1f} beside {theirs:.1f}: {ratio:.1f}x")


def main() -> None:
    shared = Shared.from_arguments(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for name in SETS:
            beside_sift(shared, name, Path(folder))
        beside_pdfium(shared, Path(folder))
        beside_tesseract(shared, Path(folder))


if __name__ == "__main__":
    main()

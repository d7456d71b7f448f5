"""The tables of the `keypoints` and `context` papers, on `val`. It takes about ten minutes."""

import argparse
import importlib.util
import random
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import inkdex
from benchmarks import baselines
from benchmarks.sets import INKDEX, Shared, crop, named, report
from inkdex.jobs.queries import LARGEST_QUERY
from inkdex.marks import Box, size_of
from inkdex.matching.keypoints import find_spots
from inkdex.methods import load_method
from inkdex.methods.published.binary import binarise
from inkdex.methods.published.context.similarity import context_matches
from inkdex.methods.spotting.extraction import SCAN_SIDE, SURROUND
from inkdex.methods.spotting.points import STORED
from inkdex.methods.spotting.text import non_text
from inkdex.pixels import fit, shrink
from inkdex.reading.documents import read_page
from inkdex.synthetic import logos, wear
from inkdex.synthetic.supplies import Supplies

QUERIES = 40  # for the slow variants and the peer; the same ones for all
KEPT = 0.75  # share of a logo's ink that must survive, and of its box that a spot must cover
TAUS = np.arange(1, 10) / 10
DRAWINGS = 20


def text_removal(shared: Shared, _: Path) -> None:
    labelled, figures = shared.labelled("tobacco800"), defaultdict(list)
    for number, path in enumerate(
        path for path, split in labelled.splits.items() if split == "val"
    ):
        page = read_page(path).image
        small = shrink(page, SCAN_SIDE)
        binary, others = binarise(small), np.ones_like(small)
        boxes = [
            m.box.reframed(size_of(page), size_of(small))
            for m in labelled.labels
            if m.path == path and m.kind == "logo"
        ]
        for box in boxes:
            box.cut(others)[:] = 0
        places = (
            cv2.KeyPoint.convert(cv2.SIFT.create().detect(small)).astype(int)
            if number % 5 == 0
            else np.zeros((0, 2), int)
        )
        for name, layer in (
            ("trees", non_text(binary)),
            ("RLSA", baselines.non_text_by_rlsa(binary)),
        ):
            mask = cv2.dilate(layer, np.ones((2 * SURROUND + 1,) * 2, np.uint8))
            figures[name, "logos kept"] += [
                (b.cut(layer).sum() >= KEPT * b.cut(binary).sum(), 1) for b in boxes
            ]
            figures[name, "other ink removed"].append(
                (np.sum(binary & ~layer & others), np.sum(binary & others))
            )
            figures[name, "keypoints removed, on every fifth page"].append(
                (np.sum(mask[places[:, 1], places[:, 0]] == 0), len(places))
            )
    for (name, figure), shares in figures.items():
        report(
            f"text removal by {name}: % of {figure}",
            float(100 * np.divide(*np.sum(shares, axis=0))),
        )


def variants(shared: Shared, scratch: Path) -> None:
    for method in ("keypoints", "keypoints-kdtree", "keypoints-page"):
        index = scratch / load_method(method).layer
        with inkdex.Archive(index, method=method) as archive:
            archive.index(shared.pages("tobacco800"))
            archive.search(
                crop(named(shared.labelled("tobacco800"), "logo")[0])
            )  # builds the cache
        with closing(sqlite3.connect(index / "inkdex.sqlite")) as database:
            stored, pages = database.execute(
                "SELECT sum(length(points)), (SELECT count(*) FROM pages) FROM keypoints"
            ).fetchone()
        report(f"{method}: keypoints", stored // STORED.itemsize)
        report(
            f"{method}: kB a page, with the cache",
            sum(f.stat().st_size for f in index.iterdir()) / pages / 1000,
        )
        for limit in (10**6, QUERIES) if method == "keypoints" else (QUERIES,):
            scores = shared.score(
                "search",
                "tobacco800",
                "--index",
                index,
                "--kinds",
                "logo",
                "--limit",
                limit,
                "--",
                "--method",
                method,
            )
            report(method, scores["logo"])


def spots(shared: Shared, scratch: Path) -> None:
    """True and false positives, and queries that no detector would propose."""
    labelled, rng = shared.labelled("tobacco800"), np.random.default_rng(0)
    every, counts, first = named(labelled, "logo", None), np.zeros(4), defaultdict(list)
    with inkdex.Archive(scratch / "keypoints", method="keypoints") as archive:
        archive.index(shared.pages("tobacco800"))
        for label in named(labelled, "logo")[::2]:
            true = {
                m.path: m.box
                for m in every
                if m.identity == label.identity and m.path != label.path
            }
            family = {m.path for m in every if m.family == label.family}
            matches = [hit for hit in archive.search(crop(label)) if hit.match]
            found = sum(
                (h.box & true[h.path]).area >= KEPT * true[h.path].area
                for h in matches
                if h.path in true
            )
            counts += (
                found,
                len(true),
                sum(hit.path not in family for hit in matches),
                len(labelled.splits) - len(family),
            )
            if true:
                covered = crop(label)
                height, width = covered.shape
                halves = [
                    np.s_[: height // 2],
                    np.s_[height // 2 :],
                    np.s_[:, : width // 2],
                    np.s_[:, width // 2 :],
                ]
                covered[halves[rng.integers(4)]] = 255
                hits = [
                    h
                    for h in archive.search(covered, top=50)
                    if h.path in true or h.path not in family
                ]
                first["half-covered logos"].append(bool(hits) and hits[0].path in true)
        report("keypoints: % true positives", float(100 * counts[0] / counts[1]))
        report("keypoints: % false positives", float(100 * counts[2] / counts[3]))

        (scratch / "art").mkdir()
        pages, queries = (
            random.Random(0).sample(
                [p for p, s in labelled.splits.items() if s == "val"], DRAWINGS
            ),
            [],
        )
        for number, path in enumerate(pages):
            page = fit(read_page(path).image, SCAN_SIDE)
            parts = [
                [
                    fit(np.pad(logos.picture(rng, rng, Supplies()), 1), 150)[:150, :150]
                    for _ in range(2)
                ]
                for _ in range(2)
            ]
            art = np.block(
                [[np.pad(p, [(0, 150 - side) for side in p.shape]) for p in row] for row in parts]
            )
            Box(450, 650, 300, 300).cut(page)[:] = 255 - wear.photocopy(rng, art, 0.6)
            Image.fromarray(page).save(scratch / "art" / f"{number}.png")
            queries.append(
                255
                - fit(
                    Box(*map(int, rng.integers(0, 100, 2)), 200, 200).cut(art),
                    rng.uniform(150, 500),
                )
            )
        archive.index(scratch / "art")
        for number, query in enumerate(queries):
            first["crops of generated drawings"].append(
                [h.path.name for h in archive.search(query, top=1)] == [f"{number}.png"]
            )
    for title, right in first.items():
        report(f"keypoints: % of {title} with a true page first", 100 * float(np.mean(right)))


def photographs(shared: Shared, scratch: Path) -> None:
    peer = f"{sys.executable} {shared.folder / 'tools/sift_peer.py'}"
    for name, command, flags in (
        ("peer", peer, []),
        ("learned", " ".join(INKDEX), []),
        ("context", " ".join(INKDEX), ["--", "--method", "context"]),
    ):
        scores = shared.score(
            "search",
            "flickr27",
            "--index",
            scratch / f"photos-{name}",
            "--limit",
            2 * QUERIES,
            "--command",
            command,
            *flags,
        )
        report(f"flickr27, {name}", scores["logo"])


def acceptance(shared: Shared, _: Path) -> None:
    """One reference of each brand against its other photographs and as many of other brands."""
    labelled, context, rng = shared.labelled("flickr27"), load_method("context"), random.Random(0)
    marks, shares = named(labelled, "logo"), defaultdict(lambda: ([], []))
    photos = {path: context.extract(read_page(path).image) for path in labelled.splits}

    def by_context(reference, photo):
        return max(
            (
                len(context_matches(reference, region)[0])
                for region in context.regions(reference, photo)
            ),
            default=0,
        )

    matchers = {"context": by_context} | {
        f.__name__: f
        for f in (
            baselines.nearest_neighbour,
            baselines.ransac,
            baselines.neighbour_voting,
            baselines.partial_context,
        )
    }
    for brand in sorted({mark.identity for mark in marks}):
        label = rng.choice([mark for mark in marks if mark.identity == brand])
        reference, holders = (
            context.references(shrink(crop(label), LARGEST_QUERY))[0],
            {m.path for m in marks if m.identity == brand},
        )
        others = rng.sample(sorted(set(photos) - holders), len(holders))
        for path in (
            path
            for path in [*(holders - {label.path}), *others]
            if min(len(photos[path]), len(reference)) > 3
        ):
            for name, matcher in matchers.items():
                shares[name][path in holders].append(
                    matcher(reference, photos[path]) / len(reference)
                )
    for name, (absent, present) in shares.items():
        rates = (
            f"{np.mean(np.array(absent) >= tau):.2f}/{np.mean(np.array(present) < tau):.2f}"
            for tau in (0.03, *TAUS)
        )
        report(f"{name}: false acceptance/rejection at 0.03, 0.1 ... 0.9", " ".join(rates))


def pair_time(shared: Shared, scratch: Path) -> None:
    """One reference and one photograph that holds it, from files, on one thread."""
    spec = importlib.util.spec_from_file_location("peer", shared.folder / "tools/sift_peer.py")
    peer, context = importlib.util.module_from_spec(spec), load_method("context")
    spec.loader.exec_module(peer)
    cv2.setNumThreads(1)
    marks, rng, seconds = named(shared.labelled("flickr27"), "logo"), random.Random(0), []
    for label in rng.sample(marks, 1 + QUERIES):
        photo, query = (
            rng.choice([m.path for m in marks if m.identity == label.identity]),
            scratch / "query.png",
        )
        Image.fromarray(crop(label)).save(query)
        times = [time.process_time()]
        peer.compare(peer.describe(query, enlarge_to=200), peer.describe(photo))
        times.append(time.process_time())
        find_spots(
            context,
            context.references(read_page(query).image),
            context.extract(read_page(photo).image),
        )
        seconds.append(np.diff([*times, time.process_time()]))
    theirs, ours = np.mean(seconds[1:], axis=0)  # the first pays for imports
    report("context: seconds for a pair", float(ours))
    report("context: time for a pair over the peer's", float(ours / theirs))


def main() -> None:
    parts = {
        "text": text_removal,
        "variants": variants,
        "spots": spots,
        "photos": photographs,
        "acceptance": acceptance,
        "pair": pair_time,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            parts[name](Shared(options.shared.resolve()), Path(scratch))


if __name__ == "__main__":
    main()

"""How often `report` finds a pasted signature, and how often it flags a repeat or a second scan."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import inkdex
from benchmarks.sets import Shared, crop, named, report
from inkdex.marks import Box, size_of
from inkdex.pixels import fit, to_gray
from inkdex.synthetic.letters import design, letter

WIDTHS = (220, 380)  # pixels of a signature on a letter of 150 dpi, least and most
QUALITIES = (35, 90)  # of JPEG


def signed_letter(rng: np.random.Generator, signature: np.ndarray) -> np.ndarray:
    """A new letter on one of a few letterheads, with a signature at any size."""
    logo = design("logo", int(rng.integers(1, 6)))
    page = to_gray(letter(int(rng.integers(1 << 30)), {"logo": logo}).image)
    width = rng.uniform(*WIDTHS)
    picture = fit(signature, min(width, 170 * max(signature.shape) / len(signature)))
    place = Box(int(rng.integers(120, 700)), int(rng.integers(1230, 1290)), *size_of(picture))
    place.cut(page)[:] = place.cut(page) * (picture / np.quantile(picture, 0.8)).clip(0, 1)
    return page


def scanned_again(rng: np.random.Generator, page: np.ndarray) -> np.ndarray:
    move = cv2.getRotationMatrix2D(np.divide(size_of(page), 2), rng.normal(0, 1), 0.98)
    move[:, 2] += rng.normal(0, 12, 2)
    return fit(cv2.warpAffine(page, move, size_of(page), borderValue=255), rng.uniform(1300, 2200))


def write_letters(shared: Shared, split: str, count: int, folder: Path) -> None:
    """Five for each signer: one signature pasted twice, two repeats, and one of those rescanned."""
    rng, by_signer = np.random.default_rng(0), defaultdict(list)
    for label in named(shared.labelled("signers"), "signature", split):
        by_signer[label.identity].append(label)
    for number, signer in enumerate(rng.permutation(sorted(by_signer))[:count]):
        pasted, first, second = (to_gray(crop(label)) for label in by_signer[signer][:3])
        pages = {
            "pasted-1": signed_letter(rng, pasted),
            "pasted-2": signed_letter(rng, pasted),
            "repeat": signed_letter(rng, first),
            "scan-1": (sheet := signed_letter(rng, second)),
            "scan-2": scanned_again(rng, sheet),
        }
        for role, page in pages.items():
            quality = int(rng.integers(*QUALITIES))
            Image.fromarray(page).save(folder / f"{role}-{number}.jpg", quality=quality)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--signers", type=int, default=100)
    options, flagged = parser.parse_args(), defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as scratch,
        inkdex.Archive(Path(scratch, "index")) as archive,
    ):
        (folder := Path(scratch, "letters")).mkdir()
        write_letters(Shared(options.shared.resolve()), options.split, options.signers, folder)
        archive.index(folder)
        for row in archive.report():
            flagged[row.path.name.split("-")[0]].append(any(m.same_picture for m in row.marks))
    titles = {"pasted": "pasted", "repeat": "repeats of one hand", "scan": "two scans of one sheet"}
    for role, title in titles.items():
        report(f"{title}: flagged", f"{sum(flagged[role])} of {len(flagged[role])}")


if __name__ == "__main__":
    main()

"""Write a labelled set of generated till receipts, for developing the filing by sender.

    python -m benchmarks.receipts FOLDER --fonts training/work/supplies/debian

Shops share words, malls and a till program, and some have several branches.
"""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from inkdex.pixels import Gray, Ink, rescale, turn
from inkdex.synthetic import drawing, signatures
from inkdex.synthetic.letters import design
from inkdex.synthetic.supplies import Supplies, pick

WIDTH = 800  # pixels across the paper, before it is scanned
TRADES = "Trading,Hardware,Bakery,Mart,Pharmacy,Books & Stationery,Enterprise,Foods".split(",")
PREFIXES = ["", "", "", "Restaurant ", "Cafe ", "Super ", "Golden "]
FORMS = [
    "",
    "",
    " Ltd",
    " GmbH",
    " Sdn. Bhd.",
    " Co.Ltd.",
    " S/B",
    " S.A.",
    " Pty Ltd",
    " (North) Ltd",
]
TOWNS = ["40170 Northam, Westshire", "81100 Port Alder", "56000 Birchfield City"]
TAX_LABELS = ["VAT No: ", "GST ID : ", "ABN ", "St.-Nr. ", "(Reg. No. "]
TITLES = ["TAX INVOICE", "RECEIPT", "Cash Sale", "Kassenbon", "BON DE CAISSE"]
WORDS = Supplies()


def digits(rng: Generator, count: int) -> str:
    return "".join(map(str, rng.integers(10, size=count)))


def heading(shop: int, branch: int) -> list[str]:
    rng, place = default_rng((5, shop)), default_rng((6, shop, branch))
    name = f"{pick(rng, PREFIXES)}{WORDS.phrase(rng, 1, 2).title()} {pick(rng, TRADES)}"
    lines = [name + pick(rng, FORMS)]
    if rng.random() < 0.6:
        lines.append(pick(rng, ["({}-X)", "Co. No: {}-K", "{}-A"]).format(digits(rng, 6)))
    if rng.random() < 0.3:
        lines = [" ".join(lines)] if len(lines[0]) < 26 else lines
    street = f"No {place.integers(1, 200)}, {WORDS.word(place).title()} Street {place.integers(9)},"
    lines += [street, pick(place, ["Central Mall,", "Station Plaza,"]), pick(place, TOWNS)]
    if rng.random() < 0.7:
        lines.append(f"Tel: 0{digits(place, 1)}-{digits(place, 4)} {digits(place, 4)}")
    if rng.random() < 0.7:
        lines.append(pick(rng, TAX_LABELS) + digits(rng, 11))
    lines.append(pick(rng, TITLES))
    return [line.upper() for line in lines] if rng.random() < 0.7 else lines


def printed(rng: Generator, shop: int, fonts: list[str]) -> Ink:
    style = default_rng((3, shop))
    font, size, centred = pick(style, fonts), int(style.integers(24, 33)), style.random() < 0.85
    name, *rest = heading(shop, int(rng.integers(3)) if shop % 3 == 0 else 0)
    pieces = [design("logo", shop + 1)] if style.random() < 0.2 else []
    pieces.append(drawing.text(name, font, size * pick(style, [1, 1, 1.3]), int(style.integers(2))))
    if style.random() < 0.15:
        rest.insert(0, f"{rng.integers(1, 28)} Mar 2019 18:24   ${rng.uniform(1, 90):.2f}")
    if style.random() < 0.2:
        pieces.insert(0, drawing.text(pick(style, "*=-") * 36, font, size))
    pieces += [drawing.text(line, font, size * pick(style, [1, 1, 0.8])) for line in rest]
    head = drawing.stack(pieces, size * style.uniform(0.02, 0.5), 0.5 * centred)
    rows = [f"No: {digits(rng, 8)}    {rng.integers(1, 28)}/0{rng.integers(1, 9)}/2019"]
    for _ in range(rng.integers(4, 16)):
        rows.append(f"{WORDS.phrase(rng, 1, 2).upper():24}  1   {rng.uniform(1, 90):.2f}")
    rows += ["Thank you, please come again", "Till by www.tillworks.example"]
    body = drawing.stack([drawing.text(row, font, size) for row in rows], size * 0.5, 0)
    ink = drawing.stack([head, body], size, 0.5)
    ink = np.pad(rescale(ink, min(1, 0.92 * WIDTH / ink.shape[1])), ((170, 80), (40, 40)))
    if style.random() < 0.25:  # a needle printer
        ink[::3] //= 4
        ink[:, ::3] //= 2
    if rng.random() < 0.3:
        drawing.lay(ink, rescale(signatures.signature(rng, rng), 0.4), rng.integers(300), 20)
    elif rng.random() < 0.3:  # the bookkeeper's own note
        drawing.lay(
            ink, drawing.text(pick(rng, ["petty cash box", digits(rng, 7)]), None, 40), 200, 50
        )
    if rng.random() < 0.15:
        drawing.lay(ink, design("stamp", 1) // 2, rng.integers(500), rng.integers(80, 300))
    for _ in range(rng.integers(3)):  # a dead dot in the print head
        ink[:, rng.integers(ink.shape[1] - 4) :][:, :3] //= 5
    return ink


def scanned(rng: Generator, ink: Ink) -> Gray:
    fading = (1 - rng.uniform(0, 0.25) * abs(drawing.clouds(rng, ink.shape, 6))).clip(0.3, 1)
    ink = turn((ink * fading * rng.uniform(0.45, 0.95)).astype(np.uint8), rng.normal(0, 1.2))
    ink = rescale(cv2.GaussianBlur(ink, (0, 0), 0.8), rng.uniform(0.45, 0.8))
    if rng.random() < 0.2:  # on a flatbed
        page = np.zeros((2000, 1414), np.uint8)
        drawing.lay(page, ink, rng.integers(600), rng.integers(400))
        ink = page
    paper = rng.uniform(225, 255) + rng.normal(0, 3, ink.shape)
    if rng.random() < 0.3:  # creases
        paper -= 14 * abs(drawing.clouds(rng, ink.shape, 14))
    return (paper * (1 - ink / 255)).clip(0, 255).astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fonts", type=Path, required=True)
    parser.add_argument("--shops", type=int, default=60)
    args = parser.parse_args()
    families = ("DejaVuSans", "Liberation", "NimbusMono", "NimbusSansNarrow-Regular")
    fonts = sorted(
        str(font)
        for font in args.fonts.rglob("*.[ot]tf")
        if font.name.startswith(families) and "Italic" not in font.name
    )
    (args.folder / "pages").mkdir(parents=True, exist_ok=True)
    (args.folder / "marks.csv").write_text("file,kind,x,y,w,h,identity,family\n")
    with (args.folder / "pages.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "width", "height", "split", "sender"])
        for shop in range(args.shops):
            for copy in range(1 + shop % 4):
                rng, name = default_rng((4, shop, copy)), f"{shop}-{copy}.jpg"
                page = scanned(rng, printed(rng, shop, fonts))
                cv2.imwrite(str(args.folder / "pages" / name), page, [cv2.IMWRITE_JPEG_QUALITY, 70])
                table.writerow([name, *page.shape[::-1], "val", f"shop-{shop}"])


if __name__ == "__main__":
    main()

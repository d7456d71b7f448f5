"""Sample letters to try inkdex on."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from inkdex.errors import InkdexError
from inkdex.marks import KINDS
from inkdex.matching.ranking import Hit
from inkdex.synthetic.letters import design, letter

LETTERS = 12
DESIGNS = {"logo": (2, 3, 5), "signature": (1, 2, 3, 4), "stamp": (8, 10, None, 11, None)}
MARKER_FILE = ".inkdex-demo"  # marks a folder whose files the demo may write again


@dataclass(frozen=True)
class Demo:
    letters: Path
    index: Path
    sheet: Path
    hits: list[Hit]


def write_samples(folder: Path) -> list[Path]:
    """Write letters as PDFs, photos and faxes, and return a crop of each mark of the first."""
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER_FILE).exists():
        raise InkdexError(f"{folder} holds other files. Give the demo a new or empty folder.")
    (folder / "letters").mkdir(parents=True, exist_ok=True)
    (folder / MARKER_FILE).touch()
    for number in range(LETTERS):
        chosen = {kind: DESIGNS[kind][number % len(DESIGNS[kind])] for kind in KINDS}
        suffix = (".jpg", ".pdf", ".tif", ".jpg", ".tif")[number % 5]
        sample = letter(
            number, {k: design(k, n) for k, n in chosen.items() if n}, faxed=suffix == ".tif"
        )
        image, path = (
            Image.fromarray(sample.image),
            folder / "letters" / f"letter-{number + 1:02}{suffix}",
        )
        if suffix == ".tif":
            image.convert("1").save(path, compression="group4")
        else:
            image.save(path, resolution=150, quality=85)
        if number == 0:
            for kind, box in sample.boxes.items():
                image.crop(box.grown(12, 12).corners).save(folder / f"{kind}.png")
    return [folder / f"{kind}.png" for kind in KINDS]

"""Time the filing of PDFs with text, among few senders and many: python -m benchmarks.senders"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from numpy.random import default_rng

import inkdex
from inkdex.synthetic.supplies import Supplies

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from invoices import Firm, invoice

DOCUMENTS = 300


def firm(number: int) -> Firm:
    rng, words = default_rng(number), Supplies()
    name = words.phrase(rng, 2, 3).title()
    phone, vat = (str(rng.integers(10**8, 10**9)) for _ in range(2))
    street = f"{rng.integers(1, 200)} {words.word(rng).title()} Road"
    return Firm(f"{name} Ltd", street, f"0{phone}", f"GB {vat}", f"firm{number}.example")


def write(path: Path, content: bytes) -> Path:
    path.write_bytes(content)
    return path


def main() -> None:
    with TemporaryDirectory() as scratch, inkdex.Archive(Path(scratch, "index")) as archive:
        folder = Path(scratch)
        # Senders 0 to 7 are enrolled, and the others are strangers.
        senders = [number % 10 if number % 10 < 8 else 5000 + number for number in range(DOCUMENTS)]
        inbox = [write(folder / f"{n}.pdf", invoice(firm(s), n)) for n, s in enumerate(senders)]
        for new in (range(10), range(10, 1000)):
            examples = {f"{n}": [write(folder / f"example-{n}.pdf", invoice(firm(n)))] for n in new}
            archive.enroll_many(examples)
            start = time.perf_counter()
            filed = archive.sort(inbox, folder / "filed", dry_run=True)
            milliseconds = 1000 * (time.perf_counter() - start) / DOCUMENTS
            right = sum(
                f.name == (str(s) if s < 8 else None) for f, s in zip(filed, senders, strict=True)
            )
            print(f"{new.stop} senders: {milliseconds:.1f} ms each, {right} of {DOCUMENTS} right")


if __name__ == "__main__":
    main()

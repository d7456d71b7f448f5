"""The sender's printed name: what heads a page, as opposed to what the page mentions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from inkdex.marks import Box
from inkdex.pixels import to_gray
from inkdex.reading.ocr import ocr_installed, read_print
from inkdex.reading.page import Page, Source, Text

BAND = 0.22  # share of the page's height that is read
HEAD = 0.17  # share of the page's height within which a letterhead starts
PROMINENT = 0.85  # share of the tallest line's height from which a line stands out
PROSE = 7  # words in a line of the body
LEGAL_FORMS = frozenset(
    "the inc incorporated ltd limited llc llp plc co company corp corporation".split()
    + "gmbh mbh ag kg ohg ev sa sas sarl srl spa bv nv ab oy pty usa".split()
)
CONTINUATION = re.compile(r"\b(page|seite)\W*([2-9]|1\d|two|three|four|five)\b", re.IGNORECASE)
SEPARATOR = re.compile(r"[,|\u2022\u00b7]| [-\u2013\u2014] ")


@dataclass(frozen=True)
class Heading:
    """A name that heads a page. `key` is comparable with `key_of` an enrolled name."""

    key: str
    box: Box


def key_of(name: str) -> str:
    """A name without case, accents, punctuation, spacing or legal form."""
    words = _words(name)
    return "".join([word for word in words if word not in LEGAL_FORMS and word != "and"] or words)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold().replace(".", ""))
    return re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c)))


def read_headings(source: Source | None, page: Page) -> list[Heading]:
    """From the file's own text, or else by OCR if that is installed."""
    width, height = page.size
    runs = [
        run for run in (source.text(page.number) if source else ()) if run.box.y < BAND * height
    ]
    if not any(run.words.strip() for run in runs) and ocr_installed():
        runs = read_print(
            to_gray(page.image[: 1 + int(BAND * len(page.image))]), (width, round(BAND * height))
        )
    return headings(_lines(runs), height)


def headings(lines: Sequence[Text], page_height: int) -> list[Heading]:
    """The first lines of blocks that stand highest or largest at the top of a first page."""
    lines = sorted(
        (line for line in lines if len(key_of(line.words)) > 1), key=lambda line: line.box.y
    )
    if not lines or any(CONTINUATION.search(line.words) for line in lines):
        return []  # such a page is headed by its addressee
    tallest = max(line.box.h for line in lines)
    usual = sorted(line.box.h for line in lines)[(len(lines) - 1) // 2]
    found = []
    for line in lines:
        highest = line.box.y < lines[0].box.y + lines[0].box.h
        largest = line.box.h >= PROMINENT * tallest and line.box.h > 1.2 * usual
        above = [
            other for other in lines if _follows(other, line) and other.box.h > 0.7 * line.box.h
        ]
        if (highest or largest) and not above and line.box.y < HEAD * page_height:
            found += _names_from(line, lines)
    return found


def _names_from(first: Text, lines: Sequence[Text]) -> list[Heading]:
    """A name may run over several lines of one size, and ends at a legal form or an address."""
    block = [first]
    while not _ends_name(block[-1].words):
        below = next((line for line in lines if _follows(block[-1], line)), None)
        if not below or below.box.h < 0.8 * first.box.h or re.search(r"\d", below.words):
            break
        block.append(below)
    name, *rest = SEPARATOR.split(" ".join(line.words for line in block))
    lowercase = sum(word.islower() for part in rest for word in part.split())
    prose_below = any(_follows(block[-1], line) and _is_prose(line.words) for line in lines)
    if lowercase > 2 or prose_below:
        return []
    return [Heading(key_of(name), reduce(or_, (line.box for line in block)))]


def _is_prose(words: str) -> bool:
    return sum(word.islower() for word in words.split()) >= PROSE


def _ends_name(words: str) -> bool:
    return bool(SEPARATOR.search(words)) or _words(words)[-1] in LEGAL_FORMS - {"the"}


def _follows(upper: Text, lower: Text) -> bool:
    """Whether a line stands directly below another."""
    a, b = upper.box, lower.box
    return a.h / 2 < b.y - a.y < a.h + 1.2 * max(a.h, b.h) and a.x < b.x + b.w and b.x < a.x + a.w


def _lines(runs: Sequence[Text]) -> list[Text]:
    """Join runs that stand side by side, as a text layer may hold each word or letter apart."""
    lines: list[Text] = []
    for run in sorted(runs, key=lambda run: run.box.x):
        for place, line in enumerate(lines):
            a, b = line.box, run.box
            gap, size = b.x - a.x - a.w, max(a.h, b.h)
            if gap < 1.2 * size and min(a.y + a.h, b.y + b.h) - max(a.y, b.y) > min(a.h, b.h) / 2:
                lines[place] = Text(line.words + " " * (gap > size / 6) + run.words, a | b)
                break
        else:
            lines.append(run)
    return lines

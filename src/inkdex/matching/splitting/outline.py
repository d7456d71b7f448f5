"""What splitting needs to know of one page. This runs in workers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.matching.layout import Layout
from inkdex.matching.senders import vocabulary
from inkdex.matching.senders.cues import DATE, is_title
from inkdex.matching.senders.vocabulary import phrase_of, plain, words_of
from inkdex.pixels import Floats, Gray, Ink, quantile, resize, unit
from inkdex.reading.lines import Line, rows, usual_height
from inkdex.store.records import MarkRecord

THUMBNAIL = (96, 128)  # pixels; a line of print is about one row
BLANK_CONTRAST = 55  # gray levels below the paper; show-through stays above it
OPENING, ENDING = 260, 170  # characters that are read from the top, and from the bottom
LONGEST_READ = 70  # characters; a longer line is the body, unless it is the outermost
PAGE_WORD = r"(?:page|seite|pagina|pag|halaman|hal|blatt|strona|sida|side|pg|p)"
OF = r" ?(?:of|von|de|di|sur|van|dari|/) ?"
LABELLED_NUMBER = re.compile(
    rf"(?<!see )(?<!on )\b{PAGE_WORD}\W{{0,3}}(?P<number>\d{{1,3}})(?:{OF}(?P<last>\d{{1,3}}))?\b"
)
BARE_NUMBERS = [
    re.compile(rf"^\W*(?P<number>\d\d?)(?:{OF}(?P<last>1?\d))?\W*(?:$|\|)"),
    re.compile(r"\| ?(?P<number>\d\d?)(?P<last>)$"),
]


@dataclass(frozen=True, eq=False)
class Outline:
    """Places and lengths are shares of the upright sheet's width or height."""

    aspect: float
    thumbnail: Gray
    """Of the ink."""
    paper: int
    """Gray level."""
    top: float
    """Where the print starts."""
    bottom: float
    """Where the body ends, above any footer."""
    left: float
    right: float
    indents: frozenset[float]
    """The two leftmost places at which several lines start."""
    glyphs: Floats
    """A unit vector from the histogram of the letters' sizes, which tells fonts apart."""
    line_height: float
    line_pitch: float
    stroke: float
    """The print's weight: its ink for each pixel of outline."""
    tallest: float
    """The tallest line at the top, over the usual one."""
    prose_at_top: float
    """The share of the top lines that run across the page."""
    number: int | None
    last_number: int | None
    """The 3 of "Page 2 of 3"."""
    header: str
    footer: str
    words: frozenset[str]
    """Of the lines that were read."""
    starts_mid_sentence: bool
    has_title: bool
    has_date: bool
    has_salutation: bool
    has_closing: bool
    logo: float
    """The detector's score of the best logo at the top."""
    logo_record: MarkRecord | None
    signature: float


def outline_of(layout: Layout, marks: Sequence[MarkRecord]) -> Outline | None:
    """None for a blank page."""
    width, height = layout.size
    inner = layout.image[height // 30 : -height // 30 or None, width // 12 : -width // 12 or None]
    paper = quantile(layout.image, 0.7)
    if not inner.size or quantile(inner, 0.0002) > paper - BLANK_CONTRAST:
        return None
    lines = [line for line in layout.lines if line.height >= 7 and line.box.w > 3]
    lines = [line for line in lines if 0.04 * width < line.box.x + line.box.w / 2 < 0.97 * width]
    text = [line for line in lines if line.length >= 4 and line.box.w > 2 * line.box.h]
    usual = usual_height(text) if text else height / 100
    text_rows = rows(text)
    tops = np.array([row[0].box.y for row in text_rows] or [0])
    body = [line for line in text if line.box.y < 0.9 * height] or text
    upper = [line for line in text if line.box.y < tops[0] + 0.2 * height]
    opening = _read(text_rows, OPENING, lambda line: line.box.y < 0.45 * height)
    ending = _read(text_rows[::-1], ENDING, lambda line: True)
    first_words = next((line.words for line in opening if line.length > 25), "")
    logo = layout.letterhead_logo(marks)
    edges = cv2.countNonZero(cv2.morphologyEx(layout.ink, cv2.MORPH_GRADIENT, np.ones((2, 2))))
    long = sorted(text, key=lambda line: -line.length)[: 1 + len(text) // 2]
    starts = Counter(line.box.x for line in text)
    number, last_number = _page_number(lines, height)
    return Outline(
        aspect=width / height,
        thumbnail=resize(layout.ink, *THUMBNAIL),
        paper=paper,
        top=tops[0] / height,
        bottom=max((line.box.corners[3] for line in body), default=0) / height,
        left=float(np.quantile([line.box.x for line in long] or [0], 0.15)) / width,
        right=float(np.quantile([line.box.corners[2] for line in long] or [0], 0.9)) / width,
        indents=frozenset(sorted(x / width for x, count in starts.items() if count > 1)[:2]),
        glyphs=_glyph_sizes(layout.ink),
        line_height=usual / max(width, height),
        line_pitch=float(np.quantile(np.diff(tops), 0.35)) / height if len(tops) > 2 else 0.02,
        stroke=cv2.countNonZero(layout.ink) / max(1, edges) / usual,
        tallest=max((line.height for line in upper), default=usual) / usual,
        prose_at_top=sum(line.box.w > 0.55 * width for line in upper) / max(1, len(upper)),
        number=number,
        last_number=last_number,
        header=_letters(line for line in opening if line.box.y < tops[0] + 2.5 * usual),
        footer=_letters(line for line in ending if line.box.y > 0.88 * height),
        words=frozenset(w for line in opening + ending for w in words_of(line.words) if len(w) > 3),
        starts_mid_sentence=first_words[:1].islower(),
        has_title=any(is_title(line.words) for line in opening),
        has_date=any(DATE.search(plain(line.words)) for line in opening if line.length < 40),
        has_salutation=any(_addresses(line.words) for line in opening),
        has_closing=any(vocabulary.CLOSING.search(phrase_of(line.words)) for line in ending),
        logo=logo.mark.score if logo else 0,
        logo_record=logo,
        signature=max((r.mark.score for r in marks if r.mark.kind == "signature"), default=0),
    )


def _read(
    text_rows: Sequence[Sequence[Line]], budget: int, wanted: Callable[[Line], bool]
) -> list[Line]:
    """The first lines that fit a number of characters. A text layer gets no more than a scan."""
    chosen = []
    for place, row in enumerate(text_rows[:14]):
        for line in row[:3]:
            if budget > 0 and wanted(line) and (line.length <= LONGEST_READ or not place):
                chosen.append(line)
                budget -= line.length + 3
    return chosen


def _page_number(lines: Sequence[Line], height: int) -> tuple[int | None, int | None]:
    """From the outermost rows. A bare number counts only if it is no cell of a table."""
    all_rows = rows(lines)
    outer = [row for row in all_rows[:-4:-1] if row[0].box.y > 0.85 * height]
    outer += [row for row in all_rows[:3] if row[0].box.y < 0.13 * height]
    searches = [(LABELLED_NUMBER, row) for row in outer if len(row) <= 4]
    for row in (*all_rows[:-3:-1], *all_rows[:1]):
        gaps = sorted(abs(other[0].box.y - row[0].box.y) for other in all_rows if other is not row)
        if row in outer and len(row) <= 3 and (len(gaps) < 2 or gaps[1] > 3.5 * row[0].height):
            searches += [(pattern, row) for pattern in BARE_NUMBERS]
    for pattern, row in searches:
        for line in row:
            if line.length < 90 and (found := pattern.search(plain(line.words))):
                number, last = int(found["number"]), int(found["last"] or 0)
                if 0 < number <= (last or number):
                    return number, last or None
    return None, None


def _glyph_sizes(ink: Ink) -> Floats:
    _, _, widths, heights, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    counts = np.histogram2d(widths, heights, (range(2, 40), range(6, 40)))[0]
    return unit(np.sqrt(counts, dtype=np.float32).ravel())


def _letters(lines: Iterable[Line]) -> str:
    return "".join(filter(str.isalpha, plain("".join(line.words for line in lines))))


def _addresses(words: str) -> bool:
    label = phrase_of(words.partition(":")[0])
    return bool(vocabulary.SALUTATION.match(label)) or label in ("to", "from", "bill to")

"""Finds the lines that speak of the sender, and not of the addressee or the subject.

Lines are read only as their cues are asked for, since OCR of one takes about 30 ms.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from operator import or_

import numpy as np

from inkdex.marks import Box, Size, size_of
from inkdex.matching.senders import vocabulary
from inkdex.matching.senders.cues import (
    AMOUNT,
    SHORTEST_KEY,
    Cue,
    cues_in,
    ends_in_legal_form,
    is_common,
    is_legal_form,
    is_title,
    name_in,
    name_key,
)
from inkdex.matching.senders.vocabulary import phrase_of, plain
from inkdex.pixels import Gray
from inkdex.reading.lines import Line, blocks, detected_lines, joined, rows, usual_height

# Shares of the sheet's height.
HEAD = 0.3  # a letterhead and the details beside the addressee end here
LOW_HEAD = 0.1  # what is read of a cover, whose print starts lower
HEADING = 0.17  # the name that heads a page starts above this
WINDOW = 0.12  # an addressee's block starts below this; DIN 5008 form A puts it at 0.15
FOOT = 0.86
# In heights of the page's usual line.
SLIP_WIDTH = 52  # a till slip is narrower, and a sheet of 12-point type wider
SLIP_HEAD = 28

SHORTEST_COMPANY = 6  # characters, for one that does not start its block
MOST_LINES = 32  # of the head, and of the foot
PROMINENT = 0.85  # share of the tallest line's height from which a line stands out
PROSE_WORDS = 6  # in lower case, in one line
PROSE_LENGTH = 60  # characters, in each of the lines of a paragraph
CONTINUATION = re.compile(r"\b(page|seite) ([2-9]|1\d|two|three|four|five)\b")
BARE_NUMBER = re.compile(r"\W{0,2}[A-Z]{0,3}[\d ./()-]{6,}")


@dataclass(frozen=True)
class LineCues:
    cues: list[Cue]
    cost: int
    """Characters that OCR had to read for them."""


class Letterhead:
    """The head and foot of a first page, from its lines, top first."""

    def __init__(self, lines: Sequence[Line], size: Size, is_slip: bool = False) -> None:
        self._lines = [line for line in lines if _may_be_words(line)]
        self._width, self._height = size
        self._head: list[Line] = []
        self.is_slip = is_slip
        if not self._lines:
            return
        self._usual = usual_height(self._lines)
        side_by_side = rows(self._lines)
        full = [box for row in side_by_side if (box := joined(row).box).w > 6 * self._usual]
        self._content = _extent(full or [line.box for line in self._lines])
        narrow = self._width < SLIP_WIDTH * self._usual or self._content.w < 0.55 * self._width
        dense = len(full) >= 8 and len(side_by_side) * self._usual > 0.3 * self._content.h
        self.is_slip |= self._height > 1.7 * self._width or (narrow and dense)
        first = min(self._lines[0].box.y / self._height, HEAD + LOW_HEAD)
        end = max(HEAD, first + LOW_HEAD) * self._height
        if self.is_slip:  # it has one column, and may lie anywhere on a flatbed
            self._lines = [joined(row) for row in side_by_side]
            end = self._content.y + SLIP_HEAD * self._usual
        self._head = [line for line in self._lines if line.box.y < end][:MOST_LINES]
        self._top_rows = side_by_side[:4]
        self._left_of = {b: a for row in side_by_side for a, b in pairwise(row)}
        self._block = {line: block for block in blocks(self._lines) for line in block}

    def is_ragged(self) -> bool:
        """Whether the top rows fell into pieces, or hold something illegible."""
        pieces = [line for row in self._top_rows for line in row if line.scanned]
        return len(pieces) > len(self._top_rows) + 1 or not all(line.words for line in pieces)

    def found_again(self, sheet: Gray) -> "Letterhead":
        """A slip's head as a network finds its lines, for print that is faded or stamped over."""
        margin, size = 3 * self._usual, size_of(sheet)
        head = replace(self._content, h=round(SLIP_HEAD * self._usual)).grown(margin, margin)
        return Letterhead(detected_lines(sheet, head & Box(0, 0, *size), self._usual), size, True)

    def cues(self) -> list[Cue]:
        return [cue for zone in (self.head(), self.foot()) for line in zone for cue in line.cues]

    def head(self) -> Iterator[LineCues]:
        """From the top, until the body starts."""
        addressee: set[Line] = set()
        sender: set[Line] = set()  # under a label such as "From"
        earlier: list[Line] = []
        amounts = 0  # one may be a total printed at the top, but two are a list of items
        for line in self._head:
            if line in addressee:
                continue
            in_window = self._in_window(line) and line not in sender
            if in_window and line is not self._block[line][0]:
                continue
            if self._starts_body(line, earlier):
                return
            amounts += (priced := bool(AMOUNT.search(line.words)))
            if amounts > 1:
                return
            if self._is_label(line, vocabulary.ADDRESSEE):
                addressee.update(self._under(line))
            elif self._is_label(line, vocabulary.SENDER):
                sender.update(self._under(line))
            passed_over = priced or _is_prose(line.words) or line in addressee
            if passed_over or (in_window and line not in sender):
                yield LineCues([], _cost(line))
                continue
            cues = self._cues_in(line)
            if name := self._name_from(line, earlier, line in sender):
                cues = [name, *(cue for cue in cues if not _restates(cue, name))]
            if len(name_key(line.words)) >= SHORTEST_KEY and (earlier or not is_common(line.words)):
                earlier.append(line)
            yield LineCues(cues, _cost(line))

    def foot(self) -> Iterator[LineCues]:
        """The small print at the bottom of a sheet. A till slip has only courtesies there."""
        if not self._lines or self.is_slip:
            return
        low = [line for line in self._lines if self._block[line][0].box.y > FOOT * self._height]
        for line in low[-MOST_LINES:]:
            if line.scanned and self._in_paragraph(line):
                continue
            body = _is_prose(line.words) or AMOUNT.search(line.words)
            cues, name = [] if body else self._cues_in(line), name_in(line.words)
            if cues and ends_in_legal_form(name) and _is_name(name) and not _is_bank(name):
                cues = [Cue("name", name_key(name), name, line.box), *cues]
            yield LineCues(cues, _cost(line))

    def _starts_body(self, line: Line, earlier: Sequence[Line]) -> bool:
        if self.is_slip:  # a tax number may follow its title, and the last slip's thanks precede it
            return len(earlier) > 4 and any(is_title(other.words) for other in earlier[2:-2])
        if self._in_paragraph(line) or _is_prose(line.words):
            return True
        is_first = line.box.y < self._head[0].box.corners[3]  # a firm may be called "Hello Fresh"
        return not is_first and _opens_body(line.words)

    def _cues_in(self, line: Line) -> list[Cue]:
        """In a table of details, a number's label is the line to its left."""
        words, left = line.words, self._left_of.get(line)
        if left and left.length < 25 and BARE_NUMBER.fullmatch(words):
            words = f"{left.words} {words}"
        if vocabulary.THIRD_PARTY.search(phrase_of(words)):
            return []
        return [replace(cue, box=line.box) for cue in cues_in(words)]

    def _name_from(self, line: Line, earlier: Sequence[Line], labelled: bool) -> Cue | None:
        """The name that starts in a line, if its place or its legal form makes it one."""
        high = self.is_slip or line.box.y < HEADING * self._height
        if not (high or labelled or self._is_centred(line)):
            return None
        above = [o for o in earlier if o in self._block[line] and o.height > 0.7 * line.height]
        # A note or a word mark may stand close above a name, but an address only follows one.
        starts = not any(
            (_is_name(o.words) and _lined_up(o, line)) or re.search(r"\d\W+[^\W\d]{3}", o.words)
            for o in above
        )
        own = self._name_lines(line) if starts else [line]
        name = name_in(_unlabelled(" ".join(part.words for part in own))).strip()
        if len(name_key(name)) < SHORTEST_COMPANY and not starts:
            return None  # the tail of a name that began in the line above
        if not _is_name(name) or vocabulary.THIRD_PARTY.search(phrase_of(name)):
            return None
        highest = not earlier or line.box.y < earlier[0].box.y + earlier[0].box.h
        tallest = max(other.height for other in self._head)
        prominent = highest or line.height >= max(PROMINENT * tallest, 1.2 * self._usual)
        early = len(earlier) < 3 and (self.is_slip or self._is_centred(line))
        placed = prominent or labelled or (early and not re.search(r"\d", name))
        company = ends_in_legal_form(name)
        if not (company or (starts and placed)):
            return None
        heads = high and prominent and not above and self._stands_alone(own[-1])
        box = reduce(or_, (part.box for part in own))
        return Cue("company" if company else "name", name_key(name), name, box, heads)

    def _name_lines(self, first: Line) -> list[Line]:
        """A name may run over lines of one size, and ends at a legal form or an address."""
        own = [first]
        for below in self._below(first)[:3]:
            last = own[-1].words
            if name_in(last) != last or not _is_name(last) or not _lined_up(own[-1], below):
                break
            if ends_in_legal_form(last):
                break
            more = name_in(below.words)
            is_address = re.search(r"\d", more if ends_in_legal_form(more) else below.words)
            if is_address or not (is_legal_form(more) or _is_name(more)):
                break
            own.append(below)
        return own

    def _below(self, line: Line) -> list[Line]:
        block = self._block[line]
        return block[block.index(line) + 1 :]

    def _stands_alone(self, last: Line) -> bool:
        """Whether a name is no part of a sentence, and no addressee atop a later page."""
        below = [o.words for o in self._below(last)[:2] if _cost(o) < len("Page three")]
        clause = sum(word.islower() for word in last.words.partition(",")[2].split()) > 2
        return not clause and not any(
            _is_prose(words) or CONTINUATION.search(phrase_of(words)) for words in below
        )

    def _is_label(self, line: Line, labels: re.Pattern[str]) -> bool:
        """Whether a line is a label such as "Bill to", alone or before what it labels."""
        before, colon, _ = line.words.partition(":")
        phrase = phrase_of(before)
        found = labels.match(phrase)
        if not found:
            return False
        if vocabulary.COURTESY_TITLE.fullmatch(found[0]):  # a shop may be called "Mr Fix"
            return not (self.is_slip or self._is_centred(line) or line.words.isupper())
        return found.end() == len(phrase) or (" " in found[0] and not colon)

    def _under(self, label: Line) -> list[Line]:
        """A label's own line, and the block that it introduces: below it or to its right."""
        own = [label, *self._below(label)]
        if label.words.partition(":")[2].strip():
            return own
        x, y, w, _ = label.box
        beside = 9 * label.height if len(own) == 1 or label.words.endswith(":") else 0
        reach = Box(x, y, w + beside, 4 * label.height)
        near = [o for o in self._head if o not in self._block[label] and (o.box & reach).area]
        return [*own, *(line for other in near for line in self._block[other])]

    def _in_window(self, line: Line) -> bool:
        """Whether a line is where a letter's addressee stands, below any return address."""
        block = self._block[line]
        if self.is_slip or self._is_centred(line) or block[0].box.y < WINDOW * self._height:
            return False
        return_address = line is block[0] and line.length > 28 and line.height < self._usual
        return line.box.x < 0.4 * self._width and not return_address

    def _is_centred(self, line: Line) -> bool:
        middle = self._content.x + self._content.w / 2
        centred = [
            other
            for other in self._block[line]
            if abs(other.box.x + other.box.w / 2 - middle) < 0.06 * self._content.w
        ]
        return line in centred and any(o.box.x > self._content.x + 2 * self._usual for o in centred)

    def _in_paragraph(self, line: Line) -> bool:
        """Whether a line is one of three or more long ones, set flush left."""
        flush = (o for o in self._block[line] if abs(o.box.x - line.box.x) < line.height)
        return line.length >= PROSE_LENGTH and sum(o.length >= PROSE_LENGTH for o in flush) >= 3


def in_margins(size: Size, box: Box) -> bool:
    """Whether a box lies where a letterhead's name or a footer would."""
    return not HEADING * size[1] < box.y < FOOT * size[1]


def _extent(boxes: Sequence[Box]) -> Box:
    """The box round the print, but for a few notes in the margins."""
    left, top, right, bottom = np.array([box.corners for box in boxes]).T
    return Box.between((np.quantile(left, 0.1), top.min(), np.quantile(right, 0.9), bottom.max()))


def _restates(cue: Cue, name: Cue) -> bool:
    """Whether a phrase of a name's line is little more than the name."""
    mostly = cue.key in name.key or (name.key in cue.key and len(cue.key) < len(name.key) + 10)
    return cue.kind == "text" or (cue.kind == "address" and mostly)


def _is_bank(name: str) -> bool:
    return bool(vocabulary.BANK.search(plain(name)))


def _may_be_words(line: Line) -> bool:
    """Specks and pieces of a logo are not worth reading."""
    if line.scanned:
        return line.length >= 3 and line.height >= 7 and line.box.w > 2 * line.box.h
    return any(map(str.isalnum, line.words))


def _lined_up(upper: Line, lower: Line) -> bool:
    """Whether two lines are of one size, and flush or centred on each other."""
    (left, _, right, _), (other_left, _, other_right, _) = upper.box.corners, lower.box.corners
    offsets = (
        left - other_left,
        right - other_right,
        (left - other_left + right - other_right) / 2,
    )
    same_size = 0.8 * upper.height <= lower.height <= 1.25 * upper.height
    return same_size and min(map(abs, offsets)) < upper.height


def _cost(line: Line) -> int:
    return line.length * line.scanned


def _is_prose(words: str) -> bool:
    return sum(word.islower() and word.isalpha() for word in words.split()) >= PROSE_WORDS


def _opens_body(words: str) -> bool:
    found = vocabulary.SALUTATION.match(phrase_of(words))
    return bool(found) and (":" in words or not words.isupper())


def _unlabelled(words: str) -> str:
    label, colon, rest = words.partition(":")
    return rest if colon and vocabulary.SENDER.fullmatch(phrase_of(label)) else words


def _is_name(text: str) -> bool:
    key = name_key(text)
    if len(key) < SHORTEST_KEY or sum(map(str.isalpha, key)) < len(key) / 2:
        return False
    labelled = ":" in text or "@" in text or "www." in plain(text)
    phrase = phrase_of(text)
    return not (
        labelled or is_common(text) or is_legal_form(text) or vocabulary.SENDER.fullmatch(phrase)
    )

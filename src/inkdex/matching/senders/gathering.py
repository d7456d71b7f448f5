"""Gathers a page's cues, with no more OCR than can change the verdict."""

import hashlib
from collections.abc import Iterable, Sequence

from inkdex.marks import Box
from inkdex.matching.layout import Layout
from inkdex.matching.senders.cues import Cue, mail_cue
from inkdex.matching.senders.directory import SUGGESTED, Directory
from inkdex.matching.senders.letterhead import Letterhead
from inkdex.reading.page import Source

# Characters that OCR reads of the head, and of the foot, before it gives up on a page where
# nothing is known. A name and an address take about 90.
FIRST_PAGE = (100, 50)
LATER_PAGE = (40, 0)
SEAL_ASPECT = 1.25
MORE_IF_PROMISING = 3  # times as many, once something is known


def every_cue(layout: Layout, marks: Iterable[Box]) -> list[Cue]:
    """An example's. A scanned slip is read twice, since each reading has its own mistakes."""
    letterhead = _letterhead(layout, marks)
    again = letterhead.is_slip and not layout.text
    return letterhead.cues() + (letterhead.found_again(layout.image).cues() if again else [])


def gather(
    layout: Layout,
    marks: Iterable[Box],
    directory: Directory,
    known: Sequence[Cue],
    budgets: Sequence[int],
) -> list[Cue]:
    """Read until the sender is plain. `known` holds the cues that need no reading."""
    typed = Letterhead(layout.typed, layout.size).cues()
    if any(cue.heads or cue.kind == "company" for cue in typed):
        verdict = directory.decide([*known, *typed])
        if verdict.name or not verdict.suggestion:  # the pictures beside it are left to the logos
            return typed
    letterhead = _letterhead(layout, marks)
    cues, settled = _read(letterhead, directory, known, budgets)
    if settled or not letterhead.is_slip or layout.text or budgets == LATER_PAGE:
        return cues
    if not (_is_promising(directory, cues) or letterhead.is_ragged()):
        return cues
    second, settled = _read(letterhead.found_again(layout.image), directory, known, budgets)
    return second if settled else [*dict.fromkeys(cues + second)]


def _letterhead(layout: Layout, marks: Iterable[Box]) -> Letterhead:
    """Without what lies inside round or square marks: a seal's lettering reads as nonsense."""
    boxes = (layout.placement.from_page(box) for box in marks)
    seals = [box for box in boxes if max(box.w, box.h) < SEAL_ASPECT * min(box.w, box.h)]
    lines = [
        line
        for line in layout.lines
        if not any(line.scanned and (line.box & seal).area > 0.8 * line.box.area for seal in seals)
    ]
    return Letterhead(lines, layout.size)


def _read(
    letterhead: Letterhead, directory: Directory, known: Sequence[Cue], budgets: Sequence[int]
) -> tuple[list[Cue], bool]:
    """The cues, and whether they settle the matter."""
    cues: list[Cue] = []
    for zone, budget in zip((letterhead.head(), letterhead.foot()), budgets, strict=True):
        spent = 0  # a text layer is free, and is read whole
        for line in zone if budget else ():
            cues += line.cues
            if not line.cost:
                continue
            if _settles(directory, [*known, *cues], letterhead.is_slip):
                return cues, True
            spent += line.cost
            if spent >= budget * (MORE_IF_PROMISING if _is_promising(directory, cues) else 1):
                break
    return cues, False


def _settles(directory: Directory, cues: Sequence[Cue], is_slip: bool) -> bool:
    """On a letter, one name may be the addressee's. On a slip, the company's name is enough."""
    verdict = directory.decide(cues)
    if verdict.certain or not is_slip:
        return verdict.certain
    companies = [cue for cue in cues if cue.kind == "company"]
    if verdict.name:
        return any(reason.kind in ("company", "tax") for reason in verdict.reasons)
    return bool(companies) and not verdict.reasons and all(map(directory.is_stranger, companies))


def _is_promising(directory: Directory, cues: Sequence[Cue]) -> bool:
    return sum(max(0, reason.weight) for reason in directory.decide(cues).reasons) >= SUGGESTED


def mail_cues(source: Source | None, number: int) -> list[Cue]:
    address = source and source.sender_address(number)
    return [mail_cue(address)] if address else []


def artwork_cue(fingerprints: Iterable[str]) -> Cue:
    """Stands for all the pictures and drawings on a PDF's page."""
    return Cue("artwork", hashlib.sha256(repr(sorted(fingerprints)).encode()).hexdigest()[:16], "")

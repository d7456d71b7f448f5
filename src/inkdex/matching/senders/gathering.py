"""Gathers a page's cues, with no more OCR than can change the verdict."""

import hashlib
from collections.abc import Iterable, Sequence

from inkdex.matching.senders.cues import Cue, mail_cue
from inkdex.matching.senders.directory import SUGGESTED, Directory, Verdict
from inkdex.matching.senders.letterhead import Letterhead
from inkdex.reading.page import Source

# Characters that OCR reads of the head, and of the foot, before it gives up on a page where
# nothing is known. A name, a note above it and an address take about 110.
FIRST_PAGE = (130, 60)
LATER_PAGE = (40, 0)
MORE_IF_PROMISING = 3  # times as many, once something is known


def gather(
    letterhead: Letterhead, directory: Directory, known: Sequence[Cue], budgets: Iterable[int]
) -> list[Cue]:
    """Read until the sender is certain. `known` holds the cues that need no reading."""
    cues: list[Cue] = []
    for zone, budget in zip((letterhead.head(), letterhead.foot()), budgets, strict=True):
        spent = 0  # a text layer is free, and is read whole
        for line in zone if budget else ():
            cues += line.cues
            spent += line.cost
            if line.cost and directory.decide([*known, *cues]).certain:
                return cues
            if spent >= budget * MORE_IF_PROMISING:
                break
            if spent >= budget and not _is_promising(directory.decide(cues)):
                break
    return cues


def _is_promising(verdict: Verdict) -> bool:
    return any(reason.weight >= SUGGESTED for reason in verdict.reasons)


def mail_cues(source: Source | None, number: int) -> list[Cue]:
    address = source and source.sender_address(number)
    return [mail_cue(address)] if address else []


def artwork_cue(fingerprints: Iterable[str]) -> Cue:
    """Stands for all the pictures and drawings on a PDF's page."""
    return Cue("artwork", hashlib.sha256(repr(sorted(fingerprints)).encode()).hexdigest()[:16], "")

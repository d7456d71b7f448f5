"""From a file's named pages to its documents, and the name that each is filed under."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from inkdex.jobs.identify import NamedPage
from inkdex.marks import Kind
from inkdex.matching.naming import Found
from inkdex.matching.senders.groups import UnknownSenders
from inkdex.matching.splitting.boundaries import first_pages
from inkdex.methods.interface import Method

Pages = Sequence[NamedPage]
FALLBACKS: tuple[Kind, ...] = ("stamp", "signature")  # in the order in which they name a sender
IDENTIFYING = ("company", "tax", "bank", "domain")  # cues that a cover sheet lacks


@dataclass(frozen=True)
class Decision:
    found: Found | None = None
    reasons: list[str] = field(default_factory=list)
    suggestion: str | None = None
    group: int | None = None
    senders: list[str] = field(default_factory=list)
    """Of all its letters, if there are several senders."""


def documents_in(method: Method, pages: Pages, split: bool) -> list[Pages]:
    """An attachment is a document. Other files are one, unless they are split."""
    if pages[0].inspection.member is not None:
        return [[*member] for _, member in groupby(pages, lambda page: page.inspection.member)]
    if not split:
        return [pages]
    starts = {*first_pages(method, [page.inspection.outline for page in pages])}
    senders = [(place, name) for place, page in enumerate(pages) if (name := _heading(page))]
    starts |= {place for (_, before), (place, name) in pairwise(senders) if name != before}
    return [pages[start:end] for start, end in pairwise([*sorted(starts), len(pages)])]


class Decider:
    """Decides the documents of one run. It numbers the groups of unknown ones as they come."""

    def __init__(self, method: Method, by: Kind | None) -> None:
        self._method, self._by, self._unknown = method, by, UnknownSenders(method)

    def decide(self, pages: Pages) -> Decision:
        if self._by not in (None, "logo"):
            return _by_mark(pages, [self._by])
        # A cover sheet is passed over, but a stranger's letter is not filed under its enclosure.
        page = next((p for p in pages if _sender(p, pages) or _has_letterhead(p)), pages[0])
        verdict = page.verdict
        decision = Decision(reasons=[str(reason) for reason in verdict.reasons])
        if name := _sender(page, pages):
            found = next(f for f in page.found if f.kind == "logo" and f.name == name)
            decision = replace(decision, found=found)
        elif not (self._by or verdict.in_conflict) and (marked := _by_mark(pages, FALLBACKS)).found:
            decision = marked
        else:
            decision = replace(decision, suggestion=verdict.suggestion, group=self._group(page))
        senders = [*dict.fromkeys(filter(None, [name, *map(_heading, pages)]))]
        if len(senders) < 2:
            return decision
        warning = f"the file holds letters of {', '.join(senders)}"
        return replace(decision, reasons=[*decision.reasons, warning], senders=senders)

    def _group(self, page: NamedPage) -> int:
        logo = page.inspection.logo
        is_clear = logo and logo.mark.score >= self._method.sure
        return self._unknown.group_of(page.inspection.cues, logo if is_clear else None)


def _sender(page: NamedPage, document: Pages) -> str | None:
    """A later page may be headed by its addressee, so there one printed name is not enough."""
    verdict = page.verdict
    marked = any(reason.kind in ("logo", "emblem") for reason in verdict.reasons)
    return verdict.name if page is document[0] or marked or verdict.certain else None


def _heading(page: NamedPage) -> str | None:
    """The sender whose letterhead a page plainly has."""
    kinds = {reason.kind for reason in page.verdict.reasons if reason.weight > 0}
    plain = page.verdict.certain or not kinds.isdisjoint({"logo", "printed"})
    return page.verdict.name if plain else None


def _has_letterhead(page: NamedPage) -> bool:
    logos = (mark.box for mark in page.strangers if mark.kind == "logo")
    return (
        page.verdict.in_conflict
        or any(map(page.inspection.placement.is_at_top, logos))
        or any(cue.kind in IDENTIFYING for cue in page.inspection.cues)
    )


def _by_mark(pages: Pages, kinds: Sequence[Kind]) -> Decision:
    """The best name of the first kind that has one, on the first page that shows it."""
    for kind in kinds:
        for found in (found for page in pages for found in page.found if found.kind == kind):
            return Decision(found, [f"{kind} matches {found.name}"])
    return Decision()

"""Groups unknown documents by sender, so that one answer files them all."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from inkdex.matching.checking import Sample
from inkdex.matching.decision import checked_scores, pair_score, same_mark
from inkdex.matching.senders.cues import Cue
from inkdex.matching.senders.directory import Directory
from inkdex.methods.interface import Method
from inkdex.store.records import MarkRecord

RECENT_LOGOS = 300  # that a logo is compared with, so that time grows no faster than the stack


class UnknownSenders:
    """Leader clustering: a document joins the group whose first document would have filed it."""

    def __init__(self, method: Method) -> None:
        self._method, self._directory, self._count = method, Directory(), 0
        self._logos: deque[tuple[str, MarkRecord]] = deque(maxlen=RECENT_LOGOS)

    def group_of(self, cues: Sequence[Cue], logo: MarkRecord | None) -> int:
        """Counted from 1, in the order in which groups appear."""
        method = self._method
        alike = {group for group, other in self._logos if logo and same_logo(method, logo, other)}
        verdict = self._directory.decide([*cues, *(Cue("logo", group, "") for group in alike)])
        if verdict.name:
            return int(verdict.name)
        self._count += 1
        group = str(self._count)
        self._directory.add(group, [*cues, Cue("logo", group, "")])
        if logo and not alike:
            self._logos.append((group, logo))
        return self._count


def same_logo(method: Method, one: MarkRecord, other: MarkRecord) -> bool:
    similarity = float(method.similarity(one.vectors, other.vectors).max())
    scores = np.array([pair_score(method, "logo", similarity, one.mark.score)])

    def correlation(_: int) -> float:
        return Sample.of_record(one).correlation(Sample.of_record(other), "logo")

    return bool(same_mark(method, "logo", checked_scores(method, "logo", scores, correlation))[0])

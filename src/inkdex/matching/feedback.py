"""What a search is asked for, and what the user's stored decisions add to that."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from inkdex.matching.index import Index
from inkdex.matching.naming import Gallery
from inkdex.methods.interface import QueryFeatures
from inkdex.store.vectors import Scope


@dataclass(frozen=True)
class Request:
    top: int | None = None
    """The number of hits. None asks for every match, and a few near misses."""
    scope: Scope = field(default_factory=Scope)
    right: Sequence[int] = ()
    """The ids of marks that the user has called right."""
    wrong: Sequence[int] = ()
    dismissed: Set[int] = frozenset()
    """The ids of what the user has called no mark at all."""


class StoredFeedback:
    """A decision for or against a name counts for each query that would get that name."""

    def __init__(self, index: Index) -> None:
        self._index, decisions = index, index.decisions.of_layer(index.layer())
        self._on_names = [decision for decision in decisions if decision.name]
        self.dismissed = {d.mark for d in decisions if d.verdict == "not a mark"}

    @cached_property
    def _gallery(self) -> Gallery:
        return Gallery(self._index)

    def added_to(self, request: Request, query: QueryFeatures) -> Request:
        """The request's own feedback overrules what is stored."""
        right, wrong = [*request.right], [*request.wrong]
        if self._on_names and (name := self._gallery.name_query(query)):
            on_name = {d.mark: d.verdict for d in self._on_names if d.name == name}
            for mark in self._index.lookup.marks(on_name.keys() - {*right, *wrong}).values():
                if mark.kind == query.kind:  # a name's signature says nothing of its logo
                    (right if on_name[mark.id] == "right" else wrong).append(mark.id)
        return replace(request, right=right, wrong=wrong, dismissed=self.dismissed)

"""What matching needs of an open index."""

from typing import Protocol

from inkdex.errors import NotFoundError
from inkdex.methods.interface import Classifier, Method, QueryFeatures
from inkdex.runtime.batches import Reader
from inkdex.store.decisions import Decisions
from inkdex.store.keypoints import KeypointIndex
from inkdex.store.layers import Layer
from inkdex.store.lookup import Lookup
from inkdex.store.mark_names import MarkNames
from inkdex.store.names import Names
from inkdex.store.vectors import VectorIndex


class Index(Protocol):
    """`jobs.workspace.Workspace` is the one implementation."""

    method: Method
    classifier: Classifier
    reader: Reader
    lookup: Lookup
    names: Names
    decisions: Decisions
    mark_names: MarkNames

    def layer(self) -> Layer: ...

    @property
    def vectors(self) -> VectorIndex: ...

    @property
    def keypoints(self) -> KeypointIndex: ...


def mark_as_query(index: Index, mark: int) -> QueryFeatures | None:
    """A stored mark's picture, described as a query. None if the mark has been removed."""
    try:
        return index.method.describe_query(index.lookup.picture(mark))
    except NotFoundError:
        return None

"""Lists the marks that recur in an index."""

from inkdex.errors import UsageError
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Kind, Mark
from inkdex.matching.clustering import Group, cluster
from inkdex.matching.index import mark_as_query
from inkdex.matching.naming import Gallery
from inkdex.methods.interface import QueryFeatures

__all__ = ["Group", "discover", "examples_of"]
EXAMPLES = 5  # marks of a group that are enrolled


def discover(space: Workspace, kind: Kind | None, min_pages: int) -> list[Group]:
    gallery, groups = Gallery(space), []
    for number, found in enumerate(cluster(space), 1):
        if found.pages < min_pages or kind not in (None, found.kind):
            continue
        stored = space.lookup.marks(found.marks)  # another process may have removed some
        marks = [stored[mark] for mark in found.marks if mark in stored]
        if marks and len(vectors := space.vectors.of_marks([marks[0].id]).rows):
            named = gallery.opinions([Mark(found.kind, marks[0].box, 1)], [vectors])[0].found
            name = named.name if named else None
            groups.append(Group(number, found.kind, found.pages, marks, name))
    return groups


def examples_of(space: Workspace, group: Group) -> list[QueryFeatures]:
    """A few marks from the typical two thirds of a group, spread over its variety."""
    typical = group.marks[: max(1, 2 * len(group.marks) // 3)]
    chosen = typical[:: -(-len(typical) // EXAMPLES)]
    if not (examples := [query for mark in chosen if (query := mark_as_query(space, mark.id))]):
        raise UsageError(f"Group {group.number} is no longer in the index. Run discover again.")
    return examples

"""Lists the marks that recur in an index."""

from inkdex.errors import UsageError
from inkdex.jobs.workspace import Workspace
from inkdex.marks import Kind
from inkdex.matching.clustering import Group, cluster
from inkdex.matching.index import mark_as_query
from inkdex.matching.naming import Gallery
from inkdex.methods.interface import QueryFeatures

EXAMPLES = 5  # marks of a group that are enrolled


def discover(space: Workspace, kind: Kind | None, min_pages: int) -> list[Group]:
    wanted = {
        number: found
        for number, found in enumerate(cluster(space), 1)
        if found.pages >= min_pages and kind in (None, found.kind)
    }
    leaders = space.vectors.of_marks({found.marks[0] for found in wanted.values()})
    opinions, groups = Gallery(space).name_stored(leaders), []
    for number, found in wanted.items():
        stored = space.lookup.marks(found.marks)
        if (leader := found.marks[0]) in stored:  # another process may have just removed it
            marks = [stored[mark] for mark in found.marks if mark in stored]
            groups.append(Group(number, found.kind, found.pages, marks, opinions[leader].name))
    return groups


def examples_of(space: Workspace, group: Group) -> list[QueryFeatures]:
    """A few marks from the typical two thirds of a group, spread over its variety."""
    typical = group.marks[: max(1, 2 * len(group.marks) // 3)]
    chosen = typical[:: -(-len(typical) // EXAMPLES)]
    if not (examples := [query for mark in chosen if (query := mark_as_query(space, mark.id))]):
        raise UsageError(f"Group {group.number} is no longer in the index. Run discover again.")
    return examples

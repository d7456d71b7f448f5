"""The default way to choose a name, from rows of examples and the numbers of their names."""

from inkdex.methods.interface import Choose
from inkdex.pixels import Floats

LEAD = 0.03  # similarity by which the nearest name must beat every other


def nearest_neighbour(rows: Floats, names: Floats) -> Choose:
    """The nearest example's name, or none if another name is as near."""

    def choose(_: Floats, similarities: Floats) -> int | None:
        best = similarities.argmax()
        rival = similarities[names != names[best]].max(initial=-1)
        return int(names[best]) if similarities[best] >= rival + LEAD else None

    return choose

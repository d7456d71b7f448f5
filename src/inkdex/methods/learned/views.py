"""The ways in which a mark is shown to the embedder."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np

from inkdex.marks import Kind
from inkdex.methods import networks
from inkdex.methods.ink import extent, tilt
from inkdex.methods.learned.cohort import normalised
from inkdex.methods.learned.inputs import framed
from inkdex.pixels import Floats, Ink, turn

LEVEL_ENOUGH = 3  # degrees of tilt that the embedder overlooks
ROUNDISH = 1.2  # most ratio of the sides of a stamp that may have no level at all
UPRIGHT = 1.5  # most ratio of height to width of a mark that is left standing
# Factors on the similarity of a turned view, as most pages are upright and most stamps nearly so.
TURNED = {"logo": 0.95, "signature": 0.9, "stamp": 0.97}
ROUND_STEP = 18  # degrees between the views of such a stamp


def _embed(views: Sequence[Ink]) -> Floats:
    return normalised(networks.run("embedder", np.stack([*map(framed, views)])[:, None]))


def stored_vectors(marks: Sequence[tuple[Ink, Kind]]) -> list[Floats]:
    """The vectors of each of a page's marks, which are embedded in one batch."""
    if not marks:
        return []
    upright, turned = zip(*starmap(_stored_views, marks), strict=True)
    groups = [group for pair in zip(upright, turned, strict=True) for group in pair]
    vectors = _embed([_lying(view) for group in groups for view in group])
    parts = np.split(vectors, np.cumsum([*map(len, groups)])[:-1])
    return [
        np.vstack([a, TURNED["logo"] * b]) for a, b in zip(parts[::2], parts[1::2], strict=True)
    ]


def _stored_views(ink: Ink, kind: Kind) -> tuple[list[Ink], list[Ink]]:
    """As the mark lies and, unless it is a signature, level. A stamp's typical view is level."""
    views, turned = [ink] if kind == "signature" else _also_level(ink), []
    if kind == "stamp":
        views.reverse()
        level = extent(views[0])
        if max(level.w, level.h) < UPRIGHT * min(level.w, level.h):
            # A picture may have no level. With a query's quarter turns, these cover every angle.
            turned = [turn(views[0], angle) for angle in (22.5, 45, 67.5)]
    return views, turned


def query_vectors(cuts: Sequence[Ink], kind: Kind) -> Floats:
    """Each cut as it lies and level, and the first at every turn that a page may give it."""
    first, *others = (_also_level(cut) for cut in cuts)
    upright = [_lying(view) for views in (first, *others) for view in views]
    turned = []
    for view in map(_lying, first[:1] if kind == "signature" else first):
        step = 180 if view.shape[1] > 1.3 * UPRIGHT * len(view) else 90
        if kind != "signature" and max(view.shape) < ROUNDISH * min(view.shape) and _is_round(view):
            turned = [turn(view, angle) for angle in range(ROUND_STEP, 360, ROUND_STEP)]
            break
        turned += [turn(view, angle) for angle in range(step, 360, step)]
    vectors = _embed([*upright, *turned])
    vectors[len(upright) :] *= TURNED[kind]
    return vectors


def _also_level(ink: Ink) -> list[Ink]:
    angle = tilt(ink)
    return [ink] if abs(angle) <= LEVEL_ENOUGH else [ink, turn(ink, angle)]


def _lying(ink: Ink) -> Ink:
    """Trim a mark, and lay a tall one on its side: the embedder's frame is wide."""
    ink = extent(ink).cut(ink)
    return turn(ink, 90) if len(ink) > UPRIGHT * ink.shape[1] else ink


def _is_round(ink: Ink) -> bool:
    """Whether the ink keeps out of the corners."""
    down, across = np.ogrid[-1 : 1 : ink.shape[0] * 1j, -1 : 1 : ink.shape[1] * 1j]
    return bool(ink[down**2 + across**2 > 1.15].sum() < 0.01 * ink.sum())

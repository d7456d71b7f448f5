"""Finds the emblem in a logo that sets words beside it.

A sender prints one emblem with several word marks, or with none. Other senders may share it, as
the offices of one state do, so it is weaker evidence than the whole logo.
"""

from dataclasses import replace

import numpy as np

from inkdex.marks import Box
from inkdex.methods.ink import extent, normalise_background
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.pixels import VISIBLE_INK, Ink, from_png, to_gray, to_png
from inkdex.store.records import MarkRecord

SHAPES = (0.7, 1.3)  # an emblem's width over its height
LEAST_WORDS = 0.8  # width of what stands beside it, in its heights
MOST_WORD_HEIGHT = 0.92  # of the emblem's, or that is the first letter of a word


def emblem_in(ink: Ink) -> Box | None:
    """The squarish piece at the left of a logo, if it is taller than the rest and set apart."""
    x, y, w, h = whole = extent(ink)
    columns = whole.cut(ink).max(axis=0) > VISIBLE_INK
    narrowest, widest = (round(shape * h) for shape in SHAPES)
    gaps = narrowest + np.flatnonzero(~columns[narrowest:widest])
    if not len(gaps) or w - gaps[0] < LEAST_WORDS * h:
        return None
    emblem = Box(x, y, int(gaps[0]), h)
    words = extent(Box(x + emblem.w, y, w - emblem.w, h).cut(ink))
    return emblem.grown(2, 2) if words.h < MOST_WORD_HEIGHT * h else None


def emblem_of_example(method: Method, logo: QueryFeatures) -> QueryFeatures | None:
    box = emblem_in(normalise_background(to_gray(logo.crop)))
    features = box and method.describe_query(box.cut(logo.crop))
    return replace(features, kind="logo") if features else None


def emblem_of_mark(method: Method, logo: MarkRecord) -> MarkRecord | None:
    """It keeps the whole logo's box."""
    picture = from_png(logo.png)
    if not (box := emblem_in(255 - to_gray(picture))):
        return None
    emblem = np.ascontiguousarray(box.cut(picture))
    return MarkRecord(logo.mark, to_png(emblem), method.describe(emblem, "logo"))

"""Hard negative mining: what the shipped detector mistakes for marks on the training pages.

Most of it is real handwriting. Pasted signatures are real too, so without these a network learns
that whatever a pen wrote is a signature.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkdex.marks import Box, Kind, size_of
from inkdex.methods.learned.inputs import PAGE_SIDE, page_chroma, page_ink
from inkdex.methods.learned.proposals import proposals
from inkdex.pixels import Pixels, fit, to_gray
from training.pages.scene import MAYBE, Scene

TEMPTING = 0.12  # least score of a false mark that is kept
MOST = 8  # of one page


@dataclass(frozen=True)
class Decoy:
    mistaken_for: Kind
    box: Box
    picture: Pixels
    """Both at the scale of their scene."""
    unsure: int
    """The MAYBE bits of the other kinds that it could be."""


def decoys_on(scene: Scene) -> Iterator[Decoy]:
    small = fit(scene.image, PAGE_SIDE)
    marked = [Box.between(box[1:]).grown(4, 4) for box in scene.boxes]
    for mark in proposals(page_ink(to_gray(small)), page_chroma(small), TEMPTING)[
        : len(marked) + MOST
    ]:
        box = mark.box.grown(2, 2).reframed(size_of(small), size_of(scene.image))
        unsure = int(np.bitwise_or.reduce(box.cut(scene.unsure), axis=None))
        if not unsure & MAYBE[mark.kind] and not any((box & other).area for other in marked):
            yield Decoy(mark.kind, box, box.cut(scene.image).copy(), unsure)

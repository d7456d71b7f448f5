"""The second stage of detection: joins the segmenter's view of each signature to the detector's."""

import numpy as np

from inkdex.marks import Box, Mark
from inkdex.methods.learned.proposals import is_repeat
from inkdex.methods.learned.segmentation import strokes_in, strokes_near
from inkdex.pixels import Ink, Pixels

WORTH_A_LOOK = 0.15  # least score of a signature that the segmenter is shown
SECOND_OPINION = 0.2  # power of the segmenter's probability, as a factor on the score
LIKELY = 0.15  # least score of a mark that counts as its neighbour
ALONE = 0.6  # share of the segmenter in the box of a signature that has none


def looked_at_again(
    page: Pixels, marks: list[Mark], min_score: float
) -> tuple[list[Mark], dict[Box, Ink]]:
    """Signatures are boxed and scored anew. Proposals that are parts of one become one."""
    kept: list[Mark] = []
    strokes: dict[Box, Ink] = {}
    for mark in marks:
        if (
            mark.kind == "signature"
            and mark.score >= max(min_score, WORTH_A_LOOK)
            and mark.box.area
        ):
            trust = _trust_in_strokes(mark, marks)
            if found := (strokes_near if trust == 1 else strokes_in)(page, mark.box):
                corners = np.average([mark.box.corners, found.box.corners], 0, (1 - trust, trust))
                score = mark.score * found.score**SECOND_OPINION
                mark = Mark(mark.kind, Box.between(corners), score)
                strokes[mark.box] = found.ink
        if not any(o.kind == mark.kind == "signature" and is_repeat(mark.box, o.box) for o in kept):
            kept.append(mark)
    return kept, strokes


def _trust_in_strokes(signature: Mark, marks: list[Mark]) -> float:
    """The segmenter's share in a box. It parts a seal from a signature well, and two hands less."""
    touching = {
        mark.kind
        for mark in marks
        if mark is not signature and mark.score >= LIKELY and (mark.box & signature.box).area
    }
    return 1 if "stamp" in touching else 0 if "signature" in touching else ALONE

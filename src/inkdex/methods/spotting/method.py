"""The base of the methods that keep no marks, only keypoints."""

from types import MappingProxyType

import cv2
import numpy as np

from inkdex.marks import Mark, size_of
from inkdex.methods.classifiers import nearest_neighbour
from inkdex.methods.ink import extent, normalise_background
from inkdex.methods.interface import Method, QueryFeatures, Thresholds
from inkdex.methods.published.binary import Components, binarise
from inkdex.methods.spotting.extraction import SCAN_SIDE, Extractor
from inkdex.methods.spotting.points import Points
from inkdex.methods.spotting.text import non_text
from inkdex.pixels import Gray, Pixels, shrink, to_gray

GAP = 15  # pixels between pieces of non-text that are one mark
USUAL_INK = 1500  # pixels of ink in a mark that scores one half


class Spotting(Method):
    """Subclasses add `spot` and `strength`."""

    layer = "keypoints"
    version = "keypoints-1"
    detector_version = "keypoints-2"
    keeps_marks = False
    sure = 0.5
    thresholds = MappingProxyType({"logo": Thresholds(match=0.5, name=0.5, doubt=0.5)})
    classifiers = MappingProxyType({"nn": nearest_neighbour})
    extractor = Extractor()

    def extract(self, page: Gray) -> Points | None:
        return self.extractor.of_page(page)

    def references(self, crop: Gray) -> list[Points]:
        return [self.extractor.of_crop(crop)]

    def detect(self, page: Pixels, min_score: float) -> list[Mark]:
        """The regions that text removal leaves."""
        layer = non_text(binarise(shrink(to_gray(page), SCAN_SIDE)))
        parts, marks = (
            Components.of(cv2.morphologyEx(layer, cv2.MORPH_CLOSE, np.ones((GAP, GAP), np.uint8))),
            [],
        )
        for box in map(parts.box, range(len(parts.areas))):
            ink = cv2.countNonZero(box.cut(layer)) * min(
                1, 4 * min(box.w, box.h) / max(box.w, box.h)
            )
            marks.append(
                Mark("logo", box.reframed(size_of(layer), size_of(page)), ink / (ink + USUAL_INK))
            )
        return sorted((m for m in marks if m.score >= min_score), key=lambda m: -m.score)

    def describe_query(self, crop: Pixels) -> QueryFeatures | None:
        if not (ink := normalise_background(to_gray(crop))).any():
            return None
        return QueryFeatures("logo", crop, extent(ink).cut(ink), self.describe(crop, "logo"))

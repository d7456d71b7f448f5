"""Draws a signature's strokes without the seal, print, rules and other hands that cross them.

That gives a closer box, and a picture by which two people who share a seal do not match.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.methods import networks
from inkdex.methods.ink import normalise_background
from inkdex.methods.learned.inputs import segmenter_planes, sigmoid
from inkdex.pixels import Floats, Ink, Pixels, to_gray

ON = 0.45  # probability from which a row or column holds a stroke
GAIN = 1.2  # on the probabilities, so that hairlines are as dark as other strokes
CLOSE_ENOUGH = 0.65  # IoU of the strokes with the box that was asked for, below which it asks again
LEAST_AGREEMENT = 0.1  # the same, below which they are not that box's strokes


@dataclass(frozen=True, eq=False)
class Strokes:
    box: Box
    ink: Ink
    """What lies in the box, at the segmenter's scale."""
    score: float
    """The probability that they are a signature, and not other handwriting."""


def strokes_near(page: Pixels, box: Box) -> Strokes | None:
    """Of the signature that a box roughly holds. None if no strokes are there."""
    first = strokes_in(page, box)
    if first is None or first.box.iou(box) >= CLOSE_ENOUGH:
        return first
    return strokes_in(page, first.box) or first


def signature_ink(crop: Pixels) -> Ink:
    """The strokes of the signature that fills a crop or, if none are found, all of its ink."""
    found = strokes_in(crop, Box(0, 0, *size_of(crop)))
    return found.ink if found else normalise_background(to_gray(crop))


def strokes_in(picture: Pixels, box: Box) -> Strokes | None:
    window, planes = segmenter_planes(picture, box)
    batches = (np.atleast_3d(plane).transpose(2, 0, 1)[None] for plane in planes)
    logits, verdict = networks.outputs("segmenter", *batches)
    strokes = sigmoid(logits[0, 0])
    (left, right), (top, bottom) = (_span(strokes.max(axis)) for axis in (0, 1))
    seen = Box.between((left, top, right, bottom))
    found = seen.reframed(size_of(strokes), (window.w, window.h)).moved(window.x, window.y)
    found &= Box(0, 0, *size_of(picture))
    if found.iou(box) < LEAST_AGREEMENT:
        return None
    ink = cv2.convertScaleAbs(seen.grown(2, 2).cut(strokes), alpha=255 * GAIN)
    return Strokes(found, ink, sigmoid(verdict).item())


def _span(profile: Floats) -> tuple[int, int]:
    """The stretch that most exceeds ON in sum, so that a stray far away is left out."""
    sums = np.concatenate([[0], np.cumsum(profile - ON)])
    end = int(np.argmax(sums - np.minimum.accumulate(sums)))
    return int(np.argmin(sums[: end + 1])), end

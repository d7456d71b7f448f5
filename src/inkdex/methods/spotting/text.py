"""Parts a page's print from the rest of its ink (Le and others, 2015)."""

import cv2
import numpy as np

from inkdex.methods.published.binary import Components
from inkdex.methods.published.fitted import fitted
from inkdex.pixels import Floats, Ink

SPECK = 8  # pixels of area below which a component is not judged, and follows its surroundings
NEIGHBOURS = 4
NON_TEXT = (
    0.3  # least chance of a component that stays; losing a logo costs more than keeping print
)
REACH = 9  # pixels around non-text within which other components join it
LINE_HEIGHT = 2.2  # most height of a line of print for RLSA, in median heights


def component_features(binary: Ink, parts: Components) -> tuple[Floats, Floats]:
    """The components that are judged, and for each its shape and that of its neighbours."""
    from scipy.spatial import KDTree

    judged = np.flatnonzero(parts.areas >= SPECK)
    if not len(judged):
        return judged, np.zeros((0, 0))
    depth = cv2.distanceTransform(binary, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    inked = np.flatnonzero(binary)
    stroke = np.bincount(parts.labels.ravel()[inked], depth.ravel()[inked])[1:] / parts.areas
    shapes = np.zeros((len(parts.areas), 5))
    contours, family = cv2.findContours(binary, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, parent in zip(contours, family[0, :, 3], strict=True):
        x, y = contour[0, 0]
        if parent < 0 and parts.areas[n := parts.labels[y, x] - 1] >= SPECK:
            shapes[n] = (
                cv2.contourArea(cv2.convexHull(contour)),
                *cv2.HuMoments(cv2.moments(contour))[:4, 0],
            )
    (x, y, w, h), areas, shapes = parts.boxes[judged].T, parts.areas[judged], shapes[judged]
    own = np.log(
        np.column_stack(
            [
                w,
                h,
                areas,
                stroke[judged],
                w / h,
                areas / (shapes[:, 0] + 1),
                areas / w / h,
                shapes[:, 1:] + 1e-6,
            ]
        )
    )
    own = np.hstack([own, own[:, 1:4] - np.median(own[:, 1:4], axis=0)])
    centres = np.column_stack([x + w / 2, y + h / 2])
    # The nearest is the component itself, which also stands in where a page has too few.
    distances, near = KDTree(centres).query(centres, NEIGHBOURS + 1)
    near = np.where(near < len(judged), near, near[:, :1])[:, 1:]
    around, off_line = own[near][..., :7], np.abs((y + h)[near] - (y + h)[:, None]) / h[:, None]
    context = [
        around.mean(axis=1),
        around.std(axis=1),
        around[..., :4].max(axis=1),
        own[:, :4] - around[..., :4].mean(axis=1),
    ]
    context += [
        np.log1p(distances[:, [1, -1]].clip(max=1e4) / h[:, None]),
        np.sort(off_line, axis=1),
    ]
    return judged, np.hstack([own, *context]).astype(np.float32)


def boosted(features: Floats) -> Floats:
    """The trees' chance that each component is not text. Every tree is walked at once."""
    model = fitted("text")
    tested, below, above = (model[key].astype(np.intp) for key in ("feature", "left", "right"))
    nodes = np.tile(model["roots"].astype(np.intp), (len(features), 1))
    for _ in range(int(model["depth"])):  # a leaf leads to itself
        values = np.take_along_axis(features, tested[nodes], axis=1)
        nodes = np.where(values <= model["threshold"][nodes], below[nodes], above[nodes])
    return np.asarray(1 / (1 + np.exp(-model["value"][nodes].sum(axis=1))))


def non_text(binary: Ink) -> Ink:
    """The ink that is not print."""
    parts = Components.of(binary)
    judged, features = component_features(binary, parts)
    kept = np.zeros(len(parts.areas), bool)
    if len(judged):
        kept[judged] = boosted(features) >= NON_TEXT
    # Correct from the neighbours: whatever stands close to non-text is part of it.
    close = cv2.dilate(parts.keeping(kept), np.ones((2 * REACH + 1,) * 2, np.uint8))
    x, y, w, h = parts.boxes.T
    return parts.keeping(kept | (close[y + h // 2, x + w // 2] > 0))


def non_text_by_rlsa(binary: Ink) -> Ink:
    """The baseline: smooth runs into blocks, and drop the blocks that are as low as a line."""
    parts = Components.of(binary)
    letter = (
        int(np.median(parts.boxes[parts.areas >= 4 * SPECK, 3]))
        if parts.areas.max(initial=0) >= 4 * SPECK
        else 1
    )
    blocks = Components.of(
        cv2.morphologyEx(binary, cv2.MORPH_CLOSE, np.ones((1, 2 * letter + 1), np.uint8))
    )
    return np.asarray(blocks.keeping(blocks.boxes[:, 3] > LINE_HEIGHT * letter) & binary)

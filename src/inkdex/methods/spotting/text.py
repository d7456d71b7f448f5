"""Separates a page's print from the rest of its ink (Le and others, 2015)."""

import cv2
import numpy as np

from inkdex.methods import networks
from inkdex.methods.published.binary import Components
from inkdex.pixels import Floats, Ink

SPECK = 8  # pixels of area below which a component is not classified, and follows the nearest
NEIGHBOURS = 4
NON_TEXT = 0.1  # least probability to stay; losing a logo costs more than keeping print
HEIGHT, STROKE = 1, 3  # columns of the features, which hold logarithms


def non_text(binary: Ink) -> Ink:
    """The ink that is not print."""
    parts = Components.of(binary)
    return parts.keeping(is_non_text(binary, parts))


def is_non_text(binary: Ink, parts: Components) -> Floats:
    """For each component: AdaBoost's label, corrected by neighbours of like size and stroke."""
    from scipy.spatial import KDTree

    classified, features = component_features(binary, parts)
    if not len(classified):
        return np.zeros(len(parts.areas), bool)
    probabilities = (1 + np.tanh(networks.run("text", features)[:, 0] / 2)) / 2
    near, looks = _neighbours(parts.centres[classified])[1], features[:, [HEIGHT, STROKE]]
    weights = np.exp(-np.abs(looks[near] - looks[:, None]).sum(axis=2))
    votes = probabilities + (weights * probabilities[near]).sum(axis=1)
    labels = votes / (1 + weights.sum(axis=1)) >= NON_TEXT
    return np.asarray(labels[KDTree(parts.centres[classified]).query(parts.centres)[1]])


def component_features(binary: Ink, parts: Components) -> tuple[Floats, Floats]:
    """The components that are classified, and for each its shape and that of its neighbours."""
    classified = np.flatnonzero(parts.areas >= SPECK)
    if not len(classified):
        return classified, np.zeros((0, 0))
    (_, y, w, h), areas = parts.boxes[classified].T, parts.areas[classified]
    hulls, *hu = _outline_features(binary, parts)[classified].T
    sizes = [w, h, areas, _stroke_widths(binary, parts)[classified]]
    own = np.log([*sizes, w / h, areas / (hulls + 1), areas / w / h, *np.add(hu, 1e-6)]).T
    relative = own[:, 1:4] - np.median(own[:, 1:4], axis=0)
    distances, near = _neighbours(parts.centres[classified])
    around = own[near][..., :7]
    context = [
        around.mean(axis=1),
        around.std(axis=1),
        around[..., :4].max(axis=1),
        own[:, :4] - around[..., :4].mean(axis=1),
        np.log1p(distances[:, [0, -1]].clip(max=1e4) / h[:, None]),
        np.sort(np.abs((y + h)[near] - (y + h)[:, None]) / h[:, None], axis=1),  # off the baseline
    ]
    return classified, np.hstack([own, relative, *context]).astype(np.float32)


def _stroke_widths(binary: Ink, parts: Components) -> Floats:
    """Each component's mean distance to the paper, which is proportional to its stroke width."""
    depth = cv2.distanceTransform(binary, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    inked = np.flatnonzero(binary)
    return np.bincount(parts.labels.ravel()[inked], depth.ravel()[inked])[1:] / parts.areas


def _outline_features(binary: Ink, parts: Components) -> Floats:
    """(components, 5): the area of the convex hull, and Hu's first four moments."""
    features = np.zeros((len(parts.areas), 5))
    contours, hierarchy = cv2.findContours(binary, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, parent in zip(contours, hierarchy[0, :, 3], strict=True):
        x, y = contour[0, 0]
        if parent < 0 and parts.areas[n := parts.labels[y, x] - 1] >= SPECK:
            hull = cv2.contourArea(cv2.convexHull(contour))
            features[n] = hull, *cv2.HuMoments(cv2.moments(contour))[:4, 0]
    return features


def _neighbours(centres: Floats) -> tuple[Floats, Floats]:
    """Distances and numbers. Where a page has too few, a component stands in for the missing."""
    from scipy.spatial import KDTree

    distances, near = KDTree(centres).query(centres, NEIGHBOURS + 1)
    return distances[:, 1:], np.where(near < len(centres), near, near[:, :1])[:, 1:]

"""Fit the small models of `shape`, `texture` and `gsc`: python -m training.published DATA"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from inkdex.marks import KINDS, Box, size_of
from inkdex.methods import load_method
from inkdex.methods.networks import WEIGHTS
from inkdex.methods.published import regions
from inkdex.methods.published.binary import Components, binarise
from inkdex.methods.published.fitted import standardised
from inkdex.methods.published.gsc import SIDE as SIGNATURE_SIDE
from inkdex.methods.published.gsc.blocks import component_features, page_components
from inkdex.methods.published.gsc.noise import contour_features
from inkdex.pixels import Floats, Gray, fit, rescale, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.bank import shelf
from training.labelled import LabelledPage, training_pages
from training.operators import save_svm

NO_MARK = len(KINDS)
OTHER_COMPONENTS = 9000  # sampled to train the SVM
TALLER_THAN_PRINT = 0.014  # share of the page's height
RIDGE = 0.003  # added to variances before whitening; it did best on the training pages


def save(name: str, **arrays: object) -> None:
    np.savez(
        WEIGHTS / f"{name}.npz", **{key: np.asarray(a, np.float32) for key, a in arrays.items()}
    )
    print("Fitted", name, flush=True)


def scaling(features: Floats) -> dict[str, Floats]:
    return {"mean": features.mean(axis=0), "spread": features.std(axis=0)}


def fit_regions(pages: list[LabelledPage]) -> None:
    rows, classes = [], []
    for page in pages:
        gray = page.gray()
        binary = binarise(fit(gray, regions.SIDE))
        truth = [
            (Box(*m.box).reframed(size_of(gray), size_of(binary)), m.kind) for m in page.labels
        ]
        for box, area in regions.regions(binary):
            overlap, kind = max(((box.iou(true), kind) for true, kind in truth), default=(0, ""))
            if not 0.3 < overlap < 0.55:
                rows.append(regions.measure(binary, box, area))
                classes.append(KINDS.index(kind) if overlap > 0.3 else NO_MARK)
    scale = scaling(np.array(rows))
    products = regions.with_products(standardised(np.array(rows), scale))
    model = LogisticRegression(C=0.1, max_iter=2000).fit(products, classes)
    save("regions", **scale, weights=model.coef_, bias=model.intercept_)


def fit_scalings(pages: list[LabelledPage], rng: np.random.Generator) -> None:
    """Over the candidates, with no regard to whose marks they are."""
    shape, texture = load_method("shape"), load_method("texture")
    logos = [found.picture for page in pages for found in shape.candidates(page.gray())]
    save("shape", **scaling(np.array([*map(shape.features, logos)])))
    marks = [found.picture for page in pages for found in texture.candidates(page.gray())]
    features = np.array([*map(texture.features, marks)])
    scale = scaling(features)
    rows = standardised(features, scale)
    copies = standardised(np.array([texture.features(copied(rng, mark)) for mark in marks]), scale)
    # Within-class covariance normalisation, where a class is a mark and its copy.
    within = (rows - copies).T @ (rows - copies) / len(rows) + RIDGE * np.eye(texture.width)
    whitening = np.linalg.cholesky(np.linalg.inv(within))
    save("texture", **scale, whitening=whitening / np.sqrt((rows @ whitening).var(axis=0).mean()))


def copied(rng: np.random.Generator, picture: Gray) -> Gray:
    """As a photocopier would leave it: slightly tilted, and bolder or lighter."""
    ink = turn(np.pad(255 - picture, 4).astype(np.float32), rng.uniform(-1.5, 1.5))
    soft = cv2.GaussianBlur(ink, (0, 0), max(picture.shape) * rng.uniform(0.003, 0.012))
    return (127 - 6 * (soft - 255 * rng.uniform(0.25, 0.6))).clip(0, 255).astype(np.uint8)


def fit_components(pages: list[LabelledPage], rng: np.random.Generator) -> None:
    """Tall components in a signature's box are positive, and those outside are negative."""
    signed, others = [], []
    for page in pages:
        gray = page.gray()
        parts, worth = page_components(gray)
        frame = size_of(parts.labels)
        boxes = [
            Box(*m.box).reframed(size_of(gray), frame) for m in page.labels if m.kind == "signature"
        ]
        for n in worth:
            box = parts.box(n)
            inside = max(((box & true).area / box.area for true in boxes), default=0)
            if inside == 0 or (inside > 0.6 and box.h > TALLER_THAN_PRINT * frame[1]):
                (signed if inside else others).append(component_features(parts.mask(n), max(frame)))
    # Most others are words of print, so favour the tall ones: notes, logos and noise.
    odds = np.exp(2 * np.array(others)[:, 1].clip(max=3.2))
    chosen = rng.choice(len(others), OTHER_COMPONENTS, replace=False, p=odds / odds.sum())
    rows = np.array(signed + [others[n] for n in chosen])
    scale, gamma = scaling(rows), 1 / rows.shape[1]
    machine = SVC(C=2, gamma=gamma, class_weight={True: 2, False: 1})
    machine.fit(standardised(rows, scale), np.arange(len(rows)) < len(signed))
    save_svm("gsc-components", machine, **scale)


def fit_noise(rng: np.random.Generator, seed: int) -> None:
    """On generated signatures over print, where each component's origin is known."""
    signatures, lines, rows, is_signature = shelf("signature", seed), shelf("print", seed), [], []
    for _ in range(600):
        signature = np.pad(
            wear.thicken(fit(pick(rng, signatures), SIGNATURE_SIDE), 1), ((8, 16), (0, 0))
        )
        block = wear.speckle(rng, signature) if rng.random() < 0.03 else signature.copy()
        if rng.random() < 0.6:
            drawing.lay(
                block,
                rescale(pick(rng, lines), rng.uniform(0.4, 0.8)),
                rng.uniform(0, 80),
                len(block) - rng.uniform(15, 30),
            )
        parts = Components.of(binarise(255 - block))
        written = np.bincount(parts.labels.ravel(), signature.ravel() > 127)[1:]
        rows += [*contour_features(parts)]
        is_signature += [*(written > parts.areas / 2)]
    classes = np.array(is_signature)
    direction = LinearDiscriminantAnalysis().fit(rows, classes).coef_[0]
    projected = [np.array(rows)[classes == which] @ direction for which in (False, True)]
    save(
        "gsc-noise",
        direction=direction,
        means=[p.mean() for p in projected],
        spreads=[p.std() for p in projected],
        priors=[len(p) / len(rows) for p in projected],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    pages = list(training_pages(options.data))
    fit_regions(pages)
    fit_scalings(pages, np.random.default_rng(options.seed))
    fit_components(pages, np.random.default_rng(options.seed))
    fit_noise(np.random.default_rng(options.seed), options.seed)


if __name__ == "__main__":
    main()

"""Pairs of views of one mark, for the embedder.

Real logos and stamps never appear here: only generated marks and the training signers do.
"""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box
from inkdex.methods.ink import normalise_background
from inkdex.methods.learned.inputs import framed
from inkdex.methods.learned.segmentation import signature_ink
from inkdex.methods.learned.views import ROUND_STEP
from inkdex.pixels import Floats, Ink, fit, rescale, resize, to_gray, trim, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.bank import FAMILY, shelf
from training.labelled import LEARNED_SETS, held_out_signers, training_pages
from training.pages.marks import with_sweeps

# Of FAMILY look-alikes each, in a batch: one layout with other words, or one hand with other names.
GROUPS = {"signature": 6, "paraph": 3, "logo": 3, "emblem": 2, "stamp": 3, "seal": 4}
DRAWN = ("signature", "paraph")  # the shelves of generated handwriting
REAL_SIGNERS = 22  # identities in a batch
SPLICED_SIGNERS = 22  # identities in a batch, each the halves of two real ones
MINED = 4000  # marks of a shelf that are searched for look-alikes
LOOK_ALIKES = 10  # nearest marks that a hard negative is drawn from
TWIN = 0.88  # similarity from which two generated marks are the same icon, not look-alikes


def paraphs(seed: int) -> list[Ink]:
    """Signatures with no legible name, and twice as many that long strokes dominate."""
    rng, shelves = np.random.default_rng(seed), [shelf("paraph", seed), shelf("signature", seed)]
    swept = (with_sweeps(rng, pick(rng, marks), 2) for marks in shelves * len(shelves[0]))
    return shelves[0] + [fit(ink, 280) for ink in swept]


def _signers(data: Path, name: str) -> list[list[list[Ink]]]:
    pages = list(training_pages(data, [name]))
    unused, sources = {"", *held_out_signers(pages)}, defaultdict(lambda: defaultdict(list))
    for page in pages:
        for label in page.labels:
            if label.kind == "signature" and label.identity not in unused:
                ink = signature_ink(Box(*label.box).cut(page.gray()))
                sources[label.identity.partition("-")[0]][label.identity].append(fit(ink, 240))
    return [[crops for crops in one.values() if len(crops) > 1] for one in sources.values()]


class Pairs:
    def __init__(self, data: Path, seed: int) -> None:
        self.shelves = {kind: shelf(kind, seed) for kind in GROUPS}
        self.shelves["emblem"] = [normalise_background(to_gray(e)) for e in self.shelves["emblem"]]
        self.shelves["paraph"] = paraphs(seed)
        self.look_alikes: dict[str, Floats] = {}
        self.print = shelf("print", seed)
        self.scripts = [signers for name in LEARNED_SETS for signers in _signers(data, name)]
        """For each source of signatures, the pictures of each signer."""

    def find_look_alikes(self, embed: Callable[[list[Ink]], Floats]) -> None:
        """Ask the model which generated marks it confuses, to show it those side by side."""
        for kind, marks in self.shelves.items():
            vectors, nearest = embed([framed(mark) for mark in marks[:MINED]]), []
            for part in np.array_split(vectors, 16):
                similarity = part @ vectors.T
                similarity[similarity > TWIN] = -1
                nearest.append(np.argpartition(-similarity, LOOK_ALIKES)[:, :LOOK_ALIKES])
            self.look_alikes[kind] = np.vstack(nearest)

    def draw(self, rng: Generator) -> list[Ink]:
        """Framed views, of which each two in a row show one identity."""
        views = []
        for kind, groups in GROUPS.items():
            marks = self.shelves[kind]
            for first in rng.choice(len(marks), groups, replace=False):
                members, pose = first - first % FAMILY + np.arange(FAMILY), rng.integers(16)
                if self.look_alikes and rng.random() < (0.85 if kind in DRAWN else 0.4):
                    first %= MINED
                    members = [first, *rng.permutation(self.look_alikes[kind][first])[: FAMILY - 1]]
                for member in members:
                    mark = _posed(marks[member], pose)
                    views += [self._view(rng, mark, kind) for _ in range(2)]
        for signer in self._some_signers(rng, REAL_SIGNERS):
            pose, hand = rng.integers(8), rng.integers(2**32)
            for crop in self._two(rng, signer):
                habit = np.random.default_rng(hand)  # the same for both, which makes a new signer
                views.append(
                    self._view(rng, _skewed(habit, _respaced(habit, _posed(crop, pose)), 5), "real")
                )
        for _ in range(SPLICED_SIGNERS):
            views += [self._view(rng, crop, "real") for crop in self._spliced(rng)]
        return views

    def _some_signers(self, rng: Generator, count: int) -> list[list[Ink]]:
        """Different ones, and about as many from each source."""
        signers = [signer for source in self.scripts for signer in source]
        odds = np.array([1 / len(source) for source in self.scripts for _ in source])
        return [signers[n] for n in rng.choice(len(signers), count, False, odds / odds.sum())]

    def _two(self, rng: Generator, crops: list[Ink]) -> list[Ink]:
        return [crops[n] for n in rng.choice(len(crops), 2, replace=False)]

    def _spliced(self, rng: Generator) -> list[Ink]:
        """A new signer with real variation, from a part of each of two."""
        halves, height = [], int(rng.integers(60, 130))
        for side, signer in enumerate(self._some_signers(rng, 2)):
            pose, keep = rng.integers(8), int(rng.integers(110, 190))
            part = np.s_[:, -keep:] if side else np.s_[:, :keep]
            halves.append(
                [resize(_posed(c, pose), 280, height)[part] for c in self._two(rng, signer)]
            )
        return [np.hstack(pair) for pair in zip(*halves, strict=True)]

    def _view(self, rng: Generator, mark: Ink, kind: str) -> Ink:
        written = kind in (*DRAWN, "real")
        if kind in DRAWN:
            mark = drawing.wobble(rng, _respaced(rng, mark), rng.uniform(1, 2.4), 9)
            mark = wear.thicken(mark, pick(rng, [0, 0, 1, 1, 2, 3]))
            if rng.random() < 0.06:  # the first name alone
                mark = mark[:, : int(mark.shape[1] * rng.uniform(0.55, 0.85))]
        elif rng.random() < 0.3:
            mark = wear.thicken(mark, pick(rng, [1, 1, 2]))
        if kind == "seal":  # a search tries a round seal at every ROUND_STEP
            mark = turn(mark, rng.uniform(-0.4, 0.4) * ROUND_STEP)
        mark = _skewed(rng, mark, 2.2 if kind in DRAWN else 1)
        if rng.random() < (0.2 if written else 0.4):
            mark = wear.press(rng, mark, rng.uniform(0.2, 0.85))
        if written and rng.random() < 0.1:
            mark = self._with_typed_name(rng, mark)
        mark = self._recut(rng, mark, written, clutter=0.15 if written else 0.3)
        if rng.random() < 0.5:
            mark = rescale(mark, rng.uniform(0.6 if written else 0.35, 0.95))
        if rng.random() < (0.25 if written else 0.55):
            mark = cv2.convertScaleAbs(mark, alpha=1.7) if written else mark  # keeps hairlines
            mark = wear.photocopy(rng, mark, 0.45 if written else rng.uniform(0.2, 0.9))
        else:
            mark = cv2.GaussianBlur(mark, (0, 0), rng.uniform(0.3, 1))
            mark = cv2.convertScaleAbs(
                mark, alpha=rng.uniform(200, 420 if written else 300) / max(1, mark.max())
            )
        if rng.random() < 0.06:
            mark = wear.fax(rng, mark, rng.uniform(0.8, 1))
        if rng.random() < (0.03 if written else 0.15):
            mark = wear.speckle(rng, mark)
        return framed(mark)

    def _with_typed_name(self, rng: Generator, signature: Ink) -> Ink:
        """Add the closing above, and the name and title below, as a generous box takes them in."""
        (height, width), size = signature.shape, rng.uniform(0.55, 1)
        above, below = int(rng.integers(2) * 14 * size), int(rng.uniform(8, 50) * size)
        canvas, left = np.pad(signature, ((above, below), (0, 0))), rng.uniform(-0.1, 0.3) * width
        name = above + height - rng.uniform(0, 0.4) * min(height, 100)
        for y in [name, name + 27 * size][: rng.integers(1, 3)] + [-4] * bool(above):
            drawing.lay(canvas, rescale(pick(rng, self.print), size), left, y)
        return canvas

    def _recut(self, rng: Generator, mark: Ink, written: bool, clutter: float) -> Ink:
        """Cut the mark out of its page again, carelessly, with what stood near it."""
        height, width = mark.shape
        spread = (0.065 if written else 0.04) * pick(rng, [0.3, 1, 1, 1.8])
        top, bottom, left, right = np.clip(rng.normal(0.03, spread, 4), -0.18, 0.3) * (
            height,
            height,
            width,
            width,
        )
        canvas = np.zeros((int(height + top + bottom) + 2, int(width + left + right) + 2), np.uint8)
        drawing.lay(canvas, mark, left, top)
        if rng.random() < clutter:
            for y in rng.permutation(
                [rng.uniform(0.65, 1), rng.uniform(-0.1, 0.1), rng.uniform(0.5, 1.05)]
            )[: rng.integers(1, 3)]:
                line = rescale(pick(rng, self.print), rng.uniform(0.5, 1.1))
                drawing.lay(
                    canvas, line, rng.uniform(-0.3, 0.5) * width, y * len(canvas) - len(line) / 3
                )
        if rng.random() < clutter / 4:
            y = int(rng.uniform(0.5, 1) * len(canvas))
            canvas[y : y + rng.integers(1, 4)] = 255
        if written and rng.random() < 0.2:  # what the segmenter leaves of a seal or another hand
            other = pick(rng, self.shelves[pick(rng, ["seal", "seal", "signature"])])
            other = wear.press(
                rng, fit(other, width * rng.uniform(0.5, 1.1)), rng.uniform(0.6, 1.6)
            )
            ghost = cv2.convertScaleAbs(other, alpha=rng.uniform(0.2, 0.8))
            drawing.lay(canvas, ghost, *rng.uniform(-0.5, 0.5, 2) * (width, height))
        if not written and rng.random() < 0.12:
            scribble = fit(pick(rng, self.shelves["signature"]), width * rng.uniform(0.5, 1.2))
            drawing.lay(canvas, scribble, *rng.uniform(-0.3, 0.6, 2) * (width, height))
        return canvas


def _posed(mark: Ink, pose: int) -> Ink:
    """A mirrored or turned mark serves as another identity."""
    if pose in (4, 5, 12):
        mark = mark[:, ::-1]
    if pose in (5, 6):
        mark = mark[::-1]
    sideways = 90 * (mark.shape[1] < 2 * len(mark))
    return trim(turn(np.ascontiguousarray(mark), {13: sideways, 14: 25, 15: sideways}.get(pose, 0)))


def _respaced(rng: Generator, mark: Ink) -> Ink:
    """Write some letters wider, higher or lower than last time."""
    height, width = mark.shape
    knots, columns = np.linspace(0, width, 7), np.arange(width)
    x = columns + np.interp(columns, knots, rng.normal(0, 0.022 * width, 7))
    zoom = np.interp(columns, knots, rng.normal(1, 0.11, 7))
    rows = np.arange(-0.65 * height, 0.65 * height)[:, None]
    y = rows * zoom + np.interp(columns, knots, rng.normal(0.5, 0.035, 7)) * height
    x = np.broadcast_to(x, y.shape)
    return cv2.remap(mark, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)


def _skewed(rng: Generator, mark: Ink, freedom: float) -> Ink:
    height, width = mark.shape
    tilt = rng.normal(0, 0.04 + 0.02 * freedom) * min(1, 2.5 * height / width)
    move = np.array([[1, tilt + rng.normal(0, 0.04 * freedom), 0], [-tilt, 1, 0]])
    size = np.abs(move[:, :2]) @ (width, height) + 2
    move[:, 2] = (size - move[:, :2] @ (width, height)) / 2
    return trim(cv2.warpAffine(mark, move, (int(size[0]), int(size[1]))))

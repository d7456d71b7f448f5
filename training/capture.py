"""How a boxed page reaches the detector: on a scanner's glass, by fax, or on a desk."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.methods.learned.inputs import PAGE_SIDE, page_ink
from inkdex.pixels import Floats, Gray, Ink, resize, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick

HEIGHT, WIDTH = PAGE_SIDE, 576
MAYBE_STAMP, MAYBE_LOGO = 1, 2


@dataclass
class Scene:
    ink: Ink
    unsure: Ink
    """MAYBE_STAMP or MAYBE_LOGO where one may lie unlabelled, and else 0."""
    boxes: list[Floats] = field(default_factory=list)
    """Kind, left, top, right, bottom."""

    def turned(self) -> "Scene":
        """A quarter turn anticlockwise."""
        width = self.ink.shape[1]
        boxes = [np.array([k, t, width - r, b, width - x]) for k, x, t, r, b in self.boxes]
        return Scene(turn(self.ink, 90), turn(self.unsure, 90), boxes)


def place(rng: Generator, page: Scene, facing: int) -> Scene:
    """The page on the scanner's glass: shifted, zoomed, skewed and, facing -1, mirrored."""
    height, width = page.ink.shape
    zoom = HEIGHT / height * np.exp(rng.normal(0, 0.11))
    move = cv2.getRotationMatrix2D(
        (width / 2, height / 2), rng.normal(0, pick(rng, [0.3, 1, 2.5])), zoom
    )
    move[0] *= rng.normal(1, 0.05) * facing
    move[:, 2] = rng.normal((WIDTH / 2, HEIGHT / 2), (22, 18)) - move[:, :2] @ (
        width / 2,
        height / 2,
    )
    move[1, 2] += max(0, zoom * height - HEIGHT) * 0.35
    ink = wear.thicken(page.ink, 1) if rng.random() < 0.12 else page.ink
    unsure = cv2.warpAffine(page.unsure, move, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
    scene = Scene(cv2.warpAffine(ink, move, (WIDTH, HEIGHT)), unsure)
    for kind, left, top, right, bottom in page.boxes:
        centre = move @ ((left + right) / 2, (top + bottom) / 2, 1)
        half = np.abs(move[:, :2]) @ (right - left, bottom - top) / 2
        box = np.clip([*(centre - half), *(centre + half)], 0, (WIDTH, HEIGHT) * 2)
        if np.prod(box[2:] - box[:2]) > half.prod():
            scene.boxes.append(np.array([kind, *box]))
    return scene


def capture(rng: Generator, scene: Scene) -> Scene:
    """Often leave the page as a 1-bit scan; else skew it, fax it, or use a camera."""
    chance = rng.random()
    if chance < 0.06:
        slant = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), rng.uniform(-12, 12), 0.9)
        scene = _warped(scene, np.vstack([slant, (0, 0, 1)]))
    elif chance < 0.12:
        scene.ink = cv2.convertScaleAbs(wear.speckle(rng, scene.ink), alpha=rng.uniform(1, 1.8))
    elif chance < 0.26:
        scene = _on_a_desk(rng, scene)
    elif chance < 0.5:
        scene.ink = page_ink(_lit(rng, scene.ink))
    return scene


def _warped(scene: Scene, move: Floats) -> Scene:
    ink = cv2.warpPerspective(scene.ink, move, (WIDTH, HEIGHT))
    unsure = cv2.warpPerspective(scene.unsure, move, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
    boxes = []
    for kind, left, top, right, bottom in scene.boxes:
        # Ink seldom fills a box's corners, so they are cut before the box is turned.
        x, y = (right - left) / 8, (bottom - top) / 8
        outline = [(u, v) for u in (left, right) for v in (top + y, bottom - y)]
        outline += [(u, v) for u in (left + x, right - x) for v in (top, bottom)]
        moved = cv2.perspectiveTransform(np.array([outline]), move)[0].clip(0, (WIDTH, HEIGHT))
        if np.ptp(moved, axis=0).min() > 4:
            boxes.append(np.array([kind, *moved.min(axis=0), *moved.max(axis=0)]))
    return Scene(ink, unsure, boxes)


def _on_a_desk(rng: Generator, scene: Scene) -> Scene:
    corners = np.float32([(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)])
    pose = cv2.getRotationMatrix2D(
        (WIDTH / 2, HEIGHT / 2), rng.normal(0, 5), rng.uniform(0.62, 0.95)
    )
    seen = cv2.transform(corners[None], pose)[0] + rng.normal(0, 16, (4, 2))
    move = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
    scene = _warped(scene, move)
    grain = rng.normal(0, rng.uniform(0, 25), (rng.integers(2, 200), rng.integers(2, 200)))
    desk = resize(np.clip(rng.uniform(40, 230) + grain, 0, 255).astype(np.uint8), WIDTH, HEIGHT)
    cv2.fillPoly(desk, [seen.round().astype(np.int32)], (0,), cv2.LINE_AA)
    scene.ink = page_ink(_lit(rng, np.maximum(scene.ink, desk)))
    return scene


def _lit(rng: Generator, ink: Ink) -> Gray:
    """Tint, shade and soften a page as a camera does."""
    if rng.random() < 0.4:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 0.9))
    light = rng.uniform(170, 255) + drawing.clouds(rng, (48, 36), 3) * pick(rng, [0, 4, 16, 24])
    light = resize(
        np.clip(light + rng.normal(0, 1.5, light.shape), 0, 255).astype(np.uint8), WIDTH, HEIGHT
    )
    return cv2.multiply(
        255 - cv2.convertScaleAbs(ink, alpha=rng.uniform(0.6, 1.3)), light, scale=1 / 255
    )

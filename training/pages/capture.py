"""How a page reaches the detector: born digital, scanned, faxed, or photographed on a desk."""

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import Box, size_of
from inkdex.methods.ink import FAINTEST_INK
from inkdex.pixels import Gray, Pixels, resize, to_gray, to_rgb
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.supplies import pick
from training.artwork import colour
from training.pages.scene import Scene


def capture(rng: Generator, scene: Scene) -> Scene:
    size, pose = size_of(scene.image), rng.random()
    if pose < 0.04:
        slant = cv2.getRotationMatrix2D(np.divide(size, 2), rng.uniform(-12, 12), 0.9)
        scene = scene.warped(slant, size)
    elif pose < 0.12:
        scene = _on_a_desk(rng, scene)
    scene.image = reproduced(rng, scene.image)
    gray = to_gray(scene.image)  # a fax may have lost a pale mark altogether
    scene.boxes = [b for b in scene.boxes if _shows(Box.between(b[1:]).cut(gray))]
    return scene


def _shows(mark: Gray) -> bool:
    return mark.size > 0 and np.ptp(mark) > FAINTEST_INK


def reproduced(rng: Generator, page: Pixels) -> Pixels:
    """In colour, in gray or as a fax. Nothing moves."""
    if (medium := rng.random()) < 0.33:
        page = faxed(rng, to_gray(page)) if medium < 0.2 else to_gray(page)
    return _lit(rng, page) if medium > 0.1 and rng.random() < 0.45 else page


def faxed(rng: Generator, page: Gray) -> Gray:
    """One bit at a finer scale: pale ink is lost, and dark ink fills in."""
    lost, gain = rng.uniform(0, 35), rng.uniform(1.05, 2)
    ink = cv2.addWeighted(255 - page, gain, page, 0, -lost * gain)
    return 255 - (wear.speckle(rng, ink) if rng.random() < 0.4 else ink)


def _on_a_desk(rng: Generator, scene: Scene) -> Scene:
    width, height = size = size_of(scene.image)
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    pose = cv2.getRotationMatrix2D(np.divide(size, 2), rng.normal(0, 5), rng.uniform(0.55, 0.95))
    seen = cv2.transform(corners[None], pose)[0] + rng.normal(0, 16, (4, 2))
    scene = scene.warped(cv2.getPerspectiveTransform(corners, seen.astype(np.float32)), size)
    grain = rng.normal(0, rng.uniform(0, 25), (*rng.integers(2, 200, 2), 1))
    wood = colour.from_hsv(rng.normal(0.08, 0.15), rng.uniform(0, 0.6), rng.uniform(0, 0.85))
    desk = resize(np.clip(grain + wood, 0, 255).astype(np.uint8), width, height)
    cv2.fillPoly(desk, [seen.round().astype(np.int32)], colour.WHITE, cv2.LINE_AA)
    scene.image = cv2.min(scene.image, desk)
    return scene


def _lit(rng: Generator, page: Pixels) -> Pixels:
    """Tint, shade, fade and soften a page as a scanner or a camera does."""
    if rng.random() < 0.4:
        page = cv2.GaussianBlur(page, (0, 0), rng.uniform(0.4, 0.8))
    shade = drawing.clouds(rng, (48, 36), 3) * pick(rng, [0, 0, 4, 16, 24])
    light = rng.uniform(185, 255) + shade + rng.normal(0, 1.5, shade.shape)
    if page.ndim == 3:
        page = cv2.addWeighted(
            page, vivid := rng.uniform(0.4, 1.3), to_rgb(to_gray(page)), 1 - vivid, 0
        )
        light = light[..., None] + rng.normal(0, 7, 3)
    light = resize(light.clip(0, 255).astype(np.uint8), *size_of(page))
    faded = 255 - cv2.convertScaleAbs(255 - page, alpha=rng.uniform(0.6, 1.3))
    return cv2.multiply(faded, light, scale=1 / 255)

"""A colour page with its boxed marks, and the ways to move it."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.marks import KINDS, Kind, Size, size_of
from inkdex.methods.learned.inputs import PAGE_SIDE
from inkdex.pixels import Floats, Ink, Pixels, to_rgb, turn
from inkdex.synthetic.supplies import pick
from training.artwork.colour import WHITE

HEIGHT, WIDTH = PAGE_SIDE, 576
PORTRAIT, LANDSCAPE = (WIDTH, HEIGHT), (HEIGHT, WIDTH)
MAYBE = {kind: 1 << number for number, kind in enumerate(KINDS)}
MAYBE_ANY = sum(MAYBE.values())


@dataclass
class Scene:
    image: Pixels
    unsure: Ink
    """The MAYBE bits of the kinds of which a mark may lie there unlabelled."""
    boxes: list[Floats] = field(default_factory=list)
    """The kind's number, left, top, right, bottom."""

    @classmethod
    def unmarked(cls, image: Pixels) -> "Scene":
        return cls(image, np.zeros(image.shape[:2], np.uint8))

    def add_box(self, kind: Kind, x: float, y: float, width: float, height: float) -> None:
        corners = np.clip([x - 1, y - 1, x + width + 1, y + height + 1], 0, size_of(self.image) * 2)
        if np.prod(corners[2:] - corners[:2]) > width * height / 4:
            self.boxes.append(np.array([KINDS.index(kind), *corners]))

    def turned(self) -> "Scene":
        """A quarter turn anticlockwise."""
        width = self.image.shape[1]
        boxes = [np.array([k, t, width - r, b, width - x]) for k, x, t, r, b in self.boxes]
        return Scene(turn(self.image, 90), turn(self.unsure, 90), boxes)

    def warped(self, move: Floats, size: Size) -> "Scene":
        """Under an affine (2, 3) or a projective (3, 3) transform."""
        warp = cv2.warpAffine if len(move) == 2 else cv2.warpPerspective
        image = to_rgb(warp(self.image, move, size, borderValue=WHITE))
        scene = Scene(image, warp(self.unsure, move, size, flags=cv2.INTER_NEAREST))
        for kind, left, top, right, bottom in self.boxes:
            # Ink seldom fills a box's corners, so they are cut before the box is turned.
            x, y = (right - left) / 4, (bottom - top) / 4
            outline = [(u, v) for u in (left, right) for v in (top + y, bottom - y)]
            outline += [(u, v) for u in (left + x, right - x) for v in (top, bottom)]
            transform = cv2.transform if len(move) == 2 else cv2.perspectiveTransform
            moved = transform(np.array([outline]), move)[0]
            scene.add_box(KINDS[int(kind)], *(moved.min(axis=0) + 1), *(np.ptp(moved, axis=0) - 2))
        return scene


def place(rng: Generator, page: Scene, size: Size, facing: int) -> Scene:
    """The page on the scanner's glass: shifted, zoomed, skewed and, facing -1, mirrored."""
    sides = np.array(size_of(page.image))
    zoom = PAGE_SIDE / sides.max() * np.exp(rng.normal(0, pick(rng, [0.08, 0.12, 0.25])))
    move = cv2.getRotationMatrix2D(sides / 2, rng.normal(0, pick(rng, [0, 0.3, 1, 2.5])), zoom)
    move[0] *= rng.normal(1, 0.05) * facing
    overhang = np.abs(zoom * sides - size) * (rng.uniform(-0.5, 0.5), rng.uniform(-0.2, 0.5))
    move[:, 2] = rng.normal(np.divide(size, 2), 14) + overhang - move[:, :2] @ sides / 2
    return page.warped(move, size)

"""Train the segmenter, after the detector: python -m training.segmenter DATA"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.marks import KINDS, Box, size_of
from inkdex.methods.learned.inputs import box_plane, page_chroma, page_ink
from inkdex.pixels import Pixels, to_gray
from inkdex.synthetic import drawing
from inkdex.synthetic.supplies import pick
from training import loop
from training.bank import WORK
from training.export import export, quantise
from training.networks import Detector, Segmenter
from training.pages.capture import reproduced
from training.pages.scenes import Composer, Scenes

WINDOWS = 24  # in a batch
SIZES = [(192, 128), (192, 128), (256, 160), (320, 160)]
FROM_A_PAGE = 8  # windows at most, so that a batch holds several pages
STROKE = 0.2  # share of a signature's darkest ink from which a pixel is on a stroke


def _windows(scenes: Scenes, rng: Generator, size: tuple[int, int]) -> Iterator[list[Pixels]]:
    """Ink, chroma, a rough box, the true strokes and the true box. A real page has no strokes."""
    while True:
        page = Composer(rng, scene := scenes.bare(rng, facing=pick(rng, [1, 1, -1])), scenes.marks)
        for step in [partial(page.signature_block, 0.7)] * 7 + [page.signature_lines, page.note]:
            step()
        image = reproduced(rng, scene.image)
        ink, chroma = page_ink(to_gray(image)), page_chroma(image)
        numbers = [n for n, box in enumerate(scene.boxes) if KINDS[int(box[0])] == "signature"]
        for number in rng.permutation(numbers)[:FROM_A_PAGE]:
            true = Box.between(scene.boxes[number][1:])
            spread = pick(rng, [0.06, 0.14, 0.24]) * np.maximum((true.w, true.h) * 2, 50)
            rough = Box.between(rng.normal(true.corners, spread))
            if rough.iou(true) < 0.2:
                continue
            middle = rng.normal((rough.x + rough.w / 2, rough.y + rough.h / 2), 8)
            x, y = 2 * (
                np.clip(middle - np.divide(size, 2), 0, np.subtract(size_of(ink), size)) // 2
            )
            x, y, (w, h) = int(x), int(y), size
            strokes, within = np.zeros((2, h, w), np.uint8)
            true.moved(-x, -y).cut(within)[:] = 1
            if number in page.signatures:
                picture, left, top = page.signatures[number]
                drawn = cv2.bitwise_not(picture.min(axis=2))
                drawing.lay(
                    strokes, (drawn > STROKE * drawn.max()).view(np.uint8), left - x, top - y
                )
            yield [
                Box(x, y, w, h).cut(ink),
                Box(x // 2, y // 2, w // 2, h // 2).cut(chroma),
                box_plane(rough.moved(-x, -y), size),
                strokes,
                within,
            ]


def draw(scenes: Scenes, rng: Generator) -> list[Tensor]:
    rows = islice(_windows(scenes, rng, pick(rng, SIZES)), WINDOWS)
    return [loop.batch(planes) for planes in zip(*rows, strict=True)]


def _dice(said: Tensor, true: Tensor) -> Tensor:
    return 1 - (2 * (said * true).sum((1, 2)) + 1) / ((said**2 + true).sum((1, 2)) + 1)


def loss(logits: Tensor, strokes: Tensor, within: Tensor) -> Tensor:
    """Cross entropy and Dice on the strokes, and Dice on their projections, as in BoxInst."""
    strokes, within = (functional.max_pool2d(plane, 2)[:, 0] for plane in (strokes, within))
    logits, drawn = logits[:, 0], strokes.amax((1, 2))
    known = (1 - within).maximum(drawn[:, None, None])
    pixels = functional.binary_cross_entropy_with_logits(logits, strokes, known)
    said = logits.sigmoid()
    sides = sum(_dice(said.amax(axis, True), within.amax(axis, True)) for axis in (1, 2))
    return 5 * pixels + (drawn * _dice(said, strokes) + sides / 2).mean()


def main() -> None:
    options = loop.arguments("segmenter", steps=2000, rate=2.5e-3)
    scenes, detector = Scenes(options.data, options.seed), Detector()
    detector.load_state_dict(torch.load(WORK / "detector.pt", map_location="cpu")[1])
    model = Segmenter(detector)

    def loss_of(ink: Tensor, chroma: Tensor, box: Tensor, *truth: Tensor) -> Tensor:
        return loss(model(ink, chroma, box), *truth)

    loop.train(model, partial(draw, scenes), loss_of, options)
    rng = np.random.default_rng(options.seed)
    samples = [draw(scenes, rng)[:3] for _ in range(24)]
    loop.settle_normalisation(model, samples)
    export(model, options.to, [planes[:1] for planes in samples[0]], {2: "height", 3: "width"})
    quantise(
        options.to, ([p[:1] for p in s] for s in samples), ("fine.0", "colour", "asked", "out")
    )


if __name__ == "__main__":
    main()

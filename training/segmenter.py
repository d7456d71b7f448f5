"""Train the segmenter: python -m training.segmenter DATA"""

from functools import partial

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.methods.learned.inputs import segmenter_planes
from inkdex.pixels import Pixels
from inkdex.synthetic.supplies import pick
from training import loop, warm_start
from training.export import export, quantise
from training.networks import Segmenter
from training.pages.windows import SHAPES, Window, Windows

WINDOWS = 20  # in a batch
CUT_OUT = 0.3  # share of them that show nothing round the box, as a query's crop does


def _planes(rng: Generator, window: Window) -> list[Pixels]:
    """The network's inputs, then the true strokes, the true box, and two flags."""
    picture, asked = window.picture, window.asked
    seen, within = np.ones((2, *picture.shape[:2]), np.uint8)
    within[:] = 0
    window.true.cut(within)[:] = 1
    if rng.random() < CUT_OUT:
        picture, seen[:] = asked.cut(picture), 0
        asked.cut(seen)[:] = 1
        asked = asked.moved(-asked.x, -asked.y)
    strokes = seen * (0 if window.strokes is None else window.strokes)
    flags = np.array([[[window.strokes is not None, window.is_signature]]])
    return [*segmenter_planes(picture, asked)[1], strokes, seen * within, flags]


def draw(windows: Windows, rng: Generator) -> list[Tensor]:
    shape = pick(rng, SHAPES)
    rows = [_planes(rng, windows.draw(rng, shape)) for _ in range(WINDOWS)]
    return [loop.batch(planes) for planes in zip(*rows, strict=True)]


def _dice(said: Tensor, true: Tensor) -> Tensor:
    return 1 - (2 * (said * true).sum((1, 2)) + 1) / ((said**2 + true**2).sum((1, 2)) + 1)


def loss(said: tuple[Tensor, Tensor], strokes: Tensor, within: Tensor, flags: Tensor) -> Tensor:
    """Cross entropy and Dice on the strokes, and Dice on their projections, as in BoxInst."""
    logits, strokes, within = said[0][:, 0], strokes[:, 0] / 255, within[:, 0]
    drawn, is_signature = flags.flatten(1).T
    known = (1 - within).maximum(drawn[:, None, None])
    pixels = functional.binary_cross_entropy_with_logits(logits, strokes, known, reduction="none")
    ink = logits.sigmoid()
    sides = sum(_dice(ink.amax(axis, True), within.amax(axis, True)) for axis in (1, 2))
    shape = 5 * pixels.mean((1, 2)) + drawn * _dice(ink, strokes) + sides * (0.4 - 0.25 * drawn)
    verdict = functional.binary_cross_entropy_with_logits(said[1].flatten(), is_signature)
    return (shape * is_signature).mean() + 0.3 * verdict


def main() -> None:
    options = loop.arguments("segmenter", steps=9000, rate=3e-3)
    windows, rng = Windows(options.data, options.seed), np.random.default_rng(options.seed)
    model = Segmenter()
    warm_start.load(model, "segmenter", draw(windows, rng)[:3])

    def loss_of(ink: Tensor, chroma: Tensor, box: Tensor, *truth: Tensor) -> Tensor:
        return loss(model(ink, chroma, box), *truth)

    loop.train(model, partial(draw, windows), loss_of, options)
    samples = [draw(windows, rng)[:3] for _ in range(60)]
    loop.settle_normalisation(model, samples)
    singles = [[planes[:1] for planes in sample] for sample in samples]
    export(model, options.to, singles[0], {2: "height", 3: "width"})
    quantise(options.to, singles, ("fine.0", "colour", "asked", "detail", "hue", "verdict", "out"))


if __name__ == "__main__":
    main()

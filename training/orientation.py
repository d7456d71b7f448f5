"""Train the network that tells which way up a page lies: python -m training.orientation DATA"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.methods.learned.inputs import page_ink
from inkdex.pixels import Ink, to_gray, turn
from training import loop, warm_start
from training.export import export, quantise
from training.networks import Orientation
from training.pages.capture import capture
from training.pages.scene import HEIGHT, WIDTH
from training.pages.scenes import Scenes

PAGES = 4  # in a batch, each at all four turns
SIDE = 320  # pixels of the square that is cut from a page


def main() -> None:
    options = loop.arguments("orientation", steps=2000, rate=2e-3)
    model, scenes = Orientation(), Scenes(options.data, options.seed)

    def ink_of(rng: Generator) -> Ink:
        return page_ink(to_gray(capture(rng, scenes.bare(rng)).image))

    def draw(rng: Generator) -> tuple[Tensor, Tensor]:
        squares = []
        for page in (ink_of(rng) for _ in range(PAGES)):
            for quarters in range(4):
                top, left = rng.integers((HEIGHT - SIDE, WIDTH - SIDE))
                squares.append(turn(page[top : top + SIDE, left : left + SIDE], 90 * quarters))
        return loop.batch(squares), torch.arange(4).repeat(PAGES)

    rng = np.random.default_rng(options.seed)
    warm_start.load(model, "orientation", draw(rng)[:1])
    loop.train(model, draw, lambda ink, turns: functional.cross_entropy(model(ink), turns), options)
    loop.settle_normalisation(model, (draw(rng)[:1] for _ in range(60)))
    samples = [[loop.batch([turn(ink_of(rng), 90 * number)])] for number in range(60)]
    export(model, options.to, samples[0], {2: "height", 3: "width"})
    quantise(options.to, samples, ("body.0", "out"))


if __name__ == "__main__":
    main()

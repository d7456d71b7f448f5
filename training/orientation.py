"""Train the compass, which tells which way up a page lies: python -m training.orientation DATA"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.pixels import turn
from training import loop
from training.capture import HEIGHT, WIDTH
from training.export import export, quantise
from training.networks import Orientation
from training.scenes import Scenes

PAGES = 4  # in a batch, each at all four turns
SIDE = 384  # pixels of the square that is cut from a page


def main() -> None:
    options = loop.arguments("orientation", steps=8000)
    model, scenes = Orientation(), Scenes(options.data, options.seed)

    def loss_of(rng: Generator, step: int) -> Tensor:
        squares = []
        for page in (scenes.bare(rng) for _ in range(PAGES)):
            for quarters in range(4):
                top, left = rng.integers((HEIGHT - SIDE, WIDTH - SIDE))
                squares.append(turn(page[top : top + SIDE, left : left + SIDE], 90 * quarters))
        return functional.cross_entropy(model(loop.batch(squares)), torch.arange(4).repeat(PAGES))

    loop.train(model, loss_of, options)
    export(model, options.to, (1, HEIGHT, WIDTH), {2: "height", 3: "width"})
    rng = np.random.default_rng(options.seed)
    pages = (loop.batch([turn(scenes.bare(rng), 90 * number)]) for number in range(60))
    quantise(options.to, pages, "out")


if __name__ == "__main__":
    main()

"""Train the comparer, which `verify` uses: python -m training.comparer DATA"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.synthetic.supplies import pick
from training import loop
from training.edits import Edits
from training.export import export
from training.networks import Comparer

PAIRS = 48  # in a batch
FRAMES = [(128, 128), (128, 128), (160, 96), (208, 80)]


def main() -> None:
    options = loop.arguments("comparer", steps=6000)
    model, edits = Comparer(), Edits(options.data, options.seed)

    def draw(rng: Generator) -> list[Tensor]:
        frame = pick(rng, FRAMES)
        parts = zip(*(edits.draw(rng, frame) for _ in range(PAIRS)), strict=True)
        return [torch.from_numpy(np.stack(part)) for part in parts]

    def loss_of(pairs: Tensor, changes: Tensor) -> Tensor:
        logits = model(pairs.float().contiguous(memory_format=torch.channels_last))[:, 0].float()
        # The verdict rests on the strongest cell, so that one gets a loss of its own.
        cells = functional.binary_cross_entropy_with_logits(logits, changes)
        whole = functional.binary_cross_entropy_with_logits(
            logits.amax((1, 2)), changes.amax((1, 2))
        )
        return 10 * cells + whole / 2

    loop.train(model, draw, loss_of, options)
    export(model, options.to, [torch.zeros(1, 2, 128, 128)], {2: "height", 3: "width"})


if __name__ == "__main__":
    main()

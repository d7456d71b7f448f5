"""Train the embedder: python -m training.embedder DATA"""

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.methods.learned.inputs import FRAME
from training import loop
from training.networks import Embedder
from training.pairs import Pairs

TEMPERATURE = 0.07


def info_nce(vectors: Tensor) -> Tensor:
    """Each view must pick its partner, the row beside it, from all the others."""
    with torch.autocast("cpu", enabled=False):
        logits = (vectors @ vectors.T / TEMPERATURE).fill_diagonal_(-torch.inf)
        return functional.cross_entropy(logits, torch.arange(len(vectors)) ^ 1)


def main() -> None:
    options = loop.arguments("embedder", steps=6000)
    model, pairs = Embedder(), Pairs(options.data, options.seed)

    def loss_of(rng: Generator) -> Tensor:
        return info_nce(model(loop.batch(pairs.draw(rng))))

    loop.train(model, loss_of, options)
    loop.export(model, options.to, FRAME[::-1], {0: "marks"})


if __name__ == "__main__":
    main()

"""Train the embedder: python -m training.embedder DATA"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.methods.learned.inputs import framed
from inkdex.pixels import Floats, Ink
from training import loop, warm_start
from training.export import export, quantise
from training.networks import VECTOR, Embedder
from training.pairs import Pairs

TEMPERATURE = 0.06
SHRINKAGE = 0.5  # of the mean variance, added to each so that noise is not magnified


def info_nce(vectors: Tensor) -> Tensor:
    """Each view must pick its partner, the row beside it, from all the others."""
    with torch.autocast(vectors.device.type, enabled=False):
        logits = (vectors @ vectors.T / TEMPERATURE).fill_diagonal_(-torch.inf)
        return functional.cross_entropy(
            logits, torch.arange(len(vectors), device=vectors.device) ^ 1
        )


@torch.no_grad()
def fit_mix(model: Embedder, pairs: Pairs, seed: int) -> None:
    """Set the last layer to whiten the features, over generated views and real signatures alike.

    Training leaves a few directions with most of the variance. Evening them out lets fine detail
    count, and brings the similarity of unrelated marks close to zero.
    """
    model.eval()
    rng = np.random.default_rng(seed)
    real = [framed(crop) for signers in pairs.scripts for crops in signers for crop in crops[:6]]
    samples = [
        torch.cat([model.joined(loop.batch(pairs.draw(rng))) for _ in range(24)]).double(),
        model.joined(loop.batch(real)).double(),
    ]
    mean = sum(sample.mean(0) for sample in samples) / 2
    variances, axes = torch.linalg.eigh(sum((s - mean).T @ (s - mean) / len(s) for s in samples))
    variances, axes = variances[-VECTOR:], axes[:, -VECTOR:]
    whitening = (axes / (variances + SHRINKAGE * variances.mean()).sqrt()).T
    model.mix.weight.copy_(whitening)
    model.mix.bias.copy_(-whitening @ mean)


def main() -> None:
    options = loop.arguments("embedder", steps=1000, rate=1.2e-3)
    model, pairs = Embedder(), Pairs(options.data, options.seed)

    @torch.no_grad()
    def embed(views: list[Ink]) -> Floats:
        model.eval()
        parts = [model(loop.batch(views[n : n + 256])) for n in range(0, len(views), 256)]
        model.train()
        return torch.cat(parts).numpy()

    def draw(rng: Generator) -> list[Tensor]:
        return [loop.batch(pairs.draw(rng))]

    def loss_of(views: Tensor) -> Tensor:
        return sum(map(info_nce, model.heads(views))) / 2

    sample = draw(np.random.default_rng(options.seed))
    warm_start.load(model, "embedder", sample)
    loop.settle_normalisation(model, [sample])
    pairs.find_look_alikes(embed)
    loop.train(model, draw, loss_of, options)
    fit_mix(model, pairs, options.seed)
    export(model, options.to, sample, {0: "marks"})
    quantise(options.to, [sample], ("early.0", "mix"))


if __name__ == "__main__":
    main()

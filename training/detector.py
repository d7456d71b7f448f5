"""Train the detector: python -m training.detector DATA"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.methods.learned.inputs import STRIDE
from inkdex.pixels import Floats
from training import loop
from training.capture import HEIGHT, MAYBE_LOGO, MAYBE_STAMP, WIDTH, Scene
from training.export import export, quantise
from training.networks import KINDS, Detector
from training.scenes import Scenes

PAGES = 10  # in a batch
CORE = 0.2  # cells within this share of a box's size from its centre must find it
BOX_WEIGHT = 1.5
KNOWS_STAMPS = 6000  # steps, after which stamps score well above STAMP_LIKE
STAMP_LIKE = 0.4


def targets(scene: Scene) -> Floats:
    """For each cell: kind or -1, share of its mark's loss, box in cells, and what is unsure."""
    rows, columns = np.indices(np.array(scene.ink.shape) // STRIDE) + 0.5
    target = np.zeros((*rows.shape, 7), np.float32)
    target[..., 0] = -1
    target[..., 6] = scene.unsure[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    for kind, *corners in sorted(scene.boxes, key=lambda box: -np.prod(box[3:] - box[1:3])):
        left, top, right, bottom = box = np.array(corners) / STRIDE
        across = (columns - (left + right) / 2) / max(0.8, CORE * (right - left))
        down = (rows - (top + bottom) / 2) / max(0.8, CORE * (bottom - top))
        core = across**2 + down**2 <= 1
        target[core] = kind, 1 / max(1, core.sum()), *box, 0
    return target


def loss(output: Tensor, target: Tensor, knows_stamps: bool) -> Tensor:
    """Quality focal loss, so that a score predicts its box's overlap, plus generalised IoU."""
    output = output.permute(0, 2, 3, 1)
    logits = output[..., : len(KINDS)]
    page, row, column = cells = torch.nonzero(target[..., 0] >= 0, as_tuple=True)
    kind, share, true = target[cells][:, 0].long(), target[cells][:, 1], target[cells][:, 2:6]
    centre = torch.stack([column, row], 1) + 0.5 + output[cells][:, -4:-2]
    half = output[cells][:, -2:].clamp(max=5).exp() / 2
    low, high = centre - half, centre + half
    shared = (high.minimum(true[:, 2:]) - low.maximum(true[:, :2])).clamp(min=0).prod(1)
    union = 4 * half.prod(1) + (true[:, 2:] - true[:, :2]).prod(1) - shared
    hull = (high.maximum(true[:, 2:]) - low.minimum(true[:, :2])).prod(1)
    box_loss = (share * (2 - shared / union - union / hull)).sum() / share.sum()

    quality, weight = torch.zeros_like(logits), torch.ones_like(logits)
    # Ink that may be an unlabelled stamp teaches nothing, until the model can tell that it is none.
    stamp = KINDS.index("stamp")
    unlike = functional.max_pool2d(logits[..., stamp].sigmoid(), 3, 1, 1) < STAMP_LIKE
    weight[..., stamp] = (target[..., 6] != MAYBE_STAMP) | unlike * knows_stamps
    weight[..., KINDS.index("logo")] = target[..., 6] != MAYBE_LOGO
    quality[page, row, column, kind] = (shared / union).detach()
    weight[page, row, column, kind] = (share / share.mean()).sqrt()
    errors = functional.binary_cross_entropy_with_logits(logits, quality, weight, reduction="none")
    return (errors * (logits.sigmoid() - quality) ** 2).sum() / len(share) + BOX_WEIGHT * box_loss


def main() -> None:
    options = loop.arguments("detector", steps=52000)
    model, scenes = Detector(), Scenes(options.data, options.seed)

    def loss_of(rng: Generator, step: int) -> Tensor:
        pages = [scenes.draw(rng) for _ in range(PAGES)]
        for turned in range(rng.binomial(PAGES, 0.02)):
            pages[turned] = pages[turned].turned().turned()
        if rng.random() < 0.03:
            pages = [
                page.turned() if n % 2 else page.turned().turned().turned()
                for n, page in enumerate(pages)
            ]
        output = model(loop.batch([page.ink for page in pages]))
        return loss(
            output,
            torch.from_numpy(np.stack([targets(page) for page in pages])),
            step > KNOWS_STAMPS,
        )

    loop.train(model, loss_of, options)
    export(
        model,
        options.to,
        (1, HEIGHT, WIDTH),
        {2: "height", 3: "width"},
    )
    rng = np.random.default_rng(options.seed)
    quantise(options.to, (loop.batch([scenes.draw(rng).ink]) for _ in range(60)), "out")


if __name__ == "__main__":
    main()

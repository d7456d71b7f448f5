"""Train the detector: python -m training.detector DATA"""

from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.marks import KINDS
from inkdex.methods.learned.inputs import STRIDE, page_chroma, page_ink
from inkdex.pixels import Floats, to_gray
from training import loop, warm_start
from training.export import export, quantise
from training.networks import Detector
from training.pages.scene import LANDSCAPE, MAYBE, PORTRAIT, Scene
from training.pages.scenes import Scenes

PAGES = 6  # in a batch
CORE = 0.2  # cells within this share of a box's size from its centre must find it
BOX_WEIGHT = 2
UNSURE = -1  # in place of a cell's share of its mark's loss


def targets(scene: Scene) -> Floats:
    """For each kind and cell: the share of its mark's loss, and that mark's box in cells."""
    rows, columns = np.indices(np.array(scene.unsure.shape) // STRIDE) + 0.5
    target = np.zeros((len(KINDS), *rows.shape, 5), np.float32)
    unsure = scene.unsure[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    for cells, kind in zip(target, KINDS, strict=True):
        cells[unsure & MAYBE[kind] > 0, 0] = UNSURE
    for kind, *corners in sorted(scene.boxes, key=lambda box: -np.prod(box[3:] - box[1:3])):
        left, top, right, bottom = box = np.array(corners) / STRIDE
        across = (columns - (left + right) / 2) / max(0.8, CORE * (right - left))
        down = (rows - (top + bottom) / 2) / max(0.6, CORE * (bottom - top))
        distance = across**2 + down**2
        core = distance <= max(1, distance.min())
        target[int(kind), core] = 1 / core.sum(), *box
    return target


def overlaps(boxes: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU of (n, 4) corners."""
    low, high = boxes[:, :2], boxes[:, 2:]
    shared = (high.minimum(true[:, 2:]) - low.maximum(true[:, :2])).clamp(min=0).prod(1)
    union = (high - low).clamp(min=0).prod(1) + (true[:, 2:] - true[:, :2]).prod(1) - shared
    hull = (high.maximum(true[:, 2:]) - low.minimum(true[:, :2])).prod(1)
    return shared / union, shared / union - 1 + union / hull


def loss(output: Tensor, target: Tensor) -> Tensor:
    """Quality focal loss, so that a score predicts its box's overlap, plus generalised IoU."""
    output = output.unflatten(1, (len(KINDS), 5)).movedim(2, -1)
    *_, row, column = cells = torch.nonzero(target[..., 0] > 0, as_tuple=True)
    share, true = target[cells][:, 0], target[cells][:, 1:]
    centre = torch.stack([column, row], 1) + 0.5 + output[cells][:, 1:3]
    half = output[cells][:, 3:].clamp(max=5).exp() / 2
    iou, generalised = overlaps(torch.cat([centre - half, centre + half], 1), true)
    box_loss = (share * (1 - generalised)).sum() / share.sum().clamp(min=1)

    logits = output[..., 0]
    quality, weight = torch.zeros_like(logits), (target[..., 0] != UNSURE).float()
    quality[cells] = iou.detach()
    weight[cells] = (share / share.mean()).sqrt()
    errors = functional.binary_cross_entropy_with_logits(logits, quality, weight, reduction="none")
    focal = (errors * (logits.sigmoid() - quality) ** 2).sum() / max(1, len(share))
    return focal + BOX_WEIGHT * box_loss


def draw(scenes: Scenes, rng: Generator, count: int = PAGES) -> tuple[Tensor, Tensor, Tensor]:
    size = LANDSCAPE if rng.random() < 0.18 else PORTRAIT
    pages = [scenes.draw(rng, size) for _ in range(count)]
    if rng.random() < 0.1:
        pages[0] = pages[0].turned().turned()
    if rng.random() < 0.02:
        pages = [page.turned() for page in pages]
    return (
        loop.batch([page_ink(to_gray(page.image)) for page in pages]),
        loop.batch([page_chroma(page.image) for page in pages]),
        torch.from_numpy(np.stack([*map(targets, pages)])),
    )


def main() -> None:
    options = loop.arguments("detector", steps=10000, rate=1.5e-3)
    scenes, rng = Scenes(options.data, options.seed), np.random.default_rng(options.seed)
    model = Detector()
    warm_start.load(model, "detector", draw(scenes, rng, 16)[:2])

    def loss_of(ink: Tensor, chroma: Tensor, target: Tensor) -> Tensor:
        return loss(model(ink, chroma), target)

    loop.train(model, partial(draw, scenes), loss_of, options)
    loop.settle_normalisation(model, (draw(scenes, rng, 10)[:2] for _ in range(30)))
    samples = [draw(scenes, rng, 1)[:2] for _ in range(60)]
    export(model, options.to, samples[0], {2: "height", 3: "width"})
    quantise(options.to, samples, ("fine.0", "colour", "out"))


if __name__ == "__main__":
    main()

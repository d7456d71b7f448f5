"""Train the detector: python -m training.detector DATA"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inkdex.methods.learned.inputs import STRIDE
from inkdex.pixels import Floats, turn
from training import loop
from training.capture import HEIGHT, WIDTH, Scene
from training.export import export, quantise
from training.networks import KINDS, Detector, Oriented
from training.scenes import Scenes

PAGES = 10  # in a batch
CORE = 0.2  # cells within this share of a box's size from its centre must find it
BOX_WEIGHT = 1.5
KNOWS_STAMPS = 6000  # steps, after which stamps score well above STAMP_LIKE
STAMP_LIKE = 0.4
TURN_STEPS = 1200


def targets(scene: Scene) -> Floats:
    """For each cell: kind or -1, share of its mark's loss, box in cells, and stamp certainty."""
    rows, columns = np.indices(np.array(scene.ink.shape) // STRIDE) + 0.5
    target = np.zeros((*rows.shape, 7), np.float32)
    target[..., 0] = -1
    target[..., 6] = scene.unsure[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE] == 0
    for kind, *corners in sorted(scene.boxes, key=lambda box: -np.prod(box[3:] - box[1:3])):
        left, top, right, bottom = box = np.array(corners) / STRIDE
        across = (columns - (left + right) / 2) / max(0.8, CORE * (right - left))
        down = (rows - (top + bottom) / 2) / max(0.8, CORE * (bottom - top))
        core = across**2 + down**2 <= 1
        target[core] = kind, 1 / max(1, core.sum()), *box, 1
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
    weight[..., stamp] = target[..., 6].maximum(unlike * knows_stamps)
    quality[page, row, column, kind] = (shared / union).detach()
    weight[page, row, column, kind] = (share / share.mean()).sqrt()
    errors = functional.binary_cross_entropy_with_logits(logits, quality, weight, reduction="none")
    return (errors * (logits.sigmoid() - quality) ** 2).sum() / len(share) + BOX_WEIGHT * box_loss


def fit_turns(detector: Detector, scenes: Scenes, seed: int) -> Oriented:
    """Learn which way is up from the finished detector's features, which stay as they are."""
    model, rng = Oriented(detector.eval()), np.random.default_rng(seed)
    optimiser = torch.optim.AdamW(model.turns.parameters())
    pace = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=TURN_STEPS)
    for _ in range(TURN_STEPS):
        inks = [scenes.draw(rng, pasting=rng.random() < 0.3).ink for _ in range(6)]
        tops = rng.integers(0, HEIGHT - WIDTH + 1, len(inks))
        turns = rng.integers(4, size=len(inks))
        squares = [
            turn(i[t : t + WIDTH], 90 * q) for i, t, q in zip(inks, tops, turns, strict=True)
        ]
        with torch.no_grad(), loop.half_precision():
            fine = detector.fine(loop.batch(squares) / 255)
        optimiser.zero_grad()
        votes = model.turns(fine.float()).mean((2, 3))
        functional.cross_entropy(votes, torch.from_numpy(turns)).backward()
        optimiser.step()
        pace.step()
    return model


def main() -> None:
    options = loop.arguments("detector", steps=40000)
    model, scenes = Detector(), Scenes(options.data, options.seed)

    def loss_of(rng: Generator, step: int) -> Tensor:
        pages = [scenes.draw(rng) for _ in range(PAGES)]
        for turned in range(rng.binomial(PAGES, 0.1)):
            pages[turned] = pages[turned].turned().turned()
        if rng.random() < 0.18:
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
        fit_turns(model, scenes, options.seed),
        options.to,
        (1, HEIGHT, WIDTH),
        {2: "height", 3: "width"},
    )
    rng = np.random.default_rng(options.seed)
    quantise(
        options.to, (loop.batch([scenes.draw(rng).ink]) for _ in range(60)), ("out", "turns.2")
    )


if __name__ == "__main__":
    main()

"""The training loop of the networks: seeded, resumable, and on any device."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from inkdex.methods.networks import WEIGHTS
from inkdex.pixels import Ink
from training.bank import WORK
from training.muon import Muon

WARM_UP = 100  # steps
COOL_DOWN = 0.5  # share of the steps over which the rate falls to zero
CHECKPOINT_EVERY = 200  # steps
Draw = Callable[[Generator], Sequence[Tensor]]
"""Makes one batch. It runs in the loader processes."""


def arguments(name: str, steps: int, rate: float = 3e-3) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=f"Train the {name}, or resume its training.")
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--rate", type=float, default=rate)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--loaders", type=int, default=1, help="processes that make the batches")
    parser.add_argument("--minutes", type=float, default=np.inf, help="stop then, to resume later")
    parser.add_argument("--checkpoint", type=Path, default=WORK / f"{name}.pt")
    parser.add_argument("--to", type=Path, default=WEIGHTS / f"{name}.onnx")
    options = parser.parse_args()
    options.deadline = time.monotonic() + 60 * options.minutes
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(1)
    return options


def batch(pictures: Sequence[Ink]) -> Tensor:
    """Pictures with or without channels, as (n, channels, height, width)."""
    return torch.from_numpy(np.stack([*map(np.atleast_3d, pictures)])).permute(0, 3, 1, 2).float()


class _Batches(Dataset):
    """A step's batch depends on the seed and the step alone, so a resumed run sees the same."""

    def __init__(self, draw: Draw, seed: int) -> None:
        self._draw, self._seed = draw, seed

    def __getitem__(self, step: int) -> Sequence[Tensor]:
        return self._draw(np.random.default_rng((self._seed, step)))


def train(
    model: nn.Module, draw: Draw, loss_of: Callable[..., Tensor], options: argparse.Namespace
) -> None:
    """Minimise `loss_of(*batch)`, from the checkpoint on, and leave the model on the CPU."""
    device = torch.device(options.device)
    model.to(device, memory_format=torch.channels_last).train()
    kernels = [p for p in model.parameters() if p.ndim == 4 and min(p.shape[:2]) >= 16]
    others = [p for p in model.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = [Muon(kernels), torch.optim.AdamW(others, weight_decay=0.02, fused=True)]
    parts, done = [model, *optimisers], 0
    if options.checkpoint.exists():
        done, *states = torch.load(options.checkpoint, map_location=device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    steps = range(done + 1, options.steps + 1)
    loader = DataLoader(
        _Batches(draw, options.seed), None, sampler=steps, num_workers=options.loaders
    )
    half_precision = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    losses, start = [], time.monotonic()
    for step, tensors in zip(steps, loader, strict=True):
        with torch.autocast(device.type, torch.bfloat16, enabled=half_precision):
            loss = loss_of(*(tensor.to(device) for tensor in tensors))
        model.zero_grad()
        loss.backward()
        pace = min(step / WARM_UP, 1, (1 - step / options.steps) / COOL_DOWN + 0.01)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = options.rate * pace
            optimiser.step()
        losses.append(loss.item())
        out_of_time = time.monotonic() > options.deadline
        if step % CHECKPOINT_EVERY == 0 or step == steps[-1] or out_of_time:
            draft = options.checkpoint.with_suffix(".draft")
            torch.save([step, *(part.state_dict() for part in parts)], draft)
            draft.replace(options.checkpoint)
            seconds = time.monotonic() - start
            print(f"step {step}: loss {np.mean(losses):.3f}, {seconds:.0f} s", flush=True)
            losses.clear()
        if out_of_time:
            raise SystemExit("The time is up. Run the same command to resume.")
    model.cpu()


@torch.no_grad()
def settle_normalisation(model: nn.Module, batches: Iterable[Sequence[Tensor]]) -> None:
    """Average the batch statistics over many batches, as those of the last few are noisy."""
    for layer in model.train().modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            layer.reset_running_stats()
            layer.momentum = None
    for inputs in batches:
        model(*inputs)

"""The training loop of the networks: seeded and resumable."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from inkdex.methods.networks import WEIGHTS
from inkdex.pixels import Ink
from training.bank import WORK

RATE = 3e-3
WARM_UP = 100  # steps
COOL_DOWN = 0.5  # share of the steps over which the rate falls to zero
CHECKPOINT_EVERY = 200  # steps


def arguments(name: str, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=f"Train the {name}, or resume its training.")
    parser.add_argument("data", type=Path, help="the folder that holds tobacco800 and staver")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--checkpoint", type=Path, default=WORK / f"{name}.pt")
    parser.add_argument("--to", type=Path, default=WEIGHTS / f"{name}.onnx")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(1)
    return options


def batch(pictures: list[Ink]) -> Tensor:
    return torch.from_numpy(np.stack(pictures))[..., None].permute(0, 3, 1, 2).float()


def train(
    model: nn.Module, loss_of: Callable[[Generator, int], Tensor], options: argparse.Namespace
) -> None:
    """Minimise `loss_of`, which draws the batch of a step from the generator that it is given."""
    model.to(memory_format=torch.channels_last)
    # Muon takes matrices, so it gets each inner kernel as a flat view of the same memory.
    kernels = [p for p in model.parameters() if p.ndim == 4 and min(p.shape[:2]) >= 16]
    matrices = [p.data.permute(0, 2, 3, 1).view(len(p), -1) for p in kernels]
    others = [p for p in model.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = [
        torch.optim.Muon(matrices, RATE, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, RATE, weight_decay=0.02, fused=True),
    ]
    parts, done = [model, *optimisers], 0
    if options.checkpoint.exists():
        done, *states = torch.load(options.checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    losses, start = [], time.monotonic()
    for step in range(done + 1, options.steps + 1):
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            loss = loss_of(np.random.default_rng((options.seed, step)), step)
        model.zero_grad()
        loss.backward()
        for kernel, matrix in zip(kernels, matrices, strict=True):
            matrix.grad = kernel.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        pace = min(step / WARM_UP, 1, (1 - step / options.steps) / COOL_DOWN + 0.01)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * pace
            optimiser.step()
        losses.append(loss.item())
        if step % CHECKPOINT_EVERY == 0 or step == options.steps:
            draft = options.checkpoint.with_suffix(".draft")
            torch.save([step, *(part.state_dict() for part in parts)], draft)
            draft.rename(options.checkpoint)
            print(
                f"step {step}: loss {np.mean(losses):.3f}, {time.monotonic() - start:.0f} s",
                flush=True,
            )
            losses.clear()

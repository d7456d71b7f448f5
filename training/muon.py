"""The Muon optimiser (Jordan and others, 2024), for convolution kernels.

PyTorch's own takes only matrices and always works in bfloat16, which on a processor without that
type takes longer than the rest of a step.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # coefficients of the quintic iteration
ITERATIONS = 5
UPDATE_SIZE = 0.2  # root mean square of an update, about that of AdamW's


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[Tensor]) -> None:
        super().__init__(kernels, {"lr": 0})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
            velocity.lerp_(kernel.grad, 1 - MOMENTUM)
            update = _orthogonalised(kernel.grad.lerp(velocity, MOMENTUM).flatten(1))
            size = group["lr"] * UPDATE_SIZE * max(update.shape) ** 0.5
            kernel.mul_(1 - group["lr"] * WEIGHT_DECAY).sub_(update.view_as(kernel), alpha=size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T.contiguous()
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix

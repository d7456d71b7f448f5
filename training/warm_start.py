"""Starts a network from the weights of a release, which the repository's history keeps."""

import subprocess
from collections.abc import Sequence

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from training.bank import WORK

RELEASE = "cd7b8c0"
KERNEL_SIZE = 0.1  # root mean square of a kernel, at which the usual rate changes it slowly


def released_layers(network: str) -> dict[str, tuple[Tensor, Tensor]]:
    """The weight and bias of each convolution, by the name of its module."""
    path = f"{RELEASE}:src/inkdex/methods/weights/{network}.onnx"
    graph = onnx.load_from_string(
        subprocess.check_output(["git", "show", path], cwd=WORK.parent)
    ).graph
    values = {tensor.name: torch.tensor(to_array(tensor)) for tensor in graph.initializer}
    layers = {}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            integers, scale = values[node.input[0]], values[node.input[1]]
            values[node.output[0]] = (integers.movedim(0, -1) * scale).movedim(-1, 0)
        elif node.op_type == "Conv":
            layers[_module_name(node.name)] = values[node.input[1]], values[node.input[2]]
    return layers


def _module_name(node: str) -> str:
    """/fine/fine.4/body/body.0/body.0.0/Conv is fine.4.body.0.0."""
    scopes = node.split("/")[1:-1]
    deeper = [*scopes[1:], ""]
    return ".".join(a for a, b in zip(scopes, deeper, strict=True) if not b.startswith(a + "."))


@torch.no_grad()
def load(
    model: nn.Module, layers: dict[str, tuple[Tensor, Tensor]], sample: Sequence[Tensor]
) -> None:
    """Make each convolution and its normalisation compute what the folded layer did.

    A layer may have grown. Its new inputs start unheard, and its new outputs at random.
    """
    hooks = []
    for name, (weight, bias) in layers.items():
        convolution, normalisation, *_ = model.get_submodule(name.removesuffix(".0"))
        outputs, inputs = weight.shape[:2]
        scale = weight.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6) / KERNEL_SIZE
        convolution.weight[:outputs] = 0
        convolution.weight[:outputs, :inputs] = weight / scale[:, None, None, None]

        def unfold(layer: nn.BatchNorm2d, given: tuple[Tensor], scale=scale, bias=bias) -> None:
            variance, mean = torch.var_mean(given[0][:, : len(bias)], (0, 2, 3))
            layer.weight[: len(bias)] = scale * (variance + layer.eps).sqrt()
            layer.bias[: len(bias)] = scale * mean + bias

        hooks.append(normalisation.register_forward_pre_hook(unfold))
    model.train()(*sample)
    for hook in hooks:
        hook.remove()

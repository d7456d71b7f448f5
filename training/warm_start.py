"""Starts a network from earlier weights, which the repository's history keeps."""

import subprocess
from collections.abc import Sequence

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from training.bank import WORK

START = "7f7f629"  # the commit
KERNEL_SIZE = 0.1  # root mean square of a kernel, at which the usual rate changes it slowly


def _stored_layers(model: nn.Module, network: str) -> dict[str, tuple[Tensor, Tensor]]:
    """The weight and bias of each convolution and linear layer, by the name of its module."""
    path = f"{START}:src/inkdex/methods/weights/{network}.onnx"
    graph = onnx.load_from_string(
        subprocess.check_output(["git", "show", path], cwd=WORK.parent)
    ).graph
    values = {tensor.name: torch.tensor(to_array(tensor)) for tensor in graph.initializer}
    # The export drops a linear layer's name, so it is known by its size.
    linear = {m.weight.numel(): n for n, m in model.named_modules() if isinstance(m, nn.Linear)}
    layers = {}
    for node in graph.node:
        settings = {setting.name: setting.i for setting in node.attribute}
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            (integers, scale), axis = map(values.get, node.input[:2]), settings.get("axis", 0)
            values[node.output[0]] = (integers.movedim(axis, -1) * scale).movedim(-1, axis)
        elif node.op_type in ("Conv", "Gemm"):
            weight, bias = map(values.get, node.input[1:])
            if node.op_type == "Conv":
                layers[_module_name(node.name)] = weight, bias
            else:
                layers[linear[weight.numel()]] = weight if settings["transB"] else weight.T, bias
    return layers


def _module_name(node: str) -> str:
    """/fine/fine.4/body/body.0/body.0.0/Conv is fine.4.body.0.0."""
    scopes = node.split("/")[1:-1]
    deeper = [*scopes[1:], ""]
    return ".".join(a for a, b in zip(scopes, deeper, strict=True) if not b.startswith(a + "."))


@torch.no_grad()
def load(model: nn.Module, network: str, sample: Sequence[Tensor]) -> None:
    """Make each layer and its normalisation compute what the folded layer did."""
    hooks = []
    for name, (weight, bias) in _stored_layers(model, network).items():
        layer = model.get_submodule(name)
        if layer.bias is not None:
            layer.weight.copy_(weight)
            layer.bias.copy_(bias)
            continue
        scale = weight.flatten(1).square().mean(1).sqrt().clamp(min=1e-6) / KERNEL_SIZE
        layer.weight.copy_((weight.movedim(0, -1) / scale).movedim(-1, 0))

        def unfold(norm: nn.Module, given: tuple[Tensor], scale=scale, bias=bias) -> None:
            variance, mean = torch.var_mean(given[0].transpose(0, 1).flatten(1), 1)
            norm.weight.copy_(scale * (variance + norm.eps).sqrt())
            norm.bias.copy_(scale * mean + bias)

        normalisation = model.get_submodule(name.removesuffix(".0"))[1]
        hooks.append(normalisation.register_forward_pre_hook(unfold))
    model.train()(*sample)
    for hook in hooks:
        hook.remove()

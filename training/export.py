"""Writes a trained network as an ONNX file."""

import inspect
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

WEIGHTED = ("Conv", "Gemm", "MatMul")


def export(model: nn.Module, to: Path, sample: Sequence[Tensor], free_axes: dict[int, str]) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    names = list(inspect.signature(model.forward).parameters)
    axes = {name: {axis: f"{name}_{word}" for axis, word in free_axes.items()} for name in names}
    # The tracing exporter, because the newer one writes source paths into the file.
    torch.onnx.export(
        model.eval(),
        tuple(sample),
        to,
        input_names=names,
        dynamic_axes=axes,
        dynamo=False,
    )


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, names: list[str], samples: Iterable[Sequence[Tensor]]) -> None:
        self._feeds = (
            {name: tensor.contiguous().numpy() for name, tensor in zip(names, sample, strict=True)}
            for sample in samples
        )

    def get_next(self) -> dict | None:
        return next(self._feeds, None)


def quantise(file: Path, samples: Iterable[Sequence[Tensor]], in_floats: Sequence[str]) -> None:
    """Make a network faster with 8-bit integers, scaled to fit `samples`.

    `in_floats` names the modules to leave: a first layer is quicker in floats, and a last would
    coarsen the output. Weights keep to 7 bits, as processors without VNNI overflow on 8.
    """
    with TemporaryDirectory() as scratch:
        quantization.quant_pre_process(
            file, plain := Path(scratch, "plain.onnx"), skip_symbolic_shape=True
        )
        graph = onnx.load(plain).graph
        layers = [node.name for node in graph.node if node.op_type in WEIGHTED]
        quantization.quantize_static(
            plain,
            file,
            _Samples([given.name for given in graph.input], samples),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            op_types_to_quantize=[*WEIGHTED, "Add", "Concat", "Relu", "Resize"],
            nodes_to_exclude=[name for name in layers if {*in_floats} & {*name.split("/")}],
        )

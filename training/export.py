"""Writes a trained network as an ONNX file."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

WEIGHTED = ("Conv", "Gemm", "MatMul")


def export(model: nn.Module, to: Path, size: tuple[int, ...], free_axes: dict[int, str]) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    # The tracing exporter, because the newer one writes source paths into the file.
    torch.onnx.export(
        model.eval(),
        (torch.zeros(1, *size),),
        to,
        input_names=["ink"],
        output_names=["out"],
        dynamic_axes={"ink": free_axes},
        dynamo=False,
    )


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[Tensor]) -> None:
        self._feeds = ({"ink": batch.contiguous().numpy()} for batch in batches)

    def get_next(self) -> dict | None:
        return next(self._feeds, None)


def quantise(file: Path, batches: Iterable[Tensor], last_layer: str) -> None:
    """Make a network three times as fast with 8-bit integers, scaled to fit `batches`.

    The first layer is quicker in floats, and the last would coarsen the output. Weights
    keep to 7 bits, as processors without VNNI overflow on 8.
    """
    with TemporaryDirectory() as scratch:
        quantization.quant_pre_process(
            file, plain := Path(scratch, "plain.onnx"), skip_symbolic_shape=True
        )
        layers = [node.name for node in onnx.load(plain).graph.node if node.op_type in WEIGHTED]
        ends = [name for name in layers if f"/{last_layer}/" in name]
        quantization.quantize_static(
            plain,
            file,
            _Samples(batches),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            op_types_to_quantize=[*WEIGHTED, "Add", "Relu", "Resize"],
            nodes_to_exclude=[layers[0], *ends],
        )

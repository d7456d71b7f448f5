"""Runs the shipped networks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from inkdex.errors import InkdexError
from inkdex.pixels import Floats, Pixels

WEIGHTS = Path(__file__).parent / "weights"
Device = Literal["cpu", "cuda"]
PROVIDERS: dict[Device, str] = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_device: ContextVar[Device] = ContextVar("device", default="cpu")


def run(network: str, *inputs: Pixels | Floats) -> Floats:
    """The output of a network that has one."""
    return outputs(network, *inputs)[0]


def outputs(network: str, *inputs: Pixels | Floats) -> list[Floats]:
    """Feed a network its inputs in order. Pictures are (n, channels, height, width)."""
    session = _session(network, _device.get())
    feeds = {
        slot.name: np.ascontiguousarray(given, np.float32)
        for slot, given in zip(session.get_inputs(), inputs, strict=True)
    }
    return list(session.run(None, feeds))


@contextmanager
def running_on(device: Device) -> Iterator[None]:
    before = _device.set(device)
    try:
        yield
    finally:
        _device.reset(before)


@cache
def _session(network: str, device: Device) -> Any:
    import onnxruntime

    if PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise InkdexError(
            f"ONNX Runtime has no {device} provider here. Replace the package onnxruntime by"
            " onnxruntime-gpu, or leave out --device."
        )
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the networks are too small to gain from more
    session = onnxruntime.InferenceSession(
        WEIGHTS / f"{network}.onnx", options, [PROVIDERS[device]]
    )
    if session.get_providers()[0] != PROVIDERS[device]:  # it falls back to the CPU unasked
        raise InkdexError(f"ONNX Runtime cannot start {device}. Check the driver, CUDA and cuDNN.")
    return session

"""Runs the shipped networks."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from inkdex.pixels import Floats, Ink

WEIGHTS = Path(__file__).parent / "weights"


def run(network: str, pictures: Ink) -> Floats:
    """Feed (n, channels, height, width) ink to a network."""
    return np.asarray(_session(network).run(None, {"ink": pictures.astype(np.float32)})[0])


@cache
def _session(network: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("INKDEX_THREADS", "0"))
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(
        WEIGHTS / f"{network}.onnx", options, ["CPUExecutionProvider"]
    )

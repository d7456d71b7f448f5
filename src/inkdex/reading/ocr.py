"""Runs PaddleOCR's networks, which the `rapidocr` package carries.

They are run directly. RapidOCR's own pipeline detects and reads every line of a page, and pads
each to 320 pixels, which takes many times as long as the few lines that name a sender.
"""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np

from inkdex.pixels import Floats, Gray, resize

RECOGNISER, DETECTOR = "PP-OCRv6_rec_small", "PP-OCRv6_det_small"
TILE = 32  # pixels; the detector takes multiples of it
HEIGHT = 48  # pixels, fixed by the recogniser
CHARACTER_WIDTH = 13  # pixels; time grows with width, and narrower print loses doubled letters
WIDEST = 2400  # pixels, or about 170 characters


@dataclass(frozen=True)
class Transcript:
    text: str
    confidence: float = 1
    """The mean over its characters, from 0 to 1."""


def read_line(strip: Gray, length: int) -> Transcript:
    """Read a picture of one line of about `length` characters."""
    natural = HEIGHT * strip.shape[1] / len(strip)
    width = np.clip(CHARACTER_WIDTH * (length + 3), 0.4 * natural, natural)
    line = resize(strip, int(np.clip(width, 16, WIDEST)), HEIGHT).astype(np.float32)
    line = (line - line.min()) * (2 / max(1.0, float(np.ptp(line)))) - 1
    frames = _session(RECOGNISER).run(None, {"x": np.tile(line, (1, 3, 1, 1))})[0][0]
    best = frames.argmax(axis=1)
    kept = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))  # greedy CTC decoding
    confidence = float(frames[kept, best[kept]].sum()) / max(1, len(kept))
    return Transcript("".join(_alphabet()[n] for n in best[kept]), confidence)


def text_map(picture: Gray) -> Floats:
    """How likely each pixel is to lie in the core of a line, by the DB text detector."""
    padded = np.pad(picture, [(0, -side % TILE) for side in picture.shape], mode="edge")
    scaled = np.tile(padded.astype(np.float32) / 127.5 - 1, (1, 3, 1, 1))
    found = _session(DETECTOR).run(None, {"x": scaled})[0][0, 0]
    return np.asarray(found[: len(picture), : picture.shape[1]])


@cache
def _alphabet() -> list[str]:
    characters = _session(RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.splitlines(), " "]


@cache
def _session(model: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # files are read side by side instead
    file = distribution("rapidocr").locate_file(f"rapidocr/models/{model}.onnx")
    return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])

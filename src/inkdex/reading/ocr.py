"""Reads print from pixels, with the `ocr` extra."""

import os
from functools import cache
from importlib.util import find_spec
from typing import Any

import cv2

from inkdex.marks import Box, Size, size_of
from inkdex.pixels import Gray, shrink
from inkdex.reading.page import Text

WIDTH = 1100  # pixels across the page; a letterhead is large print
LEGIBLE = 0.7  # least confidence of a line


def ocr_installed() -> bool:
    return find_spec("rapidocr") is not None


def read_print(strip: Gray, frame: Size) -> list[Text]:
    """The lines of print in a picture, boxed in a frame of another size."""
    small = shrink(strip, WIDTH)
    found = _engine()(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR), use_cls=False)
    return [
        Text(
            words,
            Box.between((*corners.min(axis=0), *corners.max(axis=0))).reframed(
                size_of(small), frame
            ),
        )
        for words, corners in (zip(found.txts, found.boxes, strict=True) if found.txts else ())
    ]


@cache
def _engine() -> Any:
    """RapidOCR with the models that its wheel carries, so nothing is downloaded."""
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": LEGIBLE,
            "Det.limit_type": "max",  # or it would enlarge a low strip severalfold
            "EngineConfig.onnxruntime.intra_op_num_threads": int(
                os.environ.get("INKDEX_THREADS", "-1")
            ),
        }
    )

"""From a page to the records that are stored of it. This runs in workers."""

import io
from dataclasses import replace
from functools import reduce

import cv2
import numpy as np
from PIL import Image

from inkdex.errors import InkdexError
from inkdex.marks import size_of
from inkdex.methods import load_method, networks
from inkdex.methods.spotting.points import FEWEST_POINTS
from inkdex.pixels import Floats, Pixels, from_png, shrink, to_gray, to_png, turn
from inkdex.reading.page import Page, Source
from inkdex.store.layers import Pictures
from inkdex.store.records import MarkRecord, PageRecord

COLOUR_SIDE = 288  # pixels at most, as for the picture that is described
MIN_CHROMA = 32  # of 255, between a pixel's channels; a smaller spread looks gray
MIN_COLOURED_SHARE = 0.005  # of a mark's box, so that specks do not count


def describe_for_layer(
    method_name: str, versions: tuple[str, str], device: networks.Device, source: Source, page: Page
) -> PageRecord:
    """A cluster's worker may have another inkdex, whose marks and vectors would not compare."""
    method = load_method(method_name)
    if (own := (method.version, method.detector_version)) != versions:
        raise InkdexError(
            f"A worker has {' with '.join(own)}, not {' with '.join(versions)}."
            " Install one inkdex on them all."
        )
    with networks.running_on(device):
        return describe_page(method_name, source, page)


def describe_page(method_name: str, _: Source | None, page: Page) -> PageRecord:
    marks = describe_marks(method_name, page)
    return PageRecord(page.number, page.size, marks, keypoints_of(method_name, page))


def describe_marks(method_name: str, page: Page) -> list[MarkRecord]:
    method = load_method(method_name)
    candidates = method.candidates(page.image)
    return [
        MarkRecord(
            replace(found.mark, box=found.mark.box.reframed(size_of(page.image), page.size)),
            to_png(found.picture),
            vectors,
            _colour_jpeg(found.mark.box.cut(page.image), found.turn),
        )
        for found, vectors in zip(candidates, method.describe_found(candidates), strict=True)
    ]


def _colour_jpeg(crop: Pixels, degrees: int) -> bytes | None:
    """None for a crop without colour, which the described picture shows as well."""
    if crop.ndim == 2 or not crop.size:
        return None
    small = shrink(crop, COLOUR_SIDE)
    channels = cv2.split(small)
    chroma = reduce(cv2.max, channels) - reduce(cv2.min, channels)
    if np.mean(chroma >= MIN_CHROMA) < MIN_COLOURED_SHARE:
        return None
    Image.fromarray(turn(small, degrees)).save(jpeg := io.BytesIO(), "JPEG", optimize=True)
    return jpeg.getvalue()


def describe_pictures(method_name: str, pictures: Pictures) -> dict[int, Floats]:
    method = load_method(method_name)
    return {mark: method.describe(from_png(png), kind) for mark, kind, png in pictures}


def keypoints_of(method_name: str, page: Page) -> bytes | None:
    points = load_method(method_name).extract(to_gray(page.image))
    return points.to_bytes() if points is not None and len(points) >= FEWEST_POINTS else None

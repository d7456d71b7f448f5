"""From a page to the records that are stored of it. This runs in workers."""

from dataclasses import replace

from inkdex.errors import InkdexError
from inkdex.marks import size_of
from inkdex.methods import load_describer, load_method, networks
from inkdex.methods.spotting.points import FEWEST_POINTS
from inkdex.pixels import Floats, from_png, to_gray, to_png
from inkdex.reading.page import Page, Source
from inkdex.store.layers import Pictures
from inkdex.store.records import MarkRecord, PageRecord


def describe_for_layer(
    method_name: str, versions: tuple[str, str], device: networks.Device, source: Source, page: Page
) -> PageRecord:
    """A cluster's worker may have another inkdex, whose vectors would not compare."""
    method = load_method(method_name)
    if (own := (method.version, getattr(method, "detector_version", "1"))) != versions:
        raise InkdexError(f"A worker has {own}, not {versions}. Install one inkdex on them all.")
    with networks.running_on(device):
        return describe_page(method_name, source, page)


def describe_page(method_name: str, _: Source | None, page: Page) -> PageRecord:
    marks = describe_marks(method_name, page) if load_method(method_name).describer else []
    return PageRecord(page.number, page.size, marks, keypoints_of(method_name, page))


def describe_marks(method_name: str, page: Page) -> list[MarkRecord]:
    describer, records = load_describer(method_name), []
    for found in describer.candidates(page.image):
        mark = replace(found.mark, box=found.mark.box.reframed(size_of(page.image), page.size))
        records.append(
            MarkRecord(mark, to_png(found.picture), describer.describe(found.picture, mark.kind))
        )
    return records


def describe_pictures(method_name: str, pictures: Pictures) -> dict[int, Floats]:
    describer = load_describer(method_name)
    return {mark: describer.describe(from_png(png), kind) for mark, kind, png in pictures}


def keypoints_of(method_name: str, page: Page) -> bytes | None:
    spotter = load_method(method_name).spotter
    points = spotter.extract(to_gray(page.image)) if spotter else None
    return points.to_bytes() if points is not None and len(points) >= FEWEST_POINTS else None

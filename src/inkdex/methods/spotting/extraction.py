"""The keypoints of a page, and of a crop to look for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkdex.marks import Box, size_of
from inkdex.methods.published.binary import Components, binarise
from inkdex.methods.spotting.points import Points, joined, sift_points
from inkdex.methods.spotting.text import non_text
from inkdex.pixels import Gray, Ink, Pixels, fit, quantile, resize, rim, shrink, to_gray

SCAN_SIDE = 1600  # pixels on the long side, at most
PHOTO_SIDE = (700, 1200)  # pixels on the long side, least and most
MOST_ENLARGED = 3  # times; a thumbnail has no more to show
MOST_ON_SCAN, MOST_ON_PHOTO, MOST_IN_CROP = 1200, 2500, 250  # keypoints
CROP_SIDE = (140, 220)  # pixels on the long side, least and most
SCAN_CONTRAST, PHOTO_CONTRAST = 0.04, 0.025  # SIFT's default loses logos on cloth and in shade
CELL = 48  # pixels of the parts of a page that share its keypoints
SURROUND = 8  # pixels around the ink in which keypoints count
CONTEXT = 24  # pixels of the page around those, which their descriptors see
PAPER_FORMATS = (11 / 8.5, 2**0.5, 13 / 8.5, 14 / 8.5)  # Letter, ISO, Folio and Legal; no camera's
SMALLEST_SCAN = 1000  # pixels on the long side of a page
MID_TONES = 0.08  # share of an image in broad areas that are not paper, from which it is a photo


def is_scene(page: Pixels) -> bool:
    """Whether a picture is a photograph of the world, and no cover, newsletter or shaded form."""
    shape = max(page.shape[:2]) / min(page.shape[:2])
    is_paper = any(abs(shape / usual - 1) < 0.015 for usual in PAPER_FORMATS)
    most_plain = 0.5 if is_paper else 0.75 if max(page.shape) > SMALLEST_SCAN else 1
    return is_photo(page) and plain_share(page) <= most_plain


def plain_share(picture: Pixels) -> float:
    """The share of a picture that is light like paper, or of one even tone."""
    small, near = to_gray(fit(picture, 256)), np.ones((3, 3), np.uint8)
    lightest = cv2.dilate(small, near)
    even = lightest - cv2.erode(small, near) <= 1
    return float(np.mean(even | (lightest > 0.85 * max(quantile(small, 0.95), 128))))


def is_photo(page: Pixels) -> bool:
    """Whether much of a page is neither paper nor ink, as a scan of print nearly all is."""
    step = max(1, max(page.shape) // 160)
    sample = to_gray(np.ascontiguousarray(page[::step, ::step]))
    # The lightest gray nearby, so that a shadow on a photographed letter is still paper.
    paper = np.maximum(
        cv2.dilate(sample, np.ones((31, 31), np.uint8)), 0.6 * quantile(sample, 0.95)
    )
    toned = ((sample > 4) & (sample < 0.8 * paper)).view(np.uint8)
    broad = cv2.erode(toned, np.ones((2, 2), np.uint8))
    down, across = (side // 4 for side in broad.shape)
    middle = broad[down : len(broad) - down, across : broad.shape[1] - across]
    # A letter on a desk has its tones all round it, and none in the middle.
    return bool(broad.mean() > MID_TONES and middle.mean() > MID_TONES / 4)


@dataclass(frozen=True)
class Extractor:
    remove_text: Callable[[Ink], Ink] | None = non_text
    find: Callable[[Gray, Ink | None, float], Points] = sift_points

    detail: float = 1
    """Factor on a crop's size and on the number of its keypoints."""

    def of_page(self, page: Gray) -> Points:
        if is_photo(page):
            return self._of_toned_page(page)
        small = shrink(page, SCAN_SIDE)
        if self.remove_text is None:
            return self.find(small, None, SCAN_CONTRAST)
        mask = _surroundings(self.remove_text(binarise(small)))
        parts = []
        for box in _windows(mask):
            window = box.grown(CONTEXT, CONTEXT) & Box(0, 0, *size_of(small))
            found = self.find(window.cut(small), window.cut(mask), SCAN_CONTRAST)
            parts.append(
                replace(found, places=found.places + complex(window.x, window.y)).within(box)
            )
        return _spread(joined(size_of(small), parts), MOST_ON_SCAN)

    def of_photo(self, photo: Gray) -> Points:
        """With no text removal."""
        return self.find(_photo_sized(photo), None, PHOTO_CONTRAST)[:MOST_ON_PHOTO]

    def _of_toned_page(self, page: Gray) -> Points:
        """Light marks are not ink, so here everything counts but the surroundings of print."""
        if self.remove_text is None:
            return self.of_photo(page)
        ink = binarise(sized := _photo_sized(page))
        mask = _surroundings(self.remove_text(ink)) | (1 - _surroundings(ink))
        return self.find(sized, mask, PHOTO_CONTRAST)[:MOST_ON_PHOTO]

    def of_crop(self, crop: Gray, squeeze: tuple[float, float] = (1, 1)) -> Points:
        """`squeeze` narrows the crop first, as a slanted view would."""
        sized = fit(crop, np.clip(max(crop.shape), CROP_SIDE[0], CROP_SIDE[1] * self.detail))
        width, height = (
            max(1, round(side * share)) for side, share in zip(size_of(sized), squeeze, strict=True)
        )
        view = np.pad(resize(sized, width, height), SURROUND, constant_values=_background(sized))
        found = self.find(view, None, PHOTO_CONTRAST)[: int(MOST_IN_CROP * self.detail)]
        return replace(found, frame=(width, height), places=found.places - SURROUND * (1 + 1j))


def _photo_sized(photo: Gray) -> Gray:
    return fit(photo, min(np.clip(max(photo.shape), *PHOTO_SIDE), MOST_ENLARGED * max(photo.shape)))


def _surroundings(ink: Ink) -> Ink:
    return cv2.dilate(ink, np.ones((2 * SURROUND + 1,) * 2, np.uint8))


def _spread(points: Points, most: int) -> Points:
    """Take the strongest of each cell in turn, so that noise cannot displace a logo."""
    cells = np.unique(
        points.places.real // CELL + 1j * (points.places.imag // CELL), return_inverse=True
    )[1]
    order = np.argsort(cells, kind="stable")
    turns = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return points[order[np.argsort(turns, kind="stable")[:most]]]


def _background(crop: Gray) -> float:
    """The background that a crop probably lay on: white if it is ink on paper."""
    return float(np.median(rim(crop)) if is_photo(crop) else np.quantile(rim(crop), 0.9))


def _windows(mask: Ink) -> list[Box]:
    """Boxes that cover a mask and do not overlap. SIFT's cost follows their area."""
    while True:
        parts = Components.of(mask)
        boxes = [parts.box(n) for n in range(len(parts.areas))]
        if sum(box.area for box in boxes) == parts.areas.sum():
            return boxes
        mask = mask.copy()
        for box in boxes:
            box.cut(mask)[:] = 1

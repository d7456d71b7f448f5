"""Pictures of results: boxes on a page, and contact sheets."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inkdex.marks import Box, Mark, Size, size_of
from inkdex.matching.evidence import Evidence
from inkdex.methods.comparison import ALTERED, Comparison
from inkdex.methods.spotting.geometry import Spot
from inkdex.pixels import Pixels, fit
from inkdex.reading.documents import ImageLike, read_page

KIND_COLOURS = {"logo": "#d1352b", "signature": "#1f66d0", "stamp": "#12873f"}
MATCH, NEUTRAL, TEXT, GROUND = "#12873f", "#b6bac2", "#22252b", "#f3f4f6"
TILE = (200, 124)  # pixels
GAP, CAPTION, HEADING = 14, 38, 36  # pixels
PANEL = 360  # pixels
COLUMNS = 6
LONGEST_LABEL = 100  # characters
MOST_TILES = 60  # in a section


@dataclass(frozen=True, eq=False)
class Tile:
    picture: Pixels
    caption: str
    detail: str = ""
    colour: str = NEUTRAL


@dataclass(frozen=True)
class Section:
    title: str
    tiles: Sequence[Tile]


def draw_marks(
    image: ImageLike,
    marks: Iterable[Mark | Evidence],
    page: int = 1,
    passwords: Sequence[str] = (),
) -> Image.Image:
    """A page with its marks boxed and labelled. Invisible certificates are listed at its top."""
    canvas = Image.fromarray(read_page(image, page, passwords, draft=False).image).convert("RGB")
    pen, unit = ImageDraw.Draw(canvas), max(2, max(canvas.size) // 500)
    font, lines = ImageFont.load_default(7 * unit), itertools.count(0, 9 * unit)
    for mark in marks:
        colour, label = KIND_COLOURS[mark.kind], f" {_label(mark)} "
        if mark.box:
            box = mark.box.grown(unit, unit)
            pen.rectangle(box.corners, outline=colour, width=unit)
        x, y = (box.x, max(0, box.y - 8 * unit)) if mark.box else (0, next(lines))
        pen.rectangle((x, y, x + pen.textlength(label, font), y + 8 * unit), colour)
        pen.text((x, y), label, "white", font)
    return canvas


def _label(mark: Mark | Evidence) -> str:
    if isinstance(mark, Evidence) and mark.how == "certificate":
        return " ".join(["certificate:", *(mark.signer or "no name").split()])[:LONGEST_LABEL]
    return f"{mark.kind} {mark.score:.2f}" if mark.score is not None else mark.kind


def draw_spots(page: Pixels, frame: Size, spots: Sequence[Spot]) -> Pixels:
    """The part of a page that holds the instances, with their outlines and matched keypoints."""
    whole = reduce(or_, (spot.box for spot in spots))
    shown = whole.grown(whole.w / 8, whole.h / 8) & Box(0, 0, *frame)
    canvas = Image.fromarray(fit(shown.reframed(frame, size_of(page)).cut(page), PANEL)).convert(
        "RGB"
    )
    pen, origin, scale = ImageDraw.Draw(canvas), complex(shown.x, shown.y), canvas.width / shown.w
    for spot in spots:
        pen.polygon(
            [(z.real, z.imag) for z in (spot.outline - origin) * scale], outline=MATCH, width=4
        )
        for z in (spot.places - origin) * scale:
            pen.circle((z.real, z.imag), 4, "#ffaa00")
    return np.asarray(canvas)


def draw_differences(comparison: Comparison, outlined: bool) -> Image.Image:
    """The example, the copy, and both overlaid with the changed places ringed if `outlined`."""
    example, copy = (255 - fit(ink, PANEL) for ink in (comparison.example, comparison.copy))
    overlay = np.dstack([copy, np.minimum(example, copy), example])
    if outlined:
        changed = cv2.resize(comparison.changes, size_of(copy)) >= 0.8 * ALTERED
        rings = cv2.findContours(
            cv2.dilate(changed.view(np.uint8), np.ones((15, 15), np.uint8)),
            cv2.RETR_EXTERNAL,
            cv2.CHAIN_APPROX_SIMPLE,
        )[0]
        cv2.drawContours(overlay, rings, -1, (255, 170, 0), 3, cv2.LINE_AA)
    panels = {"Enrolled": example, "On the page": copy, "Red: missing. Blue: added.": overlay}
    sheet = Image.new("RGB", (GAP + 3 * (PANEL + GAP), len(copy) + HEADING + 2 * GAP), GROUND)
    for place, (title, panel) in enumerate(panels.items()):
        x = GAP + place * (PANEL + GAP)
        _write(ImageDraw.Draw(sheet), (x, GAP), title, 18, PANEL)
        sheet.paste(Image.fromarray(panel), (x, GAP + HEADING))
    return sheet


def contact_sheet(sections: Sequence[Section]) -> Image.Image:
    step_x, step_y = TILE[0] + GAP, TILE[1] + CAPTION + GAP
    shown = [section.tiles[:MOST_TILES] for section in sections]
    heights = [HEADING + -(-len(tiles) // COLUMNS) * step_y for tiles in shown]
    sheet = Image.new("RGB", (GAP + COLUMNS * step_x, GAP + sum(heights)), GROUND)
    pen, top = ImageDraw.Draw(sheet), GAP
    for section, tiles, height in zip(sections, shown, heights, strict=True):
        title = section.title + f" (first {MOST_TILES} shown)" * (len(section.tiles) > MOST_TILES)
        _write(pen, (GAP, top), title, 20, sheet.width - 2 * GAP)
        for place, tile in enumerate(tiles):
            x, y = GAP + place % COLUMNS * step_x, top + HEADING + place // COLUMNS * step_y
            pen.rounded_rectangle((x, y, x + TILE[0], y + TILE[1]), 6, "white", tile.colour, 2)
            picture = ImageOps.contain(Image.fromarray(tile.picture), (TILE[0] - 16, TILE[1] - 16))
            sheet.paste(
                picture, (x + (TILE[0] - picture.width) // 2, y + (TILE[1] - picture.height) // 2)
            )
            _write(pen, (x + 2, y + TILE[1] + 4), tile.caption, 14, TILE[0])
            _write(pen, (x + 2, y + TILE[1] + 22), tile.detail, 12, TILE[0])
        top += height
    return sheet


def _write(
    pen: ImageDraw.ImageDraw, corner: tuple[int, int], words: str, size: int, room: int
) -> None:
    """One line, shortened in the middle to fit."""
    font = ImageFont.load_default(size)
    line = words = "".join(letter if letter.isprintable() else "?" for letter in words)
    keep = min(len(words) // 2, room // 6)
    while pen.textlength(line, font) > room and keep > 1:
        keep -= 1
        line = f"{words[:keep]}...{words[-keep:]}"
    pen.text(corner, line, TEXT, font)

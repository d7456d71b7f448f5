"""The real pages that marks are pasted on."""

import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkdex.marks import KINDS, Box, size_of
from inkdex.pixels import Ink, fit, to_gray
from training.labelled import LabelledPage
from training.pages.scene import MAYBE, MAYBE_ANY, Scene

STORED_SIDE = 1000  # pixels; a little above the usual zoom
MOST_PAGES = 8  # of one PDF, so that long ones do not dominate
MOSTLY_UNSURE = 0.4  # share of a page from which it is a scan, and teaches nothing
RULE_SEGMENTS = 6  # most segments of a path that is a mere rule or box
LARGE_TYPE = 11  # pixels of height from which type in a head or foot may be a word mark
HANDWRITING = re.compile("script|hand|sign|brush|cursive|mistral", re.IGNORECASE)


def labelled_scene(page: LabelledPage) -> Scene:
    full = page.pixels()
    scene = Scene.unmarked(fit(full, STORED_SIDE))
    if not page.stamps_labelled:
        scene.unsure = MAYBE["stamp"] * _outside_prose(255 - to_gray(scene.image))
    for label in page.labels:
        box = Box(*label.box).reframed(size_of(full), size_of(scene.image))
        if label.kind in KINDS:
            scene.boxes.append(np.array([KINDS.index(label.kind), *box.corners], float))
        box.cut(scene.unsure)[:] = 0 if label.kind in KINDS else MAYBE["signature"]
    return scene


def _outside_prose(ink: Ink) -> Ink:
    """Where a stamp could lie unlabelled: on any ink but long lines of print."""
    lines = cv2.morphologyEx(
        (ink > 60).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 19), np.uint8)
    )
    prose = cv2.morphologyEx(lines, cv2.MORPH_OPEN, np.ones((3, 261), np.uint8))
    prose = cv2.dilate(prose, np.ones((25, 25), np.uint8))
    return cv2.dilate(lines & (1 - prose), np.ones((15, 15), np.uint8))


def pdf_scenes(file: Path) -> Iterator[Scene]:
    """Born-digital pages. Their type and rules are background; nobody boxed their pictures."""
    pdf = pdfium.PdfDocument(file)
    for page in (pdf[number] for number in range(min(len(pdf), MOST_PAGES))):
        bitmap = page.render(1.6 * STORED_SIDE / max(page.get_size()), draw_annots=False)
        scene = Scene.unmarked(fit(np.array(bitmap.to_pil().convert("RGB")), STORED_SIDE))
        to_pixels = pdfium.PdfPosConv(page, (0, 0, *size_of(scene.image), 0)).to_bitmap
        for piece in page.get_objects(max_depth=1):
            edges = piece.get_bounds()
            corners = np.sort([to_pixels(*edges[:2]), to_pixels(*edges[2:])], axis=0)
            box = Box.between(corners.ravel())
            doubts = _doubts(piece, box, len(scene.image))
            box.grown(10, 10).cut(scene.unsure)[:] |= doubts
            if doubts == MAYBE_ANY:  # the name beside an emblem may belong to it
                box.grown(100, 10).cut(scene.unsure)[:] |= MAYBE["logo"]
        if np.mean(scene.unsure == MAYBE_ANY) < MOSTLY_UNSURE:
            yield scene


def _doubts(piece: pdfium.PdfObject, box: Box, page_height: int) -> int:
    if piece.type == raw.FPDF_PAGEOBJ_TEXT:
        if HANDWRITING.search(piece.get_font().get_base_name()):
            return MAYBE_ANY
        return MAYBE["logo"] * (box.h >= LARGE_TYPE and not 0.12 < box.y / page_height < 0.9)
    plain = (
        piece.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(piece) <= RULE_SEGMENTS
    )
    return 0 if plain or min(box.w, box.h) < 3 else MAYBE_ANY

"""Fingerprints of the pictures and drawings on a PDF's page, which need no rendering."""

import ctypes
import hashlib
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

RECTANGLE_SEGMENTS = 5  # a move and four sides


def fingerprints(page: pdfium.PdfPage) -> frozenset[str]:
    """One for each picture, shading and path. Text, rules and rectangles are left out."""
    found = set(_describe_children(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject))
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        found.update(
            _describe_children(annotation, raw.FPDFAnnot_GetObjectCount, raw.FPDFAnnot_GetObject)
        )
        raw.FPDFPage_CloseAnnot(annotation)
    return frozenset(found)


def rectangles(page: pdfium.PdfPage) -> Iterator[tuple[float, ...]]:
    """The bounds of each annotation, and of each outermost object that holds artwork."""
    for child in page.get_objects(max_depth=1):
        if any(_describe_children(child.raw, lambda _: 1, lambda one, _: one)):
            yield child.get_bounds()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, edges = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, edges)
        raw.FPDFPage_CloseAnnot(annotation)
        yield edges.left, edges.bottom, edges.right, edges.top


def _describe_children(parent: Any, count: Any, child_at: Any) -> Iterator[str]:
    for index in range(count(parent)):
        child = child_at(parent, index)
        match raw.FPDFPageObj_GetType(child):
            case raw.FPDF_PAGEOBJ_FORM:
                yield from _describe_children(
                    child, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
                )
            case raw.FPDF_PAGEOBJ_IMAGE:
                yield f"picture {_hash_of_picture(child)}"
            case raw.FPDF_PAGEOBJ_SHADING:
                yield f"shading {_extent(child)}"
            case raw.FPDF_PAGEOBJ_PATH if _is_drawing(child):
                yield f"path {raw.FPDFPath_CountSegments(child)} {_extent(child)}"


def _hash_of_picture(picture: Any) -> str:
    stream = ctypes.create_string_buffer(raw.FPDFImageObj_GetImageDataRaw(picture, None, 0))
    raw.FPDFImageObj_GetImageDataRaw(picture, stream, len(stream))
    return hashlib.sha256(stream).hexdigest()[:16]


def _is_drawing(path: Any) -> bool:
    count = raw.FPDFPath_CountSegments(path)
    if not 3 < count <= RECTANGLE_SEGMENTS:
        return bool(count > RECTANGLE_SEGMENTS)
    third = raw.FPDFPath_GetPathSegment(path, 2)  # a curve takes three segments, so includes this
    return bool(raw.FPDFPathSegment_GetType(third) == raw.FPDF_SEGMENT_BEZIERTO)


def _extent(drawing: Any) -> str:
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawing, *edges)
    return f"{right.value - left.value:.0f}x{top.value - bottom.value:.0f}"

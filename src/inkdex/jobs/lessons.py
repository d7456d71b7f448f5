"""What one example teaches: a mark, or a whole document's cues and logos. This runs in workers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from inkdex.errors import InkdexError, NoMarkError
from inkdex.jobs.queries import LARGEST_QUERY, Query, read_example
from inkdex.marks import Box, Kind, Mark, as_count, size_of
from inkdex.matching.decision import pair_score, same_mark
from inkdex.matching.layout import Layout
from inkdex.matching.senders import gathering
from inkdex.matching.senders.cues import Cue, is_title
from inkdex.matching.senders.emblems import emblem_of_example
from inkdex.methods import load_method
from inkdex.methods.interface import Method, QueryFeatures
from inkdex.pixels import shrink
from inkdex.reading.documents import opened_page
from inkdex.reading.lines import Line, rows, usual_height
from inkdex.reading.page import Page
from inkdex.runtime.batches import Reader

# What tells a document from a crop: many rows, as on a receipt, or print that is small for the
# picture. A stamp has at most about seven rows, of a twentieth of its length or more.
MANY_ROWS, SMALL_PRINT, FEWEST_CHARACTERS = 9, 1 / 45, 20
# Pixels high: a till slip, an upright sheet, and any other sheet.
SMALLEST_SLIP, SMALLEST_SHEET, SMALLEST_SQUARE = 280, 600, 780
MOST_LOGOS = 2  # of one letterhead
MOST_DESIGNS, COPIES = 20, 3  # different logos of one sender, and examples of each
LIKELY = 0.55  # share of the sure score at which a mark that heads an example is its logo
HEADING_WORDS = 3  # a line of so many words is print, whatever the detector takes it for


@dataclass(frozen=True, eq=False)
class Lesson:
    marks: Sequence[QueryFeatures]
    cues: Sequence[Cue] = ()
    digest: bytes | None = None
    """Of a whole document's page. None for a mark."""


def lesson_of(
    method_name: str, passwords: Sequence[str], kind: Kind | None, query: Query
) -> Lesson | InkdexError:
    """An error is returned, so that it does not end a worker's other tasks."""
    method = load_method(method_name)
    try:
        whole = kind is None and query.box is None and _from_document(method, passwords, query)
        return whole or Lesson([read_example(query, method, Reader(passwords), kind)])
    except InkdexError as error:
        return error


def own_logos(method: Method, documents: Sequence[Lesson]) -> list[QueryFeatures]:
    """A few examples of each logo on one sender's documents.

    Where some logo recurs, one that shows only once is left out: its document may be misfiled.
    """
    groups: list[list[QueryFeatures]] = []
    for logo in (mark for document in documents for mark in document.marks):
        for group in groups[:MOST_DESIGNS]:
            similarity = method.similarity(logo.vectors, group[0].vectors).max(initial=0)
            if same_mark(method, "logo", pair_score(method, "logo", similarity)):
                group.append(logo)
                break
        else:
            groups.append([logo])
    recurring = [group for group in groups if len(group) > 1]
    kept = recurring if recurring and len(documents) >= 3 else groups[:MOST_DESIGNS]
    return [logo for group in kept for logo in group[:COPIES]]


def _from_document(method: Method, passwords: Sequence[str], query: Query) -> Lesson | None:
    """None for a crop, and for a page whose only clue to its sender is a signature."""
    number = 1 if query.page is None else as_count(query.page, "page")
    with opened_page(query.image, number, passwords) as (source, page):
        text = source.text(number) if source else ()
        artwork = source and source.artwork(number)
        cues = gathering.mail_cues(source, number)
        is_no_crop = bool(cues) or query.page is not None or (source and len(source) > 1)
    layout = Layout.of(page, text)
    if not (is_no_crop or _is_document(layout)):
        return None
    likely = method.detect(page.image, LIKELY * method.sure)
    marks = [mark for mark in likely if mark.score >= method.sure]
    cues += gathering.every_cue(
        layout, (m.box.reframed(size_of(page.image), page.size) for m in marks)
    )
    boxes = _logos(marks, likely, page, layout)
    logos = [features for box in boxes if (features := _described(method, page, box))]
    logos += [emblem for logo in logos if (emblem := emblem_of_example(method, logo))]
    if not (cues or logos):
        if [mark.kind for mark in marks] == ["signature"]:
            return None
        raise NoMarkError(
            query.label,
            "shows no logo, name, address or number of its sender at its top or bottom."
            " To teach one of its marks, use --kind or --box",
        )
    cues += [gathering.artwork_cue(artwork)] if artwork else []
    return Lesson(logos, cues, hashlib.sha256(page.image.tobytes()).digest())


def _is_document(layout: Layout) -> bool:
    lines = [line for line in layout.lines if line.length >= 6 and line.box.w > 4 * line.box.h]
    width, height = layout.size
    if sum(line.length for line in lines) < FEWEST_CHARACTERS or height < SMALLEST_SLIP:
        return False
    is_sheet = height > (SMALLEST_SHEET if height > 1.1 * width else SMALLEST_SQUARE)
    count = len(rows(lines)) if is_sheet or height > 0.8 * width else 0
    is_fine = is_sheet and usual_height(lines) < SMALL_PRINT * max(layout.size)
    # Hatching and flourishes make lines too, but neither legible ones nor a page full.
    return (is_sheet and count >= 2 * MANY_ROWS) or (
        (count >= MANY_ROWS or is_fine) and any(len(line.words) > 4 for line in lines[:8])
    )


def _logos(clear: Sequence[Mark], likely: Sequence[Mark], page: Page, layout: Layout) -> list[Box]:
    """The letterhead's clear logos, or else its likeliest, or else the clearest further down."""
    place, to_frame = layout.placement, (size_of(page.image), page.size)
    logos = {mark: mark.box.reframed(*to_frame) for mark in likely if mark.kind == "logo"}
    kept = [one for one in logos if not _is_heading(place.from_page(logos[one]), layout.lines)]
    kept = [one for one in kept if not layout.is_qr_code(logos[one])]
    at_top, sure = [one for one in kept if place.is_at_top(logos[one])], clear.__contains__
    chosen = [*filter(sure, at_top)][:MOST_LOGOS] or at_top[:1] or [*filter(sure, kept)][:1]
    return [mark.box for mark in chosen]


def _is_heading(box: Box, lines: Sequence[Line]) -> bool:
    """Whether a box holds plain words, which the cues compare more exactly than a picture would."""
    inside = [line for line in lines if (line.box & box).area > 0.1 * box.area and line.words]
    if sum((line.box & box).area for line in inside) < 0.5 * box.area:
        return False
    return all(
        not line.scanned or is_title(line.words) or len(line.words.split()) >= HEADING_WORDS
        for line in inside
    )


def _described(method: Method, page: Page, box: Box) -> QueryFeatures | None:
    crop = shrink(box.grown(box.h / 25, box.h / 25).cut(page.image), LARGEST_QUERY)
    features = method.describe_query(crop)
    return features and replace(features, kind="logo")

"""Decides whether a page starts a document, by logistic regression on it and the page before.

`python -m training.splitting` fits the weights.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
from rapidfuzz.distance import Indel

from inkdex.matching.senders.groups import same_logo
from inkdex.matching.splitting.outline import Outline
from inkdex.methods.interface import Method
from inkdex.methods.networks import WEIGHTS
from inkdex.pixels import Gray

MODEL = WEIGHTS / "splitting.json"
EXACT = 0.0015  # share of the width; only pages that were never on paper agree so closely
MARGIN_ROWS = 15  # of a thumbnail: where a running header or footer lies


def first_pages(method: Method, outlines: Sequence[Outline | None]) -> list[int]:
    """The positions at which documents start. A blank page stays with the page before it."""
    printed = [(place, outline) for place, outline in enumerate(outlines) if outline]
    return [0] + [
        place
        for (_, before), (place, page) in pairwise(printed)
        if _starts_document(method, before, page)
    ]


def _starts_document(method: Method, before: Outline, page: Outline) -> bool:
    """Numbers such as "Page 2 of 3" on both pages leave nothing to estimate."""
    if before.number and before.last_number and page.last_number:
        if before.number == before.last_number and page.number == 1:
            return True
        if (page.number, page.last_number) == (before.number + 1, before.last_number):
            return False
    return log_odds(features(method, before, page)) > 0


def log_odds(values: dict[str, float]) -> float:
    weights = _weights()
    return weights["bias"] + sum(weights[name] * value for name, value in values.items())


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(MODEL.read_text(encoding="utf-8")))


def features(method: Method, before: Outline, page: Outline) -> dict[str, float]:
    """Signs of a cut, from 0 to 1, and signs against one, from 0 to -1.

    So every weight is positive, and the fit is held to that.
    """
    counted_on = page.number is not None and page.number == (before.number or 1) + 1
    logos = before.logo_record, page.logo_record
    repeated = bool(logos[0] and logos[1] and same_logo(method, logos[0], logos[1]))
    logo = _clear(method, page.logo)
    signs = {
        "numbered_first": page.number == 1,
        "numbering_ends": before.number is not None and before.number == before.last_number,
        "numbering_stops": before.number is not None and page.number is None,
        "title": page.has_title,
        "date": page.has_date,
        "salutation": page.has_salutation,
        "logo": logo,
        "new_logo": logo * (not repeated),
        "large_heading": _ramp(page.tallest, 1.1, 2),
        "closing_before": before.has_closing,
        "signature_before": _clear(method, before.signature),
        "space_before": _ramp(0.85 - before.bottom, 0, 0.3),
        "other_size": _ramp(abs(math.log(_upright(page) / _upright(before))), 0.002, 0.02),
        "other_orientation": (page.aspect > 1) != (before.aspect > 1),
        "other_paper": _ramp(abs(page.paper - before.paper), 0, 6),
        "other_left_margin": _ramp(abs(page.left - before.left), 0.015, 0.06),
        "other_right_margin": _ramp(abs(page.right - before.right), 0.005, 0.06),
        "other_type_size": _ramp(_log_ratio(page.line_height, before.line_height), 0.02, 0.25),
        "other_line_pitch": _ramp(_log_ratio(page.line_pitch, before.line_pitch), 0.02, 0.25),
        "other_font": 1 - _ramp(float(before.glyphs @ page.glyphs), 0.55, 0.95),
        "other_weight": _ramp(_log_ratio(page.stroke, before.stroke), 0.02, 0.25),
    }
    against = {
        "numbered_later": (page.number or 0) > 1,
        "numbered_on": counted_on,
        "more_to_come": (before.number or 0) < (before.last_number or 0),
        "starts_mid_sentence": page.starts_mid_sentence,
        "prose_at_top": page.prose_at_top,
        "logo_ends": _clear(method, before.logo) * (1 - logo),
    }
    likeness = {
        "same_logo": repeated,
        "same_header": _ramp(_similarity(before.header, page.header), 0.5, 0.95),
        "same_footer": _ramp(_similarity(before.footer, page.footer), 0.5, 0.95),
        "same_words": _ramp(len(before.words & page.words) / (len(page.words) + 3), 0, 0.5),
        "same_top": _correlation(before.thumbnail[:MARGIN_ROWS], page.thumbnail[:MARGIN_ROWS]),
        "same_bottom": _correlation(before.thumbnail[-MARGIN_ROWS:], page.thumbnail[-MARGIN_ROWS:]),
        "same_margin": any(abs(a - b) < EXACT for a in before.indents for b in page.indents),
        "same_font": _ramp(float(before.glyphs @ page.glyphs), 0.9, 0.98),
    }
    # Two letters from one sender are alike too, so likeness counts only where nothing starts anew.
    signed_off = signs["signature_before"] > 0.5 and (logo > 0.5 or page.has_date)
    anew = page.number == 1 or (not counted_on and (page.has_salutation or signed_off))
    against |= {name: value * (not anew) for name, value in likeness.items()}
    return {name: float(value) for name, value in signs.items()} | {
        name: -float(value) for name, value in against.items()
    }


def _clear(method: Method, score: float) -> float:
    return _ramp(score / method.sure, 0.6, 1.4)


def _ramp(value: float, low: float, high: float) -> float:
    return min(1, max(0, (value - low) / (high - low)))


def _log_ratio(one: float, other: float) -> float:
    return abs(math.log((one + 1e-6) / (other + 1e-6)))


def _upright(page: Outline) -> float:
    return min(page.aspect, 1 / page.aspect)


def _similarity(one: str, other: str) -> float:
    return Indel.normalized_similarity(one, other) if min(len(one), len(other)) > 5 else 0


def _correlation(one: Gray, other: Gray) -> float:
    """From 0 for unrelated or bare patches to 1 for the same one."""
    a, b = (cv2.GaussianBlur(patch.astype(np.float32), (3, 3), 0).ravel() for patch in (one, other))
    return _ramp(np.corrcoef(a, b)[0, 1], 0.4, 0.95) if min(a.std(), b.std()) > 0.5 else 0

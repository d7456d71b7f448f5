import numpy as np
import pytest
from invoices import scanned
from samples import typed

from inkdex.marks import Box
from inkdex.pixels import to_gray, turn
from inkdex.reading.lines import print_mask, scanned_lines, typed_lines
from inkdex.reading.page import Text

LINES = [("Harbour Mill", 60, 60, 18), ("Tel: 0113 496 0101", 60, 80, 9), ("Page 2", 400, 80, 9)]


def on_a_banner(page):
    page[60:220] = 255 - page[60:220] // 4 * 3 - 40
    return page


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page,
        lambda page: 255 - turn(255 - page, 2),
        lambda page: 255 - (255 - page) // 3,
        lambda page: (page * np.linspace(0.65, 1, page.shape[1])).astype(np.uint8),
        on_a_banner,
    ],
    ids=["plain", "skewed", "faded", "shaded", "light on dark"],
)
def test_a_scans_lines_are_found_and_read(change):
    page = change(to_gray(scanned(typed(*LINES))))
    read = {line.words.replace(" ", "") for line in scanned_lines(page, print_mask(page))}
    assert read >= {words.replace(" ", "") for words, *_ in LINES}


def test_a_text_layers_letters_are_joined_and_its_columns_kept_apart():
    places = {"A": 0, "B": 10, "C": 30, "D": 200}
    runs = [Text(letter, Box(x, 50, 9, 12)) for letter, x in reversed(places.items())]
    assert {line.words for line in typed_lines(runs)} == {"AB C", "D"}

import cv2
import numpy as np
import pytest
from invoices import ALDER, CEDAR, body, foot, scanned
from samples import save, typed

from inkdex.matching.senders.emblems import emblem_in
from inkdex.pixels import fit, to_rgb, trim
from inkdex.synthetic import drawing
from inkdex.synthetic.letters import design

SQUARISH = [n for n in range(40) if 0.9 < np.divide(*trim(design("logo", n)).shape) < 1.1]


def words(*lines):
    ink = np.zeros((45 * len(lines) + 10, 500), np.uint8)
    for row, line in enumerate(lines):
        cv2.putText(
            ink, line, (4, 38 + 45 * row), cv2.FONT_HERSHEY_TRIPLEX, 1.2, 255, 2, cv2.LINE_AA
        )
    return trim(ink)


def lock_up(*lines):
    return drawing.row([fit(trim(design("logo", SQUARISH[0])), 130), words(*lines)], 14)


def test_the_emblem_is_the_tall_piece_before_the_words():
    box = emblem_in(np.pad(lock_up("Alder", "Timber"), 10))
    assert abs(box.x - 10) < 5 and abs(max(box.w, box.h) - 130) < 8


@pytest.mark.parametrize("ink", [words("OMEGA WORKS"), fit(design("logo", SQUARISH[0]), 130)])
def test_plain_words_and_a_bare_emblem_have_no_such_piece(ink):
    assert emblem_in(ink) is None


def test_an_emblem_speaks_for_its_sender_but_files_no_other_office(fresh, tmp_path):
    def letter(name, logo, firm):
        page = scanned(typed(*body(), *foot(firm)))
        page[40:, 110:][: len(logo), : logo.shape[1]] = to_rgb(255 - logo)
        return save(tmp_path / name, page)

    fresh.enroll("Timber", letter("example.png", lock_up("Alder", "Timber"), ALDER))
    alone = letter("alone.png", fit(trim(design("logo", SQUARISH[0])), 130), ALDER)
    other = letter("other.png", lock_up("Harbour", "Authority"), CEDAR)
    own, stranger = fresh.identify([alone, other])
    assert own.sender == "Timber" and "logo matches Timber" in own.reasons
    assert stranger.sender is None

import shutil

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from samples import sample, save

import inkdex
from inkdex.methods.same_picture import is_same_picture
from inkdex.methods.same_sheet import Sheet, is_same_sheet
from inkdex.pixels import rescale, to_gray, turn
from inkdex.synthetic import drawing, wear
from inkdex.synthetic.letters import design


def with_ink(seed, ink, x=200):
    page = to_gray(sample(seed, logo=2).image).copy()
    place = inkdex.Box(x, 1260, *ink.shape[::-1]).cut(page)
    place[:] = place * (1 - ink / 280)
    return page


def repeat(ink, seed):
    """The same shapes, with the strokes a few pixels astray."""
    return drawing.wobble(np.random.default_rng(seed), ink, 5, 7)


def recompressed(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 35])[1], 0)


def rescanned(page):
    move = cv2.getRotationMatrix2D((600, 800), 1.2, 0.97)
    return recompressed(rescale(cv2.warpAffine(page, move, page.shape[::-1], borderValue=250), 1.2))


def addressed(page, text):
    image = Image.fromarray(page)
    pen = ImageDraw.Draw(image)
    pen.rectangle((140, 400, 700, 445), 250)
    pen.text((150, 410), text, 0, ImageFont.load_default(24))
    return np.asarray(image)


@pytest.mark.parametrize("seed", range(8))
def test_a_picture_stays_itself_rescaled_recompressed_and_boxed_otherwise(seed):
    rng, ink = np.random.default_rng(seed), design("signature", seed)
    copy = rescale(np.pad(ink, rng.integers(0, 12, (2, 2))), rng.uniform(0.6, 1.4))
    assert is_same_picture(255 - ink, recompressed(255 - copy))
    assert not is_same_picture(255 - ink, 255 - repeat(ink, seed))


@pytest.mark.parametrize("shape", [(1, 1), (2, 288), (288, 1), (50, 50)])
@pytest.mark.parametrize("gray", [0, 255])
def test_a_picture_without_strokes_is_no_copy(shape, gray):
    flat = np.full(shape, gray, np.uint8)
    assert not is_same_picture(flat, flat)
    assert not is_same_picture(255 - design("signature", 1), flat)


def test_a_sheet_stays_itself_but_a_form_letter_does_not():
    page = addressed(with_ink(1, design("signature", 1)), "Awarded to the first applicant")
    copied = 255 - wear.photocopy(np.random.default_rng(0), turn(255 - page, 90), 0.3)
    noted = page.copy()
    cv2.putText(noted, "Received", (800, 1400), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 2, 0, 3)
    other = addressed(page, "Awarded to some other person")
    pages = rescanned(page), copied, rescanned(noted), other, rescanned(other), page * 0 + 255
    assert [is_same_sheet(Sheet.of(page), Sheet.of(one)) for one in pages] == [True] * 3 + [
        False
    ] * 3


@pytest.fixture(scope="module")
def pasted(tmp_path_factory):
    folder, ink = tmp_path_factory.mktemp("pasted"), design("signature", 1)
    save(folder / "scans/a.png", with_ink(1, ink))
    save(folder / "scans/b.png", recompressed(with_ink(2, rescale(ink, 0.8), x=600)))
    save(folder / "scans/c.png", sheet := with_ink(3, repeat(ink, 1)))
    save(folder / "scans/c-again.png", rescanned(sheet))
    shutil.copy(folder / "scans/c.png", folder / "scans/c-copy.png")
    save(folder / "scans/d.tif", *(with_ink(seed, repeat(ink, 2)) for seed in (4, 5)))
    with inkdex.Archive(folder / "index") as archive:
        archive.index(folder / "scans")
        archive.enroll("Clerk", 255 - np.pad(ink, 8), kind="signature")
        yield archive


def test_the_report_flags_only_a_picture_in_two_different_documents(pasted):
    marks = [(r.path.name, m) for r in pasted.report() for m in r.marks if m.kind == "signature"]
    assert len(marks) == 7
    flagged = {name: mark.same_picture.path.name for name, mark in marks if mark.same_picture}
    assert flagged == {"a.png": "b.png", "b.png": "a.png"}


def test_hits_say_so_too(pasted, run, tmp_path):
    for hits in (
        pasted.search(name="Clerk"),
        pasted.search(255 - np.pad(design("signature", 1), 8)),
    ):
        flagged = {hit.path.name: hit.same_picture.path.name for hit in hits if hit.same_picture}
        assert flagged == {"a.png": "b.png", "b.png": "a.png"}
    table = run("search", "--name", "Clerk", "--index", pasted.folder, "--csv", "hits.csv").stdout
    assert table.count("is the same picture as") == 2
    assert (tmp_path / "hits.csv").read_text("utf-8-sig").count("b.png") == 2

import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

import inkdex
from inkdex.reading.documents import read_page

GRAYS = np.tile([0, 0.25, 0.5, 1], (3, 1))
THUMBNAIL = np.zeros((2, 2), np.uint8)
BYTE_ORDERS = pytest.mark.parametrize("byteorder", "<>")
COMPRESSIONS = pytest.mark.parametrize(
    "packing", [{}, {"compression": "lzw", "predictor": True}], ids=["plain", "lzw"]
)


def with_bits(bits, shares=GRAYS):
    return np.round(shares * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


def assert_shows(path, *expected):
    pages = [np.asarray(Image.fromarray(p.image).convert("L")) for p in inkdex.read_pages(path)]
    for page, shares in zip(pages, expected, strict=True):
        np.testing.assert_allclose(page, 255 * shares, atol=2)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scan.tif"


@BYTE_ORDERS
@COMPRESSIONS
def test_sixteen_bit_white_is_zero(path, byteorder, packing):
    stored = with_bits(16, 1 - GRAYS)
    tifffile.imwrite(path, stored, photometric="miniswhite", byteorder=byteorder, **packing)
    assert_shows(path, GRAYS)


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite", "rgb"])
def test_packed_bits_on_every_page(path, bits, photometric):
    with tifffile.TiffWriter(path) as tiff:
        for page in (GRAYS, GRAYS[:, ::-1]):
            stored = {"minisblack": page, "miniswhite": 1 - page, "rgb": np.dstack([page] * 3)}
            pixels = with_bits(bits, stored[photometric])
            tiff.write(pixels, bitspersample=bits, photometric=photometric)
    before = path.read_bytes()
    assert_shows(path, GRAYS, GRAYS[:, ::-1])
    assert path.read_bytes() == before


@BYTE_ORDERS
@COMPRESSIONS
@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha"])
def test_sixteen_bit_gray_with_alpha_lies_on_white(path, byteorder, packing, kind):
    alpha = GRAYS[:, ::-1]
    stored = with_bits(16, np.dstack([GRAYS * alpha if kind == "assocalpha" else GRAYS, alpha]))
    options = {"photometric": "minisblack", "extrasamples": [kind], "byteorder": byteorder}
    tifffile.imwrite(path, stored, **options, **packing)
    assert_shows(path, GRAYS * alpha + 1 - alpha)


@pytest.mark.parametrize("bits", [8, 16])
def test_lab_shows_its_colours(path, bits):
    lab = np.array([[[255, 0, 0], [0, 0, 0], [138, 81, 70]]], f"u{bits // 8}") << (bits - 8)
    tifffile.imwrite(path, lab, photometric="cielab")
    white_black_red = [[[255, 255, 255], [0, 0, 0], [255, 0, 0]]]
    tolerance = 6 if bits == 8 else 35  # libtiff does not adapt the white point
    np.testing.assert_allclose(read_page(path).image, white_black_red, atol=tolerance)


@pytest.mark.parametrize("bits", [8, 10, 16])
@pytest.mark.parametrize(("tag", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_an_uncompressed_page_is_turned_upright(path, bits, tag, turns):
    stored = np.ascontiguousarray(np.rot90(with_bits(bits), turns))
    tifffile.imwrite(
        path, stored, bitspersample=bits, photometric="minisblack", extratags=[(274, "H", 1, tag)]
    )
    assert_shows(path, GRAYS)


@BYTE_ORDERS
@pytest.mark.parametrize("bigtiff", [False, True])
@pytest.mark.parametrize("flag", [{"subfiletype": 1}, {"extratags": [(255, "H", 1, 2)]}])
def test_thumbnails_are_no_pages(path, byteorder, bigtiff, flag):
    options = {"photometric": "minisblack", "compression": "lzw"}
    with tifffile.TiffWriter(path, byteorder=byteorder, bigtiff=bigtiff) as tiff:
        tiff.write(THUMBNAIL, subifds=1, **flag)
        tiff.write(with_bits(8), metadata=None, **options)  # behind its thumbnail, in a SubIFD
        tiff.write(with_bits(8, 1 - GRAYS), **options)
        tiff.write(THUMBNAIL, **flag)
    assert_shows(path, GRAYS, 1 - GRAYS)


def test_a_description_that_mentions_pdf_is_still_a_tiff(path):
    tifffile.imwrite(path, with_bits(8), photometric="minisblack", description="from %PDF-1.4")
    assert_shows(path, GRAYS)


@pytest.mark.parametrize("bad", [1, 2, 3])
@pytest.mark.parametrize(("tag", "cause"), [(256, "pixels"), (273, "cut off"), (259, "damaged")])
def test_a_bad_page_fails_alone(path, bad, tag, cause):
    tifffile.imwrite(path, np.stack([with_bits(8)] * 3), photometric="minisblack")
    with tifffile.TiffFile(path) as tiff:
        place = tiff.pages[bad - 1].tags[tag].valueoffset
    with path.open("r+b") as file:
        file.seek(place)
        file.write(struct.pack("<I", 999_999_999))
    with pytest.raises(inkdex.UnreadableError, match=cause):
        read_page(path, bad)
    for number in {1, 2, 3} - {bad}:
        assert (read_page(path, number).image == with_bits(8)).all()

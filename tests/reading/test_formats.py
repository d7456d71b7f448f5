import csv

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from samples import locked, pdf, save

import inkdex
from inkdex.reading.documents import opened, read_page
from inkdex.reading.files import on_disk
from inkdex.reading.formats import HEAD_BYTES, is_scan_content


@pytest.fixture
def picture():
    """White, with its top left quarter black."""
    pixels = np.full((120, 200, 3), 255, np.uint8)
    pixels[:60, :100] = 0
    return Image.fromarray(pixels)


def only_page(path, **options):
    (page,) = inkdex.read_pages(path, **options)
    assert page.image.dtype == np.uint8
    return np.asarray(Image.fromarray(page.image).convert("L"))


def assert_upright(gray):
    height, width = gray.shape
    assert width / height == pytest.approx(200 / 120, rel=0.02)
    assert gray[: height // 2, : width // 2].mean() < 15
    assert gray.mean() == pytest.approx(0.75 * 255, abs=8)


def test_real_awkward_files_give_what_is_expected(shared_data):
    folder = shared_data / "formats"
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    assert len(rows) > 30
    for row in rows:
        pages = inkdex.read_pages(folder / row["file"])
        if row["outcome"] == "refuse":
            with pytest.raises(inkdex.InkdexError, match=row["file"]):
                next(pages)
            continue
        gray = np.asarray(Image.fromarray(next(pages).image).convert("L"))
        aspect, ink = float(row["first_page_aspect"]), float(row["first_page_ink"])
        assert 1 + sum(1 for _ in pages) == int(row["pages"]), row
        assert gray.shape[1] / len(gray) == pytest.approx(aspect, rel=0.01), row
        assert np.mean(gray < 128) == pytest.approx(ink, rel=0.15, abs=0.002), row


@pytest.mark.parametrize(
    "suffix", ["png", "JPG", "tif", "webp", "bmp", "gif", "jp2", "pdf", "heic", "avif"]
)
def test_every_format_shows_the_same_page(tmp_path, picture, suffix):
    pillow_heif.register_heif_opener()
    picture.save(tmp_path / f"page.{suffix}")
    assert is_scan_content((tmp_path / f"page.{suffix}").read_bytes()[:HEAD_BYTES])
    assert_upright(only_page(tmp_path / f"page.{suffix}"))


def test_content_decides_the_format(tmp_path, picture):
    picture.save(tmp_path / "page.pdf", "PNG")
    assert_upright(only_page(tmp_path / "page.pdf"))


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png", "webp"])
@pytest.mark.parametrize(("tag", "stored"), [(3, 180), (6, 90), (8, 270)])
def test_orientation_is_honoured(tmp_path, picture, suffix, tag, stored):
    exif, path = Image.Exif(), tmp_path / f"page.{suffix}"
    exif[274] = tag
    picture.rotate(stored, expand=True).save(path, exif=exif)
    assert_upright(only_page(path))
    assert read_page(path).size == (200, 120)


def test_a_reduced_photo_keeps_its_full_frame(tmp_path, picture):
    exif = Image.Exif()
    exif[274] = 6
    picture.resize((4000, 2400)).rotate(90, expand=True).save(tmp_path / "photo.jpg", exif=exif)
    page = read_page(tmp_path / "photo.jpg")
    assert (page.size, page.image.shape[:2]) == ((4000, 2400), (1200, 2000))


@pytest.mark.parametrize("tag", [1, 6])
def test_a_coarse_fax_is_unsqueezed(tmp_path, picture, tag):
    stored, dpi = picture.resize((200, 60)).convert("1"), (200, 100)
    if tag == 6:
        stored, dpi = stored.rotate(90, expand=True), dpi[::-1]
    stored.save(tmp_path / "fax.tif", dpi=dpi, compression="group3", tiffinfo={274: tag})
    assert_upright(only_page(tmp_path / "fax.tif"))


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_gray_is_scaled(tmp_path, white):
    save(tmp_path / "deep.png", np.array([[0, white // 2, white]], np.uint16))
    assert only_page(tmp_path / "deep.png")[0] == pytest.approx([0, 127, 255], abs=1)


def test_transparency_lies_on_white(tmp_path, picture):
    clear = Image.new("RGBA", picture.size)
    clear.paste((0, 0, 0, 255), (0, 0, 100, 60))
    clear.save(tmp_path / "logo.png")
    assert_upright(only_page(tmp_path / "logo.png"))


@pytest.mark.parametrize(
    ("subtype", "catalogue"),
    [
        ("Stamp", ""),
        ("Widget/FT/Sig/T(s)", "/AcroForm<</Fields[5 0 R]>>"),
        ("Widget/FT/Sig/T(s)", "/AcroForm<</Fields[]>>"),
        ("Widget/FT/Sig/T(s)", ""),
        ("Widget/FT/Btn/Ff 65536/T(s)", ""),
        ("Widget/FT/Sig", ""),
        ("Widget", ""),
    ],
)
def test_annotations_and_form_fields_are_drawn(tmp_path, subtype, catalogue):
    mark = f"<</Type/Annot/Subtype/{subtype}/F 4/Rect[0 60 100 120]/AP<</N 6 0 R>>>>"
    look = "<</Subtype/Form/BBox[0 0 9 9]/Length 12>>stream\n0 0 9 9 re f\nendstream"
    path = tmp_path / "form.pdf"
    path.write_bytes(pdf("", "/Annots[5 0 R]", catalogue, (200, 120), [mark, look]))
    assert_upright(only_page(path))


def test_a_huge_pdf_page_is_bounded(tmp_path):
    (tmp_path / "poster.pdf").write_bytes(pdf("", size=(14400, 7200)))
    assert only_page(tmp_path / "poster.pdf").shape == (1200, 2400)


def test_a_locked_pdf_opens_with_any_fitting_password(tmp_path, picture):
    path = locked(save(tmp_path / "secret.pdf", picture), "sesame")
    with pytest.raises(inkdex.UnreadableError, match="locked; give its password"):
        only_page(path)
    with pytest.raises(inkdex.UnreadableError, match="no password given fits"):
        only_page(path, passwords=["other"])
    assert_upright(only_page(path, passwords=["other", "sesame"]))


@pytest.mark.parametrize(
    "suffix", ["png", "jpg", "tif", "webp", "bmp", "gif", "jp2", "pdf", "heic", "avif"]
)
@pytest.mark.parametrize("kept", [0, 0.3, 0.6, 0.9])
def test_a_cut_off_file_is_refused_by_name(tmp_path, suffix, kept):
    pillow_heif.register_heif_opener()
    noise = np.random.default_rng(0).integers(0, 255, (150, 150, 3), np.uint8)
    path = save(tmp_path / f"cut.{suffix}", *[noise] * (3 if suffix in ("tif", "pdf") else 1))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(inkdex.UnreadableError, match=rf"cut\.{suffix}: it .*(cut off|empty)"):
        list(inkdex.read_pages(path))


def test_too_many_pixels_are_refused_before_decoding(tmp_path):
    Image.new("1", (14000, 14000)).save(tmp_path / "vast.png")
    with pytest.raises(inkdex.UnreadableError, match="over 178,956,970 pixels"):
        only_page(tmp_path / "vast.png")


@pytest.mark.parametrize(
    "head",
    [b"", b"BMW report, 2nd draft", b"\0\0\0\x18ftypmp42", b"PK\3\4 %PDF-1.4", b"a: 1\nb: 2\n"],
)
def test_other_content_is_no_scan(head):
    assert not is_scan_content(head)


@pytest.mark.parametrize("lost", range(1, 8))
def test_a_pdf_may_lose_its_end_marker(tmp_path, picture, lost):
    path = save(tmp_path / "short.pdf", picture)
    path.write_bytes(path.read_bytes()[:-lost])
    assert_upright(only_page(path))


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "pdf"])
def test_a_draft_has_colour_only_if_the_page_has(tmp_path, picture, suffix):
    assert read_page(save(tmp_path / f"gray.{suffix}", picture)).image.ndim == 2
    picture.paste((200, 0, 0), (160, 80, 200, 120))
    image = read_page(save(tmp_path / f"red.{suffix}", picture)).image
    assert image[-9, -9] == pytest.approx([200, 0, 0], abs=12)


def test_passwords_have_their_obvious_meaning(tmp_path, picture):
    path = locked(save(tmp_path / "secret.pdf", picture), "sesame")
    assert_upright(only_page(path, passwords="sesame"))
    with pytest.raises(inkdex.UnreadableError, match="locked; give its password"):
        only_page(path, passwords=None)
    for wrong in (7, b"sesame", [None]):
        with pytest.raises(inkdex.UsageError, match="list of strings"):
            only_page(path, passwords=wrong)


@pytest.mark.parametrize(
    "image",
    [None, 7, b"\x89PNG", [[0]], np.zeros(9), np.zeros((0, 9)), np.zeros((3, 9, 9), np.uint8)],
)
def test_what_is_no_image_is_a_usage_error(image):
    with pytest.raises(inkdex.UsageError):
        read_page(image)


def test_a_closed_image_and_a_missing_page_are_usage_errors(tmp_path, picture):
    with Image.open(save(tmp_path / "page.png", picture)) as closed:
        pass
    with pytest.raises(inkdex.UsageError, match="closed"):
        read_page(closed)
    with pytest.raises(inkdex.UsageError, match="no page 7"):
        read_page(picture, 7)


def test_artwork_ignores_text_rules_and_position(tmp_path):
    def artwork(content):
        (tmp_path / "page.pdf").write_bytes(pdf(content))
        with on_disk(tmp_path / "page.pdf") as file, opened(file) as source:
            return source.artwork(1)

    curve = "0 0 m 10 30 20 30 40 0 c f"
    assert artwork("BT /F 9 Tf (Total) Tj ET 9 9 99 1 re f") == frozenset()
    assert artwork(curve) == artwork(f"1 0 0 1 50 50 cm {curve}") != frozenset()
    assert artwork(curve) != artwork(curve.replace("40", "60"))

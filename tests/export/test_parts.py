import numpy as np
import pytest
import tifffile
from PIL import Image
from pypdf import PdfReader, PdfWriter

import inkdex
from inkdex.export.parts import Stack
from inkdex.export.safe_files import Version
from inkdex.reading.files import digest_of


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def drawing(content):
    return stream(content, "/Subtype/Form/BBox[0 0 40 40]/Resources<</ProcSet[/PDF]>>")


def widget(page, x, entries):
    return f"<</Type/Annot/Subtype/Widget/F 4/P {page} 0 R/Rect[{x} 10 {x + 40} 50]{entries}>>"


FONT = "/Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
TEXT = "/FT/Tx/DA(/Helv 9 Tf 0 g)/Parent 7 0 R"
# Two pages with one list of resources and one tree of fields. Page 1's own things say "first".
FORM = {
    1: "<</Type/Catalog/Pages 2 0 R/Outlines 14 0 R"
    f"/AcroForm<</Fields[7 0 R 10 0 R 11 0 R]/NeedAppearances true/DR<<{FONT}>>>>"
    "/OCProperties<</OCGs[20 0 R]/D<</OFF[20 0 R]>>>>"
    "/Names<</EmbeddedFiles<</Names[(a.xml)<</Type/Filespec/F(a.xml)/EF<</F 17 0 R>>>>]>>>>>>",
    2: "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2/MediaBox[0 0 300 100]/Resources"
    "<</XObject<</A 18 0 R/B 13 0 R>>/Properties<</Hidden 20 0 R>>>>>>",
    3: "<</Type/Page/Parent 2 0 R/Contents 5 0 R/Annots[8 0 R]>>",
    4: "<</Type/Page/Parent 2 0 R/Contents 6 0 R/Annots[9 0 R 10 0 R 11 0 R 19 0 R]>>",
    5: stream("%first\n1 0 0 1 200 50 cm /A Do"),
    6: stream("/OC /Hidden BDC 0 60 99 30 re f EMC 1 0 0 1 200 50 cm /B Do"),
    7: "<</T(form)/Kids[8 0 R 9 0 R]>>",
    8: widget(3, 0, f"{TEXT}/T(one)/V(first)"),
    9: widget(4, 0, f"{TEXT}/T(two)/V(second)/A<</S/GoTo/D[3 0 R/Fit]>>"),
    10: widget(4, 50, "/FT/Btn/T(tick)/V/Yes/AS/Yes/AP<</N<</Yes 13 0 R>>>>"),
    11: widget(4, 100, "/FT/Sig/T(signed)/V 12 0 R/AP<</N 13 0 R>>"),
    12: "<</Type/Sig/ByteRange[0 1 2 3]/Contents<00>/Reference[<</Data 1 0 R>>]>>",
    13: drawing("5 5 20 20 re f"),
    14: "<</Type/Outlines/First 15 0 R/Last 16 0 R/Count 2>>",
    15: "<</Title(first)/Parent 14 0 R/Next 16 0 R/Dest[3 0 R/Fit]>>",
    16: "<</Title(second)/Parent 14 0 R/Prev 15 0 R/Dest[4 0 R/Fit]>>",
    17: stream("first attachment"),
    18: drawing("%first\n0 0 9 9 re f"),
    19: "<</Type/Annot/Subtype/FileAttachment/Rect[0 0 5 5]/FS<</F(b.txt)/EF<</F 21 0 R>>>>>>",
    20: "<</Type/OCG/Name(draft)>>",
    21: stream("pinned to the page"),
}


@pytest.fixture
def form(tmp_path):
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in FORM.items())
    end = "trailer\n<</Root 1 0 R/Size 22>>\nstartxref\n0\n%%EOF\n"
    (tmp_path / "form.pdf").write_text(f"%PDF-1.7\n{body}{end}")
    return tmp_path / "form.pdf"


def cut(path, *ranges):
    parts = [path.with_name(f"part-{first}-{last}") for first, last in ranges]
    with Stack(Version(path, digest_of(path))) as stack:
        for pages, part in zip(ranges, parts, strict=True):
            stack.write(stack.part(*pages), part)
    return parts


def look_the_same(parts, whole):
    pages = (page for part in parts for page in inkdex.read_pages(part))
    pairs = zip(pages, inkdex.read_pages(whole), strict=True)
    return all(np.array_equal(a.image, b.image) for a, b in pairs)


def test_parts_show_the_typed_values_ticks_signatures_and_layers(form):
    first, second = cut(form, (1, 1), (2, 2))
    assert look_the_same([first, second], form)
    fields = {name: field.value for name, field in PdfReader(second).get_fields().items()}
    assert fields == {"form": None, "form.two": "second", "tick": "/Yes", "signed": None}


def test_a_part_has_its_own_bookmarks_and_attachments(form):
    first, second = (PdfReader(part) for part in cut(form, (1, 1), (2, 2)))
    assert [item.title for item in (*first.outline, *second.outline)] == ["first", "second"]
    assert second.get_destination_page_number(second.outline[0]) == 0
    assert first.attachments["a.xml"] == [b"first attachment"]
    pinned = second.pages[0].annotations[-1].get_object()["/FS"]["/EF"]["/F"]
    assert pinned.get_data() == b"pinned to the page"


def test_a_part_holds_nothing_of_the_others(form):
    first, second = (part.read_bytes() for part in cut(form, (1, 1), (2, 2)))
    assert (b"first" in first, b"second" in first) == (True, False)
    assert (b"first" in second, b"second" in second) == (False, True)


def test_a_part_always_has_the_same_bytes(form):
    alone = cut(form, (2, 2))[0].read_bytes()
    assert cut(form, (1, 1), (2, 2))[1].read_bytes() == alone


def test_a_pdf_that_opens_without_a_password_is_cut(form):
    writer = PdfWriter(clone_from=form)
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(form)
    assert look_the_same(cut(form, (1, 1), (2, 2)), form)


@pytest.mark.parametrize(("mode", "compression"), [("1", "group4"), ("RGB", "jpeg"), ("L", "raw")])
def test_a_tiff_keeps_its_pixels_and_tags_and_leaves_out_thumbnails(tmp_path, mode, compression):
    noise = np.random.default_rng(0).integers(0, 255, (4, 48, 64), np.uint8)
    first, *rest = (Image.fromarray(pixels).convert(mode) for pixels in noise)
    rest[0].encoderinfo = {"tiffinfo": {254: 1}}
    options = {"compression": compression, "dpi": (204, 98)}
    first.save(path := tmp_path / "fax.tif", save_all=True, append_images=rest, **options)
    parts = cut(path, (1, 1), (2, 3))
    assert look_the_same(parts, path)
    with Image.open(parts[1]) as part:
        assert (part.n_frames, part.info["compression"]) == (2, compression)


def test_pages_behind_their_thumbnails_are_cut(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "scan.tif", byteorder=">", bigtiff=True) as tiff:
        for gray in (10, 20):
            tiff.write(np.zeros((4, 4), np.uint8), subfiletype=1, subifds=1)
            tiff.write(np.full((32, 32), gray, np.uint8))
    assert look_the_same(cut(path, (1, 1), (2, 2)), path)

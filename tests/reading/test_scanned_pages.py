"""A draft takes a short cut for scanned PDF pages, and must look like the page as it is drawn."""

import io
import zlib

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from samples import pdf

from inkdex.pixels import resize
from inkdex.reading.documents import read_page

FILLS_PAGE = "600 0 0 800 0 0 cm /I Do"
RGB = "/ColorSpace/DeviceRGB/BitsPerComponent 8"
PICTURE = Image.fromarray(
    np.array([[[200, 0, 0], [255, 255, 255]], [[0, 0, 0], [0, 90, 200]]], np.uint8)
)
CLEAR = "<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>"


def scan(content=FILLS_PAGE, page="", entries=RGB, mode="RGB", jpeg=False):
    image = PICTURE.resize((2400, 3200) if jpeg else (600, 800), Image.Resampling.NEAREST)
    if jpeg:
        image.save(file := io.BytesIO(), "JPEG")
    data = file.getvalue() if jpeg else zlib.compress(image.convert(mode, dither=0).tobytes())
    stream = (
        f"<</Subtype/Image/Width {image.width}/Height {image.height}{entries}/Length {len(data)}"
        f"/Filter/{'DCTDecode' if jpeg else 'FlateDecode'}>>"
        f"stream\n{data.decode('latin-1')}\nendstream"
    )
    resources = b"/Resources<</XObject<</I 5 0 R>>/ExtGState<</Faint<</ca 0.3>>>>"
    more = [stream, f"{CLEAR}stream\n\0\nendstream"]
    return pdf(content, page, size=(600, 800), more=more).replace(b"/Resources<<", resources)


TAKEN_OUT = {
    "colour": {},
    "turned left": {"page": "/Rotate 270"},
    "turned right": {"content": "0 -800 600 0 0 800 cm /I Do"},
    "upside down": {"page": "/Rotate 180"},
    "OCR layer": {"content": f"q {FILLS_PAGE} Q BT 3 Tr /F 300 Tf (MMM) Tj ET"},
    "inverted fax": {
        "entries": "/ColorSpace/DeviceGray/BitsPerComponent 1/Decode[1 0]",
        "mode": "1",
    },
    "large JPEG": {"jpeg": True},
    "inverted JPEG": {"jpeg": True, "entries": f"{RGB}/Decode[1 0 1 0 1 0]"},
}
DRAWN = {
    "mirrored": {"content": "-600 0 0 800 600 0 cm /I Do"},
    "margins": {"content": "300 0 0 400 90 90 cm /I Do"},
    "cropped": {"page": "/CropBox[0 0 450 600]"},
    "clipped": {"content": f"0 0 300 300 re W n {FILLS_PAGE}"},
    "faint": {"content": f"/Faint gs {FILLS_PAGE}"},
    "redacted": {"content": f"q {FILLS_PAGE} Q 300 400 300 400 re f"},
    "annotated": {"page": "/Annots[<</Subtype/Square/IC[0 0 0]/Rect[300 400 600 800]>>]"},
    "soft mask": {"entries": f"{RGB}/SMask 6 0 R"},
    "colour key": {"entries": f"{RGB}/Mask[0 0 0 0 0 0]"},
    "stencil": {"content": f"1 0 0 rg {FILLS_PAGE}", "entries": "/ImageMask true", "mode": "1"},
}


@pytest.mark.parametrize("case", TAKEN_OUT | DRAWN)
def test_a_draft_looks_like_the_drawn_page(tmp_path, monkeypatch, case):
    (path := tmp_path / "scan.pdf").write_bytes(scan(**(TAKEN_OUT | DRAWN)[case]))
    drawn = read_page(path, draft=False)
    if case in TAKEN_OUT:
        monkeypatch.delattr(pdfium.PdfPage, "render")
    draft = read_page(path)
    assert (draft.size, max(draft.image.shape)) == (drawn.size, 1600)
    expected = resize(drawn.image, *draft.image.shape[1::-1]).astype(int)
    assert np.abs(np.atleast_3d(draft.image) - expected).mean() < 2

"""Generated pages and files for the tests."""

import io
from functools import cache

import numpy as np
from PIL import Image

from inkdex import Box
from inkdex.pixels import trim, turn
from inkdex.synthetic.drawing import clouds
from inkdex.synthetic.letters import design, letter

# File name: the numbers of its logo, signature and stamp.
LETTERS = {
    "a1.png": (2, 1, 1),
    "a2.jpg": (2, 1, None),
    "a3.tif": (2, 2, 3),
    "b1.pdf": (3, 2, 1),
    "b2.png": (3, None, None),
    "c1.png": (5, 3, 3),
}


@cache
def sample(seed, logo=None, signature=None, stamp=None, faxed=False):
    chosen = {"logo": logo, "signature": signature, "stamp": stamp}
    return letter(seed, {k: design(k, n) for k, n in chosen.items() if n}, faxed)


def known(name):
    return sample(list(LETTERS).index(name), *LETTERS[name], faxed=name.endswith(".tif"))


def crop(kind, number, margin=6):
    """A mark cut from a page that is in no index."""
    page = sample(99, **{kind: number})
    return page.boxes[kind].grown(margin, margin).cut(page.image).copy()


def save(path, *images):
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *rest = (Image.fromarray(np.asarray(getattr(i, "image", i))) for i in images)
    more = {"save_all": True, "append_images": rest} if rest else {}
    first.save(path, resolution=150, **more)
    return path


def matched(hits):
    return {hit.path.name for hit in hits if hit.match}


def pdf(content, extra="", trailer="", size=(612, 792), more=()):
    """A one-page PDF from a content stream, with Helvetica as /F. Further objects count from 5."""
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{trailer}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R"
        f"/Resources<<{font}>>{extra}>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        *more,
    ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode("latin-1")


def typed(*lines):
    """A born-digital page from (text, x, y from the top, size), in points."""
    return pdf("\n".join(f"BT /F {s} Tf {x} {792 - y} Td ({t}) Tj ET" for t, x, y, s in lines))


def locked(path, password):
    from pypdf import PdfWriter

    writer = PdfWriter(clone_from=path)
    writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)
    return path


def photo_with(seed, *logos, light=False):
    """A mottled scene with logos given as (number, x, y, degrees), and their boxes."""
    rng = np.random.default_rng(seed)
    scene = sum(
        clouds(rng, (600, 800), cells) * depth for cells, depth in ((4, 18), (40, 8), (150, 6))
    )
    scene, boxes = scene + (80 if light else 150), []
    for number, x, y, degrees in logos:
        ink = trim(turn(design("logo", number), degrees))
        boxes.append(Box(x, y, ink.shape[1], len(ink)))
        boxes[-1].cut(scene)[:] += ink * (0.5 if light else -0.45)
    return scene.clip(0, 255).astype(np.uint8), boxes


def png(image):
    packed = io.BytesIO()
    Image.fromarray(image).save(packed, "png", compress_level=1)
    return packed.getvalue()

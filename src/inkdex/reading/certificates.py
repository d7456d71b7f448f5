"""Finds a PDF's signature fields and checks each signature against the file's bytes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pypdf import PdfReader
from pypdf.generic import DictionaryObject, NullObject

from inkdex.marks import Box
from inkdex.reading.page import SignatureField

ToBoxes = Callable[[int, Sequence[Sequence[float]]], list[Box]]
HIDDEN = 0b100010  # an annotation's flags Hidden and NoView


def signature_fields(reader: PdfReader, path: Path, to_boxes: ToBoxes) -> list[SignatureField]:
    """`to_boxes` takes a page's number and rectangles on it to the page's frame."""
    fields: dict[str, SignatureField] = {}
    for node, number in _candidates(reader):
        value: Any = _inherited(node, "/V") if _inherited(node, "/FT") == "/Sig" else None
        byte_range = str(_entry(value, "/ByteRange"))  # one signature may show many times
        if _entry(value, "/Contents") is not None and byte_range not in fields:
            box = _box(node, number, to_boxes) if number else None
            field = SignatureField("signature", _name(node), number or 1, box)
            fields[byte_range] = _checked(field, value, path)
    return sorted(fields.values(), key=lambda field: field.page)


def _candidates(reader: PdfReader) -> Iterator[tuple[DictionaryObject, int | None]]:
    """Each page's annotations with its number, and then the form's fields."""
    for number, page in enumerate(reader.pages, 1):
        yield from ((widget, number) for widget in _dictionaries(_entry(page, "/Annots")))
    form = _entry(reader.root_object, "/AcroForm")
    yield from ((node, None) for node in _terminal_fields(_entry(form, "/Fields")))


def _checked(field: SignatureField, value: DictionaryObject, path: Path) -> SignatureField:
    from inkdex.reading.signed_data import check

    if _entry(value, "/SubFilter") == "/ETSI.RFC3161":
        field = replace(field, kind="timestamp")
    byte_range, stated_time = _entry(value, "/ByteRange"), str(_entry(value, "/M"))
    return check(field, path, byte_range, stated_time, _bare_certificate(value))


def _bare_certificate(value: DictionaryObject) -> bytes | None:
    chain = _entry(value, "/Cert")
    if not chain or _entry(value, "/SubFilter") != "/adbe.x509.rsa_sha1":
        return None
    return bytes((chain[0].get_object() if isinstance(chain, list) else chain).original_bytes)


def _box(widget: DictionaryObject, number: int, to_boxes: ToBoxes) -> Box | None:
    """None for a widget that is hidden, or so malformed that no viewer shows it."""
    rectangle, flags = _entry(widget, "/Rect"), _entry(widget, "/F")
    edges = [edge.get_object() for edge in rectangle] if isinstance(rectangle, list) else []
    is_placed = len(edges) == 4 and all(isinstance(edge, int | float) for edge in edges)
    if not is_placed or (isinstance(flags, int) and flags & HIDDEN):
        return None
    (box,) = to_boxes(number, [edges])
    return box if box.area else None


def _entry(node: object, key: str) -> Any:
    """A dictionary's entry with references followed, or None."""
    value = node[key] if isinstance(node, DictionaryObject) and key in node else None
    return None if isinstance(value, NullObject) else value


def _dictionaries(array: object) -> list[DictionaryObject]:
    items = [item.get_object() for item in array] if isinstance(array, list) else []
    return [item for item in items if isinstance(item, DictionaryObject)]


def _terminal_fields(roots: object) -> Iterator[DictionaryObject]:
    waiting, seen = _dictionaries(roots)[::-1], set()
    while waiting:
        if id(node := waiting.pop()) not in seen:
            seen.add(id(node))
            kids = _dictionaries(_entry(node, "/Kids"))
            waiting += reversed(kids)
            if not kids:
                yield node


def _lineage(node: Any) -> list[DictionaryObject]:
    """A field and its ancestors."""
    nodes: dict[int, DictionaryObject] = {}
    while isinstance(node, DictionaryObject) and id(node) not in nodes:
        nodes[id(node)] = node
        node = _entry(node, "/Parent")
    return list(nodes.values())


def _inherited(field: DictionaryObject, key: str) -> Any:
    return next((_entry(node, key) for node in _lineage(field) if key in node), None)


def _name(field: DictionaryObject) -> str:
    return ".".join(str(node["/T"]) for node in reversed(_lineage(field)) if "/T" in node)

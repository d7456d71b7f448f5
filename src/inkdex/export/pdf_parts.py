"""Copies pages of a PDF, with all that a viewer shows on them and nothing of the other pages."""

import logging
from typing import Any, BinaryIO

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # its warnings name no file


class PdfParts:
    """The objects that it has read are changed in memory. The file is not."""

    def __init__(self, file: BinaryIO) -> None:
        self._stack = PdfReader(file)
        if self._stack.is_encrypted and not self._stack.decrypt(""):
            raise ValueError("it is locked, and its parts would not be")
        for page in self._stack.pages:
            for annotation in _entry(page, "/Annots") or ():
                _drop_certificate(annotation.get_object())
        # `pages` holds copies. With the originals empty, a reference brings no other page along.
        for page in self._stack.pages:
            if page.indirect_reference and (original := page.indirect_reference.get_object()):
                assert isinstance(original, DictionaryObject)
                original.clear()
                original[NameObject("/Type")] = NameObject("/Page")

    def write(self, indices: range, to: BinaryIO) -> None:
        for index in indices:
            page = self._stack.pages[index]
            self._drop_unused_images(page, _entry(page, "/Contents"), set())
        part = PdfWriter()
        part.append(self._stack, pages=list(indices))  # with their fields, links and bookmarks
        root = self._stack.root_object
        if layers := _entry(root, "/OCProperties"):  # without it, hidden layers would show
            part.root_object[NameObject("/OCProperties")] = layers.clone(part)
        if form := _entry(part.root_object, "/AcroForm"):
            for whole_form_only in ("/XFA", "/SigFlags"):
                form.pop(whole_form_only, None)
        attachments = _entry(_entry(root, "/Names"), "/EmbeddedFiles")
        if attachments and indices.start == 0:  # being on no page, they go with the first document
            names = part.root_object.setdefault(NameObject("/Names"), DictionaryObject())
            names.get_object()[NameObject("/EmbeddedFiles")] = attachments.clone(part)
        part.write(to)

    def _drop_unused_images(self, owner: Any, contents: Any, visited: set[int]) -> None:
        """Pages and form XObjects may share one list of all the stack's images."""
        resources = _entry(owner, "/Resources")
        listed = _entry(resources, "/XObject")
        if not listed or id(owner) in visited:
            return
        visited.add(id(owner))
        drawn = {
            operands[0]
            for operands, operator in ContentStream(contents, self._stack).operations
            if operator == b"Do" and operands
        }
        kept = DictionaryObject({name: value for name, value in listed.items() if name in drawn})
        for form in (kept[name] for name in kept):
            if _entry(form, "/Subtype") == "/Form":
                if not _entry(form, "/Resources"):
                    return  # it draws from its owner's list, which must then stay whole
                self._drop_unused_images(form, form, visited)
        owner[NameObject("/Resources")] = DictionaryObject(
            {**resources, NameObject("/XObject"): kept}
        )


def _drop_certificate(widget: Any) -> None:
    """It signs the whole file, so a part would show as forged. The visible signature stays."""
    for field in (widget, _entry(widget, "/Parent")):
        if _entry(_entry(field, "/V"), "/ByteRange"):
            del field["/V"]


def _entry(dictionary: Any, key: str) -> Any:
    """A dictionary's value, behind any reference, or None."""
    value = dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
    return value if isinstance(value, dict | list | str) else None

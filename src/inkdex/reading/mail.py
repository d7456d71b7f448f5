"""Finds the attachments of an e-mail."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path

from inkdex.reading.containers import Attachment

MAX_DECORATION_BYTES = 100_000  # logos and icons in a mail's text are smaller, photos larger


def attachments(path: Path) -> list[Attachment]:
    """Small pictures that are part of the mail's text count only if it has no other document."""
    data = path.read_bytes()
    if data.startswith(b"From ") and b"\n\nFrom " in data.replace(b"\r", b""):
        raise ValueError("it is a mailbox; save its e-mails as .eml files")
    message = message_from_bytes(data, policy=policy.default)
    documents: list[Attachment] = []
    decorations: list[Attachment] = []
    for part, address, is_embedded in _leaves(message, None):
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes) or _is_body(part):
            continue
        attachment = Attachment(part.get_filename(""), content, address)
        if attachment.is_document:
            is_small = len(content) <= MAX_DECORATION_BYTES
            is_decoration = is_embedded and is_small and part.get_content_maintype() == "image"
            (decorations if is_decoration else documents).append(attachment)
    if any(isinstance(flaw, CloseBoundaryNotFoundDefect) for flaw in message.defects):
        raise ValueError("it is cut off (the e-mail has no closing boundary)")
    if not documents and not decorations:
        raise ValueError("it is an e-mail with no PDF or image attached")
    return documents or decorations


def _is_body(part: EmailMessage) -> bool:
    """A forwarded text starts with "From:", but is no e-mail file."""
    return part.get_content_maintype() == "text" and not part.get_filename()


def _leaves(
    part: EmailMessage, address: str | None, is_embedded: bool = False
) -> Iterator[tuple[EmailMessage, str | None, bool]]:
    """Each part, the sender of the innermost mail around it, and whether its HTML shows it."""
    _, own = parseaddr(str(part.get("From", "")))
    address = own.lower() if "@" in own else address
    if not part.is_multipart():
        yield part, address, is_embedded and "Content-ID" in part
        return
    for child in part.get_payload():
        assert isinstance(child, EmailMessage)
        yield from _leaves(child, address, part.get_content_subtype() == "related")

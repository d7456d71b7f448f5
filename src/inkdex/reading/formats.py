"""Tells a file's format from its first bytes, or guesses it from its name."""

import re
from typing import Literal

Format = Literal[
    "PDF", "EMAIL", "TIFF", "JPEG", "PNG", "GIF", "WEBP", "BMP", "JPEG2000", "AVIF", "HEIF"
]

SCAN_SUFFIXES = frozenset(
    {"pdf", "tif", "tiff", "jpg", "jpeg", "jpe", "jfif", "png", "heic", "heif", "avif", "webp"}
    | {"bmp", "gif", "jp2", "j2k", "jpf", "jpx", "eml"}
)
HEAD_BYTES = 1029  # PDFium allows 1,024 bytes of other matter before "%PDF-"
_HEADER_LINE = rb"(?:[!-9;-~]+:|[ \t])[^\n]*\n"
_MAIL_HEADER = (
    rb"(?i:from|to|subject|received|return-path|delivered-to|message-id|mime-version"
    rb"|authentication-results|dkim-signature|arc-seal|x-(?:gm|ms|mozilla)-[\w-]+):"
)
_MAGIC_NUMBERS: dict[Format, bytes] = {
    "PDF": rb"(?:\xef\xbb\xbf)?\s*%PDF-",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",  # the sizes that its header can have
    "JPEG2000": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "AVIF": rb"....ftyp(?:....){0,8}avi[fs]",
    "HEIF": rb"....ftyp(?:hei[cmsx]|hev[cmsx]|mif1|msf1)",
    "EMAIL": rb"(?:From [^\n]*\n)?(?:%s)*?%s" % (_HEADER_LINE, _MAIL_HEADER),
}
_PATTERNS = {name: re.compile(magic, re.DOTALL) for name, magic in _MAGIC_NUMBERS.items()}


def format_of(head: bytes) -> Format | None:
    """The format of a file that starts with these bytes, of which `HEAD_BYTES` are enough."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.match(head)), None)


def has_scan_suffix(name: str) -> bool:
    stem, _, suffix = name.rstrip().lower().rpartition(".")
    return bool(stem) and suffix in SCAN_SUFFIXES


def is_scan_content(head: bytes) -> bool:
    """Whether these first bytes are those of a PDF or an image. Many texts start like e-mails."""
    return format_of(head) not in (None, "EMAIL")

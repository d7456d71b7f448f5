"""Checks a signature with pyHanko. No chain of trust is built, so nothing is fetched."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from inkdex.reading.page import SignatureField
from inkdex.reading.raster import without_warnings

with without_warnings():  # pyHanko imports algorithms that its own dependencies deprecate
    from asn1crypto import algos, cms, core, x509  # type: ignore[import-untyped]
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.serialization import load_der_public_key
    from pyhanko.pdf_utils.generic import parse_pdf_date
    from pyhanko.pdf_utils.misc import PdfReadError
    from pyhanko.sign.general import (
        extract_certificate_info,
        extract_signer_info,
    )
    from pyhanko.sign.validation.generic_cms import extract_self_reported_ts, validate_sig_integrity

CHUNK_BYTES = 1 << 20
HEX_STRING = re.compile(rb"<([0-9a-fA-F\s]*)>")


def check(
    field: SignatureField,
    path: Path,
    byte_range: Sequence[int],
    stated_time: str,
    bare_certificate: bytes | None,
) -> SignatureField:
    """Fill in as much as can be read. A signature that cannot be checked is not intact.

    An adbe.x509.rsa_sha1 signature is no CMS message, and has a `bare_certificate` beside it.
    """
    with suppress(ValueError, PdfReadError):
        field = replace(field, time=parse_pdf_date(stated_time, strict=False))
    with suppress(Exception), without_warnings():  # a malformed one raises nearly anything
        contents = _contents(path, byte_range)
        field = replace(field, covers_file=sum(byte_range[2:]) == path.stat().st_size)
        if bare_certificate:
            certificate = x509.Certificate.load(bare_certificate)
            field = replace(field, signer=_name(certificate))
            return replace(field, intact=_is_rsa_intact(contents, certificate, path, byte_range))
        signed_data = cms.ContentInfo.load(contents)["content"]
        certificate = extract_certificate_info(signed_data).signer_cert
        time = _signing_time(signed_data) or field.time
        field = replace(field, signer=_name(certificate), time=time)
        field = replace(field, intact=_is_intact(signed_data, certificate, path, byte_range))
    return field


def _name(certificate: Any) -> str:
    parts = certificate.subject.native
    name = parts.get("common_name") or parts.get("organization_name")
    return str(name[-1] if isinstance(name, list) else name or certificate.subject.human_friendly)


def _contents(path: Path, byte_range: Sequence[int]) -> bytes:
    """The signature itself must be all that lies between the two signed ranges."""
    start, gap_start, gap_end, length = byte_range
    if not start == 0 < gap_start < gap_end <= gap_end + length <= path.stat().st_size:
        raise ValueError("the signed ranges do not fit the file")
    with path.open("rb") as file:
        file.seek(gap_start)
        gap = HEX_STRING.fullmatch(file.read(gap_end - gap_start))
    if not gap:
        raise ValueError("more than the signature is left unsigned")
    return bytes.fromhex(gap[1].decode())


def _signing_time(signed_data: Any) -> Any:
    content = signed_data["encap_content_info"]
    if content["content_type"].native == "tst_info":
        return content["content"].parsed["gen_time"].native
    return extract_self_reported_ts(extract_signer_info(signed_data))


def _is_intact(signed_data: Any, certificate: Any, path: Path, byte_range: Sequence[int]) -> bool:
    signer_info = extract_signer_info(signed_data)
    algorithm = signer_info["digest_algorithm"]["algorithm"].native
    content_type = signed_data["encap_content_info"]["content_type"].native
    content = signed_data["encap_content_info"]["content"]
    if content.native is None:
        digest = _digest(path, byte_range, algorithm)
    else:  # a timestamp or an adbe.pkcs7.sha1 signature signs a message that holds the digest
        inner_algorithm, inner_digest = "sha1", bytes(content)
        if content_type == "tst_info":
            imprint = content.parsed["message_imprint"].native
            inner_algorithm = imprint["hash_algorithm"]["algorithm"]
            inner_digest = imprint["hashed_message"]
        if inner_digest != _digest(path, byte_range, inner_algorithm):
            return False
        digest = _hash([bytes(content)], algorithm)
    return all(validate_sig_integrity(signer_info, certificate, content_type, digest))


def _is_rsa_intact(
    contents: bytes, certificate: Any, path: Path, byte_range: Sequence[int]
) -> bool:
    key = load_der_public_key(certificate.public_key.dump())
    if not isinstance(key, rsa.RSAPublicKey):
        return False
    signature = core.OctetString.load(contents).native
    message = key.recover_data_from_signature(signature, padding.PKCS1v15(), None)
    signed = algos.DigestInfo.load(message, strict=True).native
    algorithm = signed["digest_algorithm"]["algorithm"]
    return bool(signed["digest"] == _digest(path, byte_range, algorithm))


def _digest(path: Path, byte_range: Sequence[int], algorithm: str) -> bytes:
    return _hash(_chunks(path, byte_range), algorithm)


def _chunks(path: Path, byte_range: Sequence[int]) -> Iterator[bytes]:
    with path.open("rb") as file:
        for start, length in (byte_range[:2], byte_range[2:]):
            file.seek(start)
            for done in range(0, length, CHUNK_BYTES):
                yield file.read(min(CHUNK_BYTES, length - done))


def _hash(chunks: Iterable[bytes], algorithm: str) -> bytes:
    state = hashlib.new(algorithm)
    for chunk in chunks:
        state.update(chunk)
    return state.digest()

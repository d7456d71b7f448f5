"""Signs generated PDFs, with self-signed certificates."""

import io
from datetime import UTC, datetime, timedelta

from asn1crypto import keys
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from PIL import Image
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers, timestamps
from pyhanko.stamp import NoOpStampStyle
from pyhanko_certvalidator.registry import SimpleCertificateStore

RSA_KEY = rsa.generate_private_key(65537, 2048)


def identity(name, key=RSA_KEY):
    """A self-signed certificate and its key."""
    subject, now = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.now(UTC)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1)
    builder = builder.not_valid_before(now - timedelta(1)).not_valid_after(now + timedelta(1))
    der, pkcs8 = serialization.Encoding.DER, serialization.PrivateFormat.PKCS8
    return (
        Certificate.load(builder.sign(key, hashes.SHA256()).public_bytes(der)),
        keys.PrivateKeyInfo.load(key.private_bytes(der, pkcs8, serialization.NoEncryption())),
    )


def with_xref(content):
    return io.BytesIO(content.replace(b">>\n%%EOF", b"/Size 9>>\nstartxref\n0\n%%EOF"))


def _updating(content):
    return IncrementalPdfFileWriter(io.BytesIO(content), strict=False)


def as_pdf(page):
    """A generated page as a scan at 150 dpi."""
    Image.fromarray(getattr(page, "image", page)).save(file := io.BytesIO(), "PDF", resolution=150)
    return file.getvalue()


def signed(content, name="Buyer", box=None, key=RSA_KEY, password=None, field=None, blank=False):
    """With `blank`, the block draws nothing over the page."""
    writer = _updating(content)
    if password:
        writer.encrypt(password)
    signer = signers.PdfSigner(
        signers.PdfSignatureMetadata(field_name=field or name),
        signers.SimpleSigner(*identity(name, key), SimpleCertificateStore()),
        stamp_style=NoOpStampStyle() if blank else None,
        new_field_spec=fields.SigFieldSpec(field or name, box=box),
    )
    return signer.sign_pdf(writer).getvalue()


def with_timestamp(content):
    stamper = signers.PdfTimeStamper(timestamps.DummyTimeStamper(*identity("Clock")))
    return stamper.timestamp_pdf(_updating(content), "sha256").getvalue()


def with_empty_field(content, box=(330, 60, 560, 110)):
    writer = _updating(content)
    fields.append_signature_field(writer, fields.SigFieldSpec("Here", box=box))
    writer.write(file := io.BytesIO())
    return file.getvalue()

import asyncio
import csv
import hashlib
import io
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage

import pytest
from asn1crypto import core
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding
from pyhanko.sign import signers
from pyhanko_certvalidator.registry import SimpleCertificateStore
from pypdf import PdfWriter
from samples import pdf
from signing import RSA_KEY, identity, signed, with_timestamp, with_xref

from inkdex.marks import Box
from inkdex.reading.documents import opened
from inkdex.reading.files import on_disk

pytestmark = pytest.mark.filterwarnings("ignore::cryptography.utils.CryptographyDeprecationWarning")


def contract(extra="", password=None):
    writer = PdfWriter(clone_from=with_xref(pdf("BT /F 12 Tf 72 700 Td (Pay 100) Tj ET", extra)))
    if password:
        writer.encrypt(password, algorithm="AES-256")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def fields_in(path, passwords=()):
    with on_disk(path) as file, opened(file, passwords) as source:
        return source.signature_fields()


@pytest.fixture
def read(tmp_path):
    def read(content, passwords=()):
        (tmp_path / "file").write_bytes(content)
        return fields_in(tmp_path / "file", passwords)

    return read


@pytest.mark.parametrize("key", [RSA_KEY, ec.generate_private_key(ec.SECP256R1())])
def test_an_invisible_signature_gives_signer_and_time(read, key):
    (field,) = read(signed(contract(), "Käufer", key=key))
    assert (field.signer, field.page, field.box) == ("Käufer", 1, None)
    assert field.is_signed and field.covers_file
    assert abs(field.time - datetime.now(UTC)) < timedelta(hours=1)


@pytest.mark.parametrize(
    ("extra", "box"), [("", Box(200, 1800, 400, 200)), ("/Rotate 90", Box(200, 200, 200, 400))]
)
def test_a_visible_signature_has_its_box_in_the_frame(read, extra, box):
    (field,) = read(signed(contract(extra), box=(72, 72, 216, 144)))
    assert field.box == box


def test_only_the_last_of_two_signatures_covers_the_file(read):
    found = read(signed(signed(contract()), "Seller"))
    assert [(f.signer, f.is_signed, f.covers_file) for f in found] == [
        ("Buyer", True, False),
        ("Seller", True, True),
    ]


def test_a_changed_byte_breaks_the_signature(read):
    (field,) = read(signed(contract()).replace(b"Pay 100", b"Pay 900"))
    assert (field.kind, field.signer, field.is_signed) == ("signature", "Buyer", False)


def test_a_changed_signature_value_is_broken(read):
    content = bytearray(signed(contract()))
    last_digit = content.index(b"0" * 100, content.index(b"/Contents <")) - 4
    content[last_digit] = ord("1" if content[last_digit] != ord("1") else "2")
    (field,) = read(content)
    assert (field.kind, field.is_signed) == ("signature", False)


def test_a_file_that_was_saved_again_is_broken(read):
    PdfWriter(clone_from=io.BytesIO(signed(contract()))).write(file := io.BytesIO())
    (field,) = read(file.getvalue())
    assert (field.kind, field.is_signed) == ("signature", False)


def bare_rsa(data):
    return core.OctetString(RSA_KEY.sign(data, padding.PKCS1v15(), hashes.SHA1())).dump()


def wrapped_sha1(data):
    signer = signers.SimpleSigner(*identity("Clerk"), SimpleCertificateStore())
    digest = hashlib.sha1(data).digest()
    return asyncio.run(signer.async_sign_general_data(digest, "sha256", detached=False)).dump()


@pytest.mark.parametrize(
    ("scheme", "sign"), [("x509.rsa_sha1", bare_rsa), ("pkcs7.sha1", wrapped_sha1)]
)
def test_signatures_of_older_schemes_are_checked(read, scheme, sign):
    gap, ranges, certificate = b"<%06000d>" % 0, b"[%030d]" % 0, identity("Clerk")[0].dump().hex()
    value = f"/SubFilter/adbe.{scheme}/Cert[<{certificate}>]/M(D:20090102030405Z)"
    value += f"/ByteRange{ranges.decode()}/Contents{gap.decode()}"
    content = pdf("% Pay 100", "", f"/AcroForm<</Fields[<</FT/Sig/T(s)/V<<{value}>>>>]>>")
    before, after = content.split(gap)
    numbers = b"[0 %d %d %d]" % (len(before), len(before + gap), len(after))
    before = before.replace(ranges, numbers.ljust(len(ranges)))
    content = before + b"<%s>" % sign(before + after).hex().ljust(6000, "0").encode() + after
    (field,) = read(content)
    assert (field.signer, field.is_signed, field.covers_file) == ("Clerk", True, True)
    assert not read(content.replace(b"Pay 100", b"Pay 900"))[0].is_signed


def test_a_timestamp_is_no_signature(read):
    (field,) = read(content := with_timestamp(contract()))
    assert (field.kind, field.intact, field.is_signed) == ("timestamp", True, False)
    assert field.time.year == datetime.now(UTC).year
    assert not read(content.replace(b"Pay 100", b"Pay 900"))[0].intact


def test_usage_rights_and_nested_empty_fields_are_no_signatures(read):
    catalogue = "/Perms<</UR3<</Contents<00>/ByteRange[0 1 2 3]>>>>/AcroForm<</Fields[5 0 R]>>"
    form = "<</T(form)/FT/Sig/Kids[6 0 R]>>"
    widget = "<</Subtype/Widget/T(here)/Parent 5 0 R/Rect[72 72 216 144]>>"
    found = read(pdf("", "/Annots[6 0 R]", catalogue, more=[form, widget]))
    assert found == []


@pytest.mark.parametrize("entries", ["/Rect 5", "/Rect[1 2 /x 4]", "/Rect[0 0 0 0]/F/Print"])
def test_a_malformed_widget_does_not_fail_its_file(read, entries):
    widget = f"<</Subtype/Widget/FT/Sig/T(here)/V<</Contents<00>/ByteRange[0 1 2 3]>>{entries}>>"
    (field,) = read(pdf("", "/Annots[5 0 R]", "/AcroForm<</Fields[5 0 R]>>", more=[widget]))
    assert (field.name, field.box, field.is_signed) == ("here", None, False)


def test_a_locked_pdf_is_checked_too(read):
    (field,) = read(signed(contract(password="key"), password="key"), "key")
    assert field.is_signed and field.name == "Buyer"


def test_an_attachment_is_checked_on_its_own_page(read):
    message = EmailMessage()
    message["From"] = "buyer@alder.example"
    for content in (contract(), signed(contract())):
        message.add_attachment(content, "application", "pdf")
    (field,) = read(bytes(message))
    assert (field.page, field.is_signed, field.covers_file) == (2, True, True)


def test_an_unsigned_pdf_imports_no_signature_library(tmp_path):
    (tmp_path / "plain.pdf").write_bytes(contract())
    program = """
import sys, pathlib
from inkdex.reading.pdf import PdfFile
pdf = PdfFile(pathlib.Path(sys.argv[1]), ())
assert not pdf.signature_fields() and not {"pypdf", "pyhanko"} & set(sys.modules)
pdf.close()
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "plain.pdf"], check=True)


def test_real_files_have_the_listed_counts(shared_data):
    folder = shared_data / "documents"
    for row in csv.DictReader((folder / "documents.csv").read_text().splitlines()):
        found = fields_in(folder / "files" / row["file"])
        assert sum(field.is_signed for field in found) == int(row["certificates"]), row

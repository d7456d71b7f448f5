"""E-mails and PDF portfolios."""

import io
import tempfile
from contextlib import contextmanager
from email.message import EmailMessage

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject
from samples import locked, typed

import inkdex
from inkdex.reading.documents import opened, read_page
from inkdex.reading.files import on_disk
from inkdex.reading.page import Member


def letter(words):
    return typed((words, 72, 72, 12)).replace(
        b">>\n%%EOF", b"/Size 9>>\nstartxref\n0\n%%EOF"
    )  # for pypdf


INVOICE = letter("Invoice 7")


def encoded(file_format, *grays):
    first, *rest = (Image.new("L", (40, 30), gray) for gray in grays)
    first.save(file := io.BytesIO(), file_format, save_all=True, append_images=rest)
    return file.getvalue()


def mail(attachments, sender="Accounts <Billing@Alder.example>"):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, "About %PDF-1.7"
    message.set_content("From: a quoted mail\n")
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def with_attachments(attachments, portfolio):
    writer = PdfWriter(clone_from=io.BytesIO(letter("Cover")))
    for name, content in attachments.items():
        writer.add_attachment(name, content)
    if portfolio:
        writer.root_object[NameObject("/Collection")] = DictionaryObject()
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "container"


@pytest.fixture
def source_of(path):
    @contextmanager
    def source_of(content, passwords=()):
        path.write_bytes(bytes(content))
        with on_disk(path) as file, opened(file, passwords) as source:
            yield source

    return source_of


def test_attachments_are_documents(source_of, path):
    attached = {"fax.001": encoded("TIFF", 10, 20), "notes.txt": b"Hello", "Größe.pdf": INVOICE}
    with source_of(mail(attached)) as source:
        assert source.members == [Member("fax.001", range(1, 3)), Member("Größe.pdf", range(3, 4))]
        pages = [source.page(number, draft=True) for number in (3, 2, 1)]
        assert [(p.number, p.image[0, 0]) for p in pages] == [(3, 255), (2, 20), (1, 10)]
        assert [run.words for run in source.text(3)] == ["Invoice 7"]
        assert source.sender_address(1) == "billing@alder.example"


def test_a_forwarded_mail_keeps_its_own_sender(source_of):
    outer = mail({"a.pdf": INVOICE, "old.eml": bytes(mail({"b.pdf": INVOICE}, "x@birch.example"))})
    outer.add_attachment(mail({"c.pdf": INVOICE}, "y@cedar.example"))
    with source_of(outer) as source:
        senders = [source.sender_address(number) for number in (1, 2, 3)]
    assert senders == ["billing@alder.example", "x@birch.example", "y@cedar.example"]


@pytest.mark.parametrize(("attached", "expected"), [(True, "a.pdf"), (False, "logo.png")])
def test_a_logo_in_the_text_counts_only_when_nothing_is_attached(source_of, attached, expected):
    message = mail({})
    message.set_content('<img src="cid:logo">', subtype="html")
    message.add_related(encoded("PNG", 0), "image", "png", cid="<logo>", filename="logo.png")
    if attached:
        message.add_attachment(INVOICE, "application", "pdf", filename="a.pdf")
    with source_of(message) as source:
        assert [member.name for member in source.members] == [expected]


def test_a_bad_attachment_fails_alone(path, tmp_path):
    (secret := tmp_path / "secret.pdf").write_bytes(INVOICE)
    attached = {"torn.pdf": b"", "secret.pdf": locked(secret, "key").read_bytes(), "a.pdf": INVOICE}
    path.write_bytes(bytes(mail(attached)))
    with pytest.raises(inkdex.UnreadableError, match=r"holds 'torn\.pdf', and it is empty"):
        read_page(path, 1)
    with pytest.raises(inkdex.UnreadableError, match=r"holds 'secret\.pdf', and it is locked"):
        read_page(path, 2)
    assert np.array_equal(read_page(path, 2, "key").image, read_page(path, 3).image)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(mail({"notes.txt": b"Hello"})), "no PDF or image attached"),
        (bytes(mail({"a.pdf": INVOICE, "b.pdf": INVOICE}))[:-200], "cut off"),
        (2 * (b"From - Mon\n" + bytes(mail({"a.pdf": INVOICE})) + b"\n"), "is a mailbox"),
    ],
    ids=["no scan", "cut off", "mailbox"],
)
def test_a_mail_that_cannot_be_read_says_why(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(inkdex.UnreadableError, match=cause):
        read_page(path)


def test_nesting_is_limited(path):
    content = INVOICE
    for _ in range(5):
        content = bytes(mail({"inner.eml": content}))
    path.write_bytes(content)
    with pytest.raises(inkdex.UnreadableError, match="inside more than 4"):
        read_page(path)


def test_no_copy_of_an_attachment_stays(source_of, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with source_of(mail({"a.pdf": INVOICE})):
        assert list(scratch.iterdir())
    assert not list(scratch.iterdir())


def test_a_portfolio_gives_its_cover_and_its_documents(source_of):
    attached = {"a.pdf": INVOICE, "b.tif": encoded("TIFF", 10, 20), "c.xml": b"<a/>"}
    with source_of(with_attachments(attached, portfolio=True)) as source:
        assert [member.pages for member in source.members] == [
            range(1, 2),
            range(2, 3),
            range(3, 5),
        ]
        assert [source.text(number)[0].words for number in (1, 2)] == ["Cover", "Invoice 7"]
        assert source.page(4, draft=False).image[0, 0] == 20


def test_an_ordinary_pdf_shows_only_its_own_pages(source_of):
    with source_of(with_attachments({"a.pdf": INVOICE}, portfolio=False)) as source:
        assert (len(source), source.members) == (1, ())

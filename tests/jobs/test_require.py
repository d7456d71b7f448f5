import csv
import io

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter
from samples import known, pdf, sample, save, typed
from signing import as_pdf, signed, with_empty_field, with_timestamp, with_xref

from inkdex import Box, Mark, SignatureField
from inkdex.matching.evidence import Sighting, tally
from inkdex.methods import load_method
from inkdex.reading.documents import opened
from inkdex.reading.files import on_disk
from inkdex.store.records import MarkRecord
from inkdex.synthetic.letters import design

pytestmark = pytest.mark.filterwarnings("ignore::cryptography.utils.CryptographyDeprecationWarning")
BLOCK = (330, 60, 560, 110)  # in points, clear of a generated letter's signature


def round_signature(page):
    """The rectangle, in points, of a block that shows a generated letter's signature."""
    left, top, right, bottom = page.boxes["signature"].grown(15, 15).corners
    return [
        round(edge * 72 / 150)
        for edge in (left, len(page.image) - bottom, right, len(page.image) - top)
    ]


def with_second_signature(page, number):
    image, ink = page.image.copy(), design("signature", number)
    place = Box(700, page.boxes["signature"].y, *ink.shape[::-1]).cut(image)
    place[:] = place * (1 - ink[..., None] / 290)
    return image


@pytest.fixture
def check(fresh, tmp_path):
    def check(content, require="signature"):
        (tmp_path / "file.pdf").write_bytes(content)
        (found,) = fresh.verify(tmp_path / "file.pdf", require=require)
        return found

    return check


def test_it_needs_no_index(fresh, letters):
    checks = fresh.verify(letters, require=["signature", "stamp"])
    assert {check.path.name: check.missing for check in checks if not check.ok} == {
        "a2.jpg": {"stamp": 1},
        "b2.png": {"signature": 1, "stamp": 1},
    }
    assert not fresh.folder.exists()


def test_a_pass_gives_the_page_and_box_of_each_mark(fresh, tmp_path):
    pages = sample(1, logo=2), sample(2, signature=1), sample(3, stamp=8)
    (found,) = fresh.verify(save(tmp_path / "a.tif", *pages), require=["signature", "stamp"])
    assert found.ok
    assert [(one.kind, one.page, one.how) for one in found.evidence] == [
        ("signature", 2, "ink"),
        ("stamp", 3, "ink"),
    ]
    for one in found.evidence:
        assert one.box.iou(pages[one.page - 1].boxes[one.kind]) > 0.5
        assert one.page_size == pages[0].image.shape[1::-1]


def test_the_deciding_mark_of_a_name_is_evidence(archive, letters):
    (found,) = archive.verify(letters / "a1.png", "Alpha")
    assert [(one.kind, one.box) for one in found.evidence] == [("logo", found.box)]


def test_one_party_signing_twice_counts_once(fresh, tmp_path):
    once = save(tmp_path / "once.pdf", sample(1, signature=1), sample(2, signature=1))
    both = save(tmp_path / "both.pdf", sample(1, signature=1), sample(2, signature=2))
    checks = fresh.verify([once, both], require={"signature": 2})
    assert [check.missing for check in checks] == [{"signature": 1}, {}]


def test_two_parties_side_by_side_are_two(fresh):
    page = with_second_signature(sample(1, signature=1), 2)
    assert fresh.verify(page, require="signature")[0].counted == {"signature": 2}


@pytest.mark.parametrize("axis", [0, 1])
def test_a_signature_that_shows_through_the_sheet_is_not_a_second_one(fresh, tmp_path, axis):
    front = sample(1, signature=1).image
    back = 255 - (255 - np.flip(front, axis)) // 3
    (found,) = fresh.verify(save(tmp_path / "a.tif", back, front), require="signature")
    assert [one.page for one in found.evidence] == [2]


def test_script_that_a_pdf_sets_in_type_counts_only_under_a_service(tmp_path):
    (tmp_path / "typed.pdf").write_bytes(typed(("Yours faithfully", 72, 600, 24)))
    with on_disk(tmp_path / "typed.pdf") as file, opened(file) as source:
        mark = Mark("signature", source.text(1)[0].box.grown(6, 6), 0.9)
        record = MarkRecord(mark, b"", np.ones((1, 256), np.float32) / 16)
        sighting = Sighting.on(source, source.page(1, draft=True), record, is_certain=True)
    service = SignatureField("signature", "", 1, None, "DocuSign", intact=True)
    counted = [
        tally(load_method("learned"), "signature", [sighting], fields, {1: sighting.page_size})
        for fields in ([], [service])
    ]
    assert [[one.how for one in found.evidence] for found in counted] == [
        [],
        ["certificate", "ink"],
    ]


def test_a_scans_text_layer_does_not_make_its_signature_type(check):
    page = sample(1, signature=1)
    (left, bottom, _, top), scan = (
        round_signature(page),
        PdfWriter(clone_from=io.BytesIO(as_pdf(page))),
    )
    layer = pdf(f"BT 3 Tr /F {top - bottom} Tf {left} {bottom + 5} Td (HHHHHHHH) Tj ET")
    scan.pages[0].merge_page(PdfReader(with_xref(layer)).pages[0])
    scan.write(file := io.BytesIO())
    assert check(file.getvalue()).ok


@pytest.mark.parametrize("box", [None, BLOCK])
def test_a_digital_signature_is_one_signer(check, box):
    found = check(signed(as_pdf(sample(1)), "Buyer", box), ["signature", "stamp"])
    assert found.counted == {"signature": 1, "stamp": 0}
    ((evidence,), (certificate,)) = found.evidence, found.certificates
    assert (evidence.how, evidence.signer, bool(evidence.box)) == (
        "certificate",
        "Buyer",
        bool(box),
    )
    assert certificate.intact and certificate.covers_file


def test_certificates_count_people(check):
    once = signed(as_pdf(sample(1)), "Buyer")
    assert check(signed(once, "Seller", BLOCK)).counted == {"signature": 2}
    assert check(signed(once, "Buyer", BLOCK, field="Again")).counted == {"signature": 1}
    assert check(signed(once, "DocuSign")).counted == {"signature": 1}


def test_a_block_and_its_certificate_are_one_signer(check):
    page = sample(1, signature=1)
    content = signed(as_pdf(page), "Buyer", round_signature(page), blank=True)
    assert check(content).counted == {"signature": 1}
    assert check(signed(as_pdf(page), "Buyer", BLOCK)).counted == {"signature": 2}


def test_a_services_certificate_counts_as_the_people_under_it(check):
    page = with_second_signature(sample(1, signature=1), 2)
    found = check(signed(as_pdf(page), "Any Signing Service"))
    assert found.counted == {"signature": 2}
    assert sorted(one.how for one in found.evidence) == ["certificate", "ink", "ink"]


def test_a_broken_signature_is_shown_and_neither_it_nor_its_script_counts(check):
    page = sample(1, signature=1)
    content = signed(as_pdf(page), "Buyer", round_signature(page), blank=True)
    found = check(content.replace(b"%PDF-1.4", b"%PDF-1.5", 1))
    assert (found.ok, found.evidence) == (False, [])
    assert [(one.signer, one.intact) for one in found.certificates] == [("Buyer", False)]


@pytest.mark.parametrize("unsigned", [with_empty_field, with_timestamp])
def test_an_empty_field_and_a_timestamp_are_no_signatures(check, unsigned):
    found = check(unsigned(as_pdf(sample(1))))
    assert (found.ok, found.certificates) == (False, [])


def test_a_signature_over_an_empty_field_counts(check):
    page = sample(1, signature=1)
    assert check(with_empty_field(as_pdf(page), round_signature(page))).ok


def test_the_command_draws_and_exports_its_evidence(run, tmp_path):
    save(tmp_path / "in/=a.png", known("a1.png"))
    save(tmp_path / "in/b.png", known("b2.png"))
    (tmp_path / "in/c.pdf").write_bytes(signed(as_pdf(sample(1))))
    (tmp_path / "in/d.pdf").write_text("damaged")
    flags = "--require", "signature", "--draw", "why", "--csv", "out.csv"
    table = run("verify", "in", *flags, status=3).stdout
    assert "signature on page 1 at" in table and "certificate of Buyer" in table
    assert sorted(file.name for file in (tmp_path / "why").iterdir()) == [
        "=a.png.p1.evidence.png",
        "c.pdf.p1.evidence.png",
    ]
    drawn = np.asarray(Image.open(tmp_path / "why/=a.png.p1.evidence.png"))
    rows, columns = np.nonzero((drawn == (0x1F, 0x66, 0xD0)).all(axis=2))
    box = Box.between((columns.min(), rows.min(), columns.max(), rows.max()))
    assert box.iou(known("a1.png").boxes["signature"]) > 0.4
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as file:
        rows = [(r["ok"], r["missing"], bool(r["unread"])) for r in csv.DictReader(file)]
    assert rows == [
        ("True", "", False),
        ("False", "signature:1", False),
        ("True", "", False),
        ("False", "", True),
    ]


@pytest.mark.parametrize(("files", "status"), [([], 1), (["a.docx"], 1), (["a.pdf"], 3)])
def test_a_run_that_read_nothing_fails(run, tmp_path, files, status):
    (tmp_path / "in").mkdir()
    for name in files:
        (tmp_path / "in" / name).write_text("text")
    done = run("verify", "in", "--require", "signature", status=status)
    assert "in order" not in done.stdout + done.stderr


def test_the_real_signed_files_are_signed(fresh, shared_data):
    with open(shared_data / "documents/documents.csv") as listing:
        names = [row["file"] for row in csv.DictReader(listing) if int(row["certificates"])]
    checks = fresh.verify([shared_data / "documents/files" / n for n in names], require="signature")
    assert len(checks) >= 5 and all(check.ok for check in checks)


@pytest.mark.parametrize(
    ("file", "kind", "count"),
    [
        ("cases/bleed-through.pdf", "signature", 1),
        ("cases/signature-widget-no-acroform.pdf", "signature", 1),
        ("documents/files/d235.pdf", "signature", 4),
        ("documents/files/d237.pdf", "signature", 1),
    ],
)
def test_files_that_were_miscounted(fresh, shared_data, file, kind, count):
    assert fresh.verify(shared_data / file, require=kind)[0].counted == {kind: count}

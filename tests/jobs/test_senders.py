"""Filing by sender, taught by whole documents."""

import csv
from dataclasses import replace
from email.message import EmailMessage

import numpy as np
import pytest
from invoices import ALDER, BIRCH, CEDAR, body, foot, head, invoice, scanned, stacked
from samples import crop, known, save, typed

import inkdex
from inkdex.pixels import rescale


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        if not isinstance(content, bytes):
            return save(tmp_path / name, content)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture
def preview(fresh, write, tmp_path):
    def preview(*contents, **options):
        paths = [
            write(f"in/{n}.{'pdf' if isinstance(content, bytes) else 'png'}", content)
            for n, content in enumerate(contents)
        ]
        filed = fresh.sort(paths, tmp_path / "out", dry_run=True, **options)
        assert not filed.failures
        return filed

    return preview


@pytest.fixture
def taught(fresh, write):
    fresh.enroll("Timber", write("alder.pdf", invoice(ALDER)))
    fresh.enroll("Paper", write("birch.pdf", invoice(BIRCH)))
    return fresh


def names(filed):
    return [document.name for document in filed]


def with_logo(pdf, number, top=20):
    page, logo = scanned(pdf), crop("logo", number)
    page[top:, 520:][: len(logo), : logo.shape[1]] = logo
    return page


def mail(sender, **attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, "Your invoice"
    message.set_content("See the attachment.")
    for name, content in attachments.items():
        message.add_attachment(content, "application", "pdf", filename=f"{name}.pdf")
    return bytes(message)


def test_one_document_teaches_its_sender_typed_or_scanned(taught, preview):
    documents = [invoice(firm, 2) for firm in (ALDER, BIRCH, CEDAR)]
    filed = preview(*documents, *map(scanned, documents))
    assert names(filed) == ["Timber", "Paper", None] * 2
    assert 'company "Alder Timber Ltd" matches Timber' in filed[0].reasons
    assert [name.example_documents for name in taught.names()] == [1, 1]


def test_a_lone_example_does_not_teach_the_customer_or_the_template(fresh, write, preview):
    fresh.enroll("Timber", scanned(invoice(ALDER)))
    filed = preview(invoice(CEDAR), typed(*body()), invoice(ALDER, 2))
    assert names(filed) == [None, None, "Timber"]
    assert filed[0].suggestion is None


def test_a_mention_in_the_body_is_no_cue(taught, preview):
    mention = [ALDER.name, f"www.{ALDER.domain}", f"VAT no. {ALDER.vat}", f"Tel: {ALDER.phone}"]
    assert names(preview(invoice(CEDAR, more=mention), invoice(BIRCH, more=mention))) == [
        None,
        "Paper",
    ]


def test_conflicting_cues_leave_a_document_unknown(taught, preview):
    taught.enroll("Freight", crop("logo", 3))
    mixed, under_another_logo = preview(
        typed(*head(ALDER), *body(), *foot(BIRCH)), with_logo(invoice(ALDER), 3)
    )
    assert (mixed.name, under_another_logo.name) == (None, None)
    assert {reason.split()[-1] for reason in mixed.reasons} == {"Timber", "Paper"}


@pytest.mark.parametrize("top", [20, 1150])
def test_an_invoicing_programs_logo_files_no_stranger(fresh, preview, top):
    fresh.enroll("Timber", with_logo(invoice(ALDER), 2, top))
    own, strange = with_logo(invoice(ALDER, 2), 2, top), with_logo(invoice(BIRCH), 2, top)
    assert names(preview(own, strange)) == ["Timber", None]
    assert fresh.identify(strange)[0].found == []


def test_a_page_with_several_marks_teaches_its_logo_alone(fresh):
    assert fresh.enroll("Alpha", known("a1.png").image).kinds == ("logo",)
    pages = fresh.identify([known(name).image for name in ("a2.jpg", "b1.pdf")])
    assert [page.sender for page in pages] == ["Alpha", None]


def test_removing_a_document_takes_back_its_cues_and_logo(fresh):
    fresh.enroll("Timber", [with_logo(invoice(ALDER), 2), scanned(invoice(BIRCH))])
    right, wrong = fresh.example_documents("Timber")
    assert 'company "Birch Paper GmbH"' in wrong.cues
    fresh.remove_example_document(wrong.id)
    assert fresh.identify(scanned(invoice(BIRCH, 2)))[0].sender is None
    fresh.remove_example_document(right.id)
    assert fresh.names() == []


@pytest.mark.parametrize("scale", [1, 5])
def test_a_crop_of_any_size_is_one_mark(fresh, scale):
    for kind, number in [("logo", 5), ("logo", 7), ("stamp", 1), ("stamp", 3)]:
        name = fresh.enroll(f"{kind} {number}", rescale(crop(kind, number), scale))
        assert (name.examples, name.example_documents) == (1, 0)


def test_a_cover_with_little_print_is_no_crop(fresh, write):
    report = write("report.pdf", stacked(typed(("Alder Timber Ltd", 200, 80, 30)), typed(*body())))
    assert fresh.enroll("Timber", report).example_documents == 1


def test_a_page_that_shows_no_sender_is_refused(fresh, write):
    with pytest.raises(inkdex.NoMarkError, match="no logo, name, address or number"):
        fresh.enroll("Nobody", write("bare.pdf", typed(*body())))
    assert fresh.names() == []


def test_a_filed_tree_teaches_everything_despite_a_stray(fresh, write, preview, tmp_path):
    for number in range(3):
        write(f"tree/Timber/{number}.pdf", invoice(ALDER, number))
    write("tree/Timber/stray.pdf", invoice(BIRCH, 7))
    write("tree/Paper/1.pdf", invoice(BIRCH))
    assert [(n.name, n.example_documents) for n in fresh.enroll_folder(tmp_path / "tree")] == [
        ("Paper", 1),
        ("Timber", 4),
    ]
    assert names(preview(invoice(ALDER, 9), invoice(BIRCH, 9))) == ["Timber", "Paper"]


def test_unknown_documents_get_a_suggestion_and_a_group(taught, preview):
    other = replace(CEDAR, name="Elm Oils", phone="020 7946 0000", vat="GB 999 0000 11")
    weak = typed(*body(), (f"www.{ALDER.domain}", 420, 750, 8))
    filed = preview(
        invoice(CEDAR), invoice(replace(other, domain="e.example")), invoice(CEDAR, 2), weak
    )
    assert names(filed) == [None] * 4
    assert [document.group for document in filed] == [1, 2, 1, 3]
    assert [document.suggestion for document in filed] == [None, None, None, "Timber"]
    taught.enroll("Freight", filed[0].source)
    assert names(preview(invoice(CEDAR, 2))) == ["Freight"]


def test_a_file_of_several_senders_is_reported(taught, write, run):
    stack = write("stack.pdf", stacked(invoice(ALDER), invoice(BIRCH)))
    done = run("sort", stack, "--to", "out", "--dry-run", "--json", "--index", taught.folder)
    assert done.lines[0]["senders"] == ["Timber", "Paper"]
    assert "holds letters of Timber, Paper" in done.stderr


def test_attachments_are_filed_as_documents(taught, write, tmp_path, monkeypatch):
    monkeypatch.setattr("inkdex.runtime.watching.QUIET", 0)
    attachments = {"march": invoice(ALDER, 2), "april": invoice(BIRCH, 2)}
    source = write("in/forwarded.eml", mail("clerk@moss.example", **attachments))
    first, second, original = taught.sort(source, tmp_path / "out", mode="move")
    assert (first.name, second.name) == ("Timber", "Paper")
    assert first.destination.name.startswith("march-p1-1-")
    assert [first.destination.read_bytes(), second.destination.read_bytes()] == [
        *attachments.values()
    ]
    assert original.destination == tmp_path / "out/originals/forwarded.eml"


def test_a_mails_domain_is_a_cue_unless_it_is_public(taught, write, tmp_path):
    bare = typed(*body())
    taught.enroll("Plumber", write("example.eml", mail("pat@gmail.com", bill=bare)))
    senders = [f"billing@{ALDER.domain}", "pat@gmail.com", "sam@gmail.com"]
    paths = [write(f"in/{n}.eml", mail(sender, bill=bare)) for n, sender in enumerate(senders)]
    assert names(taught.sort(paths, tmp_path / "out", dry_run=True)) == ["Timber", "Plumber", None]


def test_the_manifest_says_why_even_if_it_began_without_the_column(
    taught, write, tmp_path, monkeypatch
):
    monkeypatch.setattr("inkdex.runtime.watching.QUIET", 0)
    old = b"source,pages,name,kind,score,other_names,destination,action\r\na,1 to 1,,,,,b,copy\r\n"
    manifest = write("out/inkdex-manifest.csv", old)
    taught.sort(write("in/a.pdf", invoice(ALDER, 2)), tmp_path / "out")
    with manifest.open(encoding="utf-8-sig", newline="") as file:
        before, added = csv.DictReader(file)
    assert before["destination"] == "b"
    assert "Alder Timber Ltd" in added["reasons"]


@pytest.mark.parametrize("turns", [1, 2])
def test_a_turned_scan_on_a_black_ground_is_read(taught, turns):
    page = np.pad(np.rot90(scanned(invoice(ALDER, 2)), turns), ((300, 0), (300, 0), (0, 0)))
    assert taught.identify(page)[0].sender == "Timber"

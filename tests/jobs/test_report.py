import csv
import hashlib
import re
import shutil

import pytest
from samples import crop, known, sample, save, typed
from signing import as_pdf, signed

pytestmark = pytest.mark.filterwarnings("ignore::cryptography.utils.CryptographyDeprecationWarning")


def by_name(rows):
    return {row.path.name: row for row in rows}


def test_each_document_has_its_hash_sender_signers_and_stamps(archive, letters):
    rows = by_name(archive.report())
    assert {name: row.sender for name, row in rows.items()} == {
        **dict.fromkeys(["a1.png", "a2.jpg", "a3.tif"], "Alpha"),
        **dict.fromkeys(["b1.pdf", "b2.png"], "Beta"),
        "c1.png": None,
    }
    assert (rows["a1.png"].signers, rows["a1.png"].stamps) == (["Treasurer"], ["Paid"])
    assert (rows["b2.png"].signers, rows["b2.png"].stamps, rows["b2.png"].pages) == ([], [], 1)
    assert rows["a2.jpg"].sha256 == hashlib.sha256((letters / "a2.jpg").read_bytes()).hexdigest()


def test_unnamed_marks_have_the_groups_of_discover(archive):
    rows, groups = by_name(archive.report()), archive.discover(kind="signature")
    (group,) = (group for group in groups if group.name is None)
    assert {mark.path.name for mark in group.marks} == {"a3.tif", "b1.pdf"}
    assert rows["a3.tif"].signers == rows["b1.pdf"].signers == [f"group {group.number}"]


def test_it_follows_enrolment_indexing_and_decisions(fresh, tmp_path):
    fresh.index(save(tmp_path / "a.png", sample(1, signature=1)))
    assert [row.signers for row in fresh.report()] == [["group 1"]]
    fresh.index([save(tmp_path / f"b{n}.png", sample(n, signature=2)) for n in (2, 3)])
    first, *others = fresh.report()
    assert first.signers != ["group 1"] == others[0].signers == others[1].signers
    fresh.enroll("Clerk", crop("signature", 2))
    fresh.decide(first.marks[0].id, "not a mark")
    assert [row.signers for row in fresh.report()] == [[], ["Clerk"], ["Clerk"]]


def test_certificates_are_kept_and_follow_copies(fresh, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    content = signed(as_pdf(sample(1)), "Buyer", (330, 60, 560, 110))
    (scans / "a.pdf").write_bytes(content)
    (scans / "broken.pdf").write_bytes(content.replace(b"%PDF-1.4", b"%PDF-1.5", 1))
    fresh.index(scans)
    shutil.copy(scans / "a.pdf", scans / "copy.pdf")
    fresh.index(scans)
    (check,) = fresh.verify(scans / "a.pdf", require="signature")
    shutil.rmtree(scans)
    first, broken, copy = fresh.report()
    assert first.certificates == copy.certificates == check.certificates
    assert (first.signers, broken.signers, broken.certificates[0].intact) == (["Buyer"], [], False)


def test_files_that_failed_are_owned_up_to(fresh, tmp_path):
    (tmp_path / "bad.pdf").write_text("damaged")
    fresh.index([tmp_path / "bad.pdf", save(tmp_path / "a.png", sample(1))])
    with pytest.warns(UserWarning, match="could not be read"):
        assert [row.path.name for row in fresh.report()] == ["a.png"]


def test_the_command_writes_json_csv_and_html_in_which_names_stay_text(run, fresh, tmp_path):
    name = '=<script>"&'
    fresh.index(save(tmp_path / "scans/<img src=x>.png", known("a1.png")))
    fresh.enroll(name, crop("signature", 1))
    fresh.enroll("Alpha", crop("logo", 2))
    flags = "--index", fresh.folder, "--csv", "r.csv", "--html", "r.html"
    (line,) = run("report", *flags, "--json").lines
    assert [*line][:7] == ["path", "sha256", "pages", "sender", "signers", "stamps", "certificates"]
    with open(tmp_path / "r.csv", encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["sha256"], row["sender"], row["signers"]) == (line["sha256"], "Alpha", f"'{name}")
    html = (tmp_path / "r.html").read_text("utf-8")
    assert "<td>Alpha</td><td>=&lt;script&gt;&#34;&amp;</td><td>1</td>" in html
    assert "<script" not in html
    assert re.findall(r"<img src=(.{11})", html) == ['"data:image'] * 3
    assert "Alpha" in run("report", "--index", fresh.folder).stdout


def test_a_report_without_an_index_replaces_no_file(run, tmp_path):
    (tmp_path / "r.csv").write_text("earlier")
    run("report", "--csv", "r.csv", status=1)
    assert (tmp_path / "r.csv").read_text() == "earlier"


def test_a_sender_without_a_logo_is_told_by_its_print(fresh, tmp_path):
    for name in ("Harbour Mill Ltd", "Quarry Works Ltd"):
        (tmp_path / f"{name}.pdf").write_bytes(typed((name, 72, 60, 20), ("Invoice", 72, 300, 11)))
    fresh.index([*tmp_path.glob("*.pdf")])
    fresh.enroll("Mill", printed="Harbour Mill Ltd")
    assert [row.sender for row in fresh.report()] == ["Mill", None]

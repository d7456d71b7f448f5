import numpy as np
import pytest
from samples import crop, known, sample, save

import inkdex
from benchmarks.plain_edits import EDITS
from inkdex.synthetic.letters import design, letter


def test_copies_are_consistent_and_others_absent(archive, letters):
    checks = archive.verify(letters, "Alpha")
    assert [check.verdict for check in checks] == ["consistent"] * 3 + ["absent"] * 3
    assert [check.ok for check in checks] == [True] * 3 + [False] * 3


def test_a_tilted_stamp_is_consistent(archive, letters):
    assert archive.verify(letters / "b1.pdf", "Paid")[0].verdict == "consistent"


@pytest.mark.parametrize("faxed", [False, True])
def test_a_removed_letter_is_found_where_it_was(archive, faxed):
    logo = design("logo", 2).copy()
    height, width = logo.shape
    logo[int(0.68 * height) : -8, width // 10 : int(0.38 * width)] = 255
    (check,) = archive.verify(letter(3, {"logo": logo}, faxed).image, "Alpha")
    assert check.verdict == "altered"
    panel = np.asarray(check.picture())[:, -374:]
    rows, columns = np.nonzero((panel == (255, 170, 0)).all(axis=2))
    assert rows.mean() > 0.65 * len(panel)
    assert columns.mean() < 150


def test_a_true_copy_does_not_excuse_an_altered_one(archive):
    logo = design("logo", 2).copy()
    logo[int(0.68 * len(logo)) : -8, logo.shape[1] // 10 : int(0.38 * logo.shape[1])] = 255
    page = letter(3, {"logo": logo}).image
    page[:260, 520:900] = letter(3, {"logo": design("logo", 2)}).image[:260, :380]
    (check,) = archive.verify(page, "Alpha")
    assert (check.verdict, check.box.x < 400) == ("altered", True)


def test_signatures_are_only_ever_alike(archive, letters):
    paths = [letters / name for name in ("a2.jpg", "c1.png", "b2.png")]
    assert [c.verdict for c in archive.verify(paths, "Treasurer")] == ["alike", "unlike", "absent"]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("examples", [1, 3])
def test_a_plain_edit_never_passes(fresh, edit, examples):
    pages = [sample(seed, logo=2) for seed in range(examples)]
    fresh.enroll("Alpha", [page.boxes["logo"].cut(page.image) for page in pages], kind="logo")
    logo = design("logo", 2).copy()
    EDITS[edit](np.random.default_rng(0), logo)
    assert not fresh.verify(letter(3, {"logo": logo}).image, "Alpha")[0].ok


def test_an_example_that_is_cut_short_excuses_no_edit(fresh):
    whole, logo = crop("logo", 2), design("logo", 2).copy()
    others = [page.boxes["logo"].cut(page.image) for page in (sample(n, logo=2) for n in (7, 8))]
    fresh.enroll("Alpha", [whole[: int(0.68 * len(whole))], *others], kind="logo")
    logo[int(0.68 * len(logo)) :] = 0
    assert fresh.verify(letter(3, {"logo": logo}).image, "Alpha")[0].verdict == "altered"


@pytest.mark.parametrize(
    ("name", "kind", "number", "verdict"),
    [
        ("Alpha", "logo", 2, "consistent"),
        ("Paid", "stamp", 1, "consistent"),
        ("Treasurer", "signature", 1, "alike"),
        ("Alpha", "logo", 4, "absent"),
    ],
)
def test_a_crop_is_judged_as_one_mark(archive, name, kind, number, verdict):
    assert archive.verify(crop(kind, number), name)[0].verdict == verdict


def test_a_signature_hides_no_missing_logo(fresh):
    fresh.enroll("Alpha", crop("logo", 2), kind="logo")
    fresh.enroll("Alpha", crop("signature", 1), kind="signature")
    page = sample(4, signature=1).image
    (check,) = fresh.verify(page, "Alpha")
    assert (check.ok, check.verdict) == (False, "absent")
    assert check.verdicts == {"logo": "absent", "signature": "alike"}
    assert fresh.verify(page, "Alpha", kind="signature")[0].ok
    assert fresh.verify(sample(4, logo=2, signature=1).image, "Alpha")[0].ok


def test_any_example_of_a_name_will_do(fresh):
    fresh.enroll("Redesigned", [crop("logo", 2), crop("logo", 3)])
    assert fresh.verify(known("b2.png").image, "Redesigned")[0].verdict == "consistent"


def test_an_unknown_name_is_an_error(archive, letters):
    with pytest.raises(inkdex.InkdexError, match="'Gamma' is not enrolled"):
        archive.verify(letters, "Gamma")


@pytest.mark.parametrize("method", ["keypoints", "context", "shape"])
def test_other_methods_verify_too(archive, fresh, letters, method):
    fresh.enroll("Alpha", crop("logo", 2))
    with inkdex.Archive(fresh.folder, method=method) as other:
        checks = other.verify([letters / "a2.jpg", letters / "c1.png"], "Alpha")
    assert [check.verdict for check in checks] == ["consistent", "absent"]


@pytest.mark.parametrize(
    "options",
    [{"require": {"stamp": "2"}}, {"require": {"stamp": 0}}, {"require": [["stamp"]]}, {"name": 7}],
    ids=str,
)
def test_misuse_is_a_usage_error(archive, letters, options):
    with pytest.raises(inkdex.UsageError):
        archive.verify(letters, **options)


def test_a_file_that_is_passed_over_is_named_and_not_in_order(run, tmp_path):
    save(tmp_path / "in/a.png", known("a1.png"))
    (tmp_path / "in/contract.docx").write_text("text")
    done = run("verify", "in", "--require", "stamp", "--json")
    signed, other = done.lines
    assert other.keys() == signed.keys() | {"passed_over"}
    assert (signed["ok"], other["ok"], other["path"][-13:]) == (True, False, "contract.docx")
    assert "1 of 2 documents in order" in done.stderr

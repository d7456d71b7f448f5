import json
import shutil
import subprocess
import sys

import pytest
from samples import LETTERS, known, sample, save

import inkdex
from inkdex.jobs.evaluate.figures import average_precision
from inkdex.jobs.evaluate.labels import read_set

HEADER = "file,kind,x,y,w,h,identity,family"


@pytest.fixture
def labelled(tmp_path):
    """Two of its logo labels are swapped, so that no figure is trivially 1."""
    folder, marks, pages = tmp_path / "set", [HEADER], ["file,width,height,split"]
    for name, numbers in LETTERS.items():
        file = name[:2] + ".png"
        save(folder / "pages" / file, known(name))
        pages.append(f"{file},1240,1654,val")
        for kind, box in known(name).boxes.items():
            number = numbers[inkdex.KINDS.index(kind)]
            number = {"a2.jpg": 3, "b2.png": 2}.get(name, number) if kind == "logo" else number
            marks.append(",".join(map(str, (file, kind, *box, *[f"<{kind}>{number}"] * 2))))
    (folder / "marks.csv").write_text("\n".join(marks))
    (folder / "pages.csv").write_text("\n".join(pages))
    return folder


def test_average_precision_by_hand():
    assert average_precision([True, False, True], wanted=3) == pytest.approx((1 + 2 / 3) / 3)
    assert average_precision([], wanted=2) == 0


def test_figures_and_report(fresh, labelled):
    result = fresh.evaluate(labelled)
    logo, signature, _ = result.figures
    assert (logo.queries, logo.precision, logo.recall, logo.detection_ap) == (5, 0.25, 0.25, 1)
    assert logo.false_acceptance == pytest.approx(6 / 17, abs=1e-4)
    assert (signature.map, signature.recognition_rate, signature.f_top10) == (1, 1, 0.1818)
    assert "&lt;logo&gt;2" in result.html
    assert "<logo>" not in result.html
    assert "://" not in result.html
    assert not fresh.folder.exists()


def test_agrees_with_the_outside_scorer(fresh, labelled, shared_data):
    command = [sys.executable, shared_data.parent / "tools/score.py", "search", labelled]
    command += ["--kinds", "logo", "--command", f"{sys.executable} -m inkdex"]
    theirs = json.loads(subprocess.check_output(command))["logo"]
    (ours,) = fresh.evaluate(labelled, kind="logo").figures
    assert (ours.map, ours.r_precision, ours.precision, ours.recall) == pytest.approx(
        [theirs[key] for key in ("map", "mrp", "match_precision", "match_recall")], abs=1e-3
    )


def test_a_folder_of_crops(fresh, tmp_path):
    for number in (2, 3):
        for seed in range(3):
            page = sample(seed, logo=number)
            save(tmp_path / f"crops/n{number}/{seed}.png", page.boxes["logo"].cut(page.image))
    (figures,) = fresh.evaluate(tmp_path / "crops").figures
    assert (figures.queries, figures.map, figures.false_acceptance) == (6, 1, 0)
    assert figures.detection_ap is None


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"{HEADER}\r\na1.png,logo,1200,2,3,4,M\u00fcller,\r\n", "utf-8-sig"),
        (f"{HEADER}\na1.png,logo,1200,2,3,4,M\u00fcller,".replace(",", "\t"), "utf-16"),
        (
            "sep=;\nMy marks\n\nKind; File;X;Y;W;H;Identity\n;;\n"
            "Logo;a1.png;1.200;2,0;3;4; M\u00fcller",
            "cp1252",
        ),
        (f'{HEADER},\r"a1.png",logo,"1,200",2.0,3,4,Mu\u0308ller,,\r', "utf-8"),
    ],
)
def test_marks_open_as_spreadsheets_save_them(labelled, text, encoding):
    (labelled / "marks.csv").write_bytes(text.encode(encoding))
    (label,) = read_set(labelled).labels
    assert (label.path.name, label.kind, label.identity) == ("a1.png", "logo", "M\u00fcller")
    assert tuple(label.box) == (1200, 2, 3, 4)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("zz.png,logo,1,2,3,4,a,a", "no page 'zz.png'"),
        ("../marks.csv,logo,1,2,3,4,a,a", "no page"),
        ("a1.png,seal,1,2,3,4,a,a", "'seal' is none of"),
        ("a1.png,logo,1,2,wide,4,a,a", "w is 'wide'"),
        ("a1.png,logo,1,2,0,4,a,a", "w is '0'"),
        ("a1.png,logo,5000,2,3,4,a,a", "outside the page"),
        ("a1.png,logo,1,200,2,3,4,a,a", "more cells"),
    ],
)
def test_a_bad_row_is_named(labelled, row, cause):
    (labelled / "marks.csv").write_text(f"{HEADER}\n\n{row}\n")
    with pytest.raises(inkdex.InkdexError, match=rf"marks\.csv, line 3: .*{cause}"):
        read_set(labelled)


def test_pages_csv_is_optional(labelled, tmp_path):
    bare = shutil.copytree(labelled, tmp_path / "bare", ignore=shutil.ignore_patterns("pages.csv"))
    assert len(read_set(bare).splits) == 6

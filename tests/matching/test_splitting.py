import numpy as np
import pytest
from invoices import ALDER, BIRCH, BODY, CEDAR, body, foot, head, scanned, stacked
from samples import crop, sample, save, typed

import inkdex


def spans(filed):
    assert not filed.failures
    return [document.pages for document in filed]


def page_of(firm, number, count):
    """With a running header, and no logo."""
    text = body() if number == 1 else [(BODY, 60, 130 + 14 * row, 11) for row in range(20)]
    return typed(*head(firm), *text, *foot(firm), (f"Page {number} of {count}", 500, 775, 8))


@pytest.mark.parametrize("form", ["typed", "scanned", "sideways"])
def test_page_numbers_and_headers_cut_a_stack_without_logos(archive, tmp_path, form):
    lengths = [(ALDER, 2), (ALDER, 1), (CEDAR, 3), (BIRCH, 1)]
    pages = [page_of(firm, n + 1, count) for firm, count in lengths for n in range(count)]
    if form == "typed":
        (stack := tmp_path / "stack.pdf").write_bytes(stacked(*pages))
    else:
        turned = [np.rot90(scanned(page)[..., 0], int(form == "sideways")) for page in pages]
        stack = save(tmp_path / "stack.tif", *turned)
    filed = archive.sort(stack, tmp_path / "out", split=True, dry_run=True)
    assert spans(filed) == [(1, 2), (3, 3), (4, 6), (7, 7)]


def test_a_blank_back_stays_with_its_front(archive, tmp_path):
    first, second = sample(1, logo=2, signature=1).image, sample(2, logo=5, signature=2).image
    backs = [255 - (255 - front[:, ::-1]) // 8 for front in (first, second)]
    stack = save(tmp_path / "stack.pdf", first, backs[0], second, backs[1])
    assert spans(archive.sort(stack, tmp_path / "out", split=True, dry_run=True)) == [
        (1, 2),
        (3, 4),
    ]


def test_a_running_logo_starts_nothing(archive, tmp_path):
    pages, logo = [scanned(page_of(CEDAR, n, 3)) for n in (1, 2, 3)], crop("logo", 2)
    for page in pages:
        page[20:, 520:][: len(logo), : logo.shape[1]] = logo
    stack = save(tmp_path / "stack.pdf", *pages)
    assert spans(archive.sort(stack, tmp_path / "out", split=True, dry_run=True)) == [(1, 3)]


def test_the_known_troubles_of_stacks(shared_data, tmp_path):
    whole, two = [((1, 2),)], [((1, 1), "Alder"), ((2, 2), "Birch")]
    expected = {
        "bleed-through": whole,
        "punch-hole-and-staple": whole,
        "qr-on-page-2": whole,
        "stack-upside-down": two,
        "small-sheets-low-on-black": two,
    }
    with inkdex.Archive(tmp_path / "index") as archive:
        archive.enroll_folder(shared_data / "cases/senders")
        for case, parts in expected.items():
            filed = archive.sort(
                shared_data / f"cases/{case}.pdf", tmp_path, split=True, dry_run=True
            )
            assert [(f.pages, f.name)[: len(parts[0])] for f in filed] == parts, case

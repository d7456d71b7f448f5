"""Seals of one layout are told apart by their lettering, in every job."""

import pytest
from methods.test_details import COUNTY, seal
from samples import matched, save

import inkdex
from inkdex.pixels import turn
from inkdex.synthetic.letters import letter

TRUST = "FIRST NATIONAL TRUST * SAFE *"


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sealed")
    for seed, (name, angle) in enumerate([("county", 0), ("county", 40), ("trust", 0)]):
        ink = turn(seal(COUNTY if name == "county" else TRUST), angle)
        save(folder / "pages" / f"{name}{seed}.png", letter(seed, {"stamp": ink}).image)
    with inkdex.Archive(folder / "index") as archive:
        archive.index(folder / "pages")
        archive.enroll("County", 255 - seal(COUNTY), kind="stamp")
        yield archive, folder / "pages"


def test_other_words_in_one_layout_are_another_seal(sealed):
    archive, pages = sealed
    true = {"county0.png", "county1.png"}
    assert matched(archive.search(255 - seal(COUNTY))) == true
    assert {page.path.name for page in archive.identify(pages) if page.found} == true
    assert {check.path.name for check in archive.verify(pages, "County") if check.ok} == true
    groups = [{mark.path.name for mark in group.marks} for group in archive.discover(kind="stamp")]
    assert groups == [true]

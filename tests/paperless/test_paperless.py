import os
import shutil
import threading

import pytest
from invoices import ALDER, BIRCH, invoice
from paperless_server import ALICE, BOB, FAMILY, INKDEX, TOKEN, MockPaperless
from samples import known, png, sample

from inkdex import Archive
from inkdex.paperless import Paperless
from inkdex.paperless.labels import label_for


@pytest.fixture
def server(monkeypatch):
    with MockPaperless() as server:
        for name in ("None", "Bank", "ALPHA"):
            server.add("correspondents", name=name)
        server.add("tags", name="inbox")
        monkeypatch.setenv("INKDEX_PAPERLESS_URL", f"{server.origin}/paperless/")
        monkeypatch.setenv("INKDEX_PAPERLESS_TOKEN", TOKEN)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def index(archive, tmp_path):
    archive.close()
    return shutil.copytree(archive.folder, tmp_path / "copy")


@pytest.fixture
def consume(server, index, run, monkeypatch):
    def consume(source, *flags, archived=None, **fields):
        document = server.add_document(**fields)
        given = {"ID": document["id"], "SOURCE_PATH": source, "ARCHIVE_PATH": archived}
        for key, value in given.items():
            monkeypatch.setenv(f"DOCUMENT_{key}", str(value))
        arguments = document["id"], "-2027 scan.pdf", source, "None", ""  # as paperless 2 passes
        document["warnings"] = run("paperless", "file", "--index", index, *flags, *arguments).stderr
        return document

    return consume


@pytest.fixture
def beta_for(server, index):
    """The correspondent that a user's letter from Beta gets."""
    with Archive(index) as archive, Paperless(f"{server.origin}/paperless", TOKEN) as client:
        yield lambda owner: label_for(archive, client, "correspondents", "Beta", owner)


def test_a_known_sender_gets_its_correspondent(server, consume, letters):
    assert consume(letters / "a2.jpg")["correspondent"] == 3
    assert consume(letters / "b2.png", owner=ALICE)["correspondent"] == 4
    (new,) = server.rows["correspondents"][3:]
    assert (new["name"], new["owner"], new["matching_algorithm"]) == ("Beta", None, 0)


def test_a_correspondent_is_replaced_only_when_asked(consume, letters):
    assert consume(letters / "a2.jpg", correspondent=1)["correspondent"] == 1  # it is called None
    assert consume(letters / "a2.jpg", "--replace", correspondent=1)["correspondent"] == 3


def test_a_new_version_adds_tags_to_its_root(server, consume, letters):
    root = server.add_document()
    version = consume(letters / "a2.jpg", "--tags", root_document=root["id"])
    assert (root["tags"], root["correspondent"], version["tags"]) == ([1, 2, 3], None, [1])
    assert [tag["name"] for tag in server.rows["tags"]] == ["inbox", "Alpha", "Treasurer"]


def test_a_stranger_or_an_odd_file_does_not_fail_the_import(consume, letters, tmp_path):
    (mail := tmp_path / "mail.eml").write_text("Subject: hello")
    for source in (letters / "c1.png", mail):
        assert consume(source)["correspondent"] is None
    assert consume(mail, archived=letters / "b1.pdf")["correspondent"] == 4


def test_a_refusal_is_a_warning_with_its_cause(server, consume, letters, monkeypatch):
    server.users[INKDEX]["is_superuser"] = False
    assert "may not see this" in consume(letters / "a2.jpg", owner=ALICE)["warnings"]
    monkeypatch.setenv("INKDEX_PAPERLESS_TOKEN", "f" * 40)
    warnings = consume(letters / "a2.jpg")["warnings"]
    assert "Invalid token." in warnings
    assert "ffff" not in warnings
    monkeypatch.delenv("INKDEX_PAPERLESS_TOKEN")
    assert "INKDEX_PAPERLESS_TOKEN" in consume(letters / "a2.jpg")["warnings"]


def test_the_default_address_has_the_subpath(server, consume, letters, monkeypatch):
    monkeypatch.delenv("INKDEX_PAPERLESS_URL")
    monkeypatch.setenv("PAPERLESS_URL", server.origin)
    monkeypatch.setenv("PAPERLESS_FORCE_SCRIPT_NAME", "/paperless")
    assert consume(letters / "a2.jpg")["correspondent"] == 3


def test_each_user_gets_their_own_namesake(server, beta_for):
    alices, bobs = (server.add("correspondents", user, name="Beta") for user in (ALICE, BOB))
    chosen = [beta_for(user).id for user in (BOB, ALICE, BOB)]
    assert chosen == [bobs["id"], alices["id"], bobs["id"]]


@pytest.mark.parametrize("sharing", [{"users": [BOB]}, {"groups": [FAMILY]}])
def test_a_shared_correspondent_is_not_duplicated(server, beta_for, sharing):
    shared = server.add("correspondents", ALICE, name="Beta", **sharing)
    assert beta_for(BOB).id == beta_for(None).id == shared["id"]


def test_a_private_correspondent_is_neither_used_nor_published(server, beta_for):
    server.add("correspondents", ALICE, name="Beta")
    assert beta_for(BOB).owner == BOB


def test_two_workers_create_one_correspondent(server, beta_for):
    server.before_creating = lambda: server.add("correspondents", name="Beta")
    assert beta_for(ALICE).id == len(server.rows["correspondents"]) == 4


def test_a_renamed_correspondent_does_not_come_back(server, beta_for):
    beta_for(None)
    server.rows["correspondents"][-1]["name"] = "Beta Holdings"
    assert beta_for(None).name == "Beta Holdings"


def file_letters(server, filed):
    for seed, (correspondent, logo) in enumerate(filed):
        server.add_document(png(sample(seed, logo=logo).image), correspondent=correspondent)


def test_learning_leaves_out_a_mark_that_correspondents_share(server, run, fresh):
    file_letters(server, [(3, 2)] * 3 + [(3, 5), (3, 5), (2, 3), (1, 5), (1, 5), (None, 3)])
    server.add_document(b"a plain text document", correspondent=3)
    for _ in range(2):
        done = run("paperless", "learn", "--kind", "logo", "--index", fresh.folder, "--json")
        learned = [(name["name"], name["examples"]) for name in done.lines]
        assert learned == [("Bank", 1), ("ALPHA", 3)]
        server.rows["correspondents"][1]["name"] = "Renamed Bank"
    assert "Learned nothing for None" in done.stderr
    pages = fresh.identify([known(name).image for name in ("a1.png", "b2.png", "c1.png")])
    assert [[found.name for found in page.found] for page in pages] == [["ALPHA"], ["Bank"], []]


def test_learning_takes_whole_documents(server, run, fresh, tmp_path):
    for correspondent, firm in ((2, ALDER), (3, BIRCH)):
        server.add_document(invoice(firm), correspondent=correspondent)
    server.add_document(b"a plain text document", correspondent=1)
    done = run("paperless", "learn", "--index", fresh.folder, "--json")
    assert [(name["name"], name["example_documents"]) for name in done.lines] == [
        ("Bank", 1),
        ("ALPHA", 1),
    ]
    assert "Learned nothing for None" in done.stderr
    (tmp_path / "new.pdf").write_bytes(invoice(ALDER, 2))
    assert fresh.identify(tmp_path / "new.pdf")[0].sender == "Bank"


def test_namesakes_are_one_sender_only_if_they_share_a_mark(server, run, fresh):
    for owner in (ALICE, BOB):
        server.add("correspondents", owner, name="Bank")
    file_letters(server, [(2, 2), (2, 2), (4, 2), (5, 3), (5, 3)])
    run("paperless", "learn", "--index", fresh.folder)
    ids = {name: sorted(url[-2] for url in urls) for name, urls in fresh.links().items()}
    assert ids == {"Bank": ["2", "4"], "Bank (5)": ["5"]}


def test_learning_goes_on_after_a_failed_download(server, run, fresh):
    server.add_document(correspondent=2)
    file_letters(server, [(2, 2), (2, 2)])
    done = run("paperless", "learn", "--index", fresh.folder, "--json", status=3)
    assert [name["name"] for name in done.lines] == ["Bank"]
    assert "document 1" in done.stderr
    assert "Disk error" in done.stderr


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give files away")
def test_root_learns_into_an_index_that_the_worker_owns(server, run, tmp_path):
    worker, index = 1234, tmp_path / "data" / "index"
    index.parent.mkdir()
    os.chown(index.parent, worker, worker)
    file_letters(server, [(2, 2)])
    run("paperless", "learn", "--index", index)
    assert {path.stat().st_uid for path in (index, *index.iterdir())} == {worker}

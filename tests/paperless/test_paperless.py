"""Against a mock built from paperless-ngx's docs/api.md, consumer.py, filters.py and views.py."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from samples import known, png, sample

TOKEN = "0123456789abcdef0123456789abcdef01234567"
PAGE_SIZE = 2  # a server may cap what is asked for


class Api(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def route(self):
        url, data = urlsplit(self.path), self.server.data
        query = dict(parse_qsl(url.query))
        if self.headers["Authorization"] != f"Token {TOKEN}":
            return 401, {"detail": "Invalid token."}
        match self.command, url.path.removeprefix("/paperless").split("/")[1:]:
            case "GET", ["api", collection, ""]:
                wanted, page = query.get("correspondent__id"), int(query.get("page", 1))
                rows = [
                    r for r in data[collection] if not wanted or r["correspondent"] == int(wanted)
                ]
                more = page * PAGE_SIZE < len(rows)
                return 200, {
                    "count": len(rows),
                    "next": "http://behind-a-proxy.invalid/" if more else None,
                    "results": rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
                }
            case "GET", ["api", "documents", number, ""]:
                return 200, data["documents"][int(number) - 1]
            case "GET", ["api", "documents", number, "download", ""]:
                return 200, self.server.files[int(number) - 1]
            case "POST", ["api", "documents", "bulk_edit", ""]:
                return self.bulk_edit(**self.body())
            case "POST", ["api", collection, ""]:
                data[collection].append({"id": len(data[collection]) + 1, **self.body()})
                return 201, data[collection][-1]
        return 404, {"detail": "Not found."}

    def body(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def bulk_edit(self, documents, method, parameters):
        for document in (self.server.data["documents"][n - 1] for n in documents):
            if method == "set_correspondent":
                document["correspondent"] = parameters["correspondent"]
            elif method == "modify_tags":
                tags = {*document["tags"], *parameters["add_tags"]} - {*parameters["remove_tags"]}
                document["tags"] = sorted(tags)
            else:
                return 400, {"method": ["Unsupported method."]}
        return 200, {"result": "OK"}

    def do_GET(self):
        self.reply(*self.route())

    do_POST = do_GET


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        names = [{"id": n, "name": name} for n, name in enumerate(["None", "Bank", "ALPHA"], 1)]
        server.data = {
            "correspondents": names,
            "tags": [{"id": 1, "name": "inbox"}],
            "documents": [],
        }
        server.files = []
        monkeypatch.setenv(
            "INKDEX_PAPERLESS_URL", f"http://127.0.0.1:{server.server_port}/paperless/"
        )
        monkeypatch.setenv("INKDEX_PAPERLESS_TOKEN", TOKEN)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def add(server, content=b"", correspondent=None):
    documents = server.data["documents"]
    documents.append({"id": len(documents) + 1, "correspondent": correspondent, "tags": [1]})
    server.files.append(content)
    return documents[-1]


@pytest.fixture
def consume(server, archive, run, monkeypatch):
    def consume(source, *flags, correspondent=None, archived=None, status=0):
        document = add(server, correspondent=correspondent)
        given = {
            "ID": document["id"],
            "SOURCE_PATH": source,
            "ARCHIVE_PATH": archived,
            "CORRESPONDENT": None,
        }
        for key, value in given.items():
            monkeypatch.setenv(f"DOCUMENT_{key}", str(value))
        arguments = document["id"], "-2027 scan.pdf", source, "None", ""
        document["log"] = run(
            "paperless", "file", "--index", archive.folder, *flags, *arguments, status=status
        )
        return document

    return consume


def test_a_known_sender_gets_its_correspondent(server, consume, letters):
    assert consume(letters / "a2.jpg")["correspondent"] == 3
    assert consume(letters / "b2.png")["correspondent"] == 4
    assert server.data["correspondents"][3:] == [{"id": 4, "name": "Beta", "matching_algorithm": 0}]


def test_a_correspondent_is_replaced_only_when_asked(consume, letters):
    assert consume(letters / "a2.jpg", correspondent=1)["correspondent"] == 1  # it is called None
    assert consume(letters / "a2.jpg", "--replace", correspondent=1)["correspondent"] == 3


def test_tags_are_added_to_those_there(server, consume, letters):
    document = consume(letters / "a2.jpg", "--tags")
    assert (document["tags"], document["correspondent"]) == ([1, 2, 3], None)
    assert [tag["name"] for tag in server.data["tags"]] == ["inbox", "Alpha", "Treasurer"]


def test_a_stranger_or_an_odd_file_does_not_fail_the_import(consume, letters, tmp_path):
    (mail := tmp_path / "mail.eml").write_text("Subject: hello")
    for source in (letters / "c1.png", mail):
        assert consume(source)["correspondent"] is None
    assert consume(mail, archived=letters / "b1.pdf")["correspondent"] == 4


def test_a_wrong_token_is_reported_but_not_shown(consume, letters, monkeypatch):
    monkeypatch.setenv("INKDEX_PAPERLESS_TOKEN", "f" * 40)
    log = consume(letters / "a2.jpg", status=1)["log"].stderr
    assert "Check the token" in log
    assert "ffff" not in log


def test_learning_leaves_out_a_mark_that_correspondents_share(server, run, fresh):
    filed = [(3, 2), (3, 2), (3, 2), (3, 5), (3, 5), (2, 3), (1, 5), (1, 5), (None, 3)]
    for seed, (correspondent, logo) in enumerate(filed):
        add(server, png(sample(seed, logo=logo).image), correspondent)
    add(server, b"a plain text document", 3)
    for _ in range(2):
        done = run("paperless", "learn", "--index", fresh.folder, "--json")
        assert [(name["name"], name["examples"]) for name in done.lines] == [
            ("Bank", 1),
            ("ALPHA", 3),
        ]
    assert "Learned nothing for None" in done.stderr
    pages = fresh.identify([known(name).image for name in ("a1.png", "b2.png", "c1.png")])
    assert [[found.name for found in page.found] for page in pages] == [["ALPHA"], ["Bank"], []]

import csv
import io
import mimetypes
import os
import shutil
import zipfile

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from samples import crop, known, png, save
from servers import finished, hosting, serving

from inkdex.web import Access, Settings, schemas
from inkdex.web.app import create_app


def upload(field, content, name="crop.png"):
    return [(field, (name, content))]


def matches(response):
    return {os.path.basename(h["path"]) for h in response.raise_for_status().json() if h["match"]}


def conforming(response, schema):
    found = response.raise_for_status().json()
    for one in found if isinstance(found, list) else [found]:
        assert set(one) == set(schema.model_fields)
        schema.model_validate(one)
    return found


def test_search_answers_as_the_command_does(served, archive, run, tmp_path):
    query = save(tmp_path / "crop.png", crop("logo", 2))
    hits = conforming(
        served.post("/api/search", files=upload("query", query.read_bytes())), schemas.Hit
    )
    assert hits == run("search", "crop.png", "--index", archive.folder, "--json").lines
    assert served.get("/api/health").json() == {"status": "ok"}


def test_search_from_a_stored_mark_or_a_box(served):
    first = served.post("/api/search", files=upload("query", png(crop("logo", 3)))).json()[0]
    place = {"file": first["file"], "page": 1, "box": ",".join(map(str, first["box"]))}
    for source in ({"mark": first["mark"]}, place):
        assert matches(served.post("/api/search", data=source)) == {"b1.pdf", "b2.png"}
    judged = served.post("/api/search", data=place | {"wrong": first["mark"]})
    assert matches(judged) == {"b1.pdf", "b2.png"} - {os.path.basename(first["path"])}


def test_detect_identify_and_verify(served):
    page = upload("files", png(known("a1.png").image), "letter.png")
    (found,) = conforming(served.post("/api/detect", files=page), schemas.PageMarks)
    assert (found["path"], len(found["marks"])) == ("letter.png", 3)
    (named,) = conforming(served.post("/api/identify", files=page), schemas.PageNames)
    assert {one["name"] for one in named["found"]} == {"Alpha", "Treasurer", "Paid"}
    asked = {"name": "Alpha", "require": ["signature", "signature"]}
    (check,) = conforming(served.post("/api/verify", files=page, data=asked), schemas.Check)
    assert (check["verdict"], check["missing"]) == ("consistent", {"signature": 1})


def test_names_stay_text(served):
    name = '../a/b?c=<script>&"'
    example = upload("examples", png(crop("logo", 5)))
    assert (
        conforming(
            served.post("/api/enroll", data={"name": name}, files=example), schemas.Enrolled
        )["name"]
        == name
    )
    (only,) = served.get("/api/examples", params={"name": name}).json()
    assert served.get(f"/api/examples/{only['id']}/picture").headers["content-type"] == "image/jpeg"
    assert served.delete(f"/api/examples/{only['id']}").status_code == 204
    assert name not in [one["name"] for one in served.get("/api/names").json()]


def test_a_decision_counts_in_a_search_by_name_until_it_is_removed(served):
    def beta():
        return served.post("/api/search", data={"name": "Beta"})

    mark = beta().json()[0]["mark"]
    decisions = f"/api/marks/{mark}/decisions"
    served.put(decisions, params={"verdict": "wrong", "name": "Beta"}).raise_for_status()
    assert [one["mark"] for one in served.get("/api/decisions").json()] == [mark]
    assert mark not in [hit["mark"] for hit in beta().json()]
    served.delete(decisions).raise_for_status()
    assert matches(beta()) == {"b1.pdf", "b2.png"}


def test_scripts_are_scripts_whatever_the_system_calls_them(tmp_path, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # as a Windows registry may
    assert mimetypes.guess_type("app.js")[0] == "text/plain"
    app = create_app(Settings(tmp_path, "learned", ()), Access.of("127.0.0.1", None, ()))
    script = TestClient(app, base_url="http://127.0.0.1").get("/static/app.js")
    assert script.headers["content-type"].startswith("text/javascript")


def huge_png():
    packed = io.BytesIO()
    Image.new("1", (14000, 14000)).save(packed, "png")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("route", "field"),
    [("search", "query"), ("detect", "files"), ("enroll", "examples"), ("jobs/index", "files")],
)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "it is empty"),
        (lambda: b"words", "not a PDF or image"),
        (lambda: png(crop("logo", 2))[:300], "cut off"),
        (huge_png, "pixels"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(served, route, field, content, cause):
    files = upload(field, content(), "../../bad.png")
    fields = {"name": "x"} if route == "enroll" else {}
    response = served.post(f"/api/{route}", data=fields, files=files)
    assert response.status_code == 422
    assert response.json()["detail"].startswith("Cannot read bad.png: ")
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({}, 400),
        ({"query": "/etc/hostname"}, 422),
        ({"mark": 10**30}, 422),
        ({"mark": 9999}, 404),
        ({"file": 1, "box": "1,2"}, 400),
        ({"file": 1, "page": 9}, 400),
        ({"mark": 1, "kind": "seal"}, 422),
        ({"mark": 1, "folder": "a\0b"}, 400),
    ],
)
def test_a_bad_request_gets_a_sentence(served, fields, status):
    response = served.post("/api/search", data=fields)
    assert (response.status_code, type(response.json()["detail"])) == (status, str)


def test_indexing_exports_and_hostile_file_names(tmp_path, letters):
    scans = tmp_path / "scans"
    names = ['=1+1 "x"\n;.png', os.fsdecode(b"caf\xe9.png"), "deep/SAME.png", "same.png"]
    for number, name in enumerate(names):
        save(scans / name, known("a1.png").image[number:])
    with hosting(tmp_path / "index") as client:
        query = upload("query", png(crop("logo", 2)), "=cmd.png")
        assert client.post("/api/search", files=query).status_code == 409
        job = finished(client, client.post("/api/jobs/index", data={"folder": scans}))
        assert (job["state"], job["result"]["pages"]) == ("done", 4)
        more = upload("files", (letters / "a2.jpg").read_bytes(), "a2.jpg") + upload("files", b"x")
        job = finished(client, client.post("/api/jobs/index", files=more))
        assert len(job["result"]["failures"]) == 1
        assert client.get("/api/status").json()["failed"] == 0
        hits = client.post("/api/search", files=query).json()
        assert [hit["match"] for hit in hits] == [True] * 5
        assert matches(
            client.post("/api/search", files=query, data={"folder": f"{scans}/deep"})
        ) == {"SAME.png"}

        table = client.post("/api/search", files=query, data={"format": "csv"}).content
        assert {row["query"] for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))} == {
            "'=cmd.png"
        }
        bundle = client.post("/api/files/export", json=[hit["file"] for hit in hits]).content
        entries = zipfile.ZipFile(io.BytesIO(bundle)).namelist()
        assert len({entry.casefold() for entry in entries}) == 5
        assert not set("".join(entries)) & set('/\n"')
        for hit in hits:
            original = client.get(f"/api/files/{hit['file']}/original")
            with open(hit["path"], "rb") as scan:
                assert original.content == scan.read()
            assert '"' not in original.headers["content-disposition"]


def test_what_replaces_an_indexed_file_is_not_served(tmp_path, letters, fresh):
    scan = shutil.copy(letters / "a1.png", tmp_path)
    fresh.index(scan)
    os.remove(scan)
    os.symlink(letters / "c1.png", scan)
    with hosting(fresh.folder) as client:
        for path in ("original", "pages/1/image"):
            assert "has changed" in client.get(f"/api/files/1/{path}").json()["detail"]
        assert client.get("/api/marks/1/picture").status_code == 200


def test_a_service_manager_stops_the_server_quietly(tmp_path):
    with serving(tmp_path / "index") as client:
        client.get("/api/health")
        client.process.terminate()
        assert (client.process.wait(60), client.process.stderr.read()) == (0, "")

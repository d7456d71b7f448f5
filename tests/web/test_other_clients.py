"""Clients that are not the owner, a TLS proxy in front, and a real drop of a folder."""

import shutil
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from browsing import enter, follow, listed, look, visit
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect
from servers import finished, hosting, in_thread
from starlette.requests import Request
from starlette.responses import Response

HOST, TOKEN = "scans.localhost", "a token of the test"  # browsers resolve .localhost themselves


def self_signed(pem):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, HOST)])
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    text, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    pem.write_bytes(
        key.private_bytes(text, serialization.PrivateFormat.PKCS8, plain)
        + unsigned.sign(key, hashes.SHA256()).public_bytes(text)
    )
    return pem


def proxy_to(base_url):
    """As nginx is usually set up: it passes Host on, and says for whom it forwards."""

    async def forward(scope, receive, send):
        request = Request(scope, receive)
        added = {"x-forwarded-for": "192.0.2.7", "x-forwarded-proto": "https"}
        async with httpx.AsyncHTTPTransport(verify=False) as transport:  # plain HTTP
            url = httpx.URL(str(request.url)).copy_with(scheme="http", netloc=base_url.netloc)
            headers, body = dict(request.headers) | added, await request.body()
            answer = await transport.handle_async_request(
                httpx.Request(request.method, url, headers=headers, content=body)
            )
            response = Response(await answer.aread(), answer.status_code)
        response.raw_headers = [h for h in answer.headers.raw if h[0] != b"transfer-encoding"]
        await response(scope, receive, send)

    return forward


@pytest.mark.parametrize("page", [{"ignore_https_errors": True}], indirect=True)
def test_a_guest_signs_in_behind_a_tls_proxy(page, index, letters, tmp_path):
    pem = self_signed(tmp_path / "proxy.pem")
    with (
        hosting(index, HOST, token=TOKEN) as client,
        in_thread(proxy_to(client.base_url), ssl_certfile=pem, lifespan="off") as port,
    ):
        page.goto(f"https://{HOST}:{port}/library?named=b1&add=1")
        look(page, "sign-in")
        enter(page.get_by_label("Token"), TOKEN)
        expect(listed(page, "Files")).to_contain_text(["b1.pdf"])
        assert "token" not in page.url
        assert [(one["secure"], one["httpOnly"]) for one in page.context.cookies()] == [
            (True, True)
        ]
        expect(page.get_by_label("A folder on this computer")).to_have_count(0)
        follow(page, "Check")
        page.get_by_label("Choose files").set_input_files(letters / "a1.png")
        expect(page.get_by_text("1 of 1 file in order")).to_be_visible()


def test_a_guest_reads_only_what_is_indexed_and_the_owner_adds_folders(index, letters, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    for name in ("a1.png", "b2.png"):
        shutil.copy(letters / name, scans)
    with (
        hosting(index, HOST) as owner,
        httpx.Client(base_url=owner.base_url, trust_env=False) as guest,
    ):
        token = owner.address.partition("token=")[2]
        for path in ("/", "/api/health", "/api/files/1/original", f"/api/files?token={token}"):
            assert guest.get(path).status_code == 401
        assert guest.get("/api/files", headers={"Authorization": "Bearer no"}).status_code == 401
        guest.headers["Authorization"] = f"Bearer {token}"
        assert guest.post("/api/jobs/index", data={"folder": scans}).status_code == 403
        assert (
            guest.patch("/api/folders", params={"folder": scans, "to": letters}).status_code == 403
        )
        owner.get(owner.address)
        assert not owner.get("/api/status", headers={"Host": HOST}).json()["local"]
        assert finished(owner, owner.post("/api/jobs/index", data={"folder": scans}))["result"]

        (scans / "a1.png").rename(scans / "private.png")
        asked = {"folder": "scans", "require": "signature"}
        result = finished(guest, guest.post("/api/jobs/verify", data=asked))["result"]
        assert [one["path"] for one in result["documents"]] == [str(scans / "b2.png")]
        assert [one["path"] for one in result["failures"]] == [str(scans / "a1.png")]
        assert result["not_indexed"] == 1
        assert "private" not in str(result)


def test_two_servers_keep_their_users_and_a_link_its_page(page, index, tmp_path):
    with hosting(index, token=TOKEN) as one, hosting(tmp_path / "other", token=2 * TOKEN) as two:
        visit(page, one, f"/names?name=Beta&token={TOKEN}")
        assert page.url == f"{one.base_url}/names?name=Beta"
        page.goto(two.address)
        visit(page, one, "/jobs")
        expect(page.get_by_text("No jobs yet")).to_be_visible()
        elsewhere = one.get(f"{one.base_url}//other.localhost/", params={"token": TOKEN})
        assert elsewhere.headers["location"] == "/other.localhost/"


def test_a_dropped_folder_is_added_whole(page, app, letters, tmp_path):
    (deep := tmp_path / "dropped/deep").mkdir(parents=True)
    shutil.copy(letters / "a1.png", deep / "inner.png")
    shutil.copy(letters / "a2.jpg", deep.parent / "outer.jpg")
    (deep / "notes.txt").write_text("no scan")
    visit(page, app, "/library")
    expect(listed(page, "Files")).to_have_count(6)
    drag = {"x": 600, "y": 500}
    drag["data"] = {"items": [], "files": [str(deep.parent)], "dragOperationsMask": 1}
    protocol = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        protocol.send("Input.dispatchDragEvent", drag | {"type": step})
    expect(listed(page, "Files")).to_have_count(8)
    expect(page.get_by_text("notes.txt: it is damaged, cut off, or not a PDF")).to_be_visible()

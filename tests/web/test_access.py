import pytest

from inkdex.web import Access
from inkdex.web.uploads import MOST_BYTES


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "a@localhost", "10.1.2.3", "["]
)
def test_a_foreign_host_is_refused(served, host):
    assert served.get("/api/files", headers={"Host": host}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_link_but_neither_read_nor_write(served, headers):
    assert served.delete("/api/names?name=Alpha", headers=headers).status_code == 403
    assert served.get("/api/marks/1/picture", headers=headers).status_code == 403
    assert served.get("/search", headers=headers).status_code == 200


def test_only_loopback_goes_without_a_token():
    assert Access.of("127.0.0.1", None, []).token is None
    assert Access.of("::1", None, []).token is None
    for host in ("0.0.0.0", "::", "", "192.0.2.7", "scanner"):
        assert len(Access.of(host, None, []).token) >= 32


def test_a_proxied_client_cannot_name_paths(served, letters):
    headers = {"X-Forwarded-For": "192.0.2.7"}
    assert (
        served.post("/api/jobs/index", data={"folder": letters}, headers=headers).status_code == 403
    )


def test_too_many_bytes_are_refused_even_unannounced(served):
    def endless():
        yield b'--b\r\nContent-Disposition: form-data; name="query"; filename="a"\r\n\r\n'
        yield from [bytes(1 << 20)] * (1 + (MOST_BYTES >> 20))

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    response = served.post("/api/search", content=endless(), headers=headers)
    assert (response.status_code, "512 MiB" in response.text) == (413, True)


def test_too_much_text_is_refused(served):
    response = served.post("/api/files/export", json=[1] * 3_000_000)
    assert (response.status_code, "4 of text" in response.text) == (413, True)


def test_no_path_leads_out_of_the_static_files(served):
    assert served.get("/static/%2e%2e/app.py").status_code == 404

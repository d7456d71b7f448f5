"""Real S3 and HTTP servers on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import boto3
import pytest
from moto.server import ThreadedMotoServer

from inkdex.locations import Url
from inkdex.reading import remote

KEYS = ["a//b.pdf", "m", "m/c.pdf", "d::e.pdf", "f?.pdf", "g#1 [2]*.pdf", "h%20?x=1.pdf", "/i.pdf"]


@pytest.fixture(scope="module")
def bucket():
    import s3fs

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "ACCESS_KEY_ID": "test",
        "SECRET_ACCESS_KEY": "test",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(f"AWS_{name}", value)
        s3fs.S3FileSystem.clear_instance_cache()  # an instance remembers its server
        bucket = boto3.resource("s3").create_bucket(Bucket="odd-keys")
        for key in KEYS:
            bucket.put_object(Key=key, Body=b"" if key == "m" else key.encode())
        bucket.put_object(Key="m/", Body=b"")
        yield "s3://odd-keys"
        s3fs.S3FileSystem.clear_instance_cache()
    server.stop()


def test_every_key_is_listed_and_fetched(bucket):
    listed = {url: tuple(stamp) for url, *stamp in remote.files_at(Url(bucket))}
    assert set(listed) == {f"{bucket}/{key}" for key in KEYS}
    for key in set(KEYS) - {"m"}:
        url = Url(f"{bucket}/{key}")
        assert [address for address, *_ in remote.files_at(url)] == [url]
        assert remote.stamp(url) == listed[url]
        assert remote.head(url, 3) == key[:3].encode()
        with remote.fetched(url) as copy:
            assert copy.read_text() == key


def test_an_empty_object_does_not_hide_its_prefix(bucket):
    assert [url for url, *_ in remote.files_at(Url(f"{bucket}/m"))] == [f"{bucket}/m/c.pdf"]


class VersionedFile(BaseHTTPRequestHandler):
    """Serves its server's `version`, as a plain file or as WebHDFS describes one."""

    def do_GET(self):
        version = self.server.version
        body = str(version)
        if "GETFILESTATUS" in self.path:
            body = f'{{"FileStatus": {{"type": "FILE", "length": 1, "modificationTime": {body}}}}}'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        if "dated" in self.path:
            self.send_header("Last-Modified", self.date_time_string(version))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("pattern", ["http://{}/dated", "http://{}/bare", "webhdfs://{}/a.pdf"])
def test_an_edit_that_keeps_the_size_changes_the_stamp(pattern):
    with HTTPServer(("127.0.0.1", 0), VersionedFile) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url, stamps = Url(pattern.format(f"127.0.0.1:{server.server_port}")), []
        for server.version in (1, 1, 2):
            stamps.append(remote.stamp(url))
        server.shutdown()
    assert stamps[0] == stamps[1] != stamps[2]

"""A real Dask scheduler, worker processes and S3 server, all on loopback."""

import os
import time
from contextlib import closing

import boto3
import psutil
import pytest
from faults import write_scans
from moto.server import ThreadedMotoServer
from samples import crop, known, png
from servers import dask_cluster, free_port

import inkdex
from inkdex.runtime import cluster as clusters


@pytest.fixture(scope="module")
def bucket():
    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        settings = {
            "ACCESS_KEY_ID": "test",
            "SECRET_ACCESS_KEY": "test",
            "DEFAULT_REGION": "us-east-1",
        }
        settings |= {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "EC2_METADATA_DISABLED": "true"}
        for key, value in settings.items():
            patch.setenv(f"AWS_{key}", value)
        yield boto3.resource("s3").create_bucket(Bucket="scans")
    server.stop()


@pytest.fixture(scope="module")
def cluster(bucket):
    with dask_cluster(2) as started:
        yield started


def hits(archive):
    found = [hit for kind in inkdex.KINDS for hit in archive.search(crop(kind, 2), top=99)]
    return [(hit.path.name, hit.page, hit.box, hit.score, hit.match) for hit in found]


def test_s3_on_a_cluster_that_loses_a_worker_equals_a_local_run(bucket, cluster, fresh, tmp_path):
    (address, workers), scans = cluster, write_scans(tmp_path / "scans", 14)
    for file in scans.iterdir():
        bucket.upload_file(str(file), f"box 1/{file.name}")
    bucket.put_object(Key="box 1/", Body=b"")
    bucket.put_object(Key="box 1/torn [1].pdf", Body=b"%PDF-")

    def kill_a_worker(progress):
        if progress.files_done == 2:
            for child in psutil.Process(workers[0].pid).children():
                child.kill()

    with inkdex.Archive(tmp_path / "remote", progress=kill_a_worker) as remote:
        report = remote.index("s3://scans/box 1/", scheduler=address)
        assert [error.path for error in report.failures] == ["s3://scans/box 1/torn [1].pdf"]
        assert report.pages == fresh.index(scans).pages
        assert hits(remote) == hits(fresh)

        bucket.put_object(Key="box 1/0.tif", Body=png(known("a1.png").image))
        bucket.Object("box 1/1.tif").delete()
        report = remote.index("s3://scans/box 1", scheduler=address)
        assert (report.indexed, report.unchanged, report.removed) == (1, 12, 1)
        with remote.original(next(remote.files()).id) as copy:
            assert copy.read_bytes() == png(known("a1.png").image)
        with pytest.raises(inkdex.UnreadableError, match="s3://scans/nowhere: no such file"):
            remote.index("s3://scans/nowhere")


def test_a_crash_and_a_hang_fail_only_their_own_tasks(cluster):
    def work(number):
        return os._exit(1) if number == 1 else time.sleep(600) if number == 4 else number

    with closing(clusters.Cluster(cluster[0], timeout=6)) as pool:
        results = dict(pool.each(work, range(3))) | dict(pool.each(work, range(3, 6)))
    assert "crashed" in results.pop(1).cause
    assert "took over" in results.pop(4).cause
    assert results == {0: 0, 2: 2, 3: 3, 5: 5}


def test_a_scheduler_that_is_not_there(fresh, letters, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.2)
    with pytest.raises(inkdex.InkdexError, match="Cannot reach the scheduler"):
        fresh.index(letters, scheduler=f"tcp://127.0.0.1:{free_port()}")


def test_a_password_is_kept_out_of_the_index(fresh):
    with pytest.raises(inkdex.UsageError, match="would be stored"):
        fresh.index("ftp://clerk:secret@127.0.0.1/scans")


def test_a_missing_gpu_provider_is_named(run, letters):
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("ONNX Runtime has its GPU provider here")
    assert "onnxruntime-gpu" in run("index", letters, "--device", "cuda", status=1).stderr

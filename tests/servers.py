"""Real servers on loopback, for the tests and the benchmarks."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from threading import Thread
from urllib.parse import urlsplit

import httpx

NO_CHATTER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def running(*words, **options):
    """A Python module as a process, which is interrupted at the end."""
    # A shell's background job ignores Ctrl-C, and so would its children.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([sys.executable, "-m", *map(str, words)], **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(15)
            finally:
                process.kill()


@contextmanager
def serving(index, *flags):
    """A client of `inkdex serve`, with the `address` that it printed and its `process`."""
    words = "inkdex", "serve", "--port", 0, "--index", index, *flags
    with running(*words, stderr=subprocess.PIPE, text=True) as process:
        address = process.stderr.readline().split()[-1]
        base = f"http://127.0.0.1:{urlsplit(address).port}"
        with httpx.Client(base_url=base, timeout=120, trust_env=False) as client:
            client.address, client.process = address, process
            yield client
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in (log := process.stderr.read()), log


@contextmanager
def in_thread(app, **options):
    """Serves an ASGI app from this process, which is far cheaper to start. Yields the port."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := Thread(target=server.run, args=([listener],))).start()
        try:
            eventually(lambda: server.started)
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def hosting(index, *hosts, token=None):
    """Like `serving`, but in this process, so that all servers share their workers."""
    from inkdex.web import Access, Settings, create_app

    access = Access.of("127.0.0.1", token, hosts)
    with in_thread(create_app(Settings(index, "learned", ()), access)) as port:
        base = f"http://127.0.0.1:{port}"
        with httpx.Client(base_url=base, timeout=120, trust_env=False) as client:
            client.address, client.access = access.address(port), access
            yield client


@contextmanager
def chromium():
    """The one on the PATH, else Playwright's own."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [*NO_CHATTER, "--disable-gpu"]  # emulating one is slow
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def finished(client, response):
    """The job that a response started, once it is over."""
    path = f"/api/jobs/{response.raise_for_status().json()['id']}"
    eventually(lambda: client.get(path).json()["state"] not in ("waiting", "running"))
    return client.get(path).json()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def dask_cluster(workers, *flags):
    """Yields the scheduler's address, and each worker's process."""
    from distributed import Client

    port, quiet = free_port(), {"stderr": subprocess.DEVNULL}
    address, private = f"tcp://127.0.0.1:{port}", ("--host", "127.0.0.1", "--no-dashboard")
    private += ("--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        stack.enter_context(running("dask", "scheduler", "--port", port, *private, **quiet))
        words = "dask", "worker", address, "--nthreads", 1, *private, *flags
        processes = [stack.enter_context(running(*words, **quiet)) for _ in range(workers)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, 90)
        yield address, processes

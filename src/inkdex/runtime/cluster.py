"""Workers of a Dask cluster."""

import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any
from uuid import uuid4

from inkdex.errors import InkdexError
from inkdex.runtime.pool import TIMEOUT_SECONDS, Lost, Pool, keep_memory

CONNECT_SECONDS = 10  # seconds
RECOUNT_EVERY = 50  # bundles, since workers come and go


class Cluster(Pool):
    def __init__(self, address: str, timeout: float = TIMEOUT_SECONDS) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InkdexError("--scheduler needs Dask. Install the dask extra.") from error
        try:
            self._client = Client(address, set_as_default=False, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InkdexError(f"Cannot reach the scheduler at {address}: {error}.") from error
        self._address, self._timeout, self._started, self._size = address, timeout, 0, 1

    def size(self) -> int:
        return self._size

    def start(self, work: Callable[..., object], *arguments: object) -> Any:
        if self._started % RECOUNT_EVERY == 0:
            threads = sum(self._client.nthreads().values())
            self._size = max(1, threads)
            if not self._started and not threads:
                warnings.warn(f"Waiting for workers to join {self._address}.", stacklevel=2)
        self._started += 1
        # Dask runs the earlier of two tasks first only if told to, and `each` waits in order.
        return self._client.submit(
            _Call(work, arguments), key=f"inkdex-{uuid4().hex}", priority=-self._started
        )

    def wait(self, future: Any) -> Any:
        from distributed import KilledWorker

        suspects: set[str] = set()
        while True:
            try:
                return future.result(self._timeout / 2)
            except KilledWorker:
                return Lost()
            except CancelledError as error:
                raise InkdexError(
                    f"Lost the scheduler at {self._address}. Run the same command to go on."
                ) from error
            except TimeoutError:
                # Time spent in a queue is not the file's fault.
                running = self._running(future)
                if stuck := running & suspects:
                    future.cancel()
                    self._client.restart_workers(list(stuck), raise_for_error=False)
                    return Lost(self._timeout)
                suspects = running

    def _running(self, future: Any) -> set[str]:
        stacks = self._client.call_stack(keys=[future.key])
        return {worker for worker, tasks in stacks.items() if future.key in tasks}

    def close(self) -> None:
        self._client.close()


class _Call:
    """Hides a task's arguments from Dask, which would search them for tasks of its own."""

    def __init__(self, work: Callable[..., object], arguments: tuple[object, ...]) -> None:
        self._work, self._arguments = work, arguments

    def __call__(self) -> object:
        import cv2

        keep_memory()
        cv2.setNumThreads(1)
        return self._work(*self._arguments)

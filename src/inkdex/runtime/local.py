"""Workers on this machine.

loky starts fresh interpreters, so no thread pool is forked, and unlike `multiprocessing` it does
not run the caller's script again.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from inkdex.runtime.pool import PATIENCE, Lost, Pool, Result, Task, keep_memory

IDLE = 20  # seconds after which a worker without work exits
MOST_MEMORY = 4 << 30  # bytes for a worker; the largest page that is allowed needs about 3 GiB
# Workers that each start a full thread pool run up to ten times slower.
ONE_THREAD = dict.fromkeys(
    ("INKDEX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


class LocalPool(Pool):
    """Threads may share it. Without `workers`, there is one for each core."""

    def __init__(
        self,
        workers: int | None = None,
        patience: float = PATIENCE,
        idle: float | None = IDLE,
        niceness: int = 0,
    ) -> None:
        self._workers, self._patience = workers, patience
        self._idle, self._niceness = idle, niceness
        self._executor: Any = None
        self._starting, self._trying_alone = threading.Lock(), threading.Lock()

    def size(self) -> int:
        import loky

        self._workers = self._workers or int(loky.cpu_count())
        return self._workers

    def start(self, work: Callable[..., object], *arguments: object) -> Any:
        import loky

        with self._starting:
            while True:
                self._executor = self._executor or loky.ProcessPoolExecutor(
                    self.size(),
                    timeout=self._idle,
                    env=ONE_THREAD,
                    initializer=_settle_in,
                    initargs=(os.getpid(), self._niceness),
                )
                try:
                    return self._executor.submit(work, *arguments)
                except (loky.BrokenProcessPool, loky.process_executor.ShutdownExecutorError):
                    self._executor = None

    def wait(self, future: Any) -> Any:
        import loky

        try:
            return future.result(self._patience)
        except (loky.BrokenProcessPool, loky.process_executor.ShutdownExecutorError):
            return Lost()
        except TimeoutError:
            self.stop()
            return Lost(self._patience)
        except KeyboardInterrupt:
            self.stop()
            raise

    def alone(self, work: Callable[[Task], Result], task: Task) -> Result | Lost:
        with self._trying_alone:
            return Pool.alone(self._spare, work, task)

    @cached_property
    def _spare(self) -> "LocalPool":
        return LocalPool(1, self._patience, IDLE, self._niceness)

    def stop(self) -> None:
        """End the workers. The next task starts new ones."""
        with self._starting:
            if self._executor:
                self._executor.shutdown(kill_workers=True)
            self._executor = None


def _settle_in(parent: int, niceness: int) -> None:
    # Ctrl-C is the parent's business, and so is reporting: decoders chatter, and name no file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    keep_memory()
    if sys.platform == "linux":
        import resource

        limits = resource.getrlimit(resource.RLIMIT_DATA)
        most = min(limit for limit in (MOST_MEMORY, *limits) if limit != resource.RLIM_INFINITY)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    if sys.platform != "win32":
        os.nice(niceness)
        threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


EVERY_CORE = LocalPool()
BACKGROUND = LocalPool(niceness=10)
"""Yields the cores to a server's requests."""
DECODERS = LocalPool(2, patience=30, idle=None)
"""Decodes single pages for a server, which a bad one must not take down."""

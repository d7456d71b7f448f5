"""Workers on this machine.

loky starts fresh interpreters, so no thread pool is forked, and unlike `multiprocessing` it does
not run the caller's script again.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from inkdex.runtime.pool import TIMEOUT_SECONDS, Lost, Pool, Result, Task, keep_memory

IDLE_SECONDS = 20  # seconds after which a worker without work exits
MAX_MEMORY_BYTES = 4 << 30  # bytes for a worker; the largest page that is allowed needs about 3 GiB
# Workers that each start a full thread pool run up to ten times slower.
ONE_THREAD = dict.fromkeys(
    ("INKDEX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


class LocalPool(Pool):
    """Threads may share it. Without `workers`, there is one for each core."""

    def __init__(
        self,
        workers: int | None = None,
        timeout: float = TIMEOUT_SECONDS,
        idle: float | None = IDLE_SECONDS,
        niceness: int = 0,
    ) -> None:
        self._workers, self._timeout = workers, timeout
        self._idle, self._niceness = idle, niceness
        self._reset()
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        """A forked child has none of the threads that serve its parent's workers."""
        self._executor: Any = None
        self._spare: LocalPool | None = None
        self._starting, self._trying_alone = threading.Lock(), threading.Lock()

    def size(self) -> int:
        import loky

        self._workers = self._workers or int(loky.cpu_count())
        return self._workers

    def each(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], bundle_size: int = 1
    ) -> Iterator[tuple[Task, Result | Lost]]:
        from multiprocessing import current_process

        if current_process().daemon:  # as in `multiprocessing.Pool`; it may start no processes
            return ((task, work(task)) for task in tasks)
        return super().each(work, tasks, bundle_size)

    def start(self, work: Callable[..., object], *arguments: object) -> Any:
        import loky

        with self._starting:
            while True:
                self._executor = self._executor or loky.ProcessPoolExecutor(
                    self.size(),
                    timeout=self._idle,
                    env=ONE_THREAD,
                    initializer=_initialise_worker,
                    initargs=(os.getpid(), self._niceness),
                )
                try:
                    return self._executor.submit(work, *arguments)
                except (loky.BrokenProcessPool, loky.process_executor.ShutdownExecutorError):
                    self._executor = None

    def wait(self, future: Any) -> Any:
        import loky

        try:
            return future.result(self._timeout)
        except (loky.BrokenProcessPool, loky.process_executor.ShutdownExecutorError):
            return Lost()
        except TimeoutError:
            self.stop()
            return Lost(self._timeout)
        except KeyboardInterrupt:
            self.stop()
            raise

    def alone(self, work: Callable[[Task], Result], task: Task) -> Result | Lost:
        with self._trying_alone:
            self._spare = self._spare or LocalPool(1, self._timeout, IDLE_SECONDS, self._niceness)
            return Pool.alone(self._spare, work, task)

    def stop(self) -> None:
        """End the workers. The next task starts new ones."""
        with self._starting:
            if self._executor:
                self._executor.shutdown(kill_workers=True)
            self._executor = None


def _initialise_worker(parent: int, niceness: int) -> None:
    # The parent handles Ctrl-C and reports faults. Decoders' own messages name no file.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    keep_memory()
    if sys.platform == "linux":
        import resource

        limits = resource.getrlimit(resource.RLIMIT_DATA)
        most = min(
            limit for limit in (MAX_MEMORY_BYTES, *limits) if limit != resource.RLIM_INFINITY
        )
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
DECODERS = LocalPool(2, timeout=30, idle=None)
"""Decodes single pages for a server, which a bad one must not take down."""

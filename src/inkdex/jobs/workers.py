"""Runs tasks on every core, and outlives a task that crashes or hangs."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

PATIENCE = 300.0  # seconds for one task
IDLE = 20  # seconds after which a worker without work exits, even if its parent was killed
AHEAD = 8  # tasks in flight for each worker
# Workers that each start a full thread pool run up to ten times slower.
ONE_THREAD = dict.fromkeys(
    ("INKDEX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


@dataclass(frozen=True)
class Lost:
    """Stands for the result of a task that took its worker down."""

    cause: str


def _settings() -> dict[str, Any]:
    return {"env": ONE_THREAD, "timeout": IDLE, "initializer": _keep_quiet}


def _keep_quiet() -> None:
    """Ctrl-C is the parent's business, and so is reporting: decoders chatter, and name no file."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def in_workers(
    work: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Result | Lost]]:
    """Yield each task with its result, in order.

    loky starts fresh interpreters, so no thread pool is forked, and unlike `multiprocessing` it
    does not run the caller's script again.
    """
    import loky

    cores = loky.cpu_count()
    flying: deque[tuple[Task, Future[Result]]] = deque()

    def pool() -> Any:
        return loky.get_reusable_executor(cores, reuse=True, **_settings())

    def submit(task: Task) -> Future[Result]:
        try:
            future: Future[Result] = pool().submit(work, task)
        except BrokenExecutor:  # it broke this instant; asking again replaces it
            return submit(task)
        return future

    def land() -> tuple[Task, Result | Lost]:
        task, future = flying.popleft()
        try:
            return task, future.result(PATIENCE)
        except TimeoutError:
            pool().shutdown(kill_workers=True)
            return task, Lost(f"reading it took over {PATIENCE:.0f} seconds")
        except (BrokenExecutor, loky.process_executor.ShutdownExecutorError):
            return task, _alone(work, task)

    try:
        for task in tasks:
            flying.append((task, submit(task)))
            if len(flying) >= AHEAD * cores:
                yield land()
        while flying:
            yield land()
    except KeyboardInterrupt:
        pool().shutdown(kill_workers=True)
        raise


def _alone(work: Callable[[Task], Result], task: Task) -> Result | Lost:
    """A death fails every task in flight, so each is tried again alone to find the guilty one."""
    import loky

    executor = loky.ProcessPoolExecutor(1, **_settings())
    try:
        result: Result = executor.submit(work, task).result(PATIENCE)
    except TimeoutError:
        return Lost(f"reading it took over {PATIENCE:.0f} seconds")
    except BrokenExecutor:
        return Lost("it crashed the decoder, or memory ran out")
    finally:
        executor.shutdown(kill_workers=True)
    return result

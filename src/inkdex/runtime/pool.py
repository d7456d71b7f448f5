"""What a pool of workers does, wherever they run."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

TIMEOUT_SECONDS = 300.0  # seconds for one bundle of tasks
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3  # from malloc.h
BUNDLES_AHEAD = 4  # bundles in flight for each worker


@dataclass(frozen=True)
class Lost:
    """Replaces the result of a task whose worker crashed or hung."""

    hung_for: float | None = None
    """Seconds, unless it crashed."""

    @property
    def cause(self) -> str:
        if self.hung_for:
            return f"reading it took over {self.hung_for:.0f} seconds"
        return "it crashed the decoder, or memory ran out"


class Pool(ABC):
    def each(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], bundle_size: int = 1
    ) -> Iterator[tuple[Task, Result | Lost]]:
        """Yield each task with its result, in order. Workers get `bundle_size` tasks at a time."""
        in_flight: deque[tuple[list[Task], Any]] = deque()

        def collect() -> Iterable[tuple[Task, Result | Lost]]:
            bundle, future = in_flight.popleft()
            results = self.wait(future)
            if isinstance(results, Lost):
                # A death fails every task in flight, so each is tried alone to find the cause.
                at_fault = results.hung_for and len(bundle) == 1
                results = [results] if at_fault else [self.alone(work, task) for task in bundle]
            return zip(bundle, results, strict=True)

        remaining = iter(tasks)
        try:
            while bundle := list(islice(remaining, bundle_size)):
                in_flight.append((bundle, self.start(_run_bundle, work, bundle)))
                while len(in_flight) >= BUNDLES_AHEAD * self.size():
                    yield from collect()
            while in_flight:
                yield from collect()
        finally:
            for _, future in in_flight:
                future.cancel()

    def alone(self, work: Callable[[Task], Result], task: Task) -> Result | Lost:
        result: Result | Lost = self.wait(self.start(work, task))
        return result

    @abstractmethod
    def size(self) -> int:
        """Tasks that run at once."""

    @abstractmethod
    def start(self, work: Callable[..., object], *arguments: object) -> Any:
        """A future."""

    @abstractmethod
    def wait(self, future: Any) -> Any:
        """Its result, or `Lost`."""


@cache
def keep_memory() -> None:
    """Keep glibc from returning a worker's memory after each page, since mapping it is slow."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        sizes = {M_MMAP_THRESHOLD: 32 << 20, M_TRIM_THRESHOLD: 96 << 20, M_TOP_PAD: 64 << 20}
        for option, size in sizes.items():
            ctypes.CDLL(None).mallopt(option, size)


def _run_bundle(work: Callable[[Task], Result], tasks: list[Task]) -> list[Result]:
    return [work(task) for task in tasks]

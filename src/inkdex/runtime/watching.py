"""Tells when a scanner has finished a file, and follows folders by polling.

Unlike change notifications, polling also works on network shares.
"""

import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.locations import Location, locate
from inkdex.reading.files import stamp
from inkdex.reading.folders import Walk

QUIET = 5.0  # seconds; a sheet feeder writes a page every two or three
PAUSE = 1.0  # seconds between polls, at least
BUSY_SHARE = 0.1  # of the time that polling may take, in a large folder


def watch(walk: Walk, quiet: float) -> Iterator[list[Location]]:
    """Yield the files that are new or changed once they are whole, and no files if some left."""
    first_seen: dict[tuple[int, int], float] = {}  # by stamp, so a moved file need not wait again
    reported: dict[str, tuple[int, int]] = {}
    while True:
        start = time.monotonic()
        try:
            stamps = {path: (size, modified) for path, size, modified in walk}
        except UnreadableError:  # a share that is away for now
            stamps = reported
        first_seen = {seen: first_seen.get(seen, start) for seen in stamps.values()}
        ready = [
            path
            for path, seen in stamps.items()
            if reported.get(path) != seen
            and start - first_seen[seen] >= quiet
            and not is_being_written(locate(path))
        ]
        left = reported.keys() - stamps.keys()
        reported = {path: reported[path] for path in reported.keys() - left}
        reported |= {path: stamps[path] for path in ready}
        taken = time.monotonic() - start
        if ready or left:
            yield [*map(locate, ready)]
        time.sleep(max(min(PAUSE, quiet), taken / BUSY_SHARE))


class QuietPeriod:
    """Notes the size and time of files now, to tell later which of them were finished."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._stamps: dict[Path, tuple[int, int]] = {}
        for path in files:
            with suppress(OSError):  # reading the file will report the cause
                self._stamps[path] = stamp(path)
        self._start = time.monotonic()

    def wait_for(self, path: Path) -> bool:
        """Wait until a file has lain for `QUIET` seconds. False if it changed or is still open."""
        if (before := self._stamps.get(path)) is None:
            return False
        # The time since the start bounds the wait for files that are dated in the future.
        age = max(time.time() - before[1] / 1e9, time.monotonic() - self._start)
        time.sleep(max(0, QUIET - age))
        return stamp(path) == before and not is_being_written(path)


def is_being_written(path: Location) -> bool:
    """Linux refuses a read lease while any process has the file open for writing."""
    if sys.platform != "linux" or not isinstance(path, Path):
        return False
    import fcntl

    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the default signal would kill
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False

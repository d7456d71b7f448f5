"""Follows folders by looking again and again, which also works on network shares."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from inkdex.errors import UnreadableError
from inkdex.locations import Location, locate
from inkdex.reading.folders import Walk

QUIET = 5.0  # seconds; a sheet feeder writes a page every two or three
PAUSE = 1.0  # seconds between looks, at least
BUSY_SHARE = 0.1  # of the time that looking may take, in a large folder


def watch(walk: Walk, quiet: float) -> Iterator[list[Location]]:
    """Yield the files that are new or changed once they are whole, and no files if some left."""
    first_seen: dict[tuple[int, int], float] = {}  # by stamp, so a moved file need not wait again
    told: dict[str, tuple[int, int]] = {}
    while True:
        start = time.monotonic()
        try:
            stamps = {path: (size, modified) for path, size, modified in walk}
        except UnreadableError:  # a share that is away for now
            stamps = told
        first_seen = {stamp: first_seen.get(stamp, start) for stamp in stamps.values()}
        ready = [
            path
            for path, stamp in stamps.items()
            if told.get(path) != stamp
            and start - first_seen[stamp] >= quiet
            and not _is_being_written(locate(path))
        ]
        left = told.keys() - stamps.keys()
        told = {path: told[path] for path in told.keys() - left} | {p: stamps[p] for p in ready}
        taken = time.monotonic() - start
        if ready or left:
            yield [*map(locate, ready)]
        time.sleep(max(min(PAUSE, quiet), taken / BUSY_SHARE))


def _is_being_written(path: Location) -> bool:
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

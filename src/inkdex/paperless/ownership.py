"""Gives an index that root made to the user that paperless's workers run as."""

import os
import sys
from pathlib import Path


def give_to_worker(index: Path) -> None:
    """An index is private to its owner, and a shell in paperless's container runs as root."""
    if sys.platform == "win32" or os.geteuid() != 0 or not index.is_dir():
        return
    if worker := _worker(index):
        for path in (index, *index.iterdir()):
            status = path.lstat()
            # A hard link may lead to a file of root's that is no part of the index.
            if status.st_uid == 0 and (path == index or status.st_nlink == 1):
                os.chown(path, worker, -1, follow_symlinks=False)


def _worker(index: Path) -> int | None:
    """The nearest folder's owner other than root, or else the user `paperless`."""
    import pwd

    owners = [folder.stat().st_uid for folder in (index, *index.parents)]
    owners += [user.pw_uid for user in pwd.getpwall() if user.pw_name == "paperless"]
    return next(filter(None, owners), None)

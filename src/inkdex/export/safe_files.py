"""Creates and removes files so that no crash and no other writer can lose a content."""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from inkdex.errors import UnreadableError
from inkdex.export.file_names import labelled, numbered
from inkdex.reading.files import blaming, digest_of
from inkdex.runtime.watching import is_being_written

DRAFT = re.compile(r"\.inkdex-[0-9a-f]{32}\.part")
SET_ASIDE = re.compile(r"\.inkdex-[0-9a-f]{8}\b")


class NotFiledError(UnreadableError):
    """A document was read, but had to stay where it is."""

    def __str__(self) -> str:
        return f"Left {os.fspath(self.path)} in place: {self.cause}."


@dataclass(frozen=True)
class Version:
    """A path, and the SHA-256 of the bytes that it is expected to hold."""

    path: Path
    digest: bytes

    def is_current(self) -> bool:
        return self.path.is_file() and digest_of(self.path) == self.digest

    def changed(self) -> NotFiledError:
        return NotFiledError(self.path, "it changed after it was read; sort it again")

    def link_from(self, draft: Path) -> None:
        """Turn a draft into a symbolic link to this file."""
        if not self.is_current():
            raise self.changed()
        draft.unlink()
        draft.symlink_to(self.path.resolve())

    def copy_to(self, to: Path) -> None:
        """Copy exactly the expected bytes, or raise."""
        try:
            shutil.copy2(self.path, to)
        except OSError:
            with blaming(self.path):  # the source's fault if it cannot be opened, else the target's
                self.path.open("rb").close()
            raise
        if digest_of(to) != self.digest:
            raise self.changed()


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty, hidden, private file that lasts for the block."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".inkdex-{token_hex(16)}.part"
    try:
        draft.touch(0o600)
        yield draft
    finally:
        delete(draft)


def publish(draft: Path, target: Path) -> None:
    """Give a draft its name once it is on the disk. Raises if the name is taken."""
    if not draft.is_symlink():
        _sync(draft)
    _rename_without_replacing(draft, target)
    _sync(target.parent)


def remove(file: Version, copy: Version | None, sparing: Path | None = None) -> bool:
    """Remove a link, or a file that holds the expected bytes, if that is safe.

    It is safe if `copy` is whole without the file, and `sparing` still leads somewhere.
    The file is renamed first and checked afterwards. So a new scan that takes its path is never
    touched, and a "copy" that is really this file under another path is found to be missing.
    The temporary name keeps the suffix, so that the next run picks up what a crash leaves.
    """
    aside = labelled(file.path, f".inkdex-{token_hex(4)}")
    try:
        file.path.rename(aside)
        if (
            (sparing is None or sparing.exists())
            and (copy is None or _is_separate(copy, aside))
            and (aside.is_symlink() or _is_finished(Version(aside, file.digest)))
        ):
            delete(aside)
            return True
        return False
    finally:
        if os.path.lexists(aside):
            free = next(path for path in numbered(file.path) if not os.path.lexists(path))
            _rename_without_replacing(aside, free)


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows and its shares keep a file that is read-only
        path.chmod(path.stat().st_mode | stat.S_IWRITE)
        path.unlink()


def _is_finished(file: Version) -> bool:
    return file.is_current() and not is_being_written(file.path)


def _is_separate(kept: Version, removed: Path) -> bool:
    """A hard link outlives the removed file, but a mount of that file does not."""
    if not kept.is_current():
        return False
    status = removed.lstat()
    return status.st_nlink > 1 or not os.path.samestat(status, kept.path.stat())


def _rename_without_replacing(old: Path, new: Path) -> None:
    try:
        os.link(old, new, follow_symlinks=False)
    except (OSError, NotImplementedError):  # FAT and some shares have no hard links
        new.touch(exist_ok=False)
        old.replace(new)
    else:
        delete(old)


def _sync(path: Path) -> None:
    if os.name == "posix":  # Windows syncs neither a folder nor a file that is open to read
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

"""A folder of filed documents, with a subfolder for each name, that holds each content once."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from inkdex.errors import InkdexError
from inkdex.export import safe_files
from inkdex.export.file_names import distinct_names, numbered
from inkdex.export.inventory import Inventory
from inkdex.export.manifest import MANIFEST, Manifest
from inkdex.export.parts import Part, Stack
from inkdex.export.safe_files import Version
from inkdex.reading.files import digest_of

UNKNOWN, ORIGINALS = "unknown", "originals"


def folder_names(names: Iterable[str]) -> dict[str | None, str]:
    """The subfolder of each name, and under None that of strangers."""
    named = distinct_names(names, reserved=(UNKNOWN, ORIGINALS, MANIFEST))
    return dict([(None, UNKNOWN), *named.items()])


def entry_id(path: Path) -> tuple[int, int, str]:
    """Identifies a folder's entry through any link or mount that leads to the folder."""
    try:
        folder = path.parent.stat()
    except OSError:
        return 0, 0, str(path)
    return folder.st_dev, folder.st_ino, path.name


@dataclass(frozen=True)
class Placed:
    path: Path
    is_new: bool
    is_link: bool = False


class FilingFolder:
    """Adds documents, and removes the copies that an earlier run filed under another name.

    It never removes the run's `sources`, or a file that a person has put in a name's folder.
    A dry run gives the same answers, and changes nothing.
    """

    def __init__(
        self, root: Path, names: Iterable[str], sources: Iterable[Path], dry_run: bool
    ) -> None:
        self.manifest = Manifest(root)
        self._root, self._folders, self._dry_run = root, folder_names(names), dry_run
        self._sources = set(map(entry_id, sources))
        self._started = time.time()
        self._foretold: dict[Path, bool] = {}  # whether a path would exist, in a dry run
        self._dangling: dict[Path, list[Path]] = defaultdict(list)  # by the folder they point into

    def folder_of(self, name: str | None) -> Path:
        return self.subfolder(self._folders[name])

    def subfolder(self, name: str) -> Path:
        folder = Path(os.path.realpath(self._root / name))
        if folder.parent != self._root:
            raise InkdexError(
                f"{self._root / name} is a link that leads out of {self._root}. Remove it."
            )
        return folder

    def holds(self, file: Version) -> bool:
        return any(not self._is_source(path) for path in self._inventory.copies_of(file))

    @contextmanager
    def adding(self, file: Version, folder: Path, as_link: bool) -> Iterator[Placed]:
        """Copy or link a file into a folder, unless its content is filed already.

        The block learns the place. A new file appears there when the block ends.
        """
        copies = self._inventory.copies_of(file)
        for link in self._dangling.pop(file.path.parent, ()):  # their sources were renamed
            self._remove(Version(link, b""), None, file)
        if not as_link:  # a link is no copy, and would dangle once its source is moved
            links = [p for p in copies if p.is_symlink() and entry_id(p) != entry_id(file.path)]
            copies = [path for path in copies if path not in links]
            for link in links:
                if self._is_movable(link) or link.readlink() == file.path:
                    self._remove(Version(link, file.digest), None, file)
        # A real copy may be the only one that lasts, so a link does not take its place.
        as_link = as_link and all(p.is_symlink() or not self._is_movable(p) for p in copies)
        write = file.link_from if as_link else file.copy_to
        with self._placing(copies, folder / file.path.name, write) as placed:
            yield replace(placed, is_link=as_link)
        self._inventory.add(kept := Version(placed.path, file.digest))
        for stale in self._stale(copies, placed.path):
            self._remove(Version(stale, file.digest), kept, file)

    @contextmanager
    def adding_part(self, stack: Stack, part: Part, folder: Path) -> Iterator[Placed]:
        """Like `adding`. A part that is filed already moves as it is, with any edits."""
        copies = [p for p, known in self._inventory.parts_of(stack.file).items() if known == part]

        def write(draft: Path) -> None:
            if copies:
                Version(copies[0], digest_of(copies[0])).copy_to(draft)
            else:
                stack.write(part, draft)

        with self._placing(copies, folder / stack.name_of(part), write) as placed:
            yield placed
        self._inventory.add_part(placed.path)
        for stale in self._stale(copies, placed.path):
            kept = Version(placed.path, b"" if self._dry_run else digest_of(placed.path))
            self._remove(Version(stale, kept.digest), kept, stack.file)

    def remove_other_parts(self, stack: Stack, parts: Collection[Part]) -> None:
        """Remove the parts of an earlier run that cut elsewhere, unless they have been edited."""
        for path, part in self._inventory.parts_of(stack.file).items():
            if part not in parts and self._is_movable(path) and not self._dry_run:
                with safe_files.draft_in(path.parent) as unedited:
                    stack.write(part, unedited)
                    self._remove(Version(path, digest_of(unedited)), stack.file, stack.file)

    @contextmanager
    def _placing(
        self, copies: Sequence[Path], wanted: Path, write: Callable[[Path], None]
    ) -> Iterator[Placed]:
        """Yields the copy that stays, or else a free path at or beside the wanted one."""
        if staying := next(self._staying(copies, wanted), None):
            yield Placed(staying, is_new=False)
            return
        target = next(p for p in numbered(wanted) if not self._foretold.get(p, os.path.lexists(p)))
        if self._dry_run:
            self._foretold[target] = True
            yield Placed(target, is_new=True)
            return
        with safe_files.draft_in(target.parent) as draft:
            write(draft)
            yield Placed(target, is_new=True)
            safe_files.publish(draft, target)

    def _staying(self, copies: Sequence[Path], wanted: Path) -> Iterator[Path]:
        yield from (p for p in copies if entry_id(p.with_name(wanted.name)) == entry_id(wanted))
        for path in copies:  # what a person decided stands, and no document loses its name
            if not self._is_source(path) and (
                wanted.parent.name == UNKNOWN or not self._is_movable(path)
            ):
                yield path

    def _stale(self, copies: Sequence[Path], kept: Path) -> list[Path]:
        if kept.parent.name == UNKNOWN:
            return []
        return [path for path in copies if path.parent != kept.parent and self._is_movable(path)]

    def _remove(self, file: Version, copy: Version | None, source: Version) -> None:
        if self._is_source(file.path):
            return
        if self._dry_run:
            self._foretold[file.path] = False
        else:
            is_unedited = file.path.is_symlink() or file.is_current()
            if not (is_unedited and safe_files.remove(file, copy, sparing=source.path)):
                return
        self._inventory.discard(file)

    def _is_source(self, path: Path) -> bool:
        return entry_id(path) in self._sources

    def _is_movable(self, path: Path) -> bool:
        """Whether a file lies where `sort` put it, so that it follows its document's name."""
        return (
            path.parent.name != ORIGINALS
            and not self._is_source(path)
            and (
                path.parent.name == UNKNOWN
                or self.manifest.lists(path)
                or bool(safe_files.SET_ASIDE.search(path.name))
            )
        )

    @cached_property
    def _inventory(self) -> Inventory:
        return Inventory(self._filed())

    def _filed(self) -> Iterator[Path]:
        """The files in the folders of present and former names. Other folders are the user's."""
        own = {name.casefold() for name in (*self._folders.values(), ORIGINALS)}
        for folder in _entries(self._root):
            if not folder.is_symlink() and (
                folder.name.casefold() in own or self.manifest.lists_folder(folder)
            ):
                for path in _entries(folder):
                    if safe_files.DRAFT.fullmatch(path.name):
                        self._sweep(path)
                    elif os.path.isfile(path):
                        yield path
                    elif path.is_symlink() and self.manifest.lists(path):
                        self._dangling[path.readlink().parent].append(path)

    def _sweep(self, draft: Path) -> None:
        """Delete a draft that a killed run left."""
        with suppress(OSError):
            if not self._dry_run and draft.lstat().st_ctime < self._started:
                safe_files.delete(draft)


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []

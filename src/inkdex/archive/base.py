"""What every call on an archive shares: its settings, and a lock on the open index."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from inkdex.errors import InkdexError
from inkdex.jobs.queries import Query
from inkdex.jobs.workspace import Workspace
from inkdex.locations import PathLike, local_path
from inkdex.marks import Box, Kind, as_kind
from inkdex.methods import DEFAULT_METHOD, require_kind
from inkdex.reading.documents import ImageLike, Passwords, as_passwords
from inkdex.reading.files import cause_of
from inkdex.runtime import local
from inkdex.runtime.batches import Progress, Reader

Paths = PathLike | Iterable[PathLike]
Images = ImageLike | Iterable[ImageLike]
Queries = ImageLike | Query | Iterable[ImageLike | Query]
OnProgress = Callable[[Progress], None] | None


class Base:
    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        method: str = DEFAULT_METHOD,
        classifier: str | None = None,
        passwords: Passwords = (),
        progress: OnProgress = None,
        serving: bool = False,
    ) -> None:
        if folder is None:
            folder = os.environ.get("INKDEX_INDEX") or _default_folder()
        self.folder = local_path(folder).expanduser().resolve()
        pools = (local.BACKGROUND, local.DECODERS) if serving else (local.EVERY_CORE, None)
        self._reader = Reader(as_passwords(passwords), progress, *pools)
        self._method, self._classifier = method, classifier
        self._space: Workspace | None = None
        self._lock, self._process = threading.RLock(), os.getpid()

    def close(self) -> None:
        """Let go of the index's file. The next call opens it again."""
        with self._lock:
            if self._space:
                self._space.database.close()
            self._space = None

    def add_password(self, password: str) -> None:
        """Try one more password on every locked PDF."""
        with self._lock:
            passwords = (*self._reader.passwords, *as_passwords(password))
            self._reader = replace(self._reader, passwords=passwords)
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _kind(self, kind: Kind | None) -> Kind | None:
        require_kind(self._method, kind and as_kind(kind))
        return kind

    @contextmanager
    def _opened(self, create: bool = False) -> Iterator[Workspace]:
        if self._process != os.getpid():  # SQLite's locks do not pass to a forked child
            self._lock, self._process = threading.RLock(), os.getpid()
            self.close()
        with self._lock:
            if create and self._space and self._space.database.unwritable:
                self.close()  # there may be room again
            try:
                self._space = self._space or Workspace(
                    self.folder, self._method, self._reader, create, self._classifier
                )
            except OSError as error:
                raise InkdexError(
                    f"Cannot open an index in {self.folder}: {cause_of(error)}."
                ) from error
            yield self._space


def _default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("inkdex", appauthor=False)


def several(given: Any) -> list[Any]:
    """One thing or many, as a list. A string or an array is one thing."""
    one = (
        isinstance(given, str | bytes) or hasattr(given, "shape") or not isinstance(given, Iterable)
    )
    return [given] if one else list(given)


def queries(given: Queries, page: int | None, box: Box | Sequence[int] | None) -> list[Query]:
    return [one if isinstance(one, Query) else Query(one, page, box) for one in several(given)]

"""The calls that change which files an index holds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from inkdex import jobs
from inkdex.archive.base import Base, Paths, several
from inkdex.errors import UsageError
from inkdex.locations import Location, PathLike, absolute, local_path, locate
from inkdex.methods.networks import PROVIDERS, Device
from inkdex.reading.folders import Walk
from inkdex.runtime import watching
from inkdex.store.jobs import Jobs


class Keeping(Base):
    def index(
        self,
        paths: Paths,
        *,
        only: Paths | None = None,
        scheduler: str | None = None,
        device: Device = "cpu",
    ) -> jobs.indexing.IndexReport:
        """Add files, folders and URLs, and follow what was changed, moved, copied or deleted.

        `only` limits the files that are read. `scheduler` is the address of a Dask cluster.
        """
        if device not in PROVIDERS:
            raise UsageError(f"{device!r} is no device. Use {' or '.join(PROVIDERS)}.")
        walk, reader = Walk(several(paths), leaving_out=self.folder), self._reader
        chosen = None if only is None else set(map(absolute, several(only)))
        with ExitStack() as stack:
            if scheduler:
                from inkdex.runtime.cluster import Cluster

                reader = replace(reader, pool=stack.enter_context(closing(Cluster(scheduler))))
            space = stack.enter_context(self._opened(create=True))
            return jobs.indexing.index(space, walk, reader, device, chosen)

    def watch(
        self,
        paths: Paths,
        *,
        leaving_out: PathLike | None = None,
        quiet: float = watching.QUIET,
        follow_links: bool = True,
    ) -> Iterator[list[Location]]:
        """Yield, for ever, the files that have arrived or changed and then lain `quiet` seconds.

        An empty list means that some have left.
        """
        left_out = self.folder if leaving_out is None else local_path(leaving_out)
        walk = Walk(several(paths), left_out, follow_links)
        if left_out.resolve() in walk.tops:
            raise UsageError(f"{left_out} cannot be watched and written to at once.")
        return watching.watch(walk, quiet)

    def remove_files(self, paths: Paths) -> int:
        """Take files and folders out of the index, with their stored pictures. The scans stay."""
        places = [*map(locate, several(paths))]
        with self._opened() as space:
            return jobs.indexing.remove(space, places)

    def relocate(self, old: PathLike, new: PathLike) -> int:
        """Point the files that were below `old` to the same files below `new`."""
        with self._opened() as space:
            return jobs.indexing.relocate(space, old, new)

    def remove_moved(self, folder: PathLike) -> int:
        """Take out the files that have left their place, and whose content is now in `folder`."""
        with self._opened() as space:
            copies = space.lookup.copies_elsewhere(absolute(folder))
            moved = [*filter(jobs.originals.has_left, copies)]
            return jobs.indexing.remove(space, moved) if moved else 0

    @contextmanager
    def job_log(self) -> Iterator[Jobs]:
        """For a `with` block: the jobs that the web app keeps in the index."""
        with self._opened() as space:
            yield space.jobs.opened()

    def link(self, name: str, url: str) -> None:
        """Record the address of what a name stands for in another system."""
        with self._opened() as space:
            space.names.link(name, url)

    def links(self) -> dict[str, list[str]]:
        """The addresses of the names that have some."""
        with self._opened() as space:
            return space.names.links()

    def status(self) -> jobs.status.Status:
        """What the index holds, and which files failed."""
        with self._opened() as space:
            return jobs.status.status(space)

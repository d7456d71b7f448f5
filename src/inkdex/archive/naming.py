"""The calls that teach names and apply them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from PIL import Image

from inkdex import jobs
from inkdex.archive.base import Base, Images, Paths, Queries, queries, several
from inkdex.locations import PathLike, local_path
from inkdex.marks import Box, Kind, as_count
from inkdex.matching.clustering import Group
from inkdex.methods import require_marks
from inkdex.pixels import from_png
from inkdex.runtime.batches import Batch
from inkdex.store.decisions import Decision, Verdict
from inkdex.store.names import Example, Name


class Naming(Base):
    def enroll(
        self,
        name: str,
        examples: Queries | Group = (),
        *,
        kind: Kind | None = None,
        printed: str | None = None,
        page: int | None = None,
        box: Box | Sequence[int] | None = None,
    ) -> Name:
        """Teach a name from whole documents, crops, or a group that `discover` found.

        A document teaches its sender; `kind` or `box` picks one mark of it. Call again to add more.
        `printed` is the name as its letterhead spells it; an empty string takes that away.
        """
        kind = self._kind(kind)
        with self._opened(create=True) as space:
            if isinstance(examples, Group):
                features = jobs.discover.examples_of(space, examples)
                added = jobs.enroll.enroll_features(
                    space, name, features, kind or examples.kind, printed
                )
            else:
                added = jobs.enroll.enroll(space, name, queries(examples, page, box), kind, printed)
            jobs.enroll.warn_of_rivals(space, [added])
        return added

    def enroll_folder(self, folder: PathLike, *, kind: Kind | None = None) -> Batch[Name]:
        """Enroll each subfolder's files under the subfolder's name."""
        return self.enroll_many(jobs.enroll.examples_by_name(local_path(folder)), kind=kind)

    def enroll_many(
        self, examples: Mapping[str, Sequence[PathLike]], *, kind: Kind | None = None
    ) -> Batch[Name]:
        """Enroll each name's files. Those that teach nothing are listed in `failures`."""
        with self._opened(create=True) as space:
            added = jobs.enroll.enroll_many(space, examples, self._kind(kind))
            jobs.enroll.warn_of_rivals(space, added)
        return added

    def rivals(self, name: str) -> list[str]:
        """The other names that have one of this name's marks, which therefore gets no name."""
        with self._opened() as space:
            return jobs.enroll.rivals(space, name)

    def names(self, *, count: bool = False) -> list[Name]:
        """The enrolled names, in order. `count` fills in their `documents`, which takes longer."""
        with self._opened() as space:
            return jobs.enroll.counted_names(space) if count else space.names.all()

    def rename(self, old: str, new: str) -> None:
        with self._opened() as space:
            space.names.rename(jobs.enroll.tidy(old), jobs.enroll.tidy(new))

    def merge(self, old: str, new: str) -> None:
        """Give `new` the examples and decisions of `old`, and forget `old`."""
        with self._opened() as space:
            space.names.merge(jobs.enroll.tidy(old), jobs.enroll.tidy(new))

    def remove(self, name: str) -> None:
        """Forget a name and its examples."""
        with self._opened() as space:
            space.names.remove(jobs.enroll.tidy(name))

    def examples(self, name: str) -> list[Example]:
        with self._opened() as space:
            space.names.id_of(jobs.enroll.tidy(name))
            return space.names.examples(jobs.enroll.tidy(name))

    def example_documents(self, name: str) -> list[jobs.enroll.ExampleDocument]:
        """The whole documents that teach a sender, oldest first."""
        with self._opened() as space:
            return jobs.enroll.example_documents(space, name)

    def remove_example_document(self, document: int) -> None:
        """Forget its cues and logos. A name that has nothing else goes too."""
        with self._opened() as space:
            space.names.remove_document(document)

    def example_picture(self, example: int) -> Image.Image:
        with self._opened() as space:
            return Image.fromarray(from_png(space.names.png(example)))

    def remove_example(self, example: int) -> None:
        """A name goes with its last example, unless it has a printed name."""
        with self._opened() as space:
            space.names.remove_example(example)

    def review(self, *, before: int | None = None) -> Iterator[jobs.review.Unnamed]:
        """The index's clear marks that get no name, newest first, or those before a mark's id."""
        require_marks(self._method)
        with self._opened() as space:
            batches = jobs.review.review(space, before)
        while True:
            with self._opened():
                batch = next(batches, None)
            if batch is None:
                return
            yield from batch

    def decide(self, mark: int, verdict: Verdict, name: str | None = None) -> None:
        """Store that a name is right or wrong for a mark, or that it is not a mark, or skipped.

        It counts in every later search and naming, and outlasts moves and new weights.
        """
        name = None if name is None else jobs.enroll.tidy(name)
        with self._opened() as space:
            jobs.review.decide(space, as_count(mark, "The id of a mark"), verdict, name)

    def decisions(self) -> list[Decision]:
        """The stored decisions on indexed marks, oldest first."""
        with self._opened() as space:
            return space.decisions.of_layer(space.layer())

    def remove_decisions(self, mark: int) -> None:
        with self._opened() as space:
            space.decisions.clear(as_count(mark, "The id of a mark"))

    def identify(
        self, images: Images, *, kind: Kind | None = None
    ) -> Batch[jobs.identify.PageNames]:
        """Name the enrolled marks on each page of files, folders or images."""
        with self._opened() as space:
            return jobs.identify.identify(space, several(images), self._kind(kind))

    def sort(
        self,
        paths: Paths,
        to: PathLike,
        *,
        by: Kind | None = None,
        mode: jobs.sort.Mode = "copy",
        split: bool = False,
        dry_run: bool = False,
    ) -> Batch[jobs.sort.Filed]:
        """Copy, move or link each document into its name's folder, and strangers into `unknown`."""
        plan = jobs.sort.SortPlan(local_path(to).resolve(), self._kind(by), mode, split, dry_run)
        with self._opened() as space:
            return jobs.sort.sort(space, several(paths), plan)

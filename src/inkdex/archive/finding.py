"""The calls that find marks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from inkdex import jobs
from inkdex.archive.base import Images, Queries, queries, several
from inkdex.archive.browsing import Browsing
from inkdex.errors import UsageError
from inkdex.locations import PathLike, local_path
from inkdex.marks import Box, Kind, as_count, as_kind
from inkdex.methods import require_marks
from inkdex.runtime.batches import Batch
from inkdex.store.vectors import Scope

if TYPE_CHECKING:
    from inkdex.jobs.workspace import Workspace
    from inkdex.matching.clustering import Group
    from inkdex.matching.copies import Copies
    from inkdex.matching.ranking import Hit


ROWS_AT_ONCE = 64  # of a report; other calls on the archive wait meanwhile


class Finding(Browsing):
    _copies: tuple[Workspace, Copies] | None = None

    def search(
        self,
        query: Queries = (),
        *,
        name: str | None = None,
        top: int | None = None,
        kind: Kind | None = None,
        page: int | None = None,
        box: Box | Sequence[int] | None = None,
        right: int | Iterable[int] = (),
        wrong: int | Iterable[int] = (),
        folder: PathLike | None = None,
    ) -> list[Hit]:
        """Rank the pages, one hit for each. A list of images is pooled as examples of one mark.

        Without `top`, the result is every match and a few near misses. `right` and `wrong` take
        the `mark` ids of earlier hits. `folder` leaves out the files that are not below it.
        With `name` instead of a query, the result is the pages that carry an enrolled name.
        """
        given = queries(query, page, box)
        if given and name is not None:
            raise UsageError("Search for a query or for a name, not both.")
        with self._opened() as space:
            scope = Scope(self._kind(kind), () if folder is None else space.lookup.places(folder))
            request = jobs.search.checked_request(top, scope, several(right), several(wrong))
            if request.right or request.wrong:
                require_marks(self._method)
            jobs.indexing.complete_layer(space)
            if name is not None:
                hits = jobs.search.search_name(space, jobs.enroll.tidy(name), request)
                return self._copies_in(space).of_hits(hits)
        marks = jobs.search.read_marks(given, space.method, self._reader, kind)
        with self._opened() as space:  # a slow query has kept no other thread waiting
            return self._copies_in(space).of_hits(jobs.search.search(space, given, marks, request))

    def _copies_in(self, space: Workspace) -> Copies:
        """Kept between searches, since those for one signer meet the same pairs."""
        from inkdex.matching.copies import Copies

        if self._copies is None or self._copies[0] is not space:
            self._copies = space, Copies(space)
        return self._copies[1]

    def detect(
        self, images: Images, *, min_score: float | None = None, kind: Kind | None = None
    ) -> Batch[jobs.detect.PageMarks]:
        """`inkdex.detect` with this archive's method and passwords."""
        return jobs.detect.detect_marks(
            several(images), self._method, self._reader, min_score, self._kind(kind)
        )

    def verify(
        self,
        images: Images,
        name: str | None = None,
        *,
        require: Kind | Iterable[Kind] | Mapping[Kind, int] = (),
        kind: Kind | None = None,
    ) -> Batch[jobs.verify.Check]:
        """Check each document's mark against a name's, or that it has the kinds in `require`.

        Without a name, no index is needed.
        """
        given = require if isinstance(require, Mapping) else Counter(map(as_kind, several(require)))
        counts = {as_kind(k): as_count(n, f"The number of {k}s") for k, n in given.items()}
        for required in counts:
            self._kind(required)
        wanted = jobs.verify.Demand(counts, self._kind(kind))
        if name is not None:
            with self._opened() as space:
                wanted = replace(
                    wanted, examples=jobs.verify.examples_to_verify(space, jobs.enroll.tidy(name))
                )
        return jobs.verify.verify(several(images), self._method, self._reader, wanted)

    def discover(self, *, kind: Kind | None = None, min_pages: int = 2) -> list[Group]:
        """Group the marks that recur in the index, largest group first."""
        kind, min_pages = self._kind(kind), as_count(min_pages, "min_pages")
        with self._opened() as space:
            require_marks(self._method)  # refuses before a useless layer is built
            jobs.indexing.complete_layer(space)
            return jobs.discover.discover(space, kind, min_pages)

    def report(
        self, folder: PathLike | None = None, *, after: int | None = None
    ) -> Iterator[jobs.report.ReportRow]:
        """The sender, signers, stamps and certificates of each file that `files` lists."""
        with self._opened() as space:
            require_marks(self._method)
            jobs.indexing.complete_layer(space)
            reporter = jobs.report.Reporter(space)

        def rows() -> Iterator[jobs.report.ReportRow]:
            files = self.files(folder, after=after)
            while some := [*islice(files, ROWS_AT_ONCE)]:
                with self._opened():
                    done = reporter.rows(some)
                yield from done

        return rows()

    def write_report(
        self,
        rows: Iterable[jobs.report.ReportRow],
        *,
        csv: PathLike | None = None,
        html: PathLike | None = None,
    ) -> None:
        """Write the rows of `report` as CSV, as one self-contained page, or as both in one pass."""
        jobs.report.write_report(rows, csv, html, self.picture)

    def evaluate(
        self, labelled_set: PathLike, *, split: str | None = None, kind: Kind | None = None
    ) -> jobs.evaluate.Evaluation:
        """Measure the method on a labelled set, without touching this archive's index."""
        return jobs.evaluate.evaluate_set(
            local_path(labelled_set), self._method, self._reader, split, self._kind(kind)
        )

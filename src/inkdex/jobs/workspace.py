"""An open index together with the method that is used on it."""

from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from inkdex.errors import InkdexError
from inkdex.jobs.describing import describe_pictures
from inkdex.locations import Location
from inkdex.methods import load_classifier, load_method
from inkdex.methods.spotting.points import Points
from inkdex.pixels import Floats
from inkdex.runtime.batches import Reader
from inkdex.runtime.pool import Lost
from inkdex.store import layers
from inkdex.store.catalogue import Catalogue
from inkdex.store.database import Database
from inkdex.store.decisions import Decisions
from inkdex.store.jobs import Jobs
from inkdex.store.keypoints import KeypointIndex
from inkdex.store.lookup import Lookup
from inkdex.store.mark_names import MarkNames
from inkdex.store.names import Names
from inkdex.store.vectors import VectorIndex


class Workspace:
    def __init__(
        self,
        folder: Path,
        method_name: str,
        reader: Reader,
        create: bool,
        classifier: str | None = None,
    ) -> None:
        self.classifier = load_classifier(method_name, classifier)
        self.method_name, self.method, self.reader = method_name, load_method(method_name), reader
        self.database = database = Database(folder, create)
        self.catalogue, self.lookup = Catalogue(database), Lookup(database)
        self.names, self.mark_names = Names(database), MarkNames(database)
        self.decisions, self.jobs = Decisions(database), Jobs(database)
        self._covered: tuple[int, ...] | None = None

    def layer(self) -> layers.Layer:
        """The method's layer. Marks that lack its vectors are described from their pictures."""
        method = self.method
        layer = layers.open_layer(
            self.database,
            method.layer,
            method.version,
            method.detector_version,
            self.method_name,
        )
        if count := layers.count_undescribed(self.database, layer):
            layers.add_vectors(self.database, layer, self._described(layer, count))
        return layer

    def _described(self, layer: layers.Layer, count: int) -> Iterator[dict[int, Floats]]:
        meter, work = self.reader.meter(count), partial(describe_pictures, self.method_name)
        batches = layers.undescribed_pictures(self.database, layer)
        for pictures, vectors in self.reader.pool.each(work, batches):
            if isinstance(vectors, Lost):
                raise InkdexError(
                    f"Cannot update the index in {self.database.folder}: a worker died."
                )
            yield vectors
            meter.add(files=len(pictures))

    def uncovered(self) -> list[Location]:
        """The files that only other layers hold."""
        if self._covered == (revision := self.database.revision()):
            return []
        files = self.lookup.uncovered(self.layer())
        self._covered = None if files else revision
        return files

    def require_pages(self) -> None:
        if self.lookup.is_empty():
            raise InkdexError(
                f"The index in {self.database.folder} has no pages."
                " Add some with: inkdex index PATH"
            )

    def tend(self, changed: bool) -> None:
        """Bring the caches up to date."""
        self.keypoints.tend(changed)
        self.vectors.tend(changed)

    @cached_property
    def vectors(self) -> VectorIndex:
        return VectorIndex(self.database, self.layer(), self.method.width)

    @cached_property
    def keypoints(self) -> KeypointIndex:
        return KeypointIndex(self.database, self.layer(), lambda blob: Points.from_bytes(blob).sift)

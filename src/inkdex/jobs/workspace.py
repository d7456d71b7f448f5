"""An open index together with the method that is used on it."""

from pathlib import Path

from inkdex.errors import InkdexError
from inkdex.jobs.batches import Reader
from inkdex.methods import load_classifier, load_describer, load_method
from inkdex.methods.interface import Describer
from inkdex.methods.spotting.points import Points
from inkdex.pixels import from_png
from inkdex.store.catalogue import Catalogue, Layer
from inkdex.store.database import Database
from inkdex.store.keypoints import KeypointIndex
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
        self.database = Database(folder, create)
        self.catalogue, self.names = Catalogue(self.database), Names(self.database)
        self._vectors: VectorIndex | None = None
        self._keypoints: KeypointIndex | None = None

    @property
    def describer(self) -> Describer:
        return load_describer(self.method_name)

    def layer(self) -> Layer:
        """The method's layer, described again from its pictures if the method has changed."""
        method = self.method
        layer = self.catalogue.layer(method.layer, method.version)
        if layer.version == method.version:
            return layer
        return self.catalogue.describe_again(
            layer, method.version, lambda kind, png: self.describer.describe(from_png(png), kind)
        )

    def require_pages(self) -> None:
        if self.catalogue.is_empty():
            raise InkdexError(
                f"The index in {self.database.folder} has no pages."
                " Add some with: inkdex index PATH"
            )

    def vectors(self) -> VectorIndex:
        if self._vectors is None or self._vectors.revision != self.database.revision():
            self._vectors = VectorIndex(self.database, self.layer(), self.describer.width)
        return self._vectors

    def keypoints(self) -> KeypointIndex:
        if self._keypoints is None or self._keypoints.revision != self.database.revision():
            self._keypoints = KeypointIndex(
                self.database, self.layer(), lambda blob: Points.from_bytes(blob).sift
            )
        return self._keypoints

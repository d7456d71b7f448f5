"""Logos by ten shape features and Hu's seven moments (Soma and Dhandra, 2015)."""

from types import MappingProxyType

from inkdex.methods.classifiers import nearest_neighbour
from inkdex.methods.interface import Thresholds
from inkdex.methods.published.recogniser import RegionRecogniser
from inkdex.methods.published.shape.classifiers import support_vectors, three_neighbours
from inkdex.methods.published.shape.features import normalised, shape_features
from inkdex.pixels import Floats, Gray


class Shape(RegionRecogniser):
    version = "shape-2"
    width = 17
    layer = "shape"
    thresholds = MappingProxyType({"logo": Thresholds(match=0.8, name=0.775, doubt=0.65)})
    classifiers = MappingProxyType(
        {
            "svm": support_vectors,
            "nn": nearest_neighbour,
            "knn": three_neighbours,
        }
    )

    def features(self, picture: Gray) -> Floats:
        return shape_features(normalised(picture))

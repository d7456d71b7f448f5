"""Marks by the statistics of their gray-level co-occurrence matrix (Bhosle and Pawar)."""

from types import MappingProxyType

from inkdex.methods.interface import Thresholds
from inkdex.methods.published.fitted import fitted
from inkdex.methods.published.recogniser import RegionRecogniser
from inkdex.methods.published.texture.features import cooccurrence, smoothed, statistics
from inkdex.methods.published.texture.network import small_network
from inkdex.pixels import Floats, Gray


class Texture(RegionRecogniser):
    version = "texture-3"
    width = 22
    layer = "texture"
    thresholds = MappingProxyType(
        {
            "logo": Thresholds(match=0.68, name=0.67, doubt=0.58),
            "signature": Thresholds(match=0.77, name=0.77, doubt=0.7),
            "stamp": Thresholds(match=0.75, name=0.75, doubt=0.7),
        }
    )
    classifiers = MappingProxyType({"network": small_network})

    def features(self, picture: Gray) -> Floats:
        return statistics(cooccurrence(smoothed(picture)))

    def describe_gray(self, picture: Gray) -> Floats:
        """The statistics are much alike, so they are whitened by how copies of a mark differ."""
        return super().describe_gray(picture) @ fitted(self.layer)["whitening"]

"""Marks by the statistics of their gray-level co-occurrence matrix (Bhosle and Pawar)."""

from types import MappingProxyType

from inkdex.methods.interface import Thresholds
from inkdex.methods.published.recogniser import RegionRecogniser
from inkdex.methods.published.texture.features import cooccurrence, smoothed, statistics
from inkdex.methods.published.texture.network import small_network
from inkdex.pixels import Floats, Gray


class Texture(RegionRecogniser):
    version = "texture-2"
    width = 22
    layer = "texture"
    thresholds = MappingProxyType(
        {
            "logo": Thresholds(match=0.81, name=0.8, doubt=0.7),
            "signature": Thresholds(match=0.87, name=0.87, doubt=0.8),
            "stamp": Thresholds(match=0.85, name=0.85, doubt=0.8),
        }
    )
    classifiers = MappingProxyType({"network": small_network})

    def features(self, picture: Gray) -> Floats:
        return statistics(cooccurrence(smoothed(picture)))

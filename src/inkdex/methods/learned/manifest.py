"""The manifest of the weights: their versions, their hashes and the thresholds fitted to them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from inkdex.marks import Kind
from inkdex.methods.interface import Thresholds
from inkdex.methods.networks import WEIGHTS

FILE = WEIGHTS / "manifest.json"


@dataclass(frozen=True)
class Manifest:
    detector_version: str
    embedder_version: str
    sha256: Mapping[str, str]
    """Of each network's file, as it was when the thresholds were fitted."""
    sure: float
    thresholds: Mapping[Kind, Thresholds]


def load_manifest() -> Manifest:
    fields = json.loads(FILE.read_bytes())
    thresholds = {kind: Thresholds(**own) for kind, own in fields.pop("thresholds").items()}
    return Manifest(**fields, thresholds=thresholds)

"""Pixels in, marks and scores out. Nothing here knows of files or storage."""

from functools import cache
from pkgutil import resolve_name

from inkdex.errors import UsageError
from inkdex.marks import Kind
from inkdex.methods.interface import Classifier, Method

DEFAULT_METHOD = "learned"
METHODS = {
    "learned": "inkdex.methods.learned.method:Learned",
    "shape": "inkdex.methods.published.shape:Shape",
    "texture": "inkdex.methods.published.texture:Texture",
    "gsc": "inkdex.methods.published.gsc:Gsc",
    "keypoints": "inkdex.methods.published.keypoints:Keypoints",
    "keypoints-kdtree": "inkdex.methods.published.keypoints:WithTrees",
    "keypoints-page": "inkdex.methods.published.keypoints:WholePage",
    "context": "inkdex.methods.published.context:Context",
    "context-corners": "inkdex.methods.published.context:WithCorners",
}


@cache
def load_method(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. Use {', '.join(METHODS)}.")
    method: Method = resolve_name(METHODS[name])()
    return method


def require_marks(name: str) -> None:
    """For what is made of stored marks: groups, counts, feedback and review."""
    if not load_method(name).keeps_marks:
        raise UsageError(
            f"The {name} method keeps no marks, which this needs. Use --method {DEFAULT_METHOD}."
        )


def require_kind(name: str, kind: Kind | None) -> None:
    covered = load_method(name).thresholds
    if kind is not None and kind not in covered:
        raise UsageError(
            f"The {name} method covers {' and '.join(covered)}s, not {kind}s."
            f" Use --method {DEFAULT_METHOD}."
        )


def load_classifier(method_name: str, name: str | None) -> Classifier:
    known = load_method(method_name).classifiers
    if name is not None and name not in known:
        raise UsageError(
            f"The {method_name} method has no classifier {name!r}. Use {', '.join(known)}."
        )
    return known[name or next(iter(known))]

"""Pixels in, marks and scores out. Nothing here knows of files or storage."""

from functools import cache
from pkgutil import resolve_name

from inkdex.errors import UsageError
from inkdex.methods.interface import Method

DEFAULT_METHOD = "learned"
METHODS = {"learned": "inkdex.methods.learned.method:Learned"}


@cache
def load_method(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. Use {', '.join(METHODS)}.")
    method: Method = resolve_name(METHODS[name])()
    return method

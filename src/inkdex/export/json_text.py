"""Results as JSON."""

import json
import os
from dataclasses import fields, is_dataclass
from datetime import datetime

from inkdex.marks import Box


def to_json(result: object) -> str:
    """Any result of inkdex, or lists and dicts of them, as one line of ASCII."""
    return json.dumps(result, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Box):
        return list(value)
    if isinstance(value, datetime):
        return value.isoformat()
    hidden = (
        {field.name for field in fields(value) if not field.repr} if is_dataclass(value) else ()
    )
    return {
        key: item for key, item in vars(value).items() if not (key.startswith("_") or key in hidden)
    }

"""A batch's results as JSON Lines."""

from dataclasses import fields
from typing import Any

from inkdex import Batch
from inkdex.cli import output


def print_batch(batch: Batch[Any], result_type: type, **values: object) -> None:
    """A line for each result, and then one for each file that was passed over.

    Such a line has the keys of a result, so that a reader needs no special case: the first holds
    the path, and the others hold `values` or null.
    """
    path_key, *keys = (field.name for field in fields(result_type) if field.repr)
    empty = dict.fromkeys(keys) | values | {"passed_over": True}
    output.print_json([*batch, *({path_key: path} | empty for path in batch.passed_over_files)])

"""Moved to `export.sheets`."""

from inkdex.export.sheets import picture, picture_of_hit, sheet

__all__ = ["picture", "picture_of_hit", "sheet"]

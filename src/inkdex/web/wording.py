"""Puts the library's paths and messages in the terms of the web app."""

import os
import re
from pathlib import Path

# Messages end in their advice, which a browser's user cannot follow if it is a flag or a command.
COMMAND_ADVICE = re.compile(r"[.;] [^.;]*(?: --[a-z]|: inkdex [a-z])[^.;]*(?=\.?$)")
NEEDS_PASSWORD = re.compile(r"\bit is locked; .*password")


class Wording:
    def __init__(self, private: Path) -> None:
        """Below `private`, an upload lies three folders deep."""
        separator = re.escape(os.sep)
        self._upload_folder = re.compile(
            re.escape(str(private)) + f"(?:{separator}\\w+){{3}}{separator}"
        )

    def path(self, text: object) -> str:
        """With uploads called by their names alone."""
        return self._upload_folder.sub("", str(text))

    def message(self, text: object) -> str:
        return COMMAND_ADVICE.sub("", self.path(text))

    def failure(self, path: object, cause: str) -> dict[str, object]:
        return {"path": self.path(path), "cause": self.message(cause), "locked": is_locked(cause)}


def is_locked(message: object) -> bool:
    """Whether a password would help."""
    return bool(NEEDS_PASSWORD.search(str(message)))

"""The errors that inkdex raises. Each carries the exit status of the command."""

import os


class InkdexError(Exception):
    """Something went wrong that the user can act on."""

    exit_status = 1


class UsageError(InkdexError):
    """The request itself makes no sense."""

    exit_status = 2


class NotFoundError(UsageError):
    """The index has nothing with that id."""


class UnreadableError(InkdexError):
    """A file could not be read."""

    def __init__(self, path: str | os.PathLike[str], cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"Cannot read {os.fspath(self.path)}: {self.cause}."


class NoMarkError(InkdexError):
    """A query or an example does not show one mark to look for."""

    def __init__(self, subject: str, cause: str) -> None:
        super().__init__(subject, cause)
        self.subject, self.cause = subject, cause

    def __str__(self) -> str:
        return f"{self.subject} {self.cause}."

"""Teaches names from examples."""

import os
import shlex
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inkdex.errors import NoMarkError, UnreadableError, UsageError
from inkdex.jobs.queries import Query, read_example
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Kind
from inkdex.matching.naming import Gallery
from inkdex.methods.interface import QueryFeatures
from inkdex.pixels import to_png
from inkdex.reading.documents import is_path
from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Batch
from inkdex.store.names import Name

LONGEST_NAME = 200  # characters


def tidy(name: str) -> str:
    """One spelling of a name, however the keyboard or the file system composed its letters."""
    if not isinstance(name, str):
        raise UsageError(f"A name is text, not {type(name).__name__}.")
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= LONGEST_NAME or any(
        unicodedata.category(c) in ("Cc", "Cs") for c in name
    ):
        raise UsageError(
            f"{name[:40]!r} cannot be a name: use 1 to {LONGEST_NAME} printable characters."
        )
    return name


def enroll(
    space: Workspace, name: str, examples: Sequence[Query], kind: Kind | None, printed: str | None
) -> Name:
    """Add all of the examples, or none if one is unusable."""
    queries = []
    for query in examples:
        folder = is_path(query.image) and os.path.isdir(query.image)
        queries += (
            [replace(query, image=file) for file in list_files([query.label]).files]
            if folder
            else [query]
        )
    if not queries and printed is None:
        raise UsageError(f"Give an example of {name!r}, or its printed name.")
    features = [read_example(query, space.method, space.reader, kind) for query in queries]
    return enroll_features(space, name, features, kind, printed)


def enroll_features(
    space: Workspace,
    name: str,
    features: Sequence[QueryFeatures],
    kind: Kind | None,
    printed: str | None,
) -> Name:
    name, printed = tidy(name), printed and tidy(printed)
    examples = [(kind or one.kind, to_png(one.crop), one.vectors) for one in features]
    space.names.add(name, printed, examples, space.method.version)
    return space.names.all(name)[0]


def enroll_folder(space: Workspace, folder: Path, kind: Kind | None) -> Batch[Name]:
    """An unusable example is reported, and the rest are enrolled."""
    names: Batch[Name] = Batch()
    for name, paths in examples_by_name(folder).items():
        features = []
        for path in paths:
            try:
                features.append(read_example(Query(path), space.method, space.reader, kind))
            except UnreadableError as error:
                names.failures.append(error)
            except NoMarkError as error:
                names.failures.append(UnreadableError(path, f"it {error.cause}"))
        if features:
            names.append(enroll_features(space, name, features, kind, None))
    return names


def rivals(space: Workspace, name: str) -> list[str]:
    space.names.id_of(name := tidy(name))
    return Gallery(space).rivals(space.names.all(name)[0].name)


def warn_of_rivals(space: Workspace, names: Sequence[Name]) -> None:
    gallery = Gallery(space)
    for name in names:
        if others := gallery.rivals(name.name):
            warnings.warn(
                f"{name.name!r} has the same mark as {' and '.join(map(repr, others))}, so that"
                " mark gets a name only where a printed name settles it. If they are one, run:"
                f" inkdex names --merge {shlex.join([name.name, others[0]])}",
                stacklevel=3,
            )


def examples_by_name(folder: Path) -> dict[str, list[Location]]:
    """The files of each subfolder, under the subfolder's name."""
    subfolders = (
        sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != ".")
        if folder.is_dir()
        else []
    )
    found = {path.name: files for path in subfolders if (files := list_files([path]).files)}
    if not found:
        raise UsageError(f"{folder} is not a folder with a subfolder of examples for each name.")
    return found

"""Teaches names from examples, and gathers them for comparison."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkdex.errors import NoMarkError, UnreadableError, UsageError
from inkdex.jobs.queries import Query, read_example
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location
from inkdex.marks import Kind
from inkdex.methods.interface import Probe
from inkdex.pixels import Floats, from_png, to_png
from inkdex.reading.documents import is_path
from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Batch
from inkdex.store.database import unpack
from inkdex.store.names import Example, Name

LONGEST_NAME = 200  # characters


@dataclass(frozen=True, eq=False)
class Gallery:
    """Every example's vectors, and for each row the position of its example."""

    examples: list[Example]
    rows: Floats
    owners: Floats


def tidy(name: str) -> str:
    """One spelling of a name, however the keyboard or the file system composed its letters."""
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
        folder = is_path(query.image) and Path(query.image).is_dir()
        queries += (
            [replace(query, image=file) for file in list_files([query.label]).files]
            if folder
            else [query]
        )
    if not queries and printed is None:
        raise UsageError(f"Give an example of {name!r}, or its printed name.")
    probes = [read_example(query, space.method, space.reader, kind) for query in queries]
    return enroll_probes(space, name, probes, kind, printed)


def enroll_probes(
    space: Workspace, name: str, probes: Sequence[Probe], kind: Kind | None, printed: str | None
) -> Name:
    name, printed = tidy(name), printed and tidy(printed)
    examples = [(kind or probe.kind, to_png(probe.crop), probe.vectors) for probe in probes]
    space.names.add(name, printed, examples, space.method.version)
    return space.names.all(name)[0]


def enroll_folder(space: Workspace, folder: Path, kind: Kind | None) -> Batch[Name]:
    """An unusable example is reported, and the rest are enrolled."""
    names: Batch[Name] = Batch()
    for name, paths in examples_by_name(folder).items():
        probes = []
        for path in paths:
            try:
                probes.append(read_example(Query(path), space.method, space.reader, kind))
            except UnreadableError as error:
                names.failures.append(error)
            except NoMarkError as error:
                names.failures.append(UnreadableError(path, f"it {error.cause}"))
        if probes:
            names.append(enroll_probes(space, name, probes, kind, None))
    return names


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


def examples_of_name(space: Workspace, name: str | None) -> list[Example]:
    """The examples of one name, or of all, that are of a kind that the method covers."""
    if name is not None:
        space.names.id_of(name)
    return [
        e
        for e in space.names.examples(space.method.version, name)
        if e.kind in space.method.thresholds
    ]


def gallery(space: Workspace, examples: Sequence[Example]) -> Gallery:
    """Examples that this method has not seen yet are described now."""
    describer = space.describer
    groups: dict[tuple[str, Kind], dict[Example, Floats]] = defaultdict(dict)
    for example in examples:
        if example._vectors:
            groups[example.name, example.kind][example] = unpack(
                [example._vectors], describer.width
            )[0]
        elif probe := probe_of(space, example):
            space.names.keep_vectors(example.id, space.method.version, probe.vectors)
            groups[example.name, example.kind][example] = probe.vectors
    vectors = [
        v for (_, kind), group in groups.items() for v in describer.pooled([*group.values()], kind)
    ]
    owners = np.repeat(np.arange(len(vectors)), [*map(len, vectors)])
    rows = np.vstack([np.zeros((0, describer.width), np.float32), *vectors])
    return Gallery([example for group in groups.values() for example in group], rows, owners)


def probe_of(space: Workspace, example: Example) -> Probe | None:
    return space.method.probe(from_png(space.names.png(example.id)))

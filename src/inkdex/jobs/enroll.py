"""Teaches names from examples: crops of marks, and whole documents."""

import os
import shlex
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inkdex.errors import InkdexError, NoMarkError, UnreadableError, UsageError
from inkdex.jobs.lessons import Lesson, lesson_of, own_logos
from inkdex.jobs.queries import Query
from inkdex.jobs.workspace import Workspace
from inkdex.locations import Location, PathLike
from inkdex.marks import Kind
from inkdex.matching.naming import Gallery, current_names
from inkdex.matching.senders.cues import Cue, from_json, name_key, to_json
from inkdex.methods.interface import QueryFeatures
from inkdex.pixels import to_png
from inkdex.reading.documents import is_path
from inkdex.reading.folders import list_files
from inkdex.runtime.batches import Batch
from inkdex.runtime.pool import Lost
from inkdex.store.names import Name

LONGEST_NAME = 200  # characters
FEW_EXAMPLES = 4  # that are read sooner than workers would start


@dataclass(frozen=True)
class ExampleDocument:
    id: int
    name: str
    cues: list[str]
    """What was learned from it, such as 'phone "555-0143"'."""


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
    lessons = []
    for lesson in _lessons(space, queries, kind):
        if isinstance(lesson, InkdexError):
            raise lesson
        lessons.append(lesson)
    return _learn(space, name, lessons, kind, printed)


def enroll_features(
    space: Workspace,
    name: str,
    features: Sequence[QueryFeatures],
    kind: Kind | None,
    printed: str | None,
) -> Name:
    return _learn(space, name, [Lesson(features)], kind, printed)


def enroll_many(
    space: Workspace, by_name: Mapping[str, Sequence[PathLike]], kind: Kind | None
) -> Batch[Name]:
    """An unusable example is reported, and the rest are enrolled."""
    names: Batch[Name] = Batch()
    results = _lessons(space, [Query(path) for paths in by_name.values() for path in paths], kind)
    for name, paths in by_name.items():
        lessons = []
        for path, lesson in zip(paths, results, strict=False):
            if isinstance(lesson, NoMarkError):
                names.failures.append(UnreadableError(path, f"it {lesson.cause}"))
            elif isinstance(lesson, UnreadableError):
                names.failures.append(lesson)
            elif isinstance(lesson, InkdexError):
                raise lesson
            else:
                lessons.append(lesson)
        if lessons:
            names.append(_learn(space, name, lessons, kind, None))
    return names


def _lessons(
    space: Workspace, queries: Sequence[Query], kind: Kind | None
) -> Iterator[Lesson | InkdexError]:
    work = partial(lesson_of, space.method_name, space.reader.passwords, kind)
    pool = space.reader.pool if len(queries) > FEW_EXAMPLES else space.reader.decoders
    meter = space.reader.meter(len(queries))
    for query, lesson in pool.each(work, queries) if pool else ((q, work(q)) for q in queries):
        meter.add(files=1, pages=1)
        yield UnreadableError(query.label, lesson.cause) if isinstance(lesson, Lost) else lesson


def _learn(
    space: Workspace, name: str, lessons: Sequence[Lesson], kind: Kind | None, printed: str | None
) -> Name:
    name, printed, version = tidy(name), printed and tidy(printed), space.method.version
    logos = own_logos(space.method, [lesson for lesson in lessons if lesson.digest])
    with space.database.transaction():
        space.names.add(name, printed, [], version)
        for lesson in lessons:
            marks, document = lesson.marks, None
            if lesson.digest:
                cues = to_json(_with_printed_name(lesson.cues, name))
                document = space.names.add_document(name, lesson.digest, cues)
                marks = [mark for mark in marks if mark in logos]
            examples = [(kind or one.kind, to_png(one.crop), one.vectors) for one in marks]
            space.names.add(name, None, examples, version, document)
    return space.names.all(name)[0]


def _with_printed_name(cues: Sequence[Cue], name: str) -> list[Cue]:
    """A heading that spells the enrolled name is surely the sender's."""
    spelt = [
        replace(cue, kind="printed") for cue in cues if cue.heads and cue.key == name_key(name)
    ]
    return [*cues, *spelt]


def counted_names(space: Workspace) -> list[Name]:
    counts = current_names(space).count_files(space.layer())
    return [replace(name, documents=counts.get(name.name, 0)) for name in space.names.all()]


def example_documents(space: Workspace, name: str) -> list[ExampleDocument]:
    space.names.id_of(name := tidy(name))
    return [
        ExampleDocument(
            one.id,
            one.name,
            [f'{cue.kind} "{cue.text}"' for cue in from_json(one.cues) if cue.text],
        )
        for one in space.names.documents(name)
    ]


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

"""Learns names from the documents that paperless has filed already."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex import Archive, Group, Kind, Name, StoredMark, UsageError
from inkdex.paperless.client import Paperless

OWN = 0.8  # share of a mark's documents that one correspondent must have; a few are misfiled
LETTERHEAD = 0.25  # share of the first page's height
EXAMPLES = 3  # of each mark


@dataclass(frozen=True)
class Lesson:
    names: list[Name]
    skipped: dict[str, str]
    """Correspondents, and why."""


def learn(
    archive: Archive, server: Paperless, documents: int, kind: Kind, passwords: Sequence[str]
) -> Lesson:
    """A mark that several correspondents share, as the user's own or a bank's does, is left out."""
    lesson = Lesson([], {})
    with (
        TemporaryDirectory(prefix="inkdex-") as scratch,
        Archive(Path(scratch, "index"), passwords=passwords) as samples,
    ):
        owners = _fetch(server, documents, Path(scratch).resolve(), samples)
        filed = Counter(owners.values())
        marks: dict[str, list[StoredMark]] = {name: [] for name in filed}
        groups = samples.discover(kind=kind, min_pages=1) if samples.status().pages else []
        for group in sorted(groups, key=lambda group: -group.marks[0].score):
            if own := _owned(group, owners, filed):
                owner = owners[str(own[0].path)]
                if filed[owner] > 1 or not marks[owner]:  # of a lone letter, only the clearest
                    marks[owner] += own[:EXAMPLES]
        for name, examples in marks.items():
            try:
                if not examples:
                    raise UsageError(f"no {kind} of its own recurs in its documents")
                pictures = [samples.picture(mark.id) for mark in examples]
                lesson.names.append(archive.enroll(name, pictures, kind=kind))
            except UsageError as error:
                lesson.skipped[name] = str(error).rstrip(".")
    return lesson


def _fetch(server: Paperless, count: int, folder: Path, samples: Archive) -> dict[str, str]:
    """Index each correspondent's newest documents. Returns the correspondent of each path."""
    owners = {}
    for correspondent in server.each("correspondents"):
        found = server.each(
            "documents", correspondent__id=correspondent["id"], ordering="-created", fields="id"
        )
        files = {folder / str(int(d["id"])): d["id"] for d in islice(found, count)}
        for file, document in files.items():
            server.download(document, file)
        samples.index(files)
        for file in files:
            file.unlink()
            owners[str(file)] = correspondent["name"]
    return owners


def _owned(group: Group, owners: dict[str, str], filed: Counter[str]) -> list[StoredMark]:
    """The marks on the documents of the group's owner, if it has one."""
    tally = Counter(owners[path] for path in {str(mark.path) for mark in group.marks})
    owner, count = tally.most_common(1)[0]
    own = [mark for mark in group.marks if owners[str(mark.path)] == owner]
    heads_a_letter = any(m.page == 1 and m.box.y < LETTERHEAD * m.page_size[1] for m in own)
    convincing = count > 1 or (filed[owner] == 1 and heads_a_letter)
    return own if convincing and count >= OWN * tally.total() else []

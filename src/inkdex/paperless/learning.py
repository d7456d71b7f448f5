"""Learns names from the documents that paperless has filed already."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from inkdex import Archive, Group, InkdexError, Kind, Name, StoredMark, UnreadableError, UsageError
from inkdex.paperless.client import Label, Paperless
from inkdex.paperless.labels import folded

OWN_SHARE = 0.8  # of a mark's documents that one correspondent must have; a few are misfiled
LETTERHEAD = 0.25  # share of the first page's height
EXAMPLES = 3  # of each mark
Correspondents = dict[str, Label]
"""Of each downloaded file, by its path."""
Downloads = Iterator[tuple[Label, list[Path]]]
Outcomes = Iterator[tuple[list[Label], Name | str]]
"""Correspondents with the name that they were enrolled under, or with why they were not."""


@dataclass(frozen=True)
class LearningReport:
    names: list[Name] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Correspondents, and why."""
    failures: list[UnreadableError] = field(default_factory=list)
    """Documents that could not be downloaded."""


@dataclass(eq=False)
class _Sender:
    """A correspondent, with those of other users that have both its name and its mark."""

    correspondents: list[Label]
    marks: list[StoredMark] = field(default_factory=list)


def learn(
    archive: Archive, server: Paperless, documents: int, kind: Kind | None, passwords: Sequence[str]
) -> LearningReport:
    """Enroll each correspondent's newest documents, or only their marks of one `kind`."""
    report, labels = LearningReport(), server.labels("correspondents")
    archive.index([])  # creates the index, if need be
    linked = {url: name for name, urls in archive.links().items() for url in urls}
    names = {label: linked[label.url] for label in labels if label.url in linked}
    with TemporaryDirectory(prefix="inkdex-") as scratch:
        folder = Path(scratch).resolve()
        downloads = _downloads(server, labels, documents, folder, report)
        learned = (
            _learn_marks(
                archive, downloads, names, kind, Archive(folder / "index", passwords=passwords)
            )
            if kind
            else _learn_documents(archive, downloads, names)
        )
        for correspondents, outcome in learned:
            if isinstance(outcome, str):
                report.skipped.append((correspondents[0].name, outcome))
                continue
            report.names[:] = [*(n for n in report.names if n.name != outcome.name), outcome]
            for label in correspondents:
                archive.link(outcome.name, label.url)
                names[label] = outcome.name
    return report


def _learn_documents(archive: Archive, downloads: Downloads, names: dict[Label, str]) -> Outcomes:
    for label, files in downloads:
        name = _name_for([label], names)
        if label not in names and name != label.name:  # a namesake, who may be the same sender
            senders = Counter(page.sender for page in archive.identify(files) if page.sender)
            likeliest = max(senders, key=senders.__getitem__, default="")
            name = likeliest if folded(likeliest) == folded(label.name) else name
        try:
            learned = archive.enroll_many({name: files})
            yield [label], learned[0] if learned else "none of its documents shows its sender"
        except UsageError as error:
            yield [label], str(error).rstrip(".")


def _learn_marks(
    archive: Archive, downloads: Downloads, names: dict[Label, str], kind: Kind, samples: Archive
) -> Outcomes:
    """A mark that several correspondents share, as the user's own or a bank's does, is left out."""
    with samples:
        filed: Correspondents = {}
        for label, files in downloads:
            samples.index(files)
            filed |= dict.fromkeys(map(str, files), label)
        found = filed and samples.status().pages
        for sender in _senders(samples.discover(kind=kind, min_pages=1) if found else [], filed):
            try:
                if not sender.marks:
                    raise UsageError(f"no {kind} of its own recurs in its documents")
                pictures = [samples.picture(mark.id) for mark in sender.marks]
                name = _name_for(sender.correspondents, names)
                yield sender.correspondents, archive.enroll(name, pictures, kind=kind)
            except UsageError as error:
                yield sender.correspondents, str(error).rstrip(".")


def _downloads(
    server: Paperless, labels: Sequence[Label], count: int, folder: Path, report: LearningReport
) -> Downloads:
    """A correspondent's files are deleted before the next one's are downloaded."""
    for label in labels:
        files = []
        for document in server.newest_documents(label, count):
            try:
                server.download(document, file := folder / str(document))
                files.append(file)
            except InkdexError as error:
                cause = str(error).rstrip(".")
                report.failures.append(UnreadableError(f"document {document}", cause))
        if files:
            yield label, files
        for file in files:
            file.unlink()


def _senders(groups: Sequence[Group], filed: Correspondents) -> list[_Sender]:
    counts = Counter(filed.values())
    senders = {label: _Sender([label]) for label in counts}
    for group in sorted(groups, key=lambda group: -group.marks[0].score):
        if not (own := _own_marks(group, filed, counts)):
            continue
        sender, *namesakes = dict.fromkeys(senders[filed[str(mark.path)]] for mark in own)
        for other in namesakes:
            sender.correspondents += other.correspondents
            sender.marks += other.marks
            senders |= dict.fromkeys(other.correspondents, sender)
        # Of a lone letter, only the clearest mark.
        if not sender.marks or sum(counts[label] for label in sender.correspondents) > 1:
            sender.marks += own[:EXAMPLES]
    return [*dict.fromkeys(senders.values())]


def _own_marks(group: Group, filed: Correspondents, counts: Counter[Label]) -> list[StoredMark]:
    """The marks on the documents of the one name that the group belongs to, if there is one."""
    tally = Counter(folded(filed[path].name) for path in {str(mark.path) for mark in group.marks})
    name, count = tally.most_common(1)[0]
    own = [mark for mark in group.marks if folded(filed[str(mark.path)].name) == name]
    heads_a_letter = any(m.page == 1 and m.box.y < LETTERHEAD * m.page_size[1] for m in own)
    convincing = count > 1 or (counts[filed[str(own[0].path)]] == 1 and heads_a_letter)
    return own if convincing and count >= OWN_SHARE * tally.total() else []


def _name_for(correspondents: Sequence[Label], names: dict[Label, str]) -> str:
    """The name that it was learned under before, or else one that no namesake has taken."""
    first = correspondents[0]
    taken = folded(first.name) in map(folded, names.values())
    new = f"{first.name} ({first.id})" if taken else first.name
    return next((names[label] for label in correspondents if label in names), new)

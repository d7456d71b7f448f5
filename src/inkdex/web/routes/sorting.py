"""The routes of the sort job: a preview, the user's corrections and cuts, and the ZIP.

A stored result has the `documents` as they are cut now, and the `parts` that inkdex proposed for
each file.
"""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, File, Form, Request, Response
from pydantic import Field

from inkdex import (
    Archive,
    Filed,
    InkdexError,
    Kind,
    NoMarkError,
    NotFoundError,
    Query,
    UnreadableError,
    UsageError,
    to_json,
    write_filed,
)
from inkdex.web.jobs import Job, Json, Names, Task
from inkdex.web.routes.jobs import STARTS_A_JOB, accepted
from inkdex.web.service import Id, Served, answer
from inkdex.web.sources import Source, documents_of, left_out, stamps_of, start_job, unchanged

router = APIRouter(prefix="/jobs", tags=["Sort"])
Examples = set[tuple[str, int]]
"""The ids of a name's examples, each after the word "mark" or "document"."""


class Sort(Source):
    by: Kind | None = None
    split: bool = Field(False, description="Propose cuts, and make those between known senders")


@router.post("/sort", **STARTS_A_JOB)
def sort(service: Served, request: Request, form: Annotated[Sort, File()]) -> Response:
    """Preview how documents would be filed. Nothing is moved."""
    return accepted(service, start_job(service, request, "sort", form))


def _key(document: Json) -> str:
    return f"{document['sha256']}:{document['pages'][0]}"


def _run(archive: Archive, job: Job, earlier: Json) -> tuple[Json, Names]:
    given, by, split = documents_of(archive, job), job.request["by"], job.request["split"]
    filed = archive.sort(given, job.folder / "nowhere", by=by, split=split, dry_run=True)
    parts, edited = defaultdict(list), defaultdict(list)
    for one in filed:
        relative = replace(one, destination=Path(*one.destination.parts[-2:]))
        parts[str(one.source)].append(json.loads(to_json(relative)))
    for document in earlier.get("documents", ()):
        edited[document["source"], document["sha256"]].append(document)
    documents, names = list[Json](), Names()
    for source, proposed in parts.items():
        before = edited[source, proposed[0]["sha256"]]
        if any(document["edited"] for document in before):
            documents += before
            continue
        is_stack = len({part["name"] for part in proposed} - {None}) > 1
        starts = [part["pages"][0] for part in proposed]
        documents += _cut(proposed, starts if is_stack or not _can_be_cut(source) else [1])
        for part in proposed:
            names |= {_key(part): part["name"], f"{_key(part)} suggested": part["suggestion"]}
    result = {"documents": documents, "parts": parts, "stamps": stamps_of(parts)}
    return result | left_out(archive, job, given, filed), names


def _can_be_cut(source: str) -> bool:
    """By the user. An e-mail's documents are its attachments."""
    return Path(source).suffix.lower() in (".pdf", ".tif", ".tiff")


def _cut(parts: list[Json], starts: list[int]) -> list[Json]:
    """A file's documents. Each is named as the part that starts with it, or overlaps it most."""
    count, documents = parts[-1]["pages"][1], []
    can_be_cut = _can_be_cut(parts[0]["source"])
    action = ("split" if len(starts) > 1 else "copy") if can_be_cut else parts[0]["action"]
    for first, end in pairwise([*starts, count + 1]):
        fits = [
            (a == first, min(b + 1, end) - max(a, first)) for a, b in (p["pages"] for p in parts)
        ]
        part = parts[fits.index(max(fits))]
        documents.append(
            part
            | {"pages": [first, end - 1], "action": action, "can_be_cut": can_be_cut}
            | {"file_pages": count, "proposed": [p["pages"][0] for p in parts]}
            | {"takes_after": _key(part), "edited": False, "corrected": False, "taught": []}
        )
    return documents


def _named(document: Json, names: Names) -> Json:
    if document["corrected"]:
        why = {"kind": None, "score": None, "reasons": ["filed by the user"]}
        return (
            document | why | {"name": names.get(f"{_key(document)} corrected"), "suggestion": None}
        )
    part = document["takes_after"]
    return document | {"name": names.get(part), "suggestion": names.get(f"{part} suggested")}


def _present(archive: Archive, result: Json, names: Names) -> Json:
    shown = {key: value for key, value in result.items() if key != "parts"}
    return shown | {"documents": [_named(document, names) for document in result["documents"]]}


TASK = Task(_run, _present)


def _document(result: Json, number: int) -> Json:
    if number > len(result["documents"]):
        raise NotFoundError(f"The job has no document {number}.")
    document: Json = result["documents"][number - 1]
    return document


@router.put("/{job}/documents/{number}/name")
def correct(
    service: Served,
    job: str,
    number: Id,
    name: Annotated[str, Form(description="Empty for an unknown sender")] = "",
    teach: Annotated[bool, Form()] = True,
) -> Response:
    """File a document under a name. It teaches that name, and no longer one given before."""
    found = service.jobs.get(job, "sort")
    document = _document(result := service.jobs.result(found), number)
    earlier = {(what, example) for what, example in document["taught"]}
    with service.open() as archive:
        before = _examples_of(archive, name)
        if name and (teach or before is None):
            page = Query(unchanged(result, document["source"]), document["pages"][0])
            _teach(archive, name, page, found.request["by"], is_new=before is None)
        after = _examples_of(archive, name) or set()
        _remove_examples(archive, earlier - after)
    taught = sorted((after - (before or set())) | (after & earlier))
    with service.jobs.editing(found) as result:
        _document(result, number).update(edited=True, corrected=True, taught=taught)
        service.jobs.set_names(found, {f"{_key(document)} corrected": name or None})
    return answer({"taught": bool(taught)})


def _examples_of(archive: Archive, name: str) -> Examples | None:
    """None for a name that is not enrolled."""
    try:
        marks = {("mark", one.id) for one in archive.examples(name)}
    except InkdexError:
        return None
    return marks | {("document", one.id) for one in archive.example_documents(name)}


def _remove_examples(archive: Archive, examples: Examples) -> None:
    for what, example in examples:
        with suppress(NotFoundError):  # a document takes its marks with it
            (archive.remove_example if what == "mark" else archive.remove_example_document)(example)


def _teach(archive: Archive, name: str, page: Query, by: Kind | None, is_new: bool) -> None:
    """A new name whose page shows no cue is enrolled by its spelling, so that it has a folder."""
    try:
        archive.enroll(name, page, kind=None if by == "logo" else by)
    except NoMarkError:
        if is_new:
            archive.enroll(name, printed=name)


@router.put("/{job}/documents/{number}/cuts", status_code=204)
def cut(
    service: Served,
    job: str,
    number: Id,
    starts: Annotated[list[Id], Body(description="The first pages of the file's documents")],
) -> None:
    """Cut the file of a document anew. Corrections stay with the pages that they start on."""
    with service.jobs.editing(service.jobs.get(job, "sort")) as result:
        source, documents = _document(result, number)["source"], result["documents"]
        parts = result["parts"][source]
        if not _can_be_cut(source) or max(starts, default=1) > parts[-1]["pages"][1]:
            raise UsageError("The file cannot be cut there.")
        old = [n for n, document in enumerate(documents) if document["source"] == source]
        corrected = {_key(documents[n]): documents[n] for n in old if documents[n]["corrected"]}
        documents[old[0] : old[-1] + 1] = [
            corrected.get(_key(new), new)
            | {"pages": new["pages"], "action": new["action"], "edited": True}
            for new in _cut(parts, sorted({1, *starts}))
        ]


@router.post("/{job}/filed", response_class=Response)
def filed(
    service: Served,
    job: str,
    corrections: Annotated[dict[int, str | None], Body(description="Document number: name")],
) -> Response:
    """A ZIP of a sort job's documents, in a folder for each name.

    A file that is gone, or has changed since the preview, is named in it and left out.
    """
    found = service.jobs.get(job, "sort")
    documents = [
        replace(one, name=corrections[n] or None, kind=None, score=None)
        if n in corrections
        else one
        for n, one in enumerate(
            map(_as_filed, service.jobs.presented(service.archive, found)["documents"]), 1
        )
    ]
    versions = {one.source: one.sha256 for one in documents}
    faults = {path: fault for path, sha256 in versions.items() if (fault := _fault(path, sha256))}
    usable = [one for one in documents if one.source not in faults]
    write = partial(write_filed, filed=usable, passwords=service.passwords)
    return service.zipped(write, "filed.zip", [*faults.values()])


def _as_filed(document: Json) -> Filed:
    source = Path(document["source"])
    typed: Json = {
        "source": source,
        "pages": tuple(document["pages"]),
        "destination": Path(source.name),
    }
    return Filed(**{field.name: document[field.name] for field in fields(Filed)} | typed)


def _fault(path: Path, sha256: str) -> UnreadableError | None:
    try:
        with path.open("rb") as file:
            same = hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except OSError:
        return UnreadableError(path, "it is gone since the preview")
    return None if same else UnreadableError(path, "it has changed since the preview")

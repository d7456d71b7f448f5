"""The command that reports on every indexed document."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

import inkdex
from inkdex import ReportRow
from inkdex.cli import options, output
from inkdex.cli.output import say, shown

ROWS_OF_TABLE = 200  # that are aligned with each other, so that the output streams


@click.command
@options.value("--csv", "FILE", "Write the rows for a spreadsheet.", options.PATH)
@options.value("--html", "FILE", "Write one page, with pictures of the marks.", options.PATH)
@options.value("--folder", "DIR", "Only files below this folder.")
@options.reading
def report(
    csv: Path | None,
    html: Path | None,
    folder: str | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """List who sent, signed and stamped each document."""
    with output.working("Updating the index", index, method, password) as archive:
        rows = archive.report(folder)
        if json:
            rows = _printed_as_json(rows)
        elif not (csv or html):
            rows = _printed_as_tables(rows)
        archive.write_report(rows, csv=csv, html=html)
    for file in filter(None, (csv, html)):
        say(f"Wrote {shown(file)}")


def _printed_as_json(rows: Iterator[ReportRow]) -> Iterator[ReportRow]:
    for row in rows:
        output.print_json([row])
        yield row


def _printed_as_tables(rows: Iterator[ReportRow]) -> Iterator[ReportRow]:
    while part := [*islice(rows, ROWS_OF_TABLE)]:
        output.print_table(
            ("file", "pages", "sender", "signers", "stamps", "notes"),
            (
                (
                    r.path,
                    r.pages,
                    r.sender,
                    *("; ".join(c) for c in (r.signers, r.stamps, _notes(r))),
                )
                for r in part
            ),
        )
        yield from part


def _notes(row: ReportRow) -> Iterator[str]:
    yield from (f"certificate of {inkdex.certificate_text(one)}" for one in row.certificates)
    copies = (mark.same_picture for mark in row.marks if mark.same_picture)
    yield from (f"same signature picture as {shown(copy.path)}" for copy in copies)

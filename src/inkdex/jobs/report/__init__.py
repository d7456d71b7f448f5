"""A report of the index: a row for each document, as objects, as CSV and as one page of HTML."""

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing

from inkdex.export.tables import certificate_text, joined, write_csv
from inkdex.jobs.report.page import HtmlReport, Pictures
from inkdex.jobs.report.rows import ReportedMark, Reporter, ReportRow
from inkdex.locations import PathLike

__all__ = ["ReportRow", "ReportedMark", "Reporter", "write_report"]

HEADER = ("path", "sha256", "pages", "sender", "signers", "stamps", "certificates", "same_picture")


def write_report(
    rows: Iterable[ReportRow], csv: PathLike | None, html: PathLike | None, picture: Pictures
) -> None:
    """Consume the rows once, keeping none in memory."""
    with ExitStack() as stack:
        if html is not None:
            file = stack.enter_context(open(html, "w", encoding="utf-8", errors="backslashreplace"))
            page = stack.enter_context(closing(HtmlReport(picture)))
            rows = page.collecting(rows)
        if csv is not None:
            write_csv(csv, HEADER, map(_cells, rows))
        else:
            deque(rows, maxlen=0)
        if html is not None:
            file.writelines(page.render())


def _cells(row: ReportRow) -> Sequence[object]:
    copies = (
        f"page {mark.page} and page {copy.page} of {copy.path}"
        for mark in row.marks
        if (copy := mark.same_picture)
    )
    lists = row.signers, row.stamps, map(certificate_text, row.certificates), copies
    return row.path, row.sha256, row.pages, row.sender, *map(joined, lists)

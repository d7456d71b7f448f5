"""The commands that check documents, and that measure a method."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

import click
from PIL import Image

import inkdex
from inkdex import Check, Kind, Location, UsageError
from inkdex.cli import options, output
from inkdex.cli.output import counted, say, shown
from inkdex.cli.results import print_batch


@click.command
@options.paths
@click.option("--as", "name", metavar="NAME", help="The enrolled name whose mark is expected.")
@options.value("--require", "KINDS", "Such as signature,stamp or signature:2.", multiple=True)
@options.value("--draw", "DIR", "Draw what was counted, and how a mark differs.", options.PATH)
@options.value("--csv", "FILE", "Export the verdicts.", options.PATH)
@options.kind
@options.reading
def verify(
    paths: Sequence[str],
    name: str | None,
    require: Sequence[str],
    draw: Path | None,
    csv: Path | None,
    kind: Kind | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Check that marks are unaltered, or that none is lacking."""
    counts = _counts(require)
    with output.working("Verifying", index, method, password) as archive:
        checks = archive.verify(paths, name, require=counts, kind=kind)
    if json:
        print_batch(
            checks,
            Check,
            ok=False,
            verdicts={},
            missing={},
            counted={},
            evidence=[],
            certificates=[],
        )
    elif checks:
        output.print_table(("file", "verdict", "evidence"), (r for c in checks for r in _rows(c)))
    if checks:
        given = len(checks) + len(checks.failures) + checks.passed_over
        say(f"{sum(check.ok for check in checks):,} of {counted(given, 'document')} in order.")
    else:
        say("No document was read, so none was checked.")
    if any(check.verdict == "alike" for check in checks):
        say("A signature that looks alike may still be copied or forged.")
    if any(check.certificates for check in checks):
        say("Whether a certificate can be trusted is not checked.")
    if csv:
        inkdex.write_checks(csv, checks)
    if draw and name is not None:
        drawn = (
            (c.path, c.page, picture)
            for c in checks
            if c.path and c.page and (picture := c.picture())
        )
        output.save_pages(drawn, draw, "differences")
    elif any(check.verdict == "altered" for check in checks):
        say("See where they differ with --draw DIR.")
    if draw and counts:
        output.save_pages(_evidence_pages(checks, password), draw, "evidence")
    output.conclude(checks)
    if not checks:
        raise click.exceptions.Exit(1)


def _rows(check: Check) -> Iterator[Sequence[object]]:
    """A row for each piece of evidence, of which the first has the file and the verdict."""
    lacks = ", ".join(counted(count, kind) for kind, count in check.missing.items())
    each = [f"{kind} {verdict}" for kind, verdict in check.verdicts.items()]
    said = ", ".join(each) if len(each) > 1 else check.verdict
    verdict = ", ".join(filter(None, [said, lacks and f"lacks {lacks}"])) or "in order"
    first, *rest = [
        *(one for one in check.evidence if one.how == "ink"),
        *(f"certificate of {inkdex.certificate_text(one)}" for one in check.certificates),
    ] or [None]
    yield check.path, verdict, first
    yield from ((None, None, one) for one in rest)


def _evidence_pages(
    checks: Sequence[Check], passwords: Sequence[str]
) -> Iterator[tuple[Location, int, Image.Image]]:
    for check in checks:
        for page in sorted({one.page for one in check.evidence}):
            if check.path:
                marks = [one for one in check.evidence if one.page == page]
                yield check.path, page, inkdex.draw_marks(check.path, marks, page, passwords)


def _counts(require: Sequence[str]) -> Counter[Kind]:
    counts: Counter[Kind] = Counter()
    for item in (item for flag in require for item in flag.split(",")):
        if not (found := re.fullmatch(r"\s*([a-z]+?)s?(?:[:=](\d+))?\s*", item.lower())):
            raise UsageError(f"Cannot require {item!r}. Write, for example, signature:2,stamp.")
        counts[cast(Kind, found[1])] += int(found[2] or 1)  # `verify` refuses an unknown kind
    return counts


@click.command
@click.argument("labelled_set", metavar="SET", type=options.PATH)
@options.value(
    "--report", "FILE", "Where the HTML report goes.", options.PATH, default="inkdex-report.html"
)
@options.value("--split", "NAME", "The split to take queries from. Default: val.")
@options.kind
@options.method
@options.password
@options.json
def evaluate(
    labelled_set: Path,
    report: Path,
    split: str | None,
    kind: Kind | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Measure a method on a labelled set, and write a report.

    SET holds pages/ and marks.csv, or a folder of crops for each name.
    """
    with output.working("Evaluating", None, method, password) as archive:
        result = archive.evaluate(labelled_set, split=split, kind=kind)
    if json:
        output.print_json(result.figures)
    else:
        columns = [vars(figures) for figures in result.figures]
        rows = (
            [key, *(_figure(column[key]) for column in columns)] for key in list(columns[0])[1:]
        )
        output.print_table(("", *(figures.kind or "mark" for figures in result.figures)), rows)
    report.write_text(result.html, encoding="utf-8", errors="replace")
    say(f"Wrote {shown(report)}")
    output.finish(result.failures)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)

"""The commands that search and detect."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import click

import inkdex
from inkdex import DEFAULT_METHOD, Box, Hit, Kind
from inkdex.cli import options, output
from inkdex.cli.output import counted, say, show, shown
from inkdex.cli.results import print_batch


@click.command
@click.argument("folder", type=options.PATH, default="inkdex-demo")
@options.json
def demo(folder: Path, json: bool) -> None:
    """Index and search generated letters, and draw the hits."""
    with output.progress_bar("Indexing samples") as progress:
        result = inkdex.demo(folder, progress=progress)
    if json:
        output.print_json(result.hits)
    else:
        for query in dict.fromkeys(hit.query for hit in result.hits):
            _print_hits(query, [hit for hit in result.hits if hit.query == query and hit.match])
    say(
        "Try it yourself: "
        + shlex.join(["inkdex", "search", result.hits[0].query, "--index", str(result.index)])
    )
    say(f"A picture of the hits: {result.sheet}")
    if sys.stdout.isatty():
        click.launch(str(result.sheet))


@click.command
@click.argument("queries", metavar="[QUERY]...", nargs=-1)
@options.value("--name", "NAME", "Instead of a query: the pages that carry an enrolled name.")
@options.value(
    "--top", "N", "Hits for each query. Default: every match, and 5 more.", options.COUNT
)
@options.page
@options.box
@options.flag("--pool", "Treat the queries as examples of one mark.")
@options.value("--right", "MARK", "A hit that is right; repeatable.", int, multiple=True)
@options.value("--wrong", "MARK", "A hit that is wrong; repeatable.", int, multiple=True)
@options.value("--csv", "FILE", "Export the hits.", options.PATH)
@options.sheet
@options.value("--folder", "DIR", "Only files below this folder.")
@options.kind
@options.reading
def search(
    queries: Sequence[str],
    name: str | None,
    top: int | None,
    page: int | None,
    box: Box | None,
    pool: bool,
    right: Sequence[int],
    wrong: Sequence[int],
    csv: Path | None,
    sheet: Path | None,
    folder: str | None,
    kind: Kind | None,
    index: Path | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """Find the pages that carry a mark.

    A QUERY is a crop, a photo or a whole page.
    """
    groups = [queries] if pool or not queries else [[query] for query in queries]
    if len(groups) > 1 and (right or wrong):
        raise inkdex.UsageError(
            "--right and --wrong judge the hits of one query. Give one, or --pool them."
        )
    every: list[Hit] = []
    with output.working("Updating the index", index, method, password) as archive:
        refused, unmatched = 0, False
        for group in groups:
            try:
                hits = archive.search(
                    group,
                    name=name,
                    top=top,
                    kind=kind,
                    page=page,
                    box=box,
                    right=right,
                    wrong=wrong,
                    folder=folder,
                )
            except (inkdex.UnreadableError, inkdex.NoMarkError) as error:
                say(str(error))
                refused += 1
                continue
            if json:
                output.print_json(hits)
            else:
                _print_hits(name or " + ".join(group), hits)
            if group and method == DEFAULT_METHOD and not any(hit.match for hit in hits):
                unmatched = True
            every += hits
        if refused == len(groups):
            raise click.exceptions.Exit(1)
        if unmatched:
            say("For a drawing, or part of a mark, search again with --method keypoints.")
        if sheet:
            output.save_picture(archive.sheet(every), sheet)
    if csv:
        inkdex.write_hits(csv, every)
    if refused:
        raise click.exceptions.Exit(output.SOME_UNREADABLE)


def _print_hits(query: str, hits: list[Hit]) -> None:
    matches, misses = ([hit for hit in hits if hit.match is match] for match in (True, False))
    verdict = f"{query}: {counted(len(matches), 'matching page') if matches else 'no matches'}"
    for title, part in ((verdict, matches), ("Nearest misses" * bool(misses), misses)):
        if title:
            show(title)
        if part:
            rows = ((h.rank, h.score, h.path, h.page, h.kind, h.box, h.mark) for h in part)
            output.print_table(("rank", "score", "file", "page", "kind", "box", "mark"), rows)
    for hit in matches:
        if copy := hit.same_picture:
            show(
                f"Hit {hit.rank} is the same picture as on page {copy.page} of {shown(copy.path)}."
            )
    print()


@click.command
@options.paths
@options.value("--min-score", "S", "Show more doubtful marks, or fewer.", click.FloatRange(0, 1))
@options.value("--draw", "DIR", "Draw each page with its boxes.", options.PATH)
@options.kind
@options.method
@options.password
@options.json
def detect(
    paths: Sequence[str],
    min_score: float | None,
    draw: Path | None,
    kind: Kind | None,
    method: str,
    password: Sequence[str],
    json: bool,
) -> None:
    """List the marks on each page. It needs no index."""
    with output.working("Detecting", None, method, password) as archive:
        pages = archive.detect(paths, min_score=min_score, kind=kind)
    if json:
        print_batch(pages, inkdex.PageMarks, marks=[])
    elif pages:
        rows = []
        for page in pages:
            cells = [(m.kind, m.score, m.box) for m in page.marks]
            rows += [(page.path, page.page, *cell) for cell in (*cells,) or (["no marks"],)]
        output.print_table(("file", "page", "kind", "score", "box"), rows)
    if draw:
        drawn = (
            (p.path, p.page, inkdex.draw_marks(p.path, p.marks, p.page, password))
            for p in pages
            if p.path
        )
        output.save_pages(drawn, draw, "marks")
    output.conclude(pages)

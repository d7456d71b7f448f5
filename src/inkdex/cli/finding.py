"""The commands that search and detect."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

import inkdex
from inkdex import DEFAULT_METHOD, Hit
from inkdex.cli import options, output
from inkdex.cli.output import counted, say, show


def demo(
    folder: Annotated[Path, typer.Argument(help="Where the samples go.")] = Path("inkdex-demo"),
    json: options.Json = False,
) -> None:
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
        typer.launch(str(result.sheet))


def search(
    queries: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="Crops, photos or whole pages.")
    ],
    top: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Hits for each query. Default: every match, and 5 more."
        ),
    ] = None,
    page: options.PageNumber = None,
    box: options.Region = None,
    pool: Annotated[
        bool, typer.Option("--pool", help="Treat the queries as examples of one mark.")
    ] = False,
    right: Annotated[
        list[int] | None, typer.Option(metavar="MARK", help="A hit that is right; repeatable.")
    ] = None,
    wrong: Annotated[
        list[int] | None, typer.Option(metavar="MARK", help="A hit that is wrong; repeatable.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Export the hits.")] = None,
    sheet: options.Sheet = None,
    folder: Annotated[
        str | None, typer.Option(metavar="DIR", help="Only files below this folder.")
    ] = None,
    kind: options.Kind = None,
    index: options.Index = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
    json: options.Json = False,
) -> None:
    """Find the pages that carry a mark."""
    groups = [queries] if pool else [[query] for query in queries]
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
                    top=top,
                    kind=kind,
                    page=page,
                    box=box,
                    right=right or (),
                    wrong=wrong or (),
                    folder=folder,
                )
            except (inkdex.UnreadableError, inkdex.NoMarkError) as error:
                say(str(error))
                refused += 1
                continue
            if json:
                output.print_json(hits)
            else:
                _print_hits(" + ".join(group), hits)
            if method == DEFAULT_METHOD and not any(hit.match for hit in hits):
                unmatched = True
            every += hits
        if refused == len(groups):
            raise typer.Exit(1)
        if unmatched:
            say("For a drawing, or part of a mark, search again with --method keypoints.")
        if sheet:
            output.save_picture(archive.sheet(every), sheet)
    if csv:
        inkdex.write_hits(csv, every)
    if refused:
        raise typer.Exit(output.SOME_UNREADABLE)


def _print_hits(query: str, hits: list[Hit]) -> None:
    matches, misses = ([hit for hit in hits if hit.match is match] for match in (True, False))
    verdict = f"{query}: {counted(len(matches), 'matching page') if matches else 'no matches'}"
    for title, part in ((verdict, matches), ("Nearest misses" * bool(misses), misses)):
        if title:
            show(title)
        if part:
            rows = ((h.rank, h.score, h.path, h.page, h.kind, h.box, h.mark) for h in part)
            output.print_table(("rank", "score", "file", "page", "kind", "box", "mark"), rows)
    print()


def detect(
    paths: options.Paths,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="S", help="Show more doubtful marks, or fewer."),
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw each page with its boxes.")
    ] = None,
    kind: options.Kind = None,
    method: options.Method = DEFAULT_METHOD,
    password: options.Passwords = None,
    json: options.Json = False,
) -> None:
    """List the marks on each page. It needs no index."""
    with output.working("Detecting", None, method, password) as archive:
        pages = archive.detect(paths, min_score=min_score, kind=kind)
    if json:
        output.print_json(pages)
    elif pages:
        rows = []
        for page in pages:
            cells = [(m.kind, m.score, m.box) for m in page.marks]
            rows += [(page.path, page.page, *cell) for cell in (*cells,) or (["no marks"],)]
        output.print_table(("file", "page", "kind", "score", "box"), rows)
    if draw:
        drawn = (
            (p.path, p.page, inkdex.draw_marks(p.path, p.marks, p.page, password or ()))
            for p in pages
            if p.path
        )
        output.save_pages(drawn, draw, "marks")
    output.finish(pages.failures, pages.passed_over)

"""Results on stdout; messages and progress on stderr."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
from PIL import Image

import inkdex
from inkdex import Archive, Box, Location, Progress, UnreadableError, UsageError

SOME_UNREADABLE = 3  # exit status
MOST_NAMED = 20  # files passed over, on a terminal; a log gets them all


def shown(value: object) -> str:
    """A value as one line that a terminal will not act on, with paths kept short."""
    if isinstance(value, Path) and value.is_relative_to(Path.cwd()):
        value = value.relative_to(Path.cwd())
    if isinstance(value, Box):
        return ",".join(map(str, value))
    text = f"{value:.2f}" if isinstance(value, float) else "" if value is None else str(value)
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    )


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def say(message: str) -> None:
    print(shown(message), file=sys.stderr)


def show(message: str) -> None:
    print(shown(message))


def print_json(results: Iterable[object]) -> None:
    sys.stdout.writelines(inkdex.to_json(result) + "\n" for result in results)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never cut or wrapped, so that a path can be copied whole."""
    from rich.cells import cell_len, set_cell_size

    lines = [header, *([*map(shown, row), *[""] * (len(header) - len(row))] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for place, line in enumerate(lines):
        text = "  ".join(map(set_cell_size, line, widths))
        click.secho("  " + text.rstrip(), bold=place == 0 or None)


def save_picture(picture: Image.Image, to: Path) -> None:
    try:
        picture.save(to)
    except ValueError as error:
        raise UsageError(f"Cannot draw to {to}: give a name that ends in .png or .jpg.") from error
    say(f"Drew {shown(to)}")


def save_pages(
    pictures: Iterable[tuple[Location, int, Image.Image]], folder: Path, label: str
) -> None:
    """Save a picture for each file and page, named so that it replaces no scan and no other."""
    folder.mkdir(parents=True, exist_ok=True)
    taken: Counter[str] = Counter()
    for path, page, picture in pictures:
        stem = f"{path.name[:50]}.p{page}"
        taken[stem.casefold()] += 1
        copy = f"-{taken[stem.casefold()]}".removesuffix("-1")
        picture.save(folder / f"{stem}{copy}.{label}.png", compress_level=1)
    say(f"Drew {counted(taken.total(), 'picture')} in {shown(folder)}")


@contextmanager
def working(
    doing: str,
    index: Path | None,
    method: str,
    passwords: Sequence[str],
    classifier: str | None = None,
) -> Iterator[Archive]:
    """An archive that reports its progress."""
    with (
        progress_bar(doing) as progress,
        Archive(
            index,
            method=method,
            classifier=classifier,
            passwords=passwords,
            progress=progress,
        ) as archive,
    ):
        yield archive


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[Progress], None] | None]:
    """A bar on a terminal, from the first report until the last file is done."""
    with ExitStack() as shown_bar:
        update: Callable[..., None] | None = None

        def report(now: Progress) -> None:
            nonlocal update
            update = update or _start_bar(doing, shown_bar)
            update(completed=now.files_done, total=now.files, pages=now.pages_done)
            if now.files_done == now.files:
                shown_bar.close()
                update = None

        yield report if sys.stderr.isatty() else None


def _start_bar(doing: str, stack: ExitStack) -> Callable[..., None]:
    from rich import progress
    from rich.console import Console

    columns = (
        doing,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "files, {task.fields[pages]:,} pages",
        progress.TimeRemainingColumn(),
    )
    bar = stack.enter_context(
        progress.Progress(*columns, console=Console(stderr=True), transient=True)
    )
    return partial(bar.update, bar.add_task(doing, total=None, pages=0))


def conclude(outcome: "inkdex.Batch[Any] | inkdex.IndexReport") -> None:
    """Name what was not read, and set the exit status."""
    if others := outcome.passed_over_files:
        say(f"Passed over {counted(len(others), 'file')} of other types:")
        most = MOST_NAMED if sys.stderr.isatty() else len(others)
        for path in others[:most]:
            say(f"  {shown(path)}")
        if others[most:]:
            say(f"  and {len(others) - most:,} more")
    finish(outcome.failures)


def finish(failures: Sequence[UnreadableError]) -> None:
    """Report what could not be read, and set the exit status."""
    for error in failures:
        say(str(type(error)(shown(error.path), error.cause)))
    if failures:
        raise click.exceptions.Exit(SOME_UNREADABLE)


def watching(arrivals: Iterable[list[Location]]) -> Iterator[list[Location]]:
    say("Watching. Stop with Ctrl-C.")
    for files in arrivals:
        yield files
        sys.stdout.flush()


@contextmanager
def going_on() -> Iterator[None]:
    """Within a watch, a file that cannot be read is reported and ends nothing."""
    try:
        yield
    except UnreadableError as error:
        say(str(error))
    except click.exceptions.Exit:
        pass

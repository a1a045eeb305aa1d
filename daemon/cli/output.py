"""How commands speak: results on stdout, all else on stderr."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: object) -> str:
    """A publisher's words must not steer the terminal."""
    return CONTROLS.sub(" ", str(text))


def say(message: str) -> None:
    typer.echo("\n".join(map(inert, message.split("\n"))), err=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that are never cut or wrapped, so that grep and copying work on them."""
    table = [[inert(cell) for cell in row] for row in (header, *rows)]
    widths = [min(60, max(map(len, column))) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    typer.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table))


@contextmanager
def progress(what: str, bar: bool = True) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with (done, total). A terminal gets a bar, and a log file a line every ten seconds."""
    if not (bar and sys.stderr.isatty()):
        yield _lines(what)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as shown:
        task = shown.add_task(what, total=None)
        yield lambda done, total: shown.update(task, completed=done, total=total)


def _lines(what: str) -> Callable[[int, int | None], None]:
    from time import monotonic

    last = monotonic()

    def report(done: int, total: int | None) -> None:
        nonlocal last
        if monotonic() - last >= 10:
            last = monotonic()
            say(f"{what}: {done:,}" + (f" of {total:,}" if total else ""))

    return report

"""`ingest`, `extract`, `reextract` and `retry`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import ClusterOption, HomeOption, JobsOption, RulesOption
from daemon.cli.output import progress, say
from daemon.spelling import counted

if TYPE_CHECKING:
    from daemon.jobs.operations import Progress
    from feeds.article import Article

HANDED_OVER = 500
"""Articles in one message to the process that holds the home."""


class _Faults:
    """A bad line or file costs only itself, but the command ends with a failure."""

    def __init__(self) -> None:
        self.count = 0

    def report(self, problem: object) -> None:
        self.count += 1
        if self.count <= 20:
            say(f"factwire: {problem}")

    def sift(self, found: Iterable["Article | Exception"]) -> Iterator["Article"]:
        for item in found:
            if isinstance(item, Exception):
                self.report(item)
            else:
                yield item

    def conclude(self) -> None:
        if self.count > 20:
            say(f"factwire: and {self.count - 20:,} more")
        if self.count:
            raise typer.Exit(1)


def ingest(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="PATH_OR_URL...", help="Text, HTML, feeds, JSON Lines, folders, or - for stdin."),
    ],
    home: HomeOption = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Add articles to the store. If it is interrupted, the same command carries on from there."""
    from daemon.home import Home
    from daemon.jobs import operations
    from daemon.jobs.handover import connect
    from daemon.jobs.sources import read_sources
    from daemon.jobs.workers import batched

    place, faults, seen, added = Home.at(home), _Faults(), 0, 0
    articles = faults.sift(read_sources(sources, place))
    with connect(place) as call:
        since = call(operations.totals)
        with progress("Queueing") as show:
            for batch in batched(articles, HANDED_OVER):
                added += call(operations.keep, batch)
                show(seen := seen + len(batch), None)
        last = _follow("Reading", call(operations.work_off, since, jobs, cluster))
    typer.echo(f"{counted(added, 'new article')} of {seen:,}; {last.done:,} read; {counted(last.facts, 'new fact')}")
    if last.set_aside > 0:
        faults.report(f"{counted(last.set_aside, 'article')} could not be read: `factwire status` says why")
    faults.conclude()


def _follow(what: str, steps: Iterable["Progress"]) -> "Progress":
    with progress(what) as show:
        for step in steps:
            show(step.done, step.total)
    return step


def extract(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Text, HTML, feeds, JSON Lines, folders, or - for stdin.")
    ],
    rules: RulesOption = None,
    everything: Annotated[bool, typer.Option("--all", help="Add the weaker candidates, for review.")] = False,
    home: HomeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Print each article's facts as JSON, and store nothing."""
    from functools import partial
    from itertools import chain, islice

    from daemon.home import Home
    from daemon.jobs import reading
    from daemon.jobs.sources import read_paths
    from daemon.jobs.workers import WORTH_A_POOL, batched, workers
    from daemon.settings import load_settings

    place, faults, done = Home.at(home), _Faults(), 0
    articles = faults.sift(read_paths(paths))
    piped = not sys.stdout.isatty()  # or the bar would run into the results
    first = list(islice(articles, WORTH_A_POOL))
    with workers(jobs if len(first) == WORTH_A_POOL else 1) as pool, progress("Reading", bar=piped) as show:
        work = partial(reading.extract, reading.load_recipe(place, load_settings(place).model, rules), everything)
        for batch, lines in pool.stream(work, batched(chain(first, articles), reading.BATCH)):
            for article, (line, problem) in zip(batch, lines, strict=True):
                sys.stdout.write(f"{line}\n")
                if problem:
                    faults.report(f"{article.label or article.title or article.text[:40]}: {problem}")
            show(done := done + len(batch), None)
    sys.stdout.flush()
    faults.conclude()


def reextract(home: HomeOption = None, jobs: JobsOption = None, cluster: ClusterOption = None) -> None:
    """Read the kept articles again, with the active rules."""
    from daemon.home import Home
    from daemon.jobs import operations
    from daemon.jobs.handover import connect

    with connect(Home.at(home)) as call:
        last = _follow("Reading", call(operations.reextract, jobs, cluster))
    typer.echo(f"{counted(last.done, 'article')} read; {counted(last.facts, 'fact')}")
    if last.set_aside:
        say(f"factwire: {counted(last.set_aside, 'article')} could not be read: `factwire status` says why")
        raise typer.Exit(1)


def retry(home: HomeOption = None) -> None:
    """Try again the articles that were set aside."""
    from daemon.home import Home
    from daemon.jobs import operations
    from daemon.jobs.handover import connect

    with connect(Home.at(home)) as call:
        since, queued = call(operations.totals), call(operations.retry)
        last = _follow("Reading", call(operations.work_off, since, None, None))
    typer.echo(f"{counted(queued, 'article')} tried again; {since.set_aside + last.set_aside:,} still set aside")

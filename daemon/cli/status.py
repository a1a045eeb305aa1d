"""`factwire status`."""

import json
import time
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import HomeOption
from daemon.cli.output import inert, print_table
from daemon.spelling import counted

if TYPE_CHECKING:
    from daemon.jobs.status import FeedStatus, Status


def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print it as /api/status does.")] = False,
    home: HomeOption = None,
) -> None:
    """Show the feeds, the queue and the last retraining."""
    from dataclasses import asdict

    from daemon.home import Home
    from daemon.jobs import status as reports
    from daemon.jobs.handover import connect

    place = Home.at(home)
    with connect(place) as call:
        now, link = call(reports.status), call(reports.sign_in_link)
    if as_json:
        typer.echo(json.dumps(asdict(now), indent=2))
        return
    daemon = f"{now.state}; sign in at {link}" if link else "not running: start it with `factwire serve`"
    for name, text in [("Daemon", daemon), ("Home", str(place.root)), *_summary(now)]:
        typer.echo(f"{name:<12}{inert(text)}")
    if now.feeds:
        typer.echo()
        header = ("health", "polled", "newest", "articles", "facts/100", "refused", "feed")
        print_table(header, map(_feed_row, now.feeds))
    if now.set_aside:
        typer.echo("\nSet aside (`factwire retry` tries them again):")
        print_table(("article", "reason"), ((item.url or item.title[:60], item.error) for item in now.set_aside))


def _summary(now: "Status") -> list[tuple[str, str]]:
    counts, retraining = now.counts, now.retraining
    outdated = f"; {counted(now.outdated, 'article')} read by earlier ones" if now.outdated else ""
    delay = counts.median_delay
    return [
        ("Articles", f"{counts.articles:,}: {counts.pending:,} in the queue, {counts.set_aside:,} set aside"),
        ("Facts", f"{counts.facts:,} accepted, {counts.current:,} of them current; {counts.candidates:,} to review"),
        ("Delay", "unknown" if delay is None else f"{_span(delay)} from publication to fact (median)"),
        ("Rules", now.rule_version + outdated),
        ("Retraining", f"{_ago(retraining['finished'])}: {retraining['outcome']}" if retraining else "never"),
        *(("Trouble", f"{job} failed: {why}") for job, why in now.troubles.items()),
    ]


def _feed_row(feed: "FeedStatus") -> tuple[str, ...]:
    return (
        feed.health,
        _ago(feed.polled),
        _ago(feed.newest),
        f"{feed.articles:,}",
        "-" if feed.facts_per_100 is None else f"{feed.facts_per_100:.0f}",
        "-" if feed.refused_share is None else f"{feed.refused_share:.0%}",
        feed.address + (f" ({feed.error})" if feed.error else ""),
    )


def _ago(moment: float | None) -> str:
    return "-" if moment is None else f"{_span(time.time() - moment)} ago"


def _span(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"

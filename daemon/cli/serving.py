"""`serve`, `demo` and `init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import HomeOption, JobsOption
from daemon.cli.output import say

if TYPE_CHECKING:
    from daemon.jobs.service import Service

PortOption = Annotated[int | None, typer.Option(metavar="N", help="The port to listen on; 0 picks a free one.")]


def serve(
    feed: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Poll this in place of the usual feeds. May be repeated.")
    ] = None,
    port: PortOption = None,
    host: Annotated[str | None, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = None,
    poll_every: Annotated[str | None, typer.Option(metavar="TIME", help="Such as 30s, 5m or 2h.")] = None,
    no_fetch: Annotated[bool, typer.Option("--no-fetch", help="Follow no item's link.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Poll, work off the queue and exit.")] = False,
    home: HomeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Poll the feeds, extract facts, and answer over HTTP."""
    from daemon.home import Home
    from daemon.jobs.handover import hold
    from daemon.running import run_once
    from daemon.settings import load_settings

    place = Home.at(home)
    options = {"feeds": feed or None, "port": port, "host": host, "poll_every": poll_every, "jobs": jobs}
    with hold(place, load_settings(place, options | {"fetch": False if no_fetch else None})) as service:
        service.feeds_are_fixed = bool(feed)
        if once:
            run_once(service)
        else:
            _stay_up(service)


def _stay_up(service: "Service") -> None:
    from daemon.jobs.status import sign_in_link
    from daemon.running import listening, run

    with listening(service) as listener:
        run(service, listener, ready=lambda: typer.echo(f"Browse and sign in at {sign_in_link(service)}"))


def demo(
    once: Annotated[bool, typer.Option("--once", help="Print the facts and exit.")] = False,
    port: PortOption = 0,
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the result in this folder.")] = None,
    jobs: JobsOption = None,
) -> None:
    """Run the daemon on a sample feed, in a temporary home."""
    from tempfile import TemporaryDirectory

    from daemon.cli.graph import JSON, print_answer
    from daemon.demo import QUERY, publishing
    from daemon.home import Home
    from daemon.jobs.handover import hold
    from daemon.running import run_once
    from daemon.settings import load_settings

    say("Reading a sample feed of invented news. The first run also fetches spaCy's English model (13 MB).")
    with TemporaryDirectory(prefix="factwire-demo-") as scratch, publishing() as feed:
        place = Home.at(home or Path(scratch))
        with hold(
            place, load_settings(place, {"feeds": [feed], "fetch": False, "port": port, "jobs": jobs})
        ) as service:
            service.feeds_are_fixed = True
            run_once(service)
            typer.echo(f"\n{QUERY}\n")
            print_answer(service.store.query(QUERY, JSON).body)
            if not once:
                say("\nCtrl-C ends the demo.")
                _stay_up(service)


def init(home: HomeOption = None) -> None:
    """Write a commented factwire.toml."""
    from daemon.home import Home
    from daemon.settings_file import write_defaults

    place = Home.at(home)
    write_defaults(place)
    typer.echo(place.settings_file)
    say("Edit it if you like, then run `factwire serve`.")

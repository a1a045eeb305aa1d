"""What a person decides: feeds, the watchlist, entities and verdicts."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from daemon.cli.options import HomeOption
from daemon.cli.output import print_table, say
from daemon.spelling import counted

R = TypeVar("R")
EntityArgument = Annotated[str, typer.Argument(help="Its name, ticker or id.")]
FactArgument = Annotated[str, typer.Argument(help="The IRI of its rdf:Statement, or the last part of that.")]

feeds = typer.Typer(help="Add feeds to factwire.toml.", no_args_is_help=True)
entity = typer.Typer(help="Find, merge and split entities.", no_args_is_help=True)
verdict = typer.Typer(help="Overrule the rules on a fact.", no_args_is_help=True)


def _ask(home: Path | None, work: Callable[..., R], *arguments: Any) -> R:
    from daemon.home import Home
    from daemon.jobs.handover import connect

    with connect(Home.at(home)) as call:
        return call(work, *arguments)


def _decided(decision: int | str) -> None:
    typer.echo(f"Done. `factwire undo {decision}` takes it back.")


@feeds.command("add")
def add_feeds(urls: Annotated[list[str], typer.Argument(metavar="URL...")], home: HomeOption = None) -> None:
    """Add feeds by their addresses."""
    from daemon import settings_file
    from daemon.home import Home

    place = Home.at(home)
    added, skipped = settings_file.add_feeds(place, urls)
    typer.echo(f"{counted(added, 'new feed')} in {place.settings_file}")
    if skipped:
        say(f"factwire: left out {counted(skipped, 'feed')} whose address does not start with http:// or https://")
        raise typer.Exit(1)


@feeds.command("import")
def import_feeds(file: Annotated[Path, typer.Argument(metavar="OPML")], home: HomeOption = None) -> None:
    """Add the feeds that a feed reader exported."""
    from feeds.opml import read_opml

    add_feeds(read_opml(file), home)


def watchlist(
    add: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Companies or tickers to add.")] = None,
    file: Annotated[Path | None, typer.Option("--file", help="Add those in a text file, one a line.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated.")] = None,
    home: HomeOption = None,
) -> None:
    """Show or change the companies that you watch."""
    from daemon.jobs import operations
    from ontology.text import read_text

    names = [*(add or ()), *(read_text(file).splitlines() if file else ())]
    rows = (
        (row.term, row.articles, row.facts, ", ".join(entity.label for entity in row.entities) or "no coverage yet")
        for row in _ask(home, operations.watch, names, remove or [])
    )
    print_table(("watched", "articles", "facts", "entity"), rows)


@entity.command()
def find(name: Annotated[str, typer.Argument(help="Part of a name.")], home: HomeOption = None) -> None:
    """List entities, with the names that articles give them."""
    from daemon.jobs import operations

    rows = (
        (found.entity.id, found.entity.kind, found.articles, "; ".join(name for name, _ in found.names))
        for found in _ask(home, operations.entities, name)
    )
    print_table(("id", "class", "articles", "names"), rows)


@entity.command()
def merge(entity: EntityArgument, into: EntityArgument, home: HomeOption = None) -> None:
    """Make two entities one."""
    from daemon.jobs import operations

    _decided(_ask(home, operations.merge, entity, into))


@entity.command()
def split(
    entity: EntityArgument, name: Annotated[str, typer.Argument(help="One of its names.")], home: HomeOption = None
) -> None:
    """Give one of an entity's names an entity of its own."""
    from daemon.jobs import operations

    _decided(_ask(home, operations.split, entity, name))


@verdict.command()
def accept(fact: FactArgument, home: HomeOption = None) -> None:
    """Say that a fact is true."""
    from daemon.jobs import operations

    _decided(_ask(home, operations.judge, fact, True))


@verdict.command()
def reject(fact: FactArgument, home: HomeOption = None) -> None:
    """Say that a fact is false."""
    from daemon.jobs import operations

    _decided(_ask(home, operations.judge, fact, False))


def undo(decision: Annotated[str, typer.Argument(help="As the command printed it.")], home: HomeOption = None) -> None:
    """Take back a merge, a split or a verdict."""
    from daemon.jobs import operations

    _ask(home, operations.undo, decision)
    typer.echo("Undone.")

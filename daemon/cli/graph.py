"""Commands that ask or copy the store."""

import json
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import HomeOption
from daemon.cli.output import print_table, say
from ontology.errors import InputError

JSON = "application/sparql-results+json"


class Answers(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class Exports(StrEnum):
    TURTLE = "turtle"
    NQUADS = "nquads"
    JSONLD = "jsonld"
    CSV = "csv"


ACCEPT = {Answers.TABLE: f"{JSON}, text/turtle", Answers.JSON: f"{JSON}, application/ld+json", Answers.CSV: "text/csv"}
SUFFIXES = {".ttl": Exports.TURTLE, ".nq": Exports.NQUADS, ".jsonld": Exports.JSONLD, ".csv": Exports.CSV}


def query(
    sparql: Annotated[str, typer.Argument(metavar="SPARQL", help="The query, or - to read it from stdin.")],
    form: Annotated[Answers, typer.Option("--format", case_sensitive=False, help="The output.")] = Answers.TABLE,
    home: HomeOption = None,
) -> None:
    """Ask the store. Prefixes such as kb: and rdfs: are predeclared."""
    from daemon.home import Home
    from daemon.jobs import operations
    from daemon.jobs.handover import connect
    from feeds.files import decode

    if (text := decode(sys.stdin.buffer.read()) if sparql == "-" else sparql) is None:
        raise InputError("the query is not UTF-8 text: save it as UTF-8")
    with connect(Home.existing(home)) as call:
        media_type, body = call(operations.query, text, ACCEPT[form])
    if form is Answers.TABLE and media_type == JSON:
        print_answer(body)
    else:
        typer.echo(body, nl=not body.endswith(b"\n"))


def print_answer(body: bytes) -> None:
    answer = json.loads(body)
    if "boolean" in answer:
        typer.echo(json.dumps(answer["boolean"]))
        return
    names = answer["head"]["vars"]
    rows = answer["results"]["bindings"]
    print_table(names, ([row.get(name, {}).get("value", "") for name in names] for row in rows))


def export(
    file: Annotated[Path | None, typer.Argument(help="Where to write.", show_default="stdout")] = None,
    form: Annotated[
        Exports | None, typer.Option("--format", case_sensitive=False, show_default="by the file's suffix, or turtle")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write the graph as Turtle, N-Quads, JSON-LD or CSV."""
    import shutil
    from tempfile import TemporaryDirectory

    from daemon.home import Home
    from daemon.jobs import operations
    from daemon.jobs.handover import connect

    place = Home.existing(home)
    chosen = form or SUFFIXES.get(file.suffix.lower() if file else "", Exports.TURTLE)
    # The holder may be a daemon that can write nowhere but in its home.
    with connect(place) as call, TemporaryDirectory(dir=place.run) as scratch:
        draft = Path(scratch, "export")
        call(operations.export, draft, chosen.value)
        with draft.open("rb") as source, file.open("wb") if file else nullcontext(sys.stdout.buffer) as target:
            shutil.copyfileobj(source, target)


def backup(
    target: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")], home: HomeOption = None
) -> None:
    """Copy the home, even while the daemon runs. The copy is itself a home."""
    from daemon.home import Home
    from daemon.jobs import operations
    from daemon.jobs.handover import connect

    if not (place := Home.at(home)).root.exists():
        raise InputError(f"there is nothing to back up at {place.root}: check --home")
    with connect(place) as call:
        call(operations.backup, target.resolve())
    say(f"Backed up. To restore, give it as --home {target}")

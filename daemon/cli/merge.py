"""`factwire merge`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import HomeOption
from daemon.cli.output import print_table, say
from daemon.spelling import counted
from ontology.errors import InputError


def merge(
    labels: Annotated[list[Path], typer.Argument(metavar="LABELS...", help="One file or folder for each person.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The merged corpus, a new file.")],
    votes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Votes that keep a fact.", show_default="more than half")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Merge several people's labels for the same articles by vote, and print how far they agree."""
    from daemon.home import Home
    from learners.corpus import as_json, read_corpora, relations_in
    from learners.merging import merge_labels
    from ontology.model import load_ontology

    needed = votes or len(labels) // 2 + 1
    if len({path.resolve() for path in labels}) < max(2, needed, len(labels)):
        raise InputError(f"a vote needs the labels of {max(2, needed)} or more people: name each one's file once")
    if out.exists():
        raise InputError(f"{out} exists, and may hold labels: name a new file")
    declared = load_ontology(Home.at(home).ontology).relations
    names, people = list(declared), []
    for path in labels:
        people.append(read_corpora([path], names))
        names += relations_in(people[-1])
    merged = merge_labels(people, needed, {name for name, relation in declared.items() if relation.symmetric})
    if not merged.articles:
        raise InputError(f"no article is in {needed} of the files: its text must be the same in each")
    out.write_text("".join(json.dumps(as_json(article)) + "\n" for article in merged.articles), encoding="utf-8")
    tallies = (*merged.agreement.items(), ("total", merged.total))
    print_table(
        ("relation", "proposed", "kept", "agreement"),
        ((name, tally.proposed, tally.kept, f"{tally.figure:.2f}") for name, tally in tallies),
    )
    left = f", and left out {merged.left_out:,} that fewer than {needed} people labelled" if merged.left_out else ""
    say(f"Wrote {counted(len(merged.articles), 'article')} to {out}{left}.")

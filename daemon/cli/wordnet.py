"""`factwire wordnet`: more words for a concept."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import HomeOption


def wordnet(
    folder: Annotated[Path, typer.Argument(help="WordNet's database, such as /usr/share/wordnet.")],
    concepts: Annotated[list[str], typer.Argument(help="Classes or relations, such as Rivalry.")],
    depth: Annotated[int, typer.Option(min=0, help="Levels of hyponyms to add; 0 adds synonyms only.")] = 1,
    senses: Annotated[int, typer.Option(min=1, help="Senses of each word to use, commonest first.")] = 1,
    home: HomeOption = None,
) -> None:
    """Print WordNet's words for concepts, as Turtle."""
    from daemon.home import Home
    from ontology.model import load_ontology
    from ontology.wordnet import extend_forms

    typer.echo(extend_forms(folder, load_ontology(Home.at(home).ontology), concepts, depth, senses), nl=False)

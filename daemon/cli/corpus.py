"""What the commands that take labelled articles share."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.output import progress
from daemon.spelling import spelt
from ontology.errors import InputError

if TYPE_CHECKING:
    from daemon.jobs.workers import Workers
    from learners.corpus import Labelled
    from learners.packing import Packed
    from ontology.model import Ontology

CorpusArgument = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Labelled articles: JSON Lines files, or folders of them.")
]


def read_labelled(
    paths: Sequence[Path], ontology: "Ontology", wanted: Sequence[str] | None
) -> tuple[list["Labelled"], list[str]]:
    """The articles, and those of their relations that are wanted."""
    from learners.corpus import read_corpora, relations_in

    articles = read_corpora(paths, ontology.relations)
    if not (labelled := relations_in(articles)):
        raise InputError(
            f'no labelled facts in {", ".join(map(str, paths))}: name .jsonl files whose lines have "facts"'
        )
    given = (part for name in wanted or labelled for part in name.split(","))
    chosen = {spelt(name, labelled, "the corpus has no {} facts") for name in given}
    return articles, sorted(chosen)


def make_folder(folder: Path) -> None:
    """Find out before the work, not after it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder} ({error.strerror}): --out takes a folder") from error


def annotate(articles: Sequence["Labelled"], ontology: "Ontology", model: str, pool: "Workers") -> "Packed":
    from learners.learn import pack_corpus

    with progress("Annotating") as show:
        return pack_corpus(articles, ontology, model, pool.stream, lambda done: show(done, len(articles)))

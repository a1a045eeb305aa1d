"""`factwire learn`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.corpus import CorpusArgument, annotate, make_folder, read_labelled
from daemon.cli.options import (
    AlgorithmOption,
    HomeOption,
    JobsOption,
    PresetOption,
    RelationOption,
    SeedOption,
    SetOption,
)
from daemon.cli.output import print_table, progress, say
from daemon.cli.parameters import chosen_learning
from daemon.spelling import counted
from ontology.errors import InputError


def learn(
    corpus: CorpusArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the rules: one file a relation.")],
    algorithm: AlgorithmOption = None,
    preset: PresetOption = None,
    relation: RelationOption = None,
    seed: SeedOption = None,
    sets: SetOption = None,
    time: Annotated[
        str | None, typer.Option(metavar="5m", help="Search for about so long at most, and keep the best so far.")
    ] = None,
    start_from: Annotated[
        Path | None, typer.Option(metavar="RULES", help="A .hiel file or a folder of them, to seed the searches.")
    ] = None,
    home: HomeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Learn rules from labelled articles. Ctrl-C keeps the best so far."""
    from daemon.home import Home
    from daemon.jobs.workers import cores, workers
    from daemon.settings import load_settings
    from hiel.ruleset import load_rules, save_rules
    from learners import learn as learner
    from learners.progress import link_to
    from ontology.model import Relation, load_ontology

    settings = load_settings(place := Home.at(home))
    learning, seconds = chosen_learning(settings.learning, algorithm, preset, seed, sets), _seconds(time)
    ontology = load_ontology(place.ontology)
    articles, relations = read_labelled(corpus, ontology, relation)
    # Written rules may be for a relation that only the corpus names.
    labelled = ontology.with_relations(Relation(name, name, "Name", "Name") for name in relations)
    seeds = load_rules(start_from, labelled) if start_from else None
    make_folder(out)
    learned: list[learner.Learned] = []
    shares = dict.fromkeys(relations, 0.0)

    def advance(name: str, share: float) -> None:
        shares[name] = max(shares[name], share)
        show(round(100 * sum(shares.values()) / len(shares)), 100)

    def done(result: learner.Learned | learner.Skipped) -> None:
        if isinstance(result, learner.Skipped):
            say(f"factwire: {result.relation} was not learned: {result.reason}.")
        else:
            learned.append(result)
        advance(result.relation if isinstance(result, learner.Skipped) else result.group.relation, 1)

    with workers(min(jobs or cores(), max(len(relations), len(articles) // 200))) as pool:
        annotated = annotate(articles, ontology, settings.model, pool)
        with (
            _stop_on_interrupt() as stop,
            progress("Learning") as show,
            link_to(lambda event: advance(event.relation, event.done), stop) as link,
        ):
            limits = learner.Limits(seconds, pool.size, link)
            rules = learner.learn(
                annotated, relations, ontology, learning.method(), learning.seed, pool, done, seeds, limits
            )
            save_rules(rules, out)
    if learned:
        rows = ((r.group.relation, r.facts, r.covered, len(r.group.rules), f"{r.seconds:.1f}") for r in learned)
        print_table(("relation", "facts", "reachable", "rules", "seconds"), sorted(rows))
        say(f"Wrote {counted(len(learned), 'rule group')} to {out}. Use them with `--rules {out}`.")
    if stop.is_set() or not learned:
        raise typer.Exit(130 if stop.is_set() else 1)


@contextmanager
def _stop_on_interrupt() -> Iterator[threading.Event]:
    stop, usual = threading.Event(), signal.getsignal(signal.SIGINT)

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, usual)
        say("Stopping with the best rules so far. Ctrl-C again gives them up.")

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, usual)


def _seconds(time: str | None) -> float | None:
    from pydantic import TypeAdapter, ValidationError

    from daemon.settings import Duration

    try:
        return None if time is None else TypeAdapter(Duration).validate_python(time)
    except ValidationError:
        raise InputError(f"--time takes a length of time, such as 30s or 5m, and got {time!r}") from None

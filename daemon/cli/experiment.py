"""`factwire experiment`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.corpus import CorpusArgument, annotate, make_folder, read_labelled
from daemon.cli.options import (
    ALGORITHMS,
    ClusterOption,
    HomeOption,
    JobsOption,
    PresetOption,
    RelationOption,
    SetOption,
)
from daemon.cli.output import print_table, progress, say
from daemon.cli.parameters import assignments, chosen_learning
from daemon.spelling import counted
from ontology.errors import InputError

if TYPE_CHECKING:
    from learners.scoring import ScoreView


def experiment(
    corpus: CorpusArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the table, JSON and plots.")] = Path(
        "experiment"
    ),
    algorithm: Annotated[
        list[str] | None, typer.Option(metavar=ALGORITHMS, help="Repeatable.", show_default="all but random")
    ] = None,
    preset: PresetOption = None,
    relation: RelationOption = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, max=100, metavar="K", help="Cross-validate.", show_default="one stratified 80/20 split"),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Repeat with so many seeds.")] = 3,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The first seed.")] = None,
    sets: SetOption = None,
    across_sentences: Annotated[
        bool, typer.Option("--across-sentences", help="Also score facts whose subject is in another sentence.")
    ] = False,
    home: HomeOption = None,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Compare the algorithms on a corpus: scores, times and plots."""
    from functools import partial
    from random import Random

    from daemon.home import Home
    from daemon.jobs.workers import cores, workers
    from daemon.settings import load_settings
    from learners import experiment as study
    from learners.plots import plot_convergence, plot_f1_against_time
    from learners.splits import stratified
    from ontology.model import load_ontology

    settings = load_settings(place := Home.at(home))
    names = [part for name in algorithm or ["ga,pso,2po,aco"] for part in name.split(",")]
    compared = {chosen_learning(settings.learning, name, preset, seed, None): None for name in names}
    learnings = study.each_with(list(compared), assignments(sets))
    ontology = load_ontology(place.ontology)
    articles, relations = read_labelled(corpus, ontology, relation)
    if len(articles) < (folds or 5):
        raise InputError(f"{counted(len(articles), 'article')} cannot be split {folds or 5} ways: label more")
    make_folder(out)
    trials = [
        study.Trial(learning.model_copy(update={"seed": number}), fold, split)
        for number in range(learnings[0].seed, learnings[0].seed + seeds)
        for fold, split in enumerate(stratified(articles, folds or 5, Random(number))[: folds or 1])
        for learning in learnings
    ]
    view: ScoreView = "article" if across_sentences else "sentence"
    results: list[study.Result] = []
    try:
        with workers(min(jobs or cores(), len(trials)), cluster) as pool:
            work = partial(
                study.run_trial, annotate(articles, ontology, settings.model, pool), relations, ontology, view
            )
            with progress("Trials") as show:
                show(0, len(trials))
                for number, (_, some) in enumerate(pool.stream(work, trials), 1):
                    results += some
                    show(number, len(trials))
    finally:  # hours of finished trials outlast Ctrl-C or a dead worker
        if results:
            rows = study.summarise(results)
            print_table(study.HEADER, map(study.cells, rows))
            (out / "results.md").write_text(study.markdown(rows), encoding="utf-8")
            (out / "results.json").write_text(json.dumps(study.as_json(learnings, view, results)), encoding="utf-8")
            plot_convergence(results, out / "convergence.png")
            plot_f1_against_time(rows, out / "f1-time.png")
            say(f"Wrote the results of {len(results) // len(relations)} of {counted(len(trials), 'trial')} to {out}.")

"""`factwire evaluate`."""

import json
from typing import Annotated

import typer

from daemon.cli.corpus import CorpusArgument, read_labelled
from daemon.cli.options import HomeOption, JobsOption, RelationOption, RulesOption
from daemon.cli.output import print_table, progress, say


def evaluate(
    corpus: CorpusArgument,
    rules: RulesOption = None,
    relation: RelationOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    home: HomeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Score rules on labelled articles: precision, recall and F1 for each relation."""
    from functools import partial

    from daemon.home import Home
    from daemon.jobs import evaluation, reading
    from daemon.jobs.workers import WORTH_A_POOL, batched, workers
    from daemon.settings import load_settings
    from learners.scoring import VIEWS, Counts

    recipe = reading.load_recipe(place := Home.at(home), load_settings(place).model, rules)
    articles, relations = read_labelled(corpus, recipe.ontology, relation)
    totals, seen = {view: dict.fromkeys(relations, Counts()) for view in VIEWS}, 0
    with workers(jobs if len(articles) >= WORTH_A_POOL else 1) as pool, progress("Reading") as show:
        for batch, counts in pool.stream(partial(evaluation.count, recipe), batched(articles, reading.BATCH)):
            for view, own in totals.items():
                totals[view] = {name: total + counts[view].get(name, Counts()) for name, total in own.items()}
            show(seen := seen + len(batch), len(articles))
    if missing := [name for name in relations if name not in recipe.ruleset.groups]:
        say(f"There are no rules for {', '.join(missing)}, which count as missed. --relation scores only some.")
    report = {view: evaluation.figures(counts) for view, counts in totals.items()}
    if as_json:
        typer.echo(json.dumps(report))
        return

    def cells(row: evaluation.Figures | None) -> list[object]:
        return [*(f"{row[name]:.3f}" for name in evaluation.MEASURES), row["gold"]] if row else ["-", "-", "-", 0]

    print_table(
        ["relation", *(title for view in VIEWS for title in (f"{view}: P", "R", "F1", "facts"))],
        ([name, *(cell for view in VIEWS for cell in cells(report[view].get(name)))] for name in report["article"]),
    )

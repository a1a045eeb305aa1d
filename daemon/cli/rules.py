"""`rules` and `retrain`."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import (
    AlgorithmOption,
    HomeOption,
    JobsOption,
    RelationOption,
    RulesOption,
    SeedOption,
    SetOption,
)
from daemon.cli.output import inert, print_table, progress, say
from daemon.cli.parameters import chosen_learning
from daemon.spelling import spelt
from ontology.errors import InputError

if TYPE_CHECKING:
    from daemon.home import Home
    from daemon.jobs.handover import Call
    from daemon.jobs.rules import Version

app = typer.Typer(help="List, compare, change and roll back the versions of the rules.", rich_markup_mode=None)
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OneRelationOption = Annotated[str | None, typer.Option("--relation", metavar="R", help="Only this relation.")]


def _place(context: typer.Context, home: Path | None) -> "Home":
    """--home may stand before or after the subcommand."""
    from daemon.home import Home

    source = context.get_parameter_source("home")
    return Home.at(home if source and source.name == "COMMANDLINE" else context.obj or home)


def _change(before: float | None, after: float | None) -> str:
    return "-" if before is None else f"{before:.3f} > {after:.3f}"


def _print_scores(version: "Version") -> None:
    rows = (
        (
            *(name, score.facts, _change(score.before, score.after)),
            f"{score.mistakes_before} > {score.mistakes_after}",
            _change(score.regression_before, score.regression_after),
            "" if name == "all" else f"{'taken' if score.kept else 'left'}: {score.reason}",
        )
        for name, score in version.scores.items()
    )
    if version.scores:
        print_table(("relation", "facts", "held-out F1", "mistakes", "regression F1", "decision"), rows)


def _follow(call: "Call") -> None:
    """Bring the stored facts into line with the rules in force."""
    from daemon.jobs.retraining import reread

    with progress("Reading the articles again") as show:
        for step in call(reread):
            show(step.done, step.total)


@app.callback(invoke_without_command=True)
def rules(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    context.obj = home
    if context.invoked_subcommand is None:
        list_versions(context, as_json, home)


@app.command("list")
def list_versions(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the versions, with their scores and the reason for each decision. This is the default."""
    from daemon.jobs.rules import versions

    listed = versions(place := _place(context, home))
    if as_json:
        typer.echo(json.dumps([asdict(version) for version in listed]))
        return

    def cells(version: "Version") -> tuple[object, ...]:
        total, made = version.scores.get("all"), version.created
        return (
            version.number,
            "active" if version.active else "" if version.promoted else "refused",
            datetime.fromtimestamp(made, UTC).astimezone().strftime("%Y-%m-%d %H:%M") if made else "-",
            version.origin if version.parent is None else f"{version.origin} from {version.parent}",
            _change(total.before, total.after) if total else "-",
            _change(total.regression_before, total.regression_after) if total else "-",
            version.reason,
        )

    print_table(("version", "state", "made", "origin", "held-out F1", "regression F1", "reason"), map(cells, listed))
    for file in sorted(place.rules.glob("*.hiel")):
        say(f"{file} is in no version, so it is not used: `factwire rules add` puts it in one.")


@app.command()
def show(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(metavar="[VERSION]", help="By default, the active one.")] = None,
    relation: Annotated[str | None, typer.Option(metavar="R", help="Print this relation's rules instead.")] = None,
    home: HomeOption = None,
) -> None:
    """Print a version's groups and scores, or the rules of one relation."""
    from daemon.jobs import rules
    from hiel.ruleset import group_file

    base = rules.load_version(place := _place(context, home), number)
    if relation:
        typer.echo(group_file(base.rules.groups[spelt(relation, base.rules.groups)]), nl=False)
        return
    version, written = rules.version(place, base.number), base.lineage.written(base.rules)
    typer.echo(inert(f"Version {base.number}, in {rules.folder_of(place, base.number)}: {version.reason}") + "\n")
    groups = base.rules.groups.items()
    print_table(
        ("relation", "rules", "yours"), ((name, len(g.rules), len(written & set(g.rules))) for name, g in groups)
    )
    if version.scores:
        typer.echo()
        _print_scores(version)


@app.command()
def diff(
    context: typer.Context,
    numbers: Annotated[
        list[int] | None,
        typer.Argument(metavar="[[OLD] NEW]", help="By default, the active version and the one that it came from."),
    ] = None,
    relation: OneRelationOption = None,
    home: HomeOption = None,
) -> None:
    """Print how two versions differ."""
    from daemon.jobs import rules

    if len(numbers := numbers or []) > 2:
        raise InputError("name two versions at most, as in `factwire rules diff 1 3`")
    new = rules.version(place := _place(context, home), numbers[-1] if numbers else None)
    old = numbers[0] if len(numbers) == 2 else new.parent or 0
    if changes := rules.diff(place, old, new.number, relation):
        typer.echo(changes, nl=False)
    else:
        say(f"Versions {old} and {new.number} do not differ.")


@app.command()
def rollback(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Argument(metavar="[VERSION]", help="By default, the one that the active version came from.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Put another version in force: an earlier one, a later one or one that was refused."""
    from daemon.jobs.handover import connect
    from daemon.jobs.rules import activate

    active = activate(place := _place(context, home), number)
    with connect(place) as call:
        _follow(call)
    say(f"Version {active.number} is in force.")


@app.command()
def add(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="RULES", help="A .hiel file, or a folder of them.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What `factwire rules` says of the version.")] = "",
    learned: Annotated[
        bool, typer.Option("--learned", help="They come from `factwire learn`, so retraining may change them.")
    ] = False,
    home: HomeOption = None,
) -> None:
    """Put your rules in force, as a new version. A GROUP replaces its relation's rules; other rules join them."""
    from daemon.jobs.handover import connect
    from daemon.jobs.rules import save_files

    with connect(_place(context, home)) as call:
        saved = call(save_files, path.resolve(), reason or f"added from {path.resolve().name}", learned)
        _follow(call)
    say(f"Version {saved.number} is in force, with new rules for {', '.join(saved.relations)}.")


@app.command()
def explain(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="SENTENCE", help="A sentence, or a few.")],
    relation: OneRelationOption = None,
    rule: Annotated[str | None, typer.Option(metavar="HIEL", help="Say why this rule does or does not match.")] = None,
    misses: Annotated[bool, typer.Option("--misses", help="Also say why each other rule does not match.")] = False,
    rules: RulesOption = None,
    home: HomeOption = None,
) -> None:
    """Say which rules match a sentence, and why the others do not."""
    from daemon.jobs.reading import extractor_for, load_recipe
    from daemon.settings import load_settings
    from hiel import explain as explaining

    recipe = load_recipe(place := _place(context, home), load_settings(place).model, rules)
    relation = relation and spelt(relation, recipe.ruleset.groups, "there are no rules for {}")
    report = explaining.render(explaining.explain(extractor_for(recipe), text, relation, rule), misses=misses)
    typer.echo("\n".join(map(inert, report.splitlines())))


def retrain(
    algorithm: AlgorithmOption = None,
    relation: RelationOption = None,
    seed: SeedOption = None,
    sets: SetOption = None,
    force: Annotated[bool, typer.Option("--force", help="Try again the labels that the last run refused.")] = False,
    home: HomeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Adapt the rules to the labels in training/ now. The result goes live only if it is better."""
    from daemon.home import Home
    from daemon.jobs import retraining, rules
    from daemon.jobs.handover import connect
    from daemon.settings import load_settings

    chosen = chosen_learning(load_settings(place := Home.at(home)).learning, algorithm, "default", seed, sets)
    parameters = chosen.model_dump(exclude_none=True) if sets else {}
    relations = [part for name in relation or () for part in name.split(",")]
    plan = retraining.Plan(algorithm, parameters, relations, seed, force, jobs or 1)
    with connect(place) as call:
        with progress("Retraining") as show:
            for step in call(retraining.retrain, plan):
                if isinstance(step, retraining.Progress):
                    show(len(step.done), len(step.relations) or None)
        assert isinstance(step, retraining.Outcome)
        for problem in step.problems:
            say(f"factwire: {problem}")
        if step.outcome in ("failed", "stopped"):
            raise InputError(step.reason)
        if step.outcome == "live":
            _follow(call)
    if step.version:
        _print_scores(rules.version(place, step.version))
    # The table has each relation's reason already.
    refused = f"the rules stay as they were; the attempt is kept as version {step.version}"
    sentence = refused if step.version and step.outcome == "refused" else step.sentence
    typer.echo(inert(f"{sentence[0].upper()}{sentence[1:]}."))
    if step.problems:
        raise typer.Exit(1)

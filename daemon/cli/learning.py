"""`learn`, `evaluate`, `experiment` and `merge`."""

import difflib
import json
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import ClusterOption, HomeOption, JobsOption, RulesOption
from daemon.cli.output import counted, print_table, progress, say
from ontology.errors import InputError

if TYPE_CHECKING:
    from daemon.jobs.workers import Workers
    from learners.corpus import Labelled
    from learners.packing import Packed
    from learners.scoring import ScoreView
    from learners.settings import Learning
    from ontology.model import Ontology

ALGORITHMS = "ga|pso|2po|aco|random"
CorpusArgument = Annotated[
    list[Path], typer.Argument(metavar="CORPUS...", help="Labelled articles: JSON Lines files, or folders of them.")
]
AlgorithmOption = Annotated[
    str | None, typer.Option("--algorithm", metavar=ALGORITHMS, help="The search that finds each rule.")
]
PresetOption = Annotated[
    str | None, typer.Option("--preset", metavar="default|paper", help="paper repeats the published study.")
]
SeedOption = Annotated[int | None, typer.Option("--seed", metavar="N", help="The same seed gives the same rules.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter, which `factwire parameters` lists. Repeatable."),
]
RelationOption = Annotated[
    list[str] | None,
    typer.Option(
        "--relation", metavar="R", help="Only this relation. Repeatable.", show_default="all that are labelled"
    ),
]


def chosen_learning(
    base: "Learning", algorithm: str | None, preset: str | None, seed: int | None, sets: Sequence[str] | None
) -> "Learning":
    return base.changed(_assignments(sets) | {"algorithm": algorithm, "preset": preset, "seed": seed})


def _assignments(sets: Sequence[str] | None) -> dict[str, object]:
    values: dict[str, object] = {}
    for text in sets or ():
        name, _, value = text.partition("=")
        if not value.strip():
            raise InputError(f"--set takes NAME=VALUE, such as population=50, and got {text!r}")
        if (name := name.strip().lower().replace("-", "_")) in ("algorithm", "preset", "seed"):
            raise InputError(f"{name} has an option of its own: --{name}")
        values[name] = value
    return values


def _read(
    paths: Sequence[Path], ontology: "Ontology", wanted: Sequence[str] | None
) -> tuple[list["Labelled"], list[str]]:
    """The articles, and those of their relations that are wanted."""
    from learners.corpus import read_corpora, relations_in

    articles = read_corpora(paths, ontology.relations)
    labelled = {name.lower(): name for name in relations_in(articles)}
    if not labelled:
        raise InputError(
            f'no labelled facts in {", ".join(map(str, paths))}: name .jsonl files whose lines have "facts"'
        )
    chosen = set()
    for given in (part.strip() for name in wanted or labelled for part in name.split(",")):
        if (name := given.lower().removeprefix("kb:")) not in labelled:
            close = difflib.get_close_matches(name, labelled, n=1, cutoff=0.8)
            hint = f"did you mean {labelled[close[0]]}?" if close else f"it has {', '.join(labelled.values())}"
            raise InputError(f"the corpus has no {given} facts: {hint}")
        chosen.add(labelled[name])
    return articles, sorted(chosen)


def _make_folder(folder: Path) -> None:
    """Find out before the work, not after it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder} ({error.strerror}): --out takes a folder") from error


def _annotated(articles: Sequence["Labelled"], ontology: "Ontology", model: str, pool: "Workers") -> "Packed":
    from learners.learn import pack_corpus

    with progress("Annotating") as show:
        return pack_corpus(articles, ontology, model, pool.stream, lambda done: show(done, len(articles)))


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
    articles, relations = _read(corpus, ontology, relation)
    # Written rules may be for a relation that only the corpus names.
    labelled = ontology.with_relations(Relation(name, name, "Name", "Name") for name in relations)
    seeds = load_rules(start_from, labelled) if start_from else None
    _make_folder(out)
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
        annotated = _annotated(articles, ontology, settings.model, pool)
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


def parameters(
    algorithm: AlgorithmOption = None, preset: PresetOption = None, sets: SetOption = None, home: HomeOption = None
) -> None:
    """List the parameters of a learning algorithm, with their values."""
    from daemon.home import Home
    from daemon.settings import load_settings

    learning = chosen_learning(load_settings(Home.at(home)).learning, algorithm, preset, None, sets)
    say(f"{learning.algorithm} in the {learning.preset} preset")
    rows = ((one.name, "none" if one.value is None else one.value, one.description) for one in learning.parameters())
    print_table(("parameter", "value", "meaning"), rows)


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
    articles, relations = _read(corpus, recipe.ontology, relation)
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
    learnings = study.each_with(list(compared), _assignments(sets))
    ontology = load_ontology(place.ontology)
    articles, relations = _read(corpus, ontology, relation)
    if len(articles) < (folds or 5):
        raise InputError(f"{counted(len(articles), 'article')} cannot be split {folds or 5} ways: label more")
    _make_folder(out)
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
                study.run_trial, _annotated(articles, ontology, settings.model, pool), relations, ontology, view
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

"""The four searches in both presets: quality, random search as a baseline, time, and growth with the corpus."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import fmean
from typing import get_args

import psutil

from benchmarks.harness import FACTWIRE, options, print_table
from daemon.jobs.workers import Workers, use_one_thread, workers
from learners.corpus import as_json, read_corpora, relations_in
from learners.examples import Annotated
from learners.experiment import MACRO, MICRO, Result, Row, Trial, run_trial, summarise
from learners.learn import learn, pack_corpus
from learners.search.base import BudgetSpentError, Fitness, Search, Space, run
from learners.search.random_search import RandomSearch
from learners.settings import Algorithm, Learning, Preset
from learners.splits import Split, stratified
from ontology.language import DEFAULT_MODEL
from ontology.model import Ontology, load_ontology

ALGORITHMS = [name for name in get_args(Algorithm) if name != "random"]
PARTS = ("default", "choice", "random", "paper", "command", "scaling")
PUBLISHED = {"ga": 0.434, "pso": 0.179, "2po": 0.068, "aco": 0.258}
"""Macro F1 on the 2026 paper's own test set."""


@dataclass(frozen=True)
class Study:
    corpus: Sequence[Annotated]
    split: Split
    relations: Sequence[str]
    ontology: Ontology


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    print_table(header, ([f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row] for row in rows))
    sys.stdout.flush()


def run_trials(study: Study, pool: Workers, trials: Iterable[Trial]) -> dict[tuple[str, str], Row]:
    work = partial(run_trial, study.corpus, study.relations, study.ontology, "sentence")
    results: list[Result] = [result for some in pool.map(work, trials) for result in some]
    return {(row.algorithm, row.relation): row for row in summarise(results)}


def show_scores(title: str, rows: dict[tuple[str, str], Row], published: bool = False) -> None:
    algorithms, relations = (list(dict.fromkeys(names)) for names in zip(*rows, strict=True))
    lines: dict[str, Callable[[str], object]] = {
        **{f"{name} F1": partial(lambda name, a: rows[a, name].test[2], name) for name in relations},
        "micro F1, deviation": lambda a: rows[a, MICRO].deviation,
        "macro precision": lambda a: rows[a, MACRO].test[0],
        "macro recall": lambda a: rows[a, MACRO].test[1],
        "macro F1 in training": lambda a: rows[a, MACRO].training[2],
        "processor seconds, all relations": lambda a: round(rows[a, MICRO].seconds),
        "TAF1": lambda a: rows[a, MACRO].taf1,
        **({"published macro F1": PUBLISHED.get} if published else {}),
    }
    table(title, ["", *algorithms], ([name, *map(cell, algorithms)] for name, cell in lines.items()))


def duel(study: Study, learning: Learning) -> list[tuple[float, float, int]]:
    """Each search of a run is repeated by random search, with the same initial rules and as many evaluations."""
    method, outcomes = learning.method(), []
    search: Search = method.search

    def both(space: Space, fitness: Fitness, rng: Random) -> None:
        twin = Random()
        twin.setstate(rng.getstate())
        with suppress(BudgetSpentError):
            search(space, fitness, rng)
        count, size = len(fitness.known), vars(search).get("population") or vars(search)["ants"]
        # 2PO draws one initial rule for each climb.
        size *= vars(search)["iterations"] if learning.algorithm == "2po" else 1
        run(RandomSearch(size, 50 * count), space, baseline := Fitness(fitness.measure, count), twin)
        outcomes.append((fitness.best_value, baseline.best_value, count))

    training = [study.corpus[at] for at in study.split[0]]
    learn(training, study.relations, study.ontology, replace(method, search=both), learning.seed)
    return outcomes


def against_random(study: Study, pool: Workers, learnings: Sequence[Learning]) -> None:
    def row(learning: Learning, outcomes: Sequence[tuple[float, float, int]]) -> list[object]:
        own, baseline, counts = zip(*outcomes, strict=True)
        wins, losses = (f"{fmean(sign * (a - b) > 1e-9 for a, b, _ in outcomes):.0%}" for sign in (1, -1))
        names = learning.preset, learning.algorithm
        return [*names, len(outcomes), round(fmean(counts)), fmean(own), fmean(baseline), wins, losses]

    table(
        "Against random search, at an equal number of evaluations",
        ["preset", "algorithm", "searches", "evaluations", "mean fitness", "random's", "better", "worse"],
        map(row, learnings, pool.map(partial(duel, study), learnings)),
    )


def measure(corpus: Path, *flags: object) -> list[int]:
    """Seconds on the clock, processor seconds and peak MB of `factwire learn` with all its workers."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*FACTWIRE, "learn", corpus, "--out", f"{folder}/rules", "--home", folder, *flags]
        began, peak, used = time.monotonic(), 0, dict[int, float]()
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                used |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            time.sleep(0.25)
        if process.returncode:
            raise RuntimeError(f"{command} ended with status {process.returncode}")
    return [round(time.monotonic() - began), round(sum(used.values())), peak >> 20]


def scaling(news: Path, size: int, factors: Sequence[int], flags: Sequence[object]) -> None:
    """Past the labelled articles that we have, they come round again, each with one more line to make it new."""
    articles = read_corpora([news / "train.jsonl", news / "extra.jsonl"])

    def row(factor: int) -> list[object]:
        with tempfile.TemporaryDirectory() as folder:
            some = enumerate(islice(cycle(articles), size * factor))
            lines = (json.dumps(as_json(replace(one, text=f"{one.text}\n\nStory {at}."))) for at, one in some)
            (corpus := Path(folder, "corpus.jsonl")).write_text("\n".join(lines))
            return [size * factor, *measure(corpus, *flags)]

    table("Growth with the corpus", ["articles", "seconds", "processor seconds", "peak MB"], map(row, factors))


def main(argv: Sequence[str] | None = None) -> None:
    parser = options(__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="repeatable; all by default")
    parser.add_argument("--algorithm", choices=ALGORITHMS, action="append")
    parser.add_argument("--relation", action="append")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args(argv)
    use_one_thread()
    news, ontology = args.data / "news", load_ontology()
    parts, algorithms, seeds = args.part or PARTS, args.algorithm or ALGORITHMS, range(1 if args.quick else args.seeds)
    train, test = (read_corpora([news / f"{name}.jsonl"])[: 60 if args.quick else None] for name in ("train", "test"))
    relations = args.relation or relations_in(train)[: 2 if args.quick else None]
    short = {"evaluations": 100, "max_rules": 5} if args.quick else {}

    def learnings(preset: Preset, seeds: Iterable[int] = seeds, **more: int) -> list[Learning]:
        chosen = ({"algorithm": name, "preset": preset, "seed": seed} for seed in seeds for name in algorithms)
        return [Learning.model_validate(one | short | more) for one in chosen]

    if {"default", "choice", "random", "paper"}.intersection(parts):
        with workers(args.jobs) as pool:
            split = list(range(len(train))), list(range(len(train), len(train) + len(test)))
            study = Study(pack_corpus(train + test, ontology, DEFAULT_MODEL, pool.stream), split, relations, ontology)
            for preset in (preset for preset in get_args(Preset) if preset in parts):
                rows = run_trials(study, pool, (Trial(learning, 0, split) for learning in learnings(preset)))
                show_scores(f"The {preset} preset, on the test articles", rows, published=preset == "paper")
            if "choice" in parts:
                folds = list(enumerate(stratified(train, 3, Random(0))))
                rows = run_trials(
                    study, pool, (Trial(one, *fold) for one in learnings("default", [0]) for fold in folds)
                )
                show_scores("The default preset, by three-fold cross-validation on the training articles", rows)
            if "random" in parts:
                # One search a relation in the paper preset: each is thousands of evaluations.
                first = learnings("paper", [0], max_rules=1, rejections=1)
                against_random(study, pool, learnings("default", [0], rounds=20, folds=2) + first)
    flags = ["--jobs", args.jobs, *(f"--relation={name}" for name in relations)]
    flags += [f"--set={name}={value}" for name, value in short.items()]
    if "command" in parts:
        choices = [(preset, name) for preset in get_args(Preset) for name in algorithms]
        table(
            f"`factwire learn` on the training articles, with {args.jobs} workers",
            ["preset", "algorithm", "seconds", "processor seconds", "peak MB"],
            ([p, a, *measure(news / "train.jsonl", f"--preset={p}", f"--algorithm={a}", *flags)] for p, a in choices),
        )
    if "scaling" in parts:
        scaling(news, len(train), (1, 2) if args.quick else (1, 3, 10), flags)


if __name__ == "__main__":
    main()

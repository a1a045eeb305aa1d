"""Rules learned on the news of 2006-2013, retrained on more and more of 2017-2020, and scored on both periods."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from daemon.jobs.workers import use_one_thread
from hiel.groups import Group
from hiel.ruleset import load_rules
from learners.boosting import Boosting
from learners.corpus import read_corpora, relations_in
from learners.examples import Annotated
from learners.judging import REGRESSION, Pupil, decide, joined, tally, total, try_teaching
from learners.learn import annotate_corpus, learn
from learners.scoring import Counts
from ontology.model import Ontology, load_ontology

LATER = "2014"


def by_article(groups: Sequence[Group], corpus: Sequence[Annotated], ontology: Ontology) -> np.ndarray:
    """Right facts and mistakes in each article."""
    counts = [[(c.right, c.wrong + c.missed) for c, _ in tally(group, corpus, ontology)] for group in groups]
    return np.sum(counts, axis=0)


def accepted(groups: Sequence[Group], corpus: Sequence[Annotated], ontology: Ontology) -> str:
    counts = sum((total(tally(group, corpus, ontology), 1) for group in groups), Counts())
    return f"{counts.precision:.2f} of {counts.right + counts.wrong}"


def f1(counts: np.ndarray) -> np.ndarray:
    right, mistakes = np.moveaxis(counts.sum(axis=-2), -1, 0)
    return 2 * right / np.maximum(1, 2 * right + mistakes)


def change(before: np.ndarray, after: np.ndarray) -> str:
    """With the standard error of the difference, by a paired bootstrap over articles."""
    draws = np.random.default_rng(0).integers(len(before), size=(1000, len(before)))
    error = (f1(after[draws]) - f1(before[draws])).std()
    return f"{f1(after):.3f} ({f1(after) - f1(before):+.3f} ± {error:.3f})"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--quick", action="store_true", help="one relation, few articles, and no test split")
    parser.add_argument("--rules", type=Path, help="the rules of the earlier period, if they are learned already")
    options = parser.parse_args(argv)
    use_one_thread()
    ontology, news = load_ontology(), options.data / "news"
    train, extra = (read_corpora([news / f"{name}.jsonl"]) for name in ("train", "extra"))
    earlier = [article for article in train if article.published < LATER]
    later = [article for article in train + extra if article.published >= LATER]
    Random(0).shuffle(later)
    relations, sizes = relations_in(train), (25, 100, 250)
    if options.quick:
        relations, sizes, earlier, test = relations[:1], (25,), earlier[:40], earlier[-20:] + later[-20:]
    else:
        test = read_corpora([news / "test.jsonl"])

    if options.rules:
        start = load_rules(options.rules, ontology).groups
    else:
        start = learn(list(annotate_corpus(earlier, ontology)), relations, ontology, Boosting()).groups
    labelled, regression, scored = (
        list(annotate_corpus(some, ontology)) for some in (later[: sizes[-1]], read_corpora([REGRESSION]), test)
    )
    periods = [[one for one in scored if (one.article.published >= LATER) == late] for late in (False, True)]
    before = [by_article(list(start.values()), period, ontology) for period in periods]
    print("| taught | held-out F1 | groups live | F1, 2006-2013 | F1, 2017-2020 | accepted: precision | CPU s |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    precision = accepted(list(start.values()), scored, ontology)
    print(f"| 0 | | | {f1(before[0]):.3f} | {f1(before[1]):.3f} | {precision} | |")
    for size in sizes:
        began = time.process_time()
        pupils = (Pupil(name, group) for name, group in start.items())
        trials = [try_teaching(pupil, labelled[:size], regression, ontology, Boosting()) for pupil in pupils]
        live, seconds, both = decide(trials).groups, time.process_time() - began, joined(trials)
        groups = list((start | {group.relation: group for group in live}).values())
        scores = (
            change(old, by_article(groups, period, ontology)) for old, period in zip(before, periods, strict=True)
        )
        held_out = f"{both.before.f1:.3f} to {both.after.f1:.3f}"
        precision = accepted(groups, scored, ontology)
        print(f"| {size} | {held_out} | {len(live)} | {' | '.join(scores)} | {precision} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()

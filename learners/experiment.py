"""Comparing algorithms: learn on one part of a corpus, and score on both."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, pstdev
from typing import Any

from hiel.extractor import apply_rules
from hiel.ruleset import RuleSet
from learners.examples import Annotated
from learners.learn import Learned, Skipped, learn
from learners.progress import Curve
from learners.scoring import Counts, ScoreView, score
from learners.settings import Learning
from learners.splits import Split
from ontology.model import Ontology

FORMAT = 1
MACRO, MICRO = "macro", "micro"


@dataclass(frozen=True)
class Trial:
    learning: Learning
    fold: int
    split: Split


@dataclass(frozen=True)
class Result:
    """One relation in one trial."""

    algorithm: str
    seed: int
    fold: int
    relation: str
    training: Counts
    test: Counts
    seconds: float = 0
    rules: int = 0
    searches: int = 0
    evaluations: int = 0
    curve: Curve = ()


@dataclass(frozen=True)
class Row:
    """Means over the trials. `training` and `test` are precision, recall and F1."""

    algorithm: str
    relation: str
    training: tuple[float, ...]
    test: tuple[float, ...]
    deviation: float
    """The standard deviation of the test F1."""
    seconds: float

    @property
    def taf1(self) -> float:
        return time_adjusted(self.test[2], self.seconds)


def each_with(learnings: Sequence[Learning], values: Mapping[str, object]) -> list[Learning]:
    """Give each algorithm those of the parameters that it has. One that none has is an error."""
    own = [{parameter.name for parameter in learning.parameters()} for learning in learnings]
    others = set().union(*own)
    return [
        learning.changed({name: value for name, value in values.items() if name in names or name not in others})
        for learning, names in zip(learnings, own, strict=True)
    ]


def time_adjusted(f1: float, seconds: float) -> float:
    return f1 / math.sqrt(seconds / 60) if seconds else 0.0


def score_rules(rules: RuleSet, ontology: Ontology, corpus: Sequence[Annotated], view: ScoreView) -> dict[str, Counts]:
    found = apply_rules(rules, ontology, [one.document for one in corpus], lambda _: None)
    symmetric = {name for name, relation in ontology.relations.items() if relation.symmetric}
    return score([one.article for one in corpus], found.values(), view, symmetric)


def run_trial(
    corpus: Sequence[Annotated], relations: Sequence[str], ontology: Ontology, view: ScoreView, trial: Trial
) -> list[Result]:
    """A relation that cannot be learned misses all its facts."""
    parts, learning = [[corpus[at] for at in numbers] for numbers in trial.split], trial.learning
    outcomes: list[Learned | Skipped] = []
    rules = learn(parts[0], relations, ontology, learning.method(), learning.seed, done=outcomes.append)
    efforts: dict[str, tuple[Any, ...]] = {
        one.group.relation: (one.seconds, len(one.group.rules), one.searches, one.evaluations, one.curve)
        for one in outcomes
        if isinstance(one, Learned)
    }
    training, test = (score_rules(rules, ontology, part, view) for part in parts)
    return [
        Result(
            learning.algorithm,
            learning.seed,
            trial.fold,
            name,
            training.get(name, Counts()),
            test.get(name, Counts()),
            *efforts.get(name, ()),
        )
        for name in relations
    ]


def summarise(results: Sequence[Result]) -> list[Row]:
    """For each algorithm its relations, their mean (macro), and their facts taken together (micro).

    A trial whose test part has no fact of a relation does not count towards that relation's row.
    """
    rows = []
    for algorithm in dict.fromkeys(result.algorithm for result in results):
        own = [result for result in results if result.algorithm == algorithm]
        trials = [[r for r in own if (r.seed, r.fold) == key] for key in dict.fromkeys((r.seed, r.fold) for r in own)]
        tested = [result for result in own if result.test.gold]
        each = [
            _mean(name, [_pooled([result]) for result in tested if result.relation == name])
            for name in sorted({result.relation for result in tested})
        ]
        macros = [[_pooled([result]) for result in trial if result.test.gold] for trial in trials]
        rows += [*each, _mean(MACRO, [_mean(MACRO, some) for some in macros if some])] if each else []
        rows.append(_mean(MICRO, [_pooled(trial) for trial in trials]))
    return rows


def _pooled(results: Sequence[Result]) -> Row:
    totals = sum((r.training for r in results), Counts()), sum((r.test for r in results), Counts())
    training, test = ((counts.precision, counts.recall, counts.f1) for counts in totals)
    return Row(results[0].algorithm, "", training, test, 0, sum(result.seconds for result in results))


def _mean(relation: str, rows: Sequence[Row]) -> Row:
    def means(figures: Iterable[Sequence[float]]) -> tuple[float, ...]:
        return tuple(map(fmean, zip(*figures, strict=True)))

    return Row(
        rows[0].algorithm,
        relation,
        means(row.training for row in rows),
        means(row.test for row in rows),
        pstdev(row.test[2] for row in rows),
        fmean(row.seconds for row in rows),
    )


HEADER = (
    "algorithm",
    "relation",
    "train P",
    "train R",
    "train F1",
    "test P",
    "test R",
    "test F1",
    "±",
    "seconds",
    "TAF1",
)


def cells(row: Row) -> list[str]:
    figures = (f"{figure:.3f}" for figure in (*row.training, *row.test, row.deviation))
    return [row.algorithm, row.relation, *figures, f"{row.seconds:.1f}", f"{row.taf1:.3f}"]


def markdown(rows: Iterable[Row]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in (HEADER, ["---"] * len(HEADER), *map(cells, rows)))


def as_json(learnings: Sequence[Learning], view: ScoreView, results: Sequence[Result]) -> dict[str, Any]:
    def named(figures: Sequence[float]) -> dict[str, float]:
        return dict(zip(("precision", "recall", "f1"), figures, strict=True))

    return {
        "format": FORMAT,
        "preset": learnings[0].preset,
        "view": view,
        "parameters": {one.algorithm: {p.name: p.value for p in one.parameters()} for one in learnings},
        "summary": [
            asdict(row) | {"training": named(row.training), "test": named(row.test), "taf1": row.taf1}
            for row in summarise(results)
        ],
        "results": [asdict(result) for result in results],
    }

"""Boosting: each round, a search finds the rule that best explains what the rules so far get wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

import numpy as np

from hiel import tree
from hiel.rows import Flags
from hiel.tree import Body, Clause
from hiel.weighing import Numbers, sigmoid
from learners.guided import GuidedSpace, Library
from learners.search.base import Fitness, Search, run
from learners.search.ga import GeneticAlgorithm

Watcher = Callable[[Fitness, Sequence[Body]], bool | None]
"""Told of each finished search and the rules so far. It returns True to stop the learning with what it has."""


@dataclass(frozen=True)
class Boosting:
    search: Search = field(default_factory=GeneticAlgorithm)
    evaluations: int | None = None
    """The most rules that one search may measure."""
    rounds: int = 100
    folds: int = 3
    max_rules: int = 150
    shrinkage: float = 0.3
    subsample: float = 0.5
    damping: float = 12.0
    clause_cost: float = 0.6
    node_cost: float = 0.1
    least_gain: float = 0.5
    ridge: float = 3.0
    library: int = 2500
    negatives: int = 8
    """False pairs in the working sample, for each true one."""


@lru_cache(maxsize=50_000)
def _nodes(clause: Clause) -> int:
    """Each alternative counts thrice: it is one more chance to fit noise."""
    return sum(1 + 2 * (len(node.children) - 1) * (node.op == "or") for node in tree.walk(clause.pattern))


def boost(
    library: Library,
    true: Flags | Numbers,
    counts: Numbers,
    settings: Boosting,
    rng: Random,
    start: Numbers | None = None,
    seeds: Sequence[Body] = (),
    watch: Watcher | None = None,
) -> list[Body]:
    """Rules for the pairs of the library's table, each of which stands for `counts` pairs (0 holds it out).

    `start` is the score that existing rules give each pair, and `seeds` are rules for the searches to start from.
    """
    table, draws = library.table, np.random.default_rng(rng.getrandbits(32))
    found = float(counts @ true)
    scores = (
        np.full(len(table), np.log((found + 0.5) / (counts.sum() - found + 0.5))) if start is None else start.copy()
    )
    # With a handful of labels, no rule could pay the full price.
    scale = min(1.0, 0.05 + found / 60)
    damping = settings.damping * scale
    rules: dict[Body, None] = {}
    idle = 0
    for _ in range(settings.rounds if library.clauses else 0):
        odds = sigmoid(scores)
        slopes = np.stack((counts * (true - odds), counts * odds * (1 - odds)), axis=1).astype(np.float32)
        # Pairs that are already well explained are mostly skipped, and those drawn stand in for them.
        chance = np.clip(np.abs(slopes[:, 0]) * 20, 0.05, 1) * (settings.subsample if scale == 1 else 1)
        drawn = slopes * ((draws.random(len(table)) < chance) * chance.max() / chance).astype(np.float32)[:, None]
        by_pair = np.ascontiguousarray(drawn.T)

        def gain(body: Body, by_pair: Numbers = by_pair) -> float:
            slope, curve = (by_pair @ table.match(body).astype(np.float32)).tolist()
            cost = settings.clause_cost * len(body) + settings.node_cost * sum(map(_nodes, body))
            return float(slope * slope / (curve + damping) - cost * scale)

        fitness = Fitness(gain, settings.evaluations)
        body = run(settings.search, GuidedSpace(library, drawn, damping, seeds), fitness, rng)
        idle = idle + 1 if fitness.best_value < settings.least_gain * scale else 0
        if not idle:
            rules[body] = None
            for matched, rate in ((table.match(body), settings.shrinkage), (np.ones(len(table), bool), 1)):
                scores[matched] += rate * _step(scores[matched], true[matched], counts[matched], damping)
        if (watch and watch(fitness, list(rules))) or idle == 3:
            break
    return list(rules)


def _step(scores: Numbers, true: Flags | Numbers, counts: Numbers, damping: float) -> float:
    """The best weight for a rule that matches these pairs."""
    step = 0.0
    for _ in range(4):
        odds = sigmoid(scores + step)
        slope, curve = counts @ (true - odds) - damping * step, counts @ (odds * (1 - odds)) + damping
        step += float(np.clip(slope / curve, -2, 2))
    return step

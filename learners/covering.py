"""The paper preset: each search looks for the facts that the group misses, and its rule stays if the group gains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from hiel import tree
from hiel.groups import Group
from hiel.matcher import Table
from hiel.rows import Flags
from hiel.tree import Body, Rule
from learners.boosting import Watcher
from learners.examples import Examples
from learners.search.base import BudgetSpentError, Fitness, Search, run
from learners.trees import WILDCARDS, Initialiser, TreeSpace, is_tree, length
from learners.weighted import describe
from ontology.document import CONCEPT, SHAPES
from ontology.model import Ontology
from ontology.syntax import TAGS

_GLANCE = 500
"""Evaluations between two reports on a search that is under way."""


@dataclass(frozen=True)
class Covering:
    search: Search
    evaluations: int | None = None
    max_rules: int = 5
    rejections: int = 3
    f_beta: float = 1.0
    bloat: float = 0.001
    initialiser: Initialiser = "ramped"
    max_depth: int = 3
    max_children: int = 7
    function_points: float = 0.9


def f_measure(right: int, found: int, facts: int, beta: float = 1.0) -> float:
    return (1 + beta**2) * right / (beta**2 * facts + found) if right else 0.0


class Uncovered:
    """The fitness of rules on the pairs that the group does not match yet."""

    def __init__(self, table: Table, true: Flags, covered: Flags, facts: int, settings: Covering) -> None:
        self._true, self._false = (table.take(np.flatnonzero(some & ~covered)) for some in (true, ~true))
        self._facts, self._settings = facts - int((true & covered).sum()), settings

    def __call__(self, body: Body) -> float:
        # Most random rules find no fact, and the few true pairs are enough to tell.
        if not (right := int(np.count_nonzero(self._true.match_clause(body[0])))):
            return 0.0
        found = right + int(np.count_nonzero(self._false.match_clause(body[0])))
        return f_measure(right, found, self._facts, self._settings.f_beta) - self._settings.bloat * length(body)


def tree_space(
    examples: Examples, table: Table, ontology: Ontology, settings: Covering, seeds: Sequence[Body]
) -> TreeSpace:
    """The terminals are the categories, classes and relations that occur in the candidates' sentences."""
    occurring = table.rows("SENTENCE").lines.columns
    concepts = {CONCEPT + name for name in (*ontology.ancestors, *ontology.relations)}
    kinds = (tuple(tree.test(s) for s in sorted(kind) if s in occurring) for kind in (TAGS, SHAPES, concepts))
    return TreeSpace(
        (*filter(None, kinds), WILDCARDS),
        tree.test(CONCEPT + examples.subjects[0]),
        tree.test(CONCEPT + examples.objects[0]),
        settings.max_depth,
        settings.max_children,
        settings.initialiser,
        settings.function_points,
        settings.bloat,
        tuple(filter(is_tree, seeds)),
    )


def learn_covering(
    examples: Examples,
    ontology: Ontology,
    settings: Covering,
    rng: Random,
    seeds: Sequence[Body] = (),
    watch: Watcher | None = None,
    glance: Watcher | None = None,
) -> Group:
    """`watch` is told of each finished search, and `glance` of one that is under way. Either can stop the learning."""
    together = np.array([not pair.apart for pair in examples.pairs], bool)
    table = Table([pair for pair in examples.pairs if not pair.apart], parsed=True)
    true, facts = examples.true[together], examples.facts - int(examples.true[~together].sum())
    space = tree_space(examples, table, ontology, settings, seeds)
    bodies: list[Body] = []
    covered, rejected = np.zeros(len(table), bool), 0

    def worth(matched: Flags) -> float:
        return f_measure(int((matched & true).sum()), int(matched.sum()), facts, settings.f_beta)

    def watched(measure: Callable[[Body], float]) -> Fitness:
        def interruptible(body: Body) -> float:
            if glance and len(fitness.known) % _GLANCE == _GLANCE - 1 and glance(fitness, bodies):
                raise BudgetSpentError
            return measure(body)

        fitness = Fitness(interruptible, settings.evaluations)
        return fitness

    while len(bodies) < settings.max_rules and rejected < settings.rejections and (true & ~covered).any():
        fitness = watched(Uncovered(table, true, covered, facts, settings))
        body = run(settings.search, space, fitness, rng)
        rejected += 1
        if worth(wider := covered | table.match(body)) > worth(covered):
            bodies.append(body)
            covered, rejected = wider, 0
        if watch and watch(fitness, bodies):
            break
    name, counts = examples.relation.name, np.ones(len(table))
    rules = tuple(Rule(name, body, None, describe(table.match(body), true, counts)) for body in bodies)
    return Group(name, rules, examples.subjects, examples.objects)

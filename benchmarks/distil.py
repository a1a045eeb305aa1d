"""Learn one rule group from a teacher: boosted trees over the same clauses, less noisy than the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import lightgbm
import numpy as np
from scipy.sparse import csr_matrix

from hiel.extractor import pairs_of
from hiel.groups import Group
from hiel.matcher import Table, needs_parse
from hiel.tree import Body, Clause, Rule
from hiel.weighing import Numbers
from learners.boosting import Boosting, boost
from learners.examples import Annotated, Examples, in_one_order
from learners.guided import Library
from learners.search.ga import GeneticAlgorithm
from learners.seeds import Seeds
from learners.weighted import (
    Sample,
    as_group,
    describing,
    draw_sample,
    fit_for_screening,
    matrix,
    ridges,
    rough_scorer,
    thin,
)
from learners.weights import fit, strongest
from ontology.model import Ontology

TREES = {
    "objective": "binary",
    "num_iterations": 500,
    "learning_rate": 0.06,
    "feature_fraction": 0.05,
    "min_data_in_leaf": 5,
    "lambda_l2": 6,
    "max_bin": 3,
    "min_data_in_bin": 1,
    "enable_bundle": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
CLAUSES = 4_000
STUDENT_CLAUSES = 1_500
STUDENT = Boosting(
    GeneticAlgorithm(population=30, generations=10),
    rounds=25,
    shrinkage=0.9,
    subsample=1,
    damping=2,
    least_gain=0.1,
    clause_cost=0.4,
    node_cost=0.06,
)
TURNS, SHALLOW_TURNS = 14, 3
REPEATED, CONTESTED = 1.0, -3.0


@dataclass(frozen=True)
class Lesson:
    """The labelled sample's pairs, then unlabelled ones, each with the teacher's probability."""

    sample: Sample
    table: Table
    targets: Numbers
    counts: Numbers
    clauses: list[Clause]
    """Those that the teacher found most useful."""


def teach(
    examples: Examples, unlabelled: Sequence[Annotated], ontology: Ontology, seeds: Sequence[Body], rng: Random
) -> Lesson:
    everything = Table(examples.pairs, parsed=False)
    rough = rough_scorer(examples, everything, ontology, rng)
    sample = draw_sample(examples, ontology, Boosting(negatives=5), rng, rough(everything))
    written = [clause._replace(negated=False) for body in seeds for clause in body]
    library = Library(
        sample.table, [*written, *Seeds(ontology, True).commonest(describing(sample, rng, 1_200), CLAUSES)]
    )
    leaves = int(np.clip(sample.true.sum() / 50, 12, 32))
    trees = lightgbm.train(
        TREES | {"num_leaves": leaves}, lightgbm.Dataset(csr_matrix(library.matches), sample.true, weight=sample.counts)
    )
    gains = trees.feature_importance("gain")
    pairs = pairs_of((one.document for one in unlabelled), examples.subjects, examples.objects, False)
    pairs = in_one_order(pairs, examples.relation)
    draws = np.random.default_rng(rng.getrandbits(32))
    rows, counts = thin(rough(Table(pairs, parsed=False)) ** 0.8, min(len(sample.table), 15_000), draws)
    table = Table([*sample.table.pairs, *(pairs[at] for at in rows)], parsed=True)
    columns = [
        np.flatnonzero(table.match_clause(c)) if gain else rows[:0]
        for c, gain in zip(library.clauses, gains, strict=True)
    ]
    starts = np.cumsum([0, *map(len, columns)])
    features = csr_matrix(
        (np.ones(starts[-1], np.float32), np.concatenate(columns), starts), (len(columns), len(table))
    )
    useful = [library.clauses[at] for at in np.argsort(-gains, kind="stable")[:STUDENT_CLAUSES] if gains[at]]
    return Lesson(
        sample, table, trees.predict(features.T.tocsr()), np.concatenate((sample.counts, counts)), written + useful
    )


def study(lesson: Lesson, seeds: Sequence[Body], rng: Random, most: int) -> list[Body]:
    """Boost in turns. After each, all the weights are fitted again and the weakest rules make room."""
    table, targets, counts = lesson.table, lesson.targets, lesson.counts
    # The first turns do without a parse, so that the group can screen out most pairs before one is made.
    early = Library(table, [clause for clause in lesson.clauses if not needs_parse((clause,))])
    full = Library(table, lesson.clauses)
    bodies: list[Body] = []
    scores = None
    for turn in range(TURNS):
        usable = [body for body in seeds if turn >= SHALLOW_TURNS or not needs_parse(body)]
        found = boost(early if turn < SHALLOW_TURNS else full, targets, counts, STUDENT, rng, scores, usable)
        bodies = list(dict.fromkeys((*bodies, *usable, *found)))
        matches = matrix(table, bodies)
        weights, curvature = fit(matches, targets, counts, ridges(len(bodies), 0.5))
        kept = strongest(weights, curvature, most + 1, 0.5)
        bodies, matches = [bodies[at - 1] for at in kept[1:]], matches[kept]
        scores = fit(matches, targets, counts, ridges(len(bodies), 0.5), start=weights[kept])[0] @ matches
    return bodies


def distil(
    examples: Examples, unlabelled: Sequence[Annotated], ontology: Ontology, written: Sequence[Rule], rng: Random
) -> Group:
    """A written rule of weight 0 seeds the search. Any other is kept as it is."""
    seeds, fixed = [rule.body for rule in written if not rule.weight], [rule for rule in written if rule.weight]
    lesson = teach(examples, unlabelled, ontology, seeds, rng)
    bodies = study(lesson, seeds, rng, STUDENT.max_rules - examples.relation.symmetric - len(fixed))
    weights = fit_for_screening(bodies, matrix(lesson.table, bodies), lesson.targets, lesson.counts, 0.3)
    bodies, weights = bodies + [rule.body for rule in fixed], np.append(weights, [rule.weight for rule in fixed])
    return replace(as_group(examples, lesson.sample, bodies, weights), repeated=REPEATED, contested=CONTESTED)

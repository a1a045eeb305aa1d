"""The default preset: learn one weighted rule group, with held-out scores from which to calibrate it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from hiel.contest import winners
from hiel.groups import Group
from hiel.matcher import Table, needs_parse
from hiel.rows import Flags, Indexes
from hiel.tree import Body, Rule
from hiel.views import Pair
from hiel.weighing import Numbers, sigmoid
from learners.boosting import Boosting, Watcher, boost
from learners.examples import Examples
from learners.guided import Library
from learners.search.ga import GeneticAlgorithm
from learners.seeds import REVERSED, Seeds
from learners.weights import fit, strongest
from ontology.model import Ontology

VETO = -20.0
_LEAST_SAMPLE = 4_000
_DESCRIBED = 700
_LEAST_WORTH = 0.5
_SCREEN_LOSS = 0.01
_STRICTEST_SCREEN = -3.0  # the examples flatter their own rules
_SCREEN_SHARE = 0.1
_ROUGH = Boosting(
    GeneticAlgorithm(population=12, generations=3), rounds=25, shrinkage=0.9, subsample=0.7, damping=4, library=500
)


@dataclass(frozen=True)
class Sample:
    """The true pairs, the false ones that are hard to tell from them, and a few easy ones that stand for the rest."""

    table: Table
    true: Flags
    counts: Numbers
    articles: Indexes


@dataclass(frozen=True)
class HeldOut:
    """Facts found by rules that had not seen their article."""

    confidence: Numbers
    true: Flags
    counts: Numbers
    facts: int


def matrix(table: Table, bodies: Sequence[Body]) -> Flags:
    """Rules by pairs, under a first row for the bias."""
    return np.array([table.match(body) for body in ((), *bodies)])


def describing(sample: Sample, rng: Random, most: int = _DESCRIBED) -> list[list[Pair]]:
    """Some true pairs and some hard false ones, from which to take clauses."""
    groups = []
    for rows in (sample.true, ~sample.true & (sample.counts <= np.median(sample.counts))):
        pairs = [sample.table.pairs[at] for at in np.flatnonzero(rows).tolist()]
        groups.append(rng.sample(pairs, min(len(pairs), most)))
    return groups


def build_library(sample: Sample, ontology: Ontology, size: int, rng: Random) -> Library:
    return Library(sample.table, Seeds(ontology, sample.table.parsed).commonest(describing(sample, rng), size))


def thin(need: Numbers, wanted: int, draws: np.random.Generator) -> tuple[Indexes, Numbers]:
    """About `wanted` rows, each drawn by its `need`, and how many rows each stands for. An infinite need is sure."""
    chance, free = need, np.isfinite(need)
    for _ in range(8):
        chance = np.where(free, np.minimum(1, chance * wanted / max(chance[free].sum(), 1e-9)), 1)
    chance = np.maximum(chance, 0.02) if free.sum() > wanted else np.ones(len(need))
    rows = np.flatnonzero(draws.random(len(need)) < chance)
    return rows, 1 / chance[rows]


def rough_scorer(examples: Examples, table: Table, ontology: Ontology, rng: Random) -> Callable[[Table], Numbers]:
    """A quick group without a parse, good enough to tell the hard pairs from the easy."""
    true, draws = examples.true, np.random.default_rng(rng.getrandbits(32))
    rows, counts = thin(np.where(true, np.inf, 1), max(_LEAST_SAMPLE, 4 * int(true.sum())), draws)
    rough = Sample(table.take(rows), true[rows], counts, examples.articles[rows])
    bodies = boost(build_library(rough, ontology, _ROUGH.library, rng), rough.true, counts, _ROUGH, rng)
    weights, _ = fit(matrix(rough.table, bodies), rough.true, counts, ridges(len(bodies), 2.0))
    return lambda other: sigmoid(np.einsum("r,rp->p", weights, matrix(other, bodies)))


def draw_sample(
    examples: Examples, ontology: Ontology, settings: Boosting, rng: Random, odds: Numbers | None = None
) -> Sample:
    """`odds` are those of a rough scorer, if there is one already."""
    true = examples.true
    wanted = max(_LEAST_SAMPLE, settings.negatives * int(true.sum()))
    if odds is None:
        table = Table(examples.pairs, parsed=False)
        odds = rough_scorer(examples, table, ontology, rng)(table) if (~true).sum() > wanted else np.ones(len(true))
    rows, counts = thin(np.where(true, np.inf, odds**0.8), wanted, np.random.default_rng(rng.getrandbits(32)))
    parsed = all(pair.sentence.syntax for pair in examples.pairs)
    return Sample(Table([examples.pairs[at] for at in rows], parsed), true[rows], counts, examples.articles[rows])


def ridges(rules: int, ridge: float) -> Numbers:
    return np.array([0.01, *[ridge] * rules])


def learn_weighted(
    examples: Examples,
    ontology: Ontology,
    settings: Boosting,
    rng: Random,
    seeds: Sequence[Body] = (),
    watch: Watcher | None = None,
) -> tuple[Group, HeldOut]:
    """Boost once for each fold, on the others. The folds' rules are then pooled, and the strongest kept."""
    sample = draw_sample(examples, ontology, settings, rng)
    table, true, counts = sample.table, sample.true, sample.counts
    library = build_library(sample, ontology, settings.library, rng)
    # A handful of labels could never outweigh the full ridge, and none of their facts would be accepted.
    ridge = settings.ridge * float(np.interp(true.sum(), (0, 20, 30, 90), (0.03, 0.1, 0.4, 1)))
    fold_of = _folds(sample, settings.folds, rng)
    pool: dict[Body, None] = dict.fromkeys(seeds)
    held_out, sizes = np.zeros(len(table)), []
    for fold in range(settings.folds):
        # A lone labelled article cannot be held out.
        seen = counts * (fold_of != fold) if true[fold_of != fold].any() else counts
        bodies = boost(library, true, seen, settings, rng, seeds=seeds, watch=watch)
        matches = matrix(table, bodies)
        weights, _ = fit(matches, true, seen, ridges(len(bodies), ridge))
        held_out[fold_of == fold] = (weights @ matches)[fold_of == fold]
        pool |= dict.fromkeys(bodies)
        sizes.append(len(bodies))
    bodies, relation = list(pool), examples.relation
    matches = matrix(table, bodies)
    # The folds' rules share the work, so each is held back as many times more.
    crowding = np.clip(len(pool) / max(*sizes, 1), 1, settings.folds)
    weights, curvature = fit(matches, true, counts, ridges(len(pool), ridge * crowding))
    teacher = sigmoid(weights @ matches)
    kept = strongest(weights, curvature, settings.max_rules + 1 - relation.symmetric, _LEAST_WORTH * min(1, ridge))
    bodies, matches = [bodies[at - 1] for at in kept[1:]], matches[kept]
    group = as_group(examples, sample, bodies, fit_for_screening(bodies, matches, teacher, counts, 0.1))
    standing = winners(table.pairs, sigmoid(held_out), 0.02, relation)
    found = HeldOut(sigmoid(held_out)[standing], true[standing], counts[standing], examples.facts)
    return group, found


def fit_for_screening(
    bodies: Sequence[Body], matches: Flags, targets: Numbers, counts: Numbers, ridge: float
) -> Numbers:
    """Weights that also make the rules without a parse a fair judge by themselves, fit to screen the pairs."""
    shallow = np.array([not needs_parse(body) for body in ((), *bodies)])
    # The shallow rules get a bias of their own, as a last row, which is then dropped.
    both = np.block(
        [[matches, matches & shallow[:, None]], [np.zeros(len(targets), bool), np.ones(len(targets), bool)]]
    )
    shares = np.concatenate((counts, counts * _SCREEN_SHARE))
    return fit(both, np.tile(targets, 2), shares, np.append(ridges(len(bodies), ridge), 0.01))[0][:-1]


def as_group(examples: Examples, sample: Sample, bodies: Sequence[Body], weights: Numbers) -> Group:
    """The rules with their support and precision in the labelled sample, strongest first. `weights[0]` is the bias."""
    name, (bias, *rest) = examples.relation.name, weights.round(2).tolist()
    rules = [
        Rule(name, body, weight, describe(sample.table.match(body), sample.true, sample.counts))
        for body, weight in zip(bodies, rest, strict=True)
    ]
    rules.sort(key=lambda rule: -(rule.weight or 0))
    if examples.relation.symmetric:
        rules.append(Rule(name, (REVERSED,), VETO, "The relation is symmetric, so one order is enough."))
    return with_screen(Group(name, tuple(rules), examples.subjects, examples.objects, bias), sample.table, sample.true)


def describe(matched: Flags, true: Flags, counts: Numbers) -> str:
    support = counts @ matched
    return f"support {support:.0f}, precision {(matched & true).sum() / max(support, 1):.2f}"


def with_screen(group: Group, table: Table, true: Flags) -> Group:
    """Set the screen so that it drops almost none of the true pairs that the whole group finds."""
    shallow, deep = np.full(len(table), group.bias), np.zeros(len(table))
    for rule in group.rules:
        (deep if needs_parse(rule.body) else shallow)[table.match(rule.body)] += rule.weight or 0
    found = shallow[true & (sigmoid(shallow + deep) > 0.3)]
    if len(found) < 30:
        return replace(group, screen=None)
    lowest = float(np.quantile(found, _SCREEN_LOSS, method="lower")) - 0.05
    return replace(group, screen=round(min(lowest, _STRICTEST_SCREEN), 2))


def _folds(sample: Sample, folds: int, rng: Random) -> Indexes:
    """Whole articles go to a fold, and those with facts are dealt out evenly."""
    facts = np.bincount(sample.articles, weights=sample.true)
    order = sorted(rng.sample(range(len(facts)), len(facts)), key=lambda article: -facts[article])
    return (np.argsort(order) % folds)[sample.articles]

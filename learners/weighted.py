"""The default preset: learn one weighted rule group, with held-out scores from which to calibrate it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from hiel.extractor import Numbers, sigmoid, winners
from hiel.groups import Group
from hiel.matcher import Table, needs_parse
from hiel.rows import Flags, Indexes
from hiel.tree import Body, Rule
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
_SCREEN_LOSS = 0.005
_ROUGH = Boosting(GeneticAlgorithm(population=12, generations=3), rounds=25, shrinkage=0.9, library=500)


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


def build_library(sample: Sample, ontology: Ontology, size: int, rng: Random) -> Library:
    groups = []
    for rows in (sample.true, ~sample.true & (sample.counts <= np.median(sample.counts))):
        pairs = [sample.table.pairs[at] for at in np.flatnonzero(rows)]
        groups.append(rng.sample(pairs, min(len(pairs), _DESCRIBED)))
    return Library(sample.table, Seeds(ontology, sample.table.parsed).commonest(groups, size))


def draw_sample(examples: Examples, ontology: Ontology, settings: Boosting, rng: Random) -> Sample:
    """A quick, rough group without a parse tells the hard pairs from the easy."""
    true, draws = examples.true, np.random.default_rng(rng.getrandbits(32))
    wanted = max(_LEAST_SAMPLE, settings.negatives * int(true.sum()))
    parsed = all(pair.sentence.syntax for pair in examples.pairs)

    def draw(need: Numbers, table: Table | None) -> Sample:
        chance = np.ones(len(true))
        if (~true).sum() > wanted:
            chance = need
            for _ in range(8):
                chance = np.minimum(1, chance * wanted / chance[~true].sum())
            chance = np.where(true, 1, np.maximum(chance, 0.02))
        rows = np.flatnonzero(draws.random(len(true)) < chance)
        chosen = table.take(rows) if table else Table([examples.pairs[at] for at in rows], parsed)
        return Sample(chosen, true[rows], 1 / chance[rows], examples.articles[rows])

    if (~true).sum() <= wanted:
        return draw(np.ones(len(true)), None)
    everything = Table(examples.pairs, parsed=False)
    rough = draw(np.ones(len(true)), everything)
    bodies = boost(build_library(rough, ontology, _ROUGH.library, rng), rough.true, rough.counts, _ROUGH, rng)
    weights, _ = fit(matrix(rough.table, bodies), rough.true, rough.counts, _ridges(len(bodies), 2.0))
    return draw(sigmoid(weights @ matrix(everything, bodies)) ** 0.8, None)


def _ridges(rules: int, ridge: float) -> Numbers:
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
    ridge = settings.ridge * min(1.0, 0.1 + true.sum() / 100)
    fold_of = _folds(sample, settings.folds, rng)
    pool: dict[Body, None] = dict.fromkeys(seeds)
    held_out = np.zeros(len(table))
    for fold in range(settings.folds):
        # A lone labelled article cannot be held out.
        seen = counts * (fold_of != fold) if true[fold_of != fold].any() else counts
        bodies = boost(library, true, seen, settings, rng, seeds=seeds, watch=watch)
        matches = matrix(table, bodies)
        weights, _ = fit(matches, true, seen, _ridges(len(bodies), ridge))
        held_out[fold_of == fold] = (weights @ matches)[fold_of == fold]
        pool |= dict.fromkeys(bodies)
    bodies, relation = list(pool), examples.relation
    matches, ridges = matrix(table, bodies), _ridges(len(pool), ridge * settings.folds)
    weights, curvature = fit(matches, true, counts, ridges)
    teacher = sigmoid(weights @ matches)
    kept = strongest(weights, curvature, settings.max_rules + 1 - relation.symmetric, _LEAST_WORTH * min(1, ridge))
    bodies, matches = [bodies[at - 1] for at in kept[1:]], matches[kept]
    weights, _ = fit(matches, teacher, counts, _ridges(len(bodies), 0.1))
    weights = weights.round(2)
    rules = [
        Rule(relation.name, body, float(weight), describe(matched, true, counts))
        for body, weight, matched in zip(bodies, weights[1:], matches[1:], strict=True)
    ]
    rules.sort(key=lambda rule: -(rule.weight or 0))
    if relation.symmetric:
        rules.append(Rule(relation.name, (REVERSED,), VETO, "The relation is symmetric, so one order is enough."))
    group = Group(relation.name, tuple(rules), examples.subjects, examples.objects, float(weights[0]))
    standing = winners(table.pairs, sigmoid(held_out), 0.02, relation)
    found = HeldOut(sigmoid(held_out)[standing], true[standing], counts[standing], examples.facts)
    return with_screen(group, table, true), found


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
    return replace(group, screen=round(float(np.quantile(found, _SCREEN_LOSS, method="lower")) - 0.3, 2))


def _folds(sample: Sample, folds: int, rng: Random) -> Indexes:
    """Whole articles go to a fold, and those with facts are dealt out evenly."""
    facts = np.bincount(sample.articles, weights=sample.true)
    order = sorted(rng.sample(range(len(facts)), len(facts)), key=lambda article: -facts[article])
    return (np.argsort(order) % folds)[sample.articles]

"""Teach a rule group a few more labels, without the thousands that it was learned from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from hiel.extractor import Numbers, pairs_of, sigmoid
from hiel.groups import Group
from hiel.matcher import Table, needs_parse
from hiel.rows import Flags, Indexes
from hiel.tree import Body, Rule
from learners.boosting import Boosting, Watcher, boost
from learners.calibration import with_thresholds
from learners.examples import Annotated, Examples, make_examples
from learners.guided import Library
from learners.seeds import Seeds
from learners.weighted import describe, learn_weighted, matrix
from learners.weights import fit, strongest
from ontology.model import Ontology

_LOYALTY = 8.0
"""The pull of a learned weight towards its old value. It stands for the labels that we do not have."""
_FIXED = 1e6
_CAUTIONS = (6.0, 1.5, 0.3, 0.03)
"""Ridges for the new rules: noisy labels call for the first, and a consistent new wording for the last."""
_REHEARSAL = 1.0
_ROUNDS = 30
_EASY_PAIRS = 3_000
_DESCRIBED = 500
_LEAST_WORTH = 0.02
_SCREEN_MARGIN = 1.0
_FEW_FALSE = 500


@dataclass(frozen=True)
class Taught:
    group: Group
    by_fold: list[Group]
    """For each fold, a group that was taught all the other labels."""


@dataclass(frozen=True)
class Lesson:
    """What there is to teach about one relation."""

    corpus: Sequence[Annotated]
    examples: Examples
    fold_of: Indexes
    """The fold of each article, or -1 for one that is never held out."""
    background: Sequence[Annotated]
    """Articles of the usual kind. Their labels are not read."""
    ontology: Ontology

    @property
    def folds(self) -> range:
        return range(self.fold_of.max() + 1)


def start_afresh(lesson: Lesson, settings: Boosting, rng: Random, watch: Watcher | None = None) -> Taught:
    examples, name = lesson.examples, lesson.examples.relation.name
    # Marked facts alone would teach that every pair is one. In other news, few pairs are.
    unrelated = [
        Annotated(replace(one.article, facts=(), complete=frozenset({name})), one.document)
        for one in lesson.background
        if (~examples.true).sum() < _FEW_FALSE and not any(fact.relation == name for fact in one.article.facts)
    ]

    def learn(corpus: Sequence[Annotated], how: Boosting) -> Group:
        found = make_examples([*corpus, *unrelated], name, lesson.ontology, (examples.subjects, examples.objects))
        if not found.true.any():
            return Group(name)
        group, held_out = learn_weighted(found, lesson.ontology, how, rng, watch=watch)
        return with_thresholds([group], [held_out])[0] if how.folds > 1 else group

    others = ([one for one, its in zip(lesson.corpus, lesson.fold_of, strict=True) if its != f] for f in lesson.folds)
    by_fold = [learn(corpus, replace(settings, folds=1)) for corpus in others]
    return Taught(learn(lesson.corpus, settings), by_fold)


def adapt(
    group: Group,
    written: Collection[Rule],
    lesson: Lesson,
    settings: Boosting,
    rng: Random,
    watch: Watcher | None = None,
) -> Taught:
    """Add rules for what the group gets wrong, and let its weights give a little. `written` rules stay as they are."""
    work = _Adaptation(group, written, lesson, settings.max_rules, rng)
    brief = replace(settings, rounds=min(settings.rounds, _ROUNDS))
    seen = [work.counts * (work.fold_of != fold) for fold in lesson.folds]
    found = []
    for counts in seen:
        library = work.library(counts > 0, lesson.ontology, settings.library // 2, rng)
        found.append(boost(library, work.target, counts, brief, rng, work.start, watch=watch))
    losses = np.array([work.losses(bodies, counts) for bodies, counts in zip(found, seen, strict=True)])
    # A fold's own labels have no say in its caution, or it would flatter the fold's score.
    by_fold = [
        work.group(found[fold], seen[fold], _CAUTIONS[(losses.sum(axis=0) - losses[fold]).argmin()])
        for fold in lesson.folds
    ]
    pooled = [body for bodies in found for body in bodies]
    return Taught(work.group(pooled, work.counts, _CAUTIONS[losses.sum(axis=0).argmin()] * len(found)), by_fold)


class _Adaptation:
    """The labelled pairs, and pairs of the background whose target is what the group says of them today."""

    def __init__(self, group: Group, written: Collection[Rule], lesson: Lesson, most: int, rng: Random) -> None:
        examples = lesson.examples
        self._old, self._written = group, written
        self._weighted = [rule for rule in group.rules if rule.weight is not None]
        self._most = most - (len(group.rules) - len(self._weighted))
        self._prior = np.array([group.bias, *(rule.weight for rule in self._weighted)])
        loyalty = [_FIXED if rule in written else _LOYALTY for rule in self._weighted]
        self._ridges = np.array([_LOYALTY if _LOYALTY in loyalty else 0.01, *loyalty])

        rehearsed = pairs_of((one.document for one in lesson.background), examples.subjects, examples.objects, False)
        table = Table([*examples.pairs, *rehearsed], parsed=True)
        start = self._prior @ matrix(table, [rule.body for rule in self._weighted])
        labelled = np.arange(len(table)) < len(examples.pairs)
        true = np.pad(examples.true, (0, len(rehearsed)))
        # The false pairs that the group has no doubt about are many and alike, so a few stand for the rest.
        chance = np.where(true, 1, np.clip(sigmoid(start) * 100, min(1, _EASY_PAIRS / len(table)), 1))
        for rule in group.rules:
            if rule.weight is None:  # no weight can change what it asserts
                chance[table.match(rule.body)] = 0
        rows = np.flatnonzero(np.random.default_rng(rng.getrandbits(32)).random(len(table)) < chance)

        self._table, self._labelled, self._true = table.take(rows), labelled[rows], true[rows]
        self.start = start[rows]
        self.target = np.where(self._labelled, self._true, sigmoid(self.start))
        self.counts = np.where(self._labelled, 1, _REHEARSAL) / chance[rows]
        self.fold_of = np.pad(lesson.fold_of[examples.articles], (0, len(rehearsed)), constant_values=-1)[rows]

    def library(self, seen: Flags, ontology: Ontology, size: int, rng: Random) -> Library:
        """Clauses that describe the true pairs, and the false ones that the group comes nearest to believing."""
        true, false = np.flatnonzero(seen & self._true).tolist(), np.flatnonzero(seen & self._labelled & ~self._true)
        hardest = false[np.argsort(-self.start[false], kind="stable")][:_DESCRIBED]
        described = rng.sample(true, min(len(true), _DESCRIBED)), hardest
        groups = [[self._table.pairs[at] for at in rows] for rows in described]
        return Library(self._table, Seeds(ontology, True).commonest(groups, size))

    def _design(self, bodies: Sequence[Body]) -> tuple[list[Body], Flags, Numbers]:
        old = [rule.body for rule in self._weighted]
        new = [body for body in dict.fromkeys(bodies) if body not in old]
        return new, matrix(self._table, old + new), np.pad(self._prior, (0, len(new)))

    def _ridges_with(self, added: int, caution: float) -> Numbers:
        return np.pad(self._ridges, (0, added), constant_values=caution)

    def losses(self, bodies: Sequence[Body], seen: Numbers) -> list[float]:
        """For each caution, the log loss on the pairs that `seen` holds out."""
        new, matches, prior = self._design(bodies)
        losses = []
        for caution in _CAUTIONS:
            scores = fit(matches, self.target, seen, self._ridges_with(len(new), caution), prior)[0] @ matches
            losses.append(float((self.counts - seen) @ (np.logaddexp(0, scores) - self.target * scores)))
        return losses

    def group(self, bodies: Sequence[Body], counts: Numbers, caution: float) -> Group:
        new, matches, prior = self._design(bodies)
        ridges = self._ridges_with(len(new), caution)
        weights, curvature = fit(matches, self.target, counts, ridges, prior)
        fixed = np.flatnonzero(ridges == _FIXED)
        kept = np.union1d(strongest(weights, curvature, self._most + 1, _LEAST_WORTH), fixed)
        matches, labels = matches[kept], counts * self._labelled
        weights = fit(matches, self.target, counts, ridges[kept], prior[kept])[0].round(2)
        candidates = [*self._weighted, *(Rule(self._old.relation, body) for body in new)]
        rules = [rule for rule in self._old.rules if rule.weight is None]
        shallow = np.full(len(counts), weights[0])
        for at, weight, matched in zip(kept[1:], weights[1:].tolist(), matches[1:], strict=True):
            rule = candidates[at - 1]
            if rule.weight is None:
                rule = rule._replace(note=f"{describe(matched, self._true & (labels > 0), labels)}, in training/")
            rules.append(rule if rule in self._written else rule._replace(weight=weight))
            shallow += weight * matched * (not needs_parse(rule.body))
        # The screen must let through the facts that have just been taught.
        screen, found = self._old.screen, shallow[self._true & (labels > 0) & (weights @ matches > -1)]
        if screen is not None and len(found):
            screen = min(screen, round(float(np.quantile(found, 0.02, method="lower")) - _SCREEN_MARGIN, 2))
        return replace(self._old, rules=tuple(rules), bias=float(weights[0]), screen=screen)

"""Teach a rule group a few more labels, without the thousands that it was learned from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from random import Random

import numpy as np

from hiel.extractor import pairs_of
from hiel.groups import Group
from hiel.matcher import Table, needs_parse
from hiel.rows import Flags, Indexes
from hiel.tree import Body, Rule
from hiel.weighing import Numbers, sigmoid
from learners.boosting import Boosting, Watcher, boost
from learners.calibration import lowered, with_thresholds
from learners.examples import Annotated, Examples, make_examples
from learners.guided import Library
from learners.seeds import Seeds
from learners.weighted import VETO, describe, learn_weighted, matrix
from learners.weights import fit, strongest
from ontology.model import Ontology

_LOYALTY = 8.0
"""The pull of a learned weight towards its old value. It stands for the labels that we do not have."""
_FIXED = 1e6
_CAUTIONS = (15.0, 1.5, 0.1, 0.005)
"""Ridges for the new rules: noisy labels call for the first, and a consistent new wording for the last."""
_ROUNDS = 12, 50
"""The most searches for corrections, and for a second opinion."""
_OLD_ARTICLES = 400
"""How many labelled articles the old group counts as, in a blend."""
_CLEARLY = 0.75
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
    """Two ways are tried, and `written` rules stay as they are in both.

    Ordinary labels are best used for a second opinion: a group learned from them alone, blended with the old one.
    Corrections, which are rules for what the old group gets wrong, fit the noise in such labels. They are taken where
    they do clearly better, as when the labels teach one wording or one mistake.
    """
    work = _Adaptation(group, written, lesson, settings.max_rules, rng)
    whole = sum(group.relation in one.article.complete for one in lesson.corpus)
    share = min(whole / (whole + _OLD_ARTICLES), 0.5) if lesson.examples.true.any() else 0
    seen = [work.counts * (work.fold_of != fold) for fold in lesson.folds]
    corrections, opinions = [], []
    for counts in seen:
        library = work.library(counts > 0, lesson.ontology, settings.library // 2, rng)
        brief, full = (replace(settings, rounds=min(settings.rounds, most)) for most in _ROUNDS)
        corrections.append(boost(library, work.target, counts, brief, rng, work.start, watch=watch))
        opinions.append(boost(library, work.target, counts * work.labelled, full, rng, watch=watch) if share else [])

    # A fold's own labels have no say in the choices made for it, or they would flatter its score.
    def of_others(values: Numbers, fold: int) -> Numbers:
        others: Numbers = values.sum(axis=0) - values[fold]
        return others

    losses = np.array([work.losses(bodies, counts) for bodies, counts in zip(corrections, seen, strict=True)])
    cautions = [_CAUTIONS[of_others(losses, fold).argmin()] for fold in lesson.folds]
    ways = [
        (work.corrected(corrections[f], seen[f], cautions[f]), work.blended(opinions[f], seen[f], share, 1))
        for f in lesson.folds
    ]
    mistakes = np.array([[work.mistakes(way, work.counts - seen[f]) for way in ways[f]] for f in lesson.folds])

    def corrects(corrected: float, blended: float) -> bool:
        return not share or corrected + 1 < _CLEARLY * blended

    by_fold = [ways[fold][not corrects(*of_others(mistakes, fold))] for fold in lesson.folds]
    if corrects(*mistakes.sum(axis=0)):
        caution = _CAUTIONS[losses.sum(axis=0).argmin()] * len(seen)
        return Taught(work.corrected(list(chain(*corrections)), work.counts, caution), by_fold)
    blend = work.blended(list(chain(*opinions)), work.counts, share, len(seen))
    return Taught(replace(blend, accept=work.threshold([blended for _, blended in ways])), by_fold)


class _Adaptation:
    """The labelled pairs, and pairs of the background whose target is what the group says of them today."""

    def __init__(self, group: Group, written: Collection[Rule], lesson: Lesson, most: int, rng: Random) -> None:
        examples = lesson.examples
        self._old, self._written = group, written
        self._weighted = [rule for rule in group.rules if rule.weight is not None]
        self._most = most - (len(group.rules) - len(self._weighted))
        self._prior = np.array([group.bias, *(rule.weight for rule in self._weighted)])
        loyalty = [_FIXED if rule in written or rule.weight == VETO else _LOYALTY for rule in self._weighted]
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

        self._table, self.labelled, self._true = table.take(rows), labelled[rows], true[rows]
        self.start = start[rows]
        self.target = np.where(self.labelled, self._true, sigmoid(self.start))
        self.counts = 1 / chance[rows]
        self.fold_of = np.pad(lesson.fold_of[examples.articles], (0, len(rehearsed)), constant_values=-1)[rows]

    def library(self, seen: Flags, ontology: Ontology, size: int, rng: Random) -> Library:
        """Clauses that describe the true pairs, and the false ones that the group comes nearest to believing."""
        true, false = np.flatnonzero(seen & self._true).tolist(), np.flatnonzero(seen & self.labelled & ~self._true)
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

    def _confidence(self, group: Group) -> Numbers:
        rules = [rule for rule in group.rules if rule.weight is not None]
        return sigmoid(
            np.array([group.bias, *(r.weight for r in rules)]) @ matrix(self._table, [r.body for r in rules])
        )

    def mistakes(self, group: Group, counts: Numbers) -> float:
        return float(counts @ ((self._confidence(group) >= group.likely) != self._true))

    def threshold(self, by_fold: Sequence[Group]) -> float:
        """Where a blend accepts facts. It is less sure than either group, so the old threshold would lose many."""
        held_out = self.fold_of >= 0
        confidence = np.array([self._confidence(group) for group in by_fold])[self.fold_of, np.arange(len(held_out))]
        before = sigmoid(self.start[held_out])
        return lowered(self._old, before, confidence[held_out], self._true[held_out])

    def corrected(self, bodies: Sequence[Body], counts: Numbers, caution: float) -> Group:
        new, matches, prior = self._design(bodies)
        return self._group(new, matches, self.target, counts, self._ridges_with(len(new), caution), prior)

    def blended(self, bodies: Sequence[Body], counts: Numbers, share: float, ridge: float) -> Group:
        """The weights are `share` of those that the labels alone give `bodies`, and for the rest the old ones."""
        if not share:
            return self._old
        new, matches, prior = self._design(bodies)
        every = [*(rule.body for rule in self._weighted), *new]
        used = [0, *(1 + every.index(body) for body in dict.fromkeys(bodies))]
        opinion = np.zeros(len(prior))
        penalties = np.pad([0.01], (0, len(used) - 1), constant_values=ridge)
        opinion[used] = fit(matches[used], self.target, counts * self.labelled, penalties)[0]
        fixed = self._ridges_with(len(new), 0) == _FIXED
        blend = np.where(fixed, prior, (1 - share) * prior + share * opinion)
        return self._group(new, matches, sigmoid(blend @ matches), counts, np.where(fixed, _FIXED, 1), blend)

    def _group(
        self, new: Sequence[Body], matches: Flags, target: Numbers, counts: Numbers, ridges: Numbers, prior: Numbers
    ) -> Group:
        """The rules that matter most to `target`, weighted to make up for the others."""
        weights, curvature = fit(matches, target, counts, ridges, prior)
        fixed = np.flatnonzero(ridges == _FIXED)
        kept = np.union1d(strongest(weights, curvature, self._most + 1, _LEAST_WORTH), fixed)
        matches, labels = matches[kept], counts * self.labelled
        weights = fit(matches, target, counts, ridges[kept], prior[kept])[0].round(2)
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

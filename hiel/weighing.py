"""Add up the evidence of a group's rules."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiel import tree
from hiel.groups import ASSERTED, Group
from hiel.matcher import Plan, Table, needs_parse, plan
from hiel.pairs import DISTANT
from hiel.printer import print_rule
from hiel.rows import Flags, Indexes
from hiel.tree import SUB, Clause, Rule

Numbers = NDArray[np.float64]

_NEAR = (plan(Clause(tree.label(SUB, tree.test(DISTANT)), negated=True)),)
_KEPT_GROUPS = 200


def sigmoid(scores: Numbers) -> Numbers:
    confidence: Numbers = 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
    return confidence


class Selection(NamedTuple):
    """Some pairs of a table. Groups share their tables, so that each mask is made and each clause matched once."""

    table: Table
    chosen: Indexes
    parsed: "Selection | None" = None
    """The same pairs in a table for the rules that need a parse."""

    @staticmethod
    def whole(table: Table) -> "Selection":
        return Selection(table, np.arange(len(table)))

    def fired(self, rules: Sequence[Sequence[Plan]]) -> Flags:
        """Rules by pairs."""
        rows = [self.table.run(plans)[self.chosen] for plans in rules]
        return np.array(rows, bool).reshape(len(rules), len(self.chosen))


class Weighing(NamedTuple):
    fired: Flags
    """Rules by pairs."""
    scores: Numbers
    confidence: Numbers
    asserted: Flags
    passed: Flags
    """Asserted, or not dropped by the screen."""
    reached: Flags
    """The subject is near, or an ARTICLE rule speaks for it."""


class Scales:
    """A group, ready to weigh pairs. Its lists hold the numbers of rules."""

    def __init__(self, group: Group) -> None:
        self.group, rules = group, group.rules
        self._plans = [tuple(map(plan, rule.body)) for rule in rules]
        self._weights = np.array([rule.weight or 0.0 for rule in rules])

        def those(test: Callable[[Rule], bool]) -> list[int]:
            return [number for number, rule in enumerate(rules) if test(rule)]

        self._deep = those(lambda rule: needs_parse(rule.body))
        self._shallow = those(lambda rule: not needs_parse(rule.body))
        self._asserting = those(lambda rule: rule.weight is None)
        self._far = those(lambda rule: reads_article([rule]))
        self._strongest = np.argsort([-abs(np.inf if r.weight is None else r.weight) for r in rules], kind="stable")
        self._print = cache(lambda number: print_rule(rules[number]))
        self.reads_article = bool(self._far)
        self.deep_views = {clause.view for number in self._deep for clause in rules[number].body}
        """What the rules that need a parse read."""

    def screen(self, pairs: Selection) -> Indexes:
        """The pairs that are worth the full group, judged without a parse."""
        group = self.group
        scores = self._sum(self._shallow, pairs.fired([self._plans[number] for number in self._shallow]))
        if group.screen is not None:
            worth = scores >= group.screen
        else:
            worth = sigmoid(scores + self._weights[self._deep].clip(0).sum()) >= min(group.review, group.likely)
        if self._asserting:
            worth |= self._possible(self._asserting, pairs)
        if self._far:
            worth &= self._possible(self._far, pairs) | pairs.fired([_NEAR])[0]
        return np.flatnonzero(worth)

    def _possible(self, numbers: Iterable[int], pairs: Selection) -> Flags:
        """Where one of these rules could match: its clauses that need no parse hold."""
        return _any(pairs.fired([[one for one in self._plans[number] if not one.deep] for number in numbers]))

    def weigh(self, pairs: Selection) -> Weighing:
        fired = np.empty((len(self._plans), len(pairs.chosen)), bool)
        for numbers, selection in ((self._shallow, pairs), (self._deep, pairs.parsed or pairs)):
            fired[numbers] = selection.fired([self._plans[number] for number in numbers])
        scores, asserted = self._sum(self._strongest, fired[self._strongest]), _any(fired[self._asserting])
        screen = -np.inf if self.group.screen is None else self.group.screen
        passed = asserted | (self._sum(self._shallow, fired[self._shallow]) >= screen)
        reached = _any(fired[self._far]) | pairs.fired([_NEAR])[0]
        return Weighing(fired, scores, np.maximum(sigmoid(scores), asserted * ASSERTED), asserted, passed, reached)

    def _sum(self, numbers: Sequence[int] | Indexes, fired: Flags) -> Numbers:
        # Added rule by rule, so that a pair's sum does not depend on how many others are in the batch.
        rules, pairs = np.divmod(np.flatnonzero(fired), fired.shape[1])
        scores = np.full(fired.shape[1], self.group.bias, float)
        np.add.at(scores, pairs, self._weights[numbers][rules])
        return scores

    def printed(self, fired: Flags) -> tuple[str, ...]:
        """The rules that fired for one pair, strongest first."""
        return tuple(map(self._print, self._strongest[fired[self._strongest]].tolist()))


_kept: dict[int, Scales] = {}


def scales_of(group: Group) -> Scales:
    """They are kept by the group's identity, since hashing its rules takes longer than applying them to an article."""
    if (scales := _kept.get(id(group))) is None:
        if len(_kept) >= _KEPT_GROUPS:
            _kept.clear()
        scales = _kept[id(group)] = Scales(group)
    return scales


def _any(fired: Flags) -> Flags:
    return np.asarray(fired.any(axis=0))


def reads_article(rules: Iterable[Rule]) -> bool:
    """Whether one of the rules can speak for a subject anywhere in the article."""
    return any(
        clause.view == "ARTICLE" and not clause.negated and SUB in map(tree.argument_of, tree.elements(clause.pattern))
        for rule in rules
        if rule.weight is None or rule.weight > 0
        for clause in rule.body
    )

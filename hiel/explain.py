"""Why rules did or did not find a fact in a text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from hiel import tree
from hiel.candidates import classes_of
from hiel.contest import standing
from hiel.extractor import Extractor, argument_classes, pairs_of
from hiel.groups import Group
from hiel.matcher import Table
from hiel.parser import parse_groups
from hiel.printer import print_clause, print_pattern, print_rule
from hiel.ruleset import RuleSet, rule_set
from hiel.tree import SUB, Clause, Node, Rule
from hiel.views import Pair
from hiel.weighing import Selection, scales_of
from ontology.document import CONCEPT, MAYBE, ROLES, Argument, Document, Sentence, Symbols
from ontology.errors import InputError
from ontology.model import Relation
from ontology.records import Mention, Source

MAX_TEXT = 100_000
MAX_PAIRS = 1_000
_SHOWN = 12
"""Tokens quoted in one message."""

Outcome = Literal["accepted", "likely", "review", "weak", "screened", "lost"]


@dataclass(frozen=True, slots=True)
class Name:
    """A name or a quantity, as it was typed."""

    text: str
    start: int
    end: int
    kind: str
    could_be: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Miss:
    """The first clause of a rule that failed."""

    kind: Literal["unless", "argument", "pattern", "apart"]
    clause: str
    message: str
    reached: str = ""
    """The beginning of the pattern that did match."""
    needed: str = ""
    """The element that then did not."""
    found: tuple[str, ...] = ()
    """The tokens that it was tried on."""


@dataclass(frozen=True, slots=True)
class RuleReport:
    rule: str
    weight: float | None
    miss: Miss | None


@dataclass(frozen=True, slots=True)
class PairReport:
    subject: Mention
    object: Mention
    sentence: str
    earlier: bool
    """The subject comes from another sentence."""
    score: float
    """The group's bias and the weights of the rules that matched, added up."""
    confidence: float
    outcome: Outcome
    reason: str
    rules: tuple[RuleReport, ...]


@dataclass(frozen=True, slots=True)
class GroupReport:
    relation: str
    subjects: tuple[str, ...]
    objects: tuple[str, ...]
    bias: float
    review: float
    likely: float
    accept: float
    pairs: tuple[PairReport, ...]
    """The likeliest first."""
    no_pair: str
    """Why there are none, if so."""


@dataclass(frozen=True, slots=True)
class Explanation:
    names: tuple[Name, ...]
    groups: tuple[GroupReport, ...]
    rule: str | None
    """The one rule that was asked about."""


def explain(
    extractor: Extractor, text: str, relation: str | None = None, rule: str | None = None, at: int | None = None
) -> Explanation:
    """Explain every group, or that of one relation, or one rule, which is tried as a part of its group.

    With `at`, a character offset, only that sentence is reported.
    """
    if len(text) > MAX_TEXT:
        raise InputError(f"the text is longer than {MAX_TEXT:,} characters: explain a part of it")
    rules, asked = _choose(extractor, relation, rule)
    document = extractor.annotator.annotate(Source(text))
    shown = [sentence for sentence in document.sentences if at is None or sentence.start <= at < sentence.end]
    relations = extractor.ontology.with_relations(rules.relations).relations
    classes = {name: argument_classes(group, relations[name]) for name, group in rules.groups.items()}
    pairs = {
        name: pairs_of([document], *classes[name], scales_of(group).reads_article)
        for name, group in rules.groups.items()
    }
    wanted = {name: [at for at, pair in enumerate(its) if pair.sentence in shown] for name, its in pairs.items()}
    if sum(map(len, wanted.values())) > MAX_PAIRS:
        raise InputError(f"the text has over {MAX_PAIRS:,} candidate pairs: explain one sentence or one relation")
    deep = {name for name, group in rules.groups.items() if scales_of(group).deep_views}
    if any(wanted[name] for name in deep):
        extractor.parser.parse(document.sentences)
    words = _words(document)
    groups = []
    for name, group in rules.groups.items():
        table = Table(pairs[name], name in deep)
        reports = _report(group, relations[name], table, wanted[name], asked, words) if wanted[name] else []
        no_pair = "" if reports else _no_pair(shown, *classes[name])
        settings = group.bias, group.review, group.likely, group.accept
        groups.append(GroupReport(name, *classes[name], *settings, tuple(reports), no_pair))
    names = tuple(_name(sentence, argument) for sentence in shown for argument in sentence.arguments)
    return Explanation(names, tuple(groups), print_rule(asked) if asked else None)


def _choose(extractor: Extractor, relation: str | None, text: str | None) -> tuple[RuleSet, Rule | None]:
    groups = extractor.rules.groups
    if text is not None:
        ontology = extractor.ontology.with_relations(extractor.rules.relations)
        written = [group for group in parse_groups(text, ontology, "rule") if group.rules]
        if len(written) != 1 or len(written[0].rules) != 1:
            raise InputError("give one rule, as in ($sub, kb:relation, $obj) :- pattern ;")
        rule = written[0].rules[0]
        active = groups.get(rule.relation, Group(rule.relation))
        others = tuple(other for other in active.rules if other.body != rule.body)
        return rule_set([replace(active, rules=others), *written]), rule
    if relation is None:
        return extractor.rules, None
    if (name := relation.removeprefix(CONCEPT)) not in groups:
        raise InputError(f"there are no rules for {name}: choose from {', '.join(groups)}")
    return rule_set([groups[name]]), None


def _name(sentence: Sentence, argument: Argument) -> Name:
    mention, token = argument.mention, sentence.symbols[argument.position]
    others = {symbol.removeprefix(MAYBE) for symbol in token if symbol.startswith(MAYBE)} - {mention.kind}
    return Name(mention.text, mention.start, mention.end, mention.kind, tuple(sorted(others)))


def _words(document: Document) -> dict[Symbols, str]:
    """How each token was written."""
    return {
        token: word
        for sentence in document.sentences
        for line in (sentence.symbols, *([sentence.syntax.symbols] if sentence.syntax else ()))
        for token, word in zip(line, sentence.words, strict=True)
    }


def _no_pair(sentences: Sequence[Sentence], subjects: Sequence[str], objects: Sequence[str]) -> str:
    tokens = [sentence.symbols[argument.position] for sentence in sentences for argument in sentence.arguments]
    for role, kinds in (("object", objects), ("subject", subjects)):
        if all(map(classes_of(kinds).isdisjoint, tokens)):
            return f"nothing was typed as {' or '.join(kinds)}, which the {role} must be"
    return "no object has a different subject in its sentence or among the names last given"


def _report(
    group: Group, relation: Relation, table: Table, wanted: list[int], asked: Rule | None, words: dict[Symbols, str]
) -> list[PairReport]:
    pairs, rules = table.pairs, group.rules
    weighing = fired, scores, confidence, asserted, passed, reached = scales_of(group).weigh(Selection.whole(table))
    floor = min(group.review, group.likely)
    winners = standing(group, relation, pairs, weighing)
    alone, confidence = confidence, confidence.copy()
    confidence[list(winners)] = list(winners.values())

    def verdict(at: int) -> tuple[Outcome, str]:
        if confidence[at] < floor:
            return "weak", f"below review = {floor:g}"
        if not passed[at]:
            return "screened", f"the rules that need no parse left it below screen = {group.screen}"
        if not reached[at]:
            return "screened", "only an ARTICLE rule can reach this subject, and none matched"
        if at not in winners:
            return "lost", _lost(pairs[at], [pairs[other] for other in winners], relation)
        if asserted[at]:
            return "accepted", "a rule without a weight asserts it"
        if confidence[at] >= group.accept:
            return "accepted", f"at or above accept = {group.accept:g}"
        if confidence[at] >= group.likely:
            return "likely", f"at or above likely = {group.likely:g}, below accept = {group.accept:g}"
        return "review", f"at or above review = {group.review:g}, below likely = {group.likely:g}"

    printed = [print_rule(rule) for rule in rules]
    reports = []
    for at in wanted:
        pair = pairs[at]
        misses = _Misses(table.take(np.array([at])), words)
        its = tuple(
            RuleReport(text, rule.weight, None if matched else misses.of(next(_failing(table, rule, at))))
            for rule, text, matched in zip(rules, printed, fired[:, at], strict=True)
            if matched or asked in (None, rule)
        )
        sentence = pair.document.text[pair.sentence.start : pair.sentence.end]
        figures = round(float(scores[at]), 4), round(float(confidence[at]), 4)
        outcome, reason = verdict(at)
        if abs(confidence[at] - alone[at]) >= 0.0005:
            cause = "another sentence repeats it" if confidence[at] > alone[at] else "another subject contests it"
            reason += f"; the rules alone give {alone[at]:.3f}, and {cause}"
        reports.append(
            PairReport(pair.subject.mention, pair.object.mention, sentence, pair.apart, *figures, outcome, reason, its)
        )
    return sorted(reports, key=lambda report: (-report.confidence, report.outcome == "lost"))


def _failing(table: Table, rule: Rule, at: int) -> Iterator[Clause]:
    return (clause for clause in rule.body if not table.match((clause,))[at])


def _lost(pair: Pair, standing: Iterable[Pair], relation: Relation) -> str:
    for other in standing:
        if relation.one_owner and other.object is pair.object and other.subject.entity != pair.subject.entity:
            return f"{pair.object.mention.text} can have one subject, and that is {other.subject.mention.text}"
    return "another pair of mentions gives the same fact in this sentence"


class _Misses:
    """Why clauses fail for the one pair of a table."""

    def __init__(self, table: Table, words: dict[Symbols, str]) -> None:
        self._table, self._pair, self._words = table, table.pairs[0], words
        self.of = cache(self._miss)

    def _miss(self, clause: Clause) -> Miss:
        text, elements = print_clause(clause), tree.elements(clause.pattern)
        labels = tree.arguments(clause.pattern)
        if clause.negated:
            held = f"UNLESS {text} held"
            if len(elements) == len(labels) == 1 or not (
                last := self._tokens(clause, self._table.trace(clause)[-1], -1)
            ):
                return Miss("unless", text, held)
            return Miss("unless", text, f"{held}, up to {_quote(last[:1])}", found=last[:1])
        for label in labels:
            if label.children and not self._table.match_argument(label)[0]:
                return self._argument(text, label)
        states = self._table.trace(clause)
        stop = states.index([]) - 1
        reached = print_pattern(tree.seq(*elements[:stop])) if stop else ""
        needed = print_pattern(elements[stop], within=2)
        places = self._table.rows(clause.view).places
        if tree.argument_of(elements[stop]) == SUB and places[SUB][0, 0] < 0:
            return Miss("apart", text, f"{text}: the subject is in another sentence", reached, needed)
        found = self._tokens(clause, states[stop], 0)
        if (name := tree.argument_of(elements[stop])) and places[name][0, 0] < states[stop][0]:
            return Miss(
                "pattern", text, f"{text}: after {reached} it needs {needed}, which stands earlier", reached, needed
            )
        if not stop:
            return Miss("pattern", text, f"{text}: nothing matches {needed} in {_quote(found)}", "", needed, found)
        there = _quote(found) if found else "the end"
        return Miss(
            "pattern", text, f"{text}: after {reached} it needs {needed}, and finds {there}", reached, needed, found
        )

    def _argument(self, clause: str, label: Node) -> Miss:
        argument = self._pair.subject if label.name == SUB else self._pair.object
        rows = self._table.rows(label.name)
        token = rows.lines.tokens[rows.line_of[0]][0]
        traits = sorted(symbol.removeprefix(CONCEPT) for symbol in token if symbol.startswith(CONCEPT))
        traits += [role for role in ROLES if role in token]
        needed, written = print_pattern(label.children[0], within=2), argument.mention.text
        message = f"{clause}: {_quote([written])} does not match {needed}; it is {', '.join(traits)}"
        return Miss("argument", clause, message, needed=needed, found=(written,))

    def _tokens(self, clause: Clause, positions: Sequence[int], shift: int) -> tuple[str, ...]:
        rows = self._table.rows(clause.view)
        line = rows.lines.tokens[rows.line_of[0]]
        # What is not a word is an arc, or the break between the two chains of HEADS.
        tokens = (line[at + shift] for at in positions if 0 <= at + shift < len(line))
        return tuple(self._words.get(token) or max(token, key=len, default="|") for token in tokens)


def _quote(tokens: Sequence[str]) -> str:
    return "“" + " ".join(" ".join(tokens[:_SHOWN]).split()) + (" …”" if len(tokens) > _SHOWN else "”")


def render(explanation: Explanation, misses: bool = False) -> str:
    """Plain text. A pair that is too weak gets one line, unless its relation or its misses were asked for."""
    typed = (
        f"{name.text} ({name.kind}{''.join(f', or {kind}' for kind in name.could_be)})" for name in explanation.names
    )
    lines = ["Names: " + (" ".join("; ".join(typed).split()) or "none")]
    for group in explanation.groups:
        lines += ["", f"{group.relation}:" + (f" no candidate pair: {group.no_pair}" if group.no_pair else "")]
        for pair in group.pairs:
            subject, object_ = (" ".join(mention.text.split()) for mention in (pair.subject, pair.object))
            lines.append(
                f"  {subject}{' (from another sentence)' * pair.earlier} → {object_}: {pair.outcome}, "
                f"confidence {pair.confidence:.3f} ({pair.reason})"
            )
            if misses or pair.outcome != "weak" or len(explanation.groups) == 1:
                lines += _render_rules(group, pair, explanation.rule, misses)
    return "\n".join(lines) + "\n"


def _render_rules(group: GroupReport, pair: PairReport, asked: str | None, misses: bool) -> Iterator[str]:
    matched = sum(not rule.miss for rule in pair.rules)
    yield f"    sum {pair.score:+.2f}: the bias of {group.bias:+.2f} and {matched} matching rule{'s' * (matched != 1)}"
    for rule in sorted(pair.rules, key=lambda rule: rule.miss is not None):
        if rule.miss and (misses or asked):
            yield f"    missed   {rule.rule}\n             {rule.miss.message}"
        elif not rule.miss and asked in (None, rule.rule):
            yield f"    matched  {rule.rule}"

"""Apply rule groups to articles."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hiel.candidates import candidates, classes_of
from hiel.groups import ASSERTED, Group
from hiel.matcher import Table, needs_parse
from hiel.printer import print_rule
from hiel.rows import Indexes
from hiel.ruleset import RuleSet
from hiel.tree import Rule
from hiel.views import Pair
from ontology.annotate import Annotator
from ontology.document import Document, Sentence
from ontology.language import DEFAULT_MODEL
from ontology.model import Ontology, Relation
from ontology.records import Extraction, Mention, Reading, Source
from ontology.syntax import Analysis, Parser, pack, unpack

Numbers = NDArray[np.float64]
Parse = Callable[[Iterable[Sentence]], object]
_UNREPORTED = ("Percentage", "Number", "Year")


def sigmoid(scores: Numbers) -> Numbers:
    return 1 / (1 + np.exp(-np.clip(scores, -30, 30)))


def argument_classes(group: Group, relation: Relation) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return group.subjects or (relation.domain,), group.objects or (relation.range,)


def reads_article(rules: Iterable[Rule]) -> bool:
    return any(clause.view == "ARTICLE" for rule in rules for clause in rule.body)


def pairs_of(documents: Iterable[Document], subjects: Sequence[str], objects: Sequence[str], whole: bool) -> list[Pair]:
    kinds = classes_of(subjects), classes_of(objects)
    return [pair for document in documents for pair in candidates(document, *kinds, whole_article=whole)]


def winners(pairs: Sequence[Pair], confidence: Numbers, floor: float, relation: Relation) -> list[int]:
    """The pairs that stand: each fact once in a sentence, and one subject for an object where the relation says so."""
    taken: set[object] = set()
    kept = []
    above = np.flatnonzero(confidence >= floor)
    # Of equals, the subject nearest to the object is the likeliest.
    nearness = [abs(pairs[at].subject.mention.start - pairs[at].object.mention.start) for at in above]
    for at in above[np.lexsort((nearness, -confidence[above].round(9)))].tolist():
        pair = pairs[at]
        entities = pair.subject.entity, pair.object.entity
        claims: set[object] = {(pair.sentence, frozenset(entities) if relation.symmetric else entities)}
        if relation.one_owner:
            claims.add(id(pair.object))
        if taken.isdisjoint(claims):
            taken |= claims
            kept.append(at)
    return kept


def screened(group: Group, table: Table) -> Indexes:
    """The pairs that are worth the full group, judged without a parse."""
    scores = np.full(len(table), group.bias)
    asserted = np.zeros(len(table), bool)
    for rule in group.rules:
        if rule.weight is None:
            # Its clauses that need no parse must hold, whatever the others say.
            asserted |= table.match(tuple(clause for clause in rule.body if not needs_parse((clause,))))
        elif not needs_parse(rule.body):
            scores += rule.weight * table.match(rule.body)
    if group.screen is not None:
        return np.flatnonzero(asserted | (scores >= group.screen))
    most = sum(max(rule.weight or 0, 0) for rule in group.rules if needs_parse(rule.body))
    return np.flatnonzero(asserted | (sigmoid(scores + most) >= min(group.review, group.likely)))


def apply_rules(
    rules: RuleSet, ontology: Ontology, documents: Sequence[Document], parse: Parse
) -> dict[Document, list[Extraction]]:
    """The extractions of each document. `parse` is called once, with the sentences that need their syntax."""
    relations = ontology.with_relations(rules.relations).relations
    tables: dict[object, Table] = {}
    shortlists = {}
    for name, group in rules.groups.items():
        key = *argument_classes(group, relations[name]), reads_article(group.rules)
        if key not in tables:
            tables[key] = Table(pairs_of(documents, *key), parsed=False)
        if len(tables[key]):
            shortlists[name] = [tables[key].pairs[at] for at in screened(group, tables[key])]
    wanted: dict[Sentence, None] = {}
    for name, pairs in shortlists.items():
        deep = [rule for rule in rules.groups[name].rules if needs_parse(rule.body)]
        if reads_article(deep):
            wanted |= {
                sentence: None for document in {p.document: None for p in pairs} for sentence in document.sentences
            }
        elif deep:
            wanted |= {pair.sentence: None for pair in pairs}
    parse(wanted)
    found: dict[Document, list[Extraction]] = {document: [] for document in documents}
    for name, pairs in shortlists.items():
        if pairs:
            group = rules.groups[name]
            table = Table(pairs, parsed=any(needs_parse(rule.body) for rule in group.rules))
            for document, extraction in extract(group, relations[name], table):
                found[document].append(extraction)
    for extractions in found.values():
        extractions.sort(key=lambda fact: (fact.object.start, fact.subject.start, fact.relation))
    return found


def extract(group: Group, relation: Relation, table: Table) -> Iterable[tuple[Document, Extraction]]:
    """What a group finds among pairs that have passed its screen."""
    pairs = table.pairs
    rules = sorted(group.rules, key=lambda rule: -abs(rule.weight) if rule.weight is not None else -np.inf)
    fired = np.array([table.match(rule.body) for rule in rules], bool).reshape(len(rules), len(pairs))
    # Added rule by rule, so that a pair's sum does not depend on how many others are in the batch.
    scores = np.full(len(pairs), group.bias)
    for rule, matched in zip(rules, fired, strict=True):
        scores += (rule.weight or 0) * matched
    confidence = sigmoid(scores)
    asserted = fired[[rule.weight is None for rule in rules]].any(axis=0)
    confidence[asserted] = np.maximum(confidence[asserted], ASSERTED)
    printed: dict[int, str] = {}
    for at in winners(pairs, confidence, min(group.review, group.likely), relation):
        pair, sure = pairs[at], float(confidence[at])
        used = np.flatnonzero(fired[:, at]).tolist()
        printed |= {number: print_rule(rules[number]) for number in used if number not in printed}
        accepted = sure >= group.accept or bool(asserted[at])
        extraction = Extraction(
            relation=group.relation,
            subject=_typed(pair.subject.mention, relation.domain),
            object=_typed(pair.object.mention, relation.range),
            sentence=(pair.sentence.start, pair.sentence.end),
            confidence=round(sure, 4),
            accepted=accepted,
            likely=accepted or sure >= group.likely,
            rules=tuple(printed[number] for number in used),
        )
        yield pair.document, extraction


def _typed(mention: Mention, kind: str) -> Mention:
    """A name of unknown class takes the one that its relation calls for."""
    return replace(mention, kind=kind) if mention.kind == "Name" else mention


class Extractor:
    """Reading is a pure function of an article, the ontology and the rules."""

    def __init__(self, ontology: Ontology, rules: RuleSet, model: str = DEFAULT_MODEL) -> None:
        self.ontology, self.rules = ontology, rules
        self.annotator, self.parser = Annotator(ontology), Parser(model)

    def read(self, sources: Sequence[Source]) -> list[Reading]:
        documents = [self.annotator.annotate(source) for source in sources]
        earlier = [unpack(source.parses) for source in sources]
        kept: dict[str, Analysis] = {key: analysis for own in earlier for key, analysis in own.items()}
        keys: dict[Sentence, str] = {}
        found = apply_rules(
            self.rules, self.ontology, documents, lambda some: keys.update(self.parser.parse(some, kept))
        )
        readings = []
        for source, document, own in zip(sources, documents, earlier, strict=True):
            new = {key: kept[key] for s in document.sentences if (key := keys.get(s)) and key not in own}
            mentions = (argument.mention for sentence in document.sentences for argument in sentence.arguments)
            reported = tuple(mention for mention in mentions if mention.kind not in _UNREPORTED)
            readings.append(Reading(reported, tuple(found[document]), pack(own | new) if new else source.parses))
        return readings

"""Apply rule groups to articles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hiel.candidates import Scope, candidates
from hiel.contest import standing
from hiel.groups import Group
from hiel.matcher import Table
from hiel.pairs import Pairs
from hiel.rows import Indexes
from hiel.ruleset import RuleSet
from hiel.views import Pair, passages
from hiel.weighing import Selection, scales_of
from ontology.annotate import Annotator
from ontology.document import Document, Sentence
from ontology.language import DEFAULT_MODEL
from ontology.model import Ontology, Relation
from ontology.records import Extraction, Mention, Reading, Source
from ontology.syntax import Analysis, Parser, pack, unpack

Parse = Callable[[Iterable[Sentence]], object]
_UNREPORTED = ("Percentage", "Number", "Year")


def argument_classes(group: Group, relation: Relation) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return group.subjects or (relation.domain,), group.objects or (relation.range,)


def pairs_of(documents: Iterable[Document], subjects: Sequence[str], objects: Sequence[str], whole: bool) -> list[Pair]:
    lots = candidates(list(documents), [Scope(tuple(subjects), tuple(objects), whole)])
    return [pair for pairs, (chosen,) in lots for pair in pairs.take(chosen)]


def screened(group: Group, table: Table) -> Indexes:
    """The pairs that are worth the full group, judged without a parse."""
    return scales_of(group).screen(Selection.whole(table))


def apply_rules(
    rules: RuleSet, ontology: Ontology, documents: Sequence[Document], parse: Parse
) -> dict[Document, list[Extraction]]:
    """The extractions of each document. `parse` is called with the sentences that need their syntax."""
    relations = ontology.with_relations(rules.relations).relations
    groups = list(rules.groups.values())
    scopes = [Scope(*argument_classes(g, relations[g.relation]), scales_of(g).reads_article) for g in groups]
    distinct = list(dict.fromkeys(scopes))
    found: dict[Document, list[Extraction]] = {document: [] for document in documents}
    for pairs, shares in candidates(documents, distinct):
        for group, shortlist in _shortlists(groups, pairs, [shares[distinct.index(s)] for s in scopes], parse):
            its = pairs.take(shortlist.chosen)
            for document, extraction in _extract(group, relations[group.relation], its, shortlist):
                found[document].append(extraction)
    for extractions in found.values():
        extractions.sort(key=lambda fact: (fact.object.start, fact.subject.start, fact.relation))
    return found


def _shortlists(
    groups: Sequence[Group], pairs: Pairs, shares: Sequence[Indexes], parse: Parse
) -> Iterator[tuple[Group, Selection]]:
    """The pairs that pass each group's screen, parsed if it needs that."""
    table = Table(pairs, parsed=False, once=True)
    shortlists = []
    deep, wholly = np.zeros((2, len(pairs)), bool)
    for group, share in zip(groups, shares, strict=True):
        scales = scales_of(group)
        if len(share) and len(chosen := share[scales.screen(Selection(table, share))]):
            shortlists.append((group, chosen))
            deep[chosen] |= bool(scales.deep_views)
            wholly[chosen] |= "ARTICLE" in scales.deep_views
    wanted, centres = pairs.take(deep).homes(), pairs.take(wholly).homes()
    for document in dict.fromkeys(centres.values()):
        for passage in passages(document):
            if not centres.keys().isdisjoint(passage):
                wanted |= dict.fromkeys(passage, document)
    parse(wanted)
    parsed, number = Table(pairs.take(deep), parsed=True, once=True), np.cumsum(deep) - 1
    return ((group, Selection(table, chosen, Selection(parsed, number[chosen]))) for group, chosen in shortlists)


def extract(group: Group, relation: Relation, table: Table) -> Iterator[tuple[Document, Extraction]]:
    """What a group finds among a table's pairs, which must be parsed if its rules need that."""
    return _extract(group, relation, table.pairs, Selection.whole(table))


def _extract(
    group: Group, relation: Relation, pairs: Sequence[Pair], selection: Selection
) -> Iterator[tuple[Document, Extraction]]:
    scales = scales_of(group)
    weighing = scales.weigh(selection)
    for at, sure in standing(group, relation, pairs, weighing).items():
        pair = pairs[at]
        accepted = sure >= group.accept or bool(weighing.asserted[at])
        extraction = Extraction(
            relation=group.relation,
            subject=_typed(pair.subject.mention, relation.domain),
            object=_typed(pair.object.mention, relation.range),
            sentence=(pair.sentence.start, pair.sentence.end),
            confidence=round(sure, 4),
            accepted=accepted,
            likely=accepted or sure >= group.likely,
            rules=scales.printed(weighing.fired[:, at]),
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

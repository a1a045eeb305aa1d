"""Labelled articles as candidate pairs that are known to be true or false."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hiel.extractor import pairs_of
from hiel.rows import Flags, Indexes
from hiel.views import Pair
from learners.corpus import Fact, Labelled, Span
from learners.scoring import agrees, covers
from ontology.annotate import Annotator
from ontology.document import Argument, Document
from ontology.model import Ontology, Relation
from ontology.records import Source
from ontology.syntax import Parser

_RARE = 0.04
"""A class that fewer of the labelled arguments have is taken for mistakes in typing names."""


@dataclass(frozen=True, slots=True)
class Annotated:
    article: Labelled
    document: Document


@dataclass(frozen=True)
class Examples:
    relation: Relation
    subjects: tuple[str, ...]
    objects: tuple[str, ...]
    pairs: list[Pair]
    true: Flags
    articles: Indexes
    """The article of each pair."""
    facts: int
    """How many facts are labelled, counting those that no pair covers."""


def annotate(articles: Sequence[Labelled], annotator: Annotator, parser: Parser | None) -> list[Annotated]:
    """With a parser, every sentence that could hold a fact gets its syntax."""
    annotated = []
    for article in articles:
        document = annotator.annotate(Source(article.text))
        sentences = article.sentences or tuple((sentence.start, sentence.end) for sentence in document.sentences)
        annotated.append(Annotated(replace(article, sentences=sentences), document))
    if parser:
        parser.parse(sentence for one in annotated for sentence in one.document.sentences if sentence.arguments)
    return annotated


def _span(argument: Argument) -> Span:
    return Span(argument.mention.start, argument.mention.end)


def _labelled_arguments(corpus: Sequence[Annotated], relation: str, role: str) -> Iterator[Argument]:
    for one in corpus:
        if spans := [getattr(fact, role) for fact in one.article.facts if fact.relation == relation]:
            for sentence in one.document.sentences:
                here = [span for span in spans if sentence.start <= span.start < sentence.end]
                yield from (a for span in here for a in sentence.arguments if covers(one.article.text, span, _span(a)))


def infer_classes(
    corpus: Sequence[Annotated], relation: str, role: str, declared: str | None = None
) -> tuple[str, ...]:
    """The classes of a relation's labelled subjects or objects, the declared or the commonest first."""
    counts = Counter(argument.mention.kind for argument in _labelled_arguments(corpus, relation, role))
    usual = [kind for kind, count in counts.most_common() if count >= _RARE * counts.total()]
    # A name in doubt is a candidate for each class that it could be, and so Name, which covers all, is a last resort.
    kinds = [kind for kind in (declared, *usual) if kind and (kind != "Name" or kind == declared)]
    return tuple(dict.fromkeys(kinds)) or ("Name",)


def make_examples(
    corpus: Sequence[Annotated],
    name: str,
    ontology: Ontology,
    classes: tuple[tuple[str, ...], tuple[str, ...]] | None = None,
    whole_article: bool = False,
) -> Examples:
    """`classes` are those of the subjects and objects; by default they are inferred from the labels."""
    declared = ontology.relations.get(name)
    subjects, objects = classes or (
        infer_classes(corpus, name, "subject", declared.domain if declared else None),
        infer_classes(corpus, name, "object", declared.range if declared else None),
    )
    relation = declared or Relation(name, name, subjects[0], objects[0])
    pairs: list[Pair] = []
    true: list[bool] = []
    articles: list[int] = []
    for number, one in enumerate(corpus):
        if one.article.speaks_of(name):
            for pair, truth in _judged(
                one.article, pairs_of([one.document], subjects, objects, whole_article), relation
            ):
                pairs.append(pair)
                true.append(truth)
                articles.append(number)
    facts = sum(fact.relation == name for one in corpus for fact in one.article.facts)
    return Examples(relation, subjects, objects, pairs, np.array(true, bool), np.array(articles, np.intp), facts)


def in_one_order(pairs: list[Pair], relation: Relation) -> list[Pair]:
    """Of a symmetric relation one order is enough, and gives each wording all its examples."""
    if not relation.symmetric:
        return pairs
    return [pair for pair in pairs if pair.subject.mention.start < pair.object.mention.start]


def _judged(article: Labelled, pairs: list[Pair], relation: Relation) -> Iterator[tuple[Pair, bool]]:
    """Each fact makes one pair true. Other mentions of its subject are neither true nor false, and are left out."""
    pairs = in_one_order(pairs, relation)
    by_sentence = defaultdict(list)
    for pair in pairs:
        by_sentence[pair.sentence].append(pair)

    def matching(fact: Fact) -> list[Pair]:
        starts = fact.subject.start, fact.object.start
        near = (p for s, its in by_sentence.items() if any(s.start <= at < s.end for at in starts) for p in its)
        return [
            p
            for p in near
            if agrees(article.text, fact, Fact(fact.relation, _span(p.subject), _span(p.object)), relation.symmetric)
        ]

    truth: dict[Pair, bool | None] = dict.fromkeys(pairs, False if relation.name in article.complete else None)
    for fact in article.rejected:
        if fact.relation == relation.name:
            truth |= dict.fromkeys(matching(fact), False)
    for fact in article.facts:
        if fact.relation == relation.name and (found := matching(fact)):
            best = min(found, key=lambda pair: (pair.apart, _offness(pair, fact)))
            same = [
                p
                for p in by_sentence[best.sentence]
                if p.object is best.object and p.subject.entity == best.subject.entity
            ]
            truth |= {pair: None for pair in found + same if not truth[pair]} | {best: True}
    return ((pair, known) for pair, known in truth.items() if known is not None)


def _offness(pair: Pair, fact: Fact) -> int:
    found = sorted((pair.subject.mention.start, pair.object.mention.start))
    return sum(abs(a - b) for a, b in zip(found, sorted((fact.subject.start, fact.object.start)), strict=True))

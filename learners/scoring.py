"""Precision, recall and F1 of extracted facts against labelled ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from learners.corpus import Fact, Labelled, Span
from ontology.records import Extraction

ScoreView = Literal["sentence", "article", "accepted"]
VIEWS: tuple[ScoreView, ...] = ("sentence", "article", "accepted")

_IGNORED = frozenset(
    [
        "ab",
        "ag",
        "co",
        "company",
        "corp",
        "corporation",
        "group",
        "holding",
        "holdings",
        "inc",
        "limited",
        "llc",
        "lp",
        "ltd",
        "nv",
        "oyj",
        "plc",
        "s",
        "sa",
        "se",
        "spa",
        "the",
    ]
)
_SCALED = re.compile(r"\d[ -]?(?:million|billion|trillion|mln|bln|bn)\b")
_WORD = re.compile(r"\w+")
_SPILL = 3


@dataclass(slots=True)
class Counts:
    right: int = 0
    wrong: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.wrong + other.wrong, self.missed + other.missed)

    @property
    def gold(self) -> int:
        return self.right + self.missed

    @property
    def precision(self) -> float:
        return self.right / max(1, self.right + self.wrong)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.gold)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, 2 * self.right + self.wrong + self.missed)


def covers(text: str, gold: Span, found: Span) -> bool:
    """The same place: they overlap, an amount keeps its scale, and few words spill over."""
    if not gold.overlaps(found):
        return False
    if _SCALED.search(text, gold.start, gold.end) and not _SCALED.search(text, found.start, found.end):
        return False
    return (
        sum(len(_WORD.findall(part)) for part in (text[found.start : gold.start], text[gold.end : found.end])) <= _SPILL
    )


def _name(text: str, start: int, end: int) -> list[str]:
    return [word for word in _WORD.findall(text[start:end].lower()) if word not in _IGNORED]


def _spelt_alike(text: str, one: Span, other: Span) -> bool:
    short, long = sorted((_name(text, span.start, span.end) for span in (one, other)), key=len)
    abbreviates = len(long) > 1 and short == ["".join(word[0] for word in long)]
    return bool(short) and (abbreviates or long[: len(short)] == short)


def agrees(text: str, gold: Fact, found: Fact, symmetric: bool) -> bool:
    """The object is in the same place, and the subject is too or spells the same name."""
    if gold.relation != found.relation or found.subject.overlaps(found.object):
        return False
    orders = [(found.subject, found.object), (found.object, found.subject)][: 1 + symmetric]
    return any(
        covers(text, gold.object, object_)
        and (covers(text, gold.subject, subject) or _spelt_alike(text, gold.subject, subject))
        for subject, object_ in orders
    )


def as_fact(extraction: Extraction) -> Fact:
    return Fact(extraction.relation, *(Span(at.start, at.end) for at in (extraction.subject, extraction.object)))


def count_article(
    article: Labelled, extractions: Iterable[Extraction], view: ScoreView, symmetric: Collection[str]
) -> dict[str, Counts]:
    """The sentence view counts facts whose subject is named in the object's sentence, and needs `article.sentences`."""

    def around(fact: Fact) -> list[tuple[int, int]]:
        return [(start, end) for start, end in article.sentences if start <= fact.object.start < end]

    def in_view(fact: Fact) -> bool:
        return view != "sentence" or any(start <= fact.subject.start < end for start, end in around(fact))

    def is_named_in_view(fact: Fact) -> bool:
        opening = _name(article.text, fact.subject.start, fact.subject.end)[:1]
        return in_view(fact) or any(
            word in _name(article.text, *sentence) for sentence in around(fact) for word in opening
        )

    def match(found: Fact, among: Iterable[Fact]) -> Fact | None:
        return next((gold for gold in among if agrees(article.text, gold, found, found.relation in symmetric)), None)

    counts: dict[str, Counts] = defaultdict(Counts)
    unclaimed = list(article.facts)
    for found in (as_fact(e) for e in extractions if (e.accepted if view == "accepted" else e.likely)):
        if gold := match(found, unclaimed):
            unclaimed.remove(gold)
            counts[gold.relation].right += in_view(gold)
        elif found.relation in article.complete or match(found, article.rejected):  # any other pair is unknown
            counts[found.relation].wrong += is_named_in_view(found)
    for gold in unclaimed:
        counts[gold.relation].missed += in_view(gold)
    return counts


def score(
    articles: Sequence[Labelled], found: Iterable[Iterable[Extraction]], view: ScoreView, symmetric: Collection[str]
) -> dict[str, Counts]:
    totals: dict[str, Counts] = defaultdict(Counts)
    for article, extractions in zip(articles, found, strict=True):
        for relation, counts in count_article(article, extractions, view, symmetric).items():
            totals[relation] += counts
    return dict(sorted(totals.items()))


def micro(counts: dict[str, Counts]) -> Counts:
    return sum(counts.values(), Counts())

"""Turn what was read in an article, or what a person said of it, into the records that facts are built from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ontology.model import Ontology, Relation
from ontology.records import Extraction, Mention, Reading
from store import figures
from store.keys import Lexicon, Sighting
from store.linking import Corrections
from store.names import common_words, stem

WEAK, LIKELY, ACCEPTED = 0, 1, 2


class Claim(NamedTuple):
    """One sentence's statement of a fact. It holds all that it needs, so a verdict outlasts the rules and an edit."""

    relation: str
    subject: Sighting
    object: Sighting | None
    """None for an amount."""
    value: str
    currency: str
    sentence_start: int
    subject_start: int
    subject_end: int
    object_start: int
    object_end: int
    quote: str
    measure: str
    period: str


class Finding(NamedTuple):
    claim: Claim
    confidence: float
    grade: int
    rules: tuple[str, ...] = ()


class Verdict(NamedTuple):
    article: int
    accept: bool
    claim: Claim
    made: int


@dataclass(frozen=True)
class Decisions:
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    corrections: Corrections = field(default_factory=Corrections)


def replay(log: list[tuple[int, str, Any, int]]) -> Decisions:
    """What stands after the archive's decisions, taken in order."""
    decisions = Decisions()
    for number, kind, body, made in log:
        if kind == "verdict":
            claim = body["claim"] | {side: body["claim"][side] and Sighting(*body["claim"][side]) for side in _SIDES}
            decisions.verdicts[number] = Verdict(body["article"], body["accept"], Claim(**claim), made)
        elif kind == "merge":
            decisions.corrections.merges[body["entity"]] = body["into"]
        else:
            decisions.corrections.splits.append(body["name"])
    return decisions


_SIDES = ("subject", "object")


def relation_named(ontology: Ontology, name: str) -> Relation:
    """A relation that nothing declares has no traits."""
    return ontology.relations.get(name) or Relation(name, name, "Name", "Name")


def sightings(reading: Reading, tags: Sequence[tuple[str, str]], lexicon: Lexicon) -> set[Sighting]:
    """The mentions, and the publisher's tags, that stand for an entity whether or not they are in a fact."""
    distinct = {(it.name, it.text, it.kind, it.concept, it.ticker): it for it in reading.mentions if not it.amount}
    known = {stem(mention.name) for mention in distinct.values() if mention.concept} if tags else ()
    tagged = [Mention(0, 0, name, kind, name) for name, kind in tags if name.strip() and stem(name) not in known]
    return {
        _sighting(mention)
        for mention in (*distinct.values(), *tagged)
        if _stands_alone(mention, lexicon) and (mention.concept or not lexicon.is_surname(mention.name, mention.kind))
    }


def _stands_alone(mention: Mention, lexicon: Lexicon) -> bool:
    if mention.concept or not lexicon.is_party(mention.kind):
        return bool(mention.concept)
    if mention.doubtful:
        key = lexicon.plain_key(mention.name, mention.kind)
        return key in lexicon.by_name and key not in common_words()
    return True


def finding(extraction: Extraction, text: str, lexicon: Lexicon) -> Finding:
    grade = ACCEPTED if extraction.accepted else LIKELY if extraction.likely else WEAK
    subject, target, (first, last) = extraction.subject, extraction.object, extraction.sentence
    quote, amount = text[first:last], target.amount
    measure = period = ""
    if amount and relation_named(lexicon.ontology, extraction.relation).periodic:
        measure = figures.measure(quote, target.start - first, target.end - first)
        period = figures.period(text, extraction.sentence, target.start, target.end)
    claim = Claim(
        extraction.relation,
        _party(subject, target, grade, lexicon),
        None if amount else _party(target, subject, grade, lexicon),
        f"{amount.value.normalize():f}" if amount else "",
        amount.currency if amount else "",
        *(first, subject.start, subject.end, target.start, target.end),
        *(quote, measure, period),
    )
    return Finding(claim, extraction.confidence, grade, extraction.rules)


def _sighting(mention: Mention, partner: str = "", shown: bool = True) -> Sighting:
    name, text = " ".join(mention.name.split()), " ".join(mention.text.split())
    return Sighting(name, text, mention.kind, mention.concept or "", mention.ticker or "", partner, shown)


def _party(mention: Mention, other: Mention, grade: int, lexicon: Lexicon) -> Sighting:
    shown = grade > WEAK
    if lexicon.is_surname(mention.name, mention.kind) or (shown and lexicon.is_person(mention.kind)):
        return _sighting(mention, lexicon.by_iri.get(other.concept or "") or stem(other.name), shown)
    return _sighting(mention, "", shown or _stands_alone(mention, lexicon))


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Good enough to quote, for a fact that a person marked where the rules found none."""
    breaks = list(re.finditer(r"\s*\n\s*|(?:(?<=[a-z]{3}[.!?])|(?<=[\d)][.!?])|(?<=[.!?][\"”]))\s+(?=[A-Z\"“])", text))
    first = max((gap.end() for gap in breaks if gap.end() <= start), default=0)
    return first, min((gap.start() for gap in breaks if gap.start() >= end), default=len(text))

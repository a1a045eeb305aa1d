"""Turn what a person did into a decision that can be kept: one that names no rule and no row."""

import re
from dataclasses import replace
from typing import Any

from ontology.errors import InputError
from ontology.records import Amount, Extraction, Mention
from store import claims
from store.claims import Claim
from store.entities import sighting_in
from store.keys import Lexicon
from store.records import Queued
from store.views import AMOUNT, BEST_FIRST, View, mention

Span = tuple[int, int]
Decision = tuple[str, dict[str, Any]]


def _verdict(article: int, claim: Claim, accept: bool) -> Decision:
    shown = claim._replace(
        subject=claim.subject._replace(shown=True), object=claim.object and claim.object._replace(shown=True)
    )
    return "verdict", {"article": article, "accept": accept, "claim": shown._asdict()}


def on_fact(view: View, fact: str, accept: bool, article: Queued | None) -> Decision:
    best = f"SELECT * FROM evidence WHERE fact = ? AND article = coalesce(?, article) ORDER BY {BEST_FIRST} LIMIT 1"
    rows = view.rows(best, fact, article.number if article else None)
    if not rows:
        raise InputError(f"there is no fact {fact}: new rules or a merge may have replaced it, so look it up again")
    return _verdict(rows[0]["article"], view.claims(rows)[0], accept)


def new_fact(
    view: View, lexicon: Lexicon, queued: Queued, name: str, subject: Span, target: Span, amount: Amount | None
) -> Decision:
    text = queued.article.text
    if not re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII):
        raise InputError(f"{name!r} cannot name a relation: use letters and digits, as in hasFounder")
    relation = claims.relation_named(view.ontology, name)
    if amount is None and view.ontology.is_a(relation.range, AMOUNT):
        raise InputError(f"the object of {name} must be an amount of money, such as $1.2 billion")
    first = _mention_at(view, queued, subject, relation.domain)
    second = replace(_mention_at(view, queued, target, relation.range), amount=amount)
    if first.name == second.name:
        raise InputError(f"the subject and the object are both {first.name}: choose two different names")
    sentence = claims.sentence_around(text, *target)
    extraction = Extraction(name, first, second, sentence, 1.0, accepted=True, likely=True, rules=())
    return _verdict(queued.number, claims.finding(extraction, text, lexicon).claim, accept=True)


def _mention_at(view: View, queued: Queued, span: Span, kind: str) -> Mention:
    """As the extractor saw these words in this article, if it did."""
    start, end = span
    words = " ".join(queued.article.text[start:end].split())
    if not (0 <= start < end <= len(queued.article.text) and words):
        raise InputError(f"characters {start} to {end} are not words of the article")
    rows = view.rows(
        "SELECT n.* FROM mentions m JOIN names n ON n.id = m.name WHERE article = ? AND text = ?"
        " ORDER BY length(n.name) DESC, kind, ticker, partner",
        *(queued.number, words),
    )
    if not rows:
        return Mention(start, end, words, kind, words)
    seen = sighting_in(rows[0])
    return mention(
        seen if seen.concept or view.ontology.is_a(seen.kind, kind) else seen._replace(kind=kind), start, end
    )


def merge(view: View, entity: str, into: str) -> Decision:
    if missing := {entity, into} - view.entities((entity, into)).keys():
        raise InputError(f"there is no entity {min(missing)}: it may have been merged already")
    if entity == into:
        raise InputError("an entity cannot be merged into itself: choose another")
    return "merge", {"entity": entity, "into": into}


def split(view: View, entity: str, name: str) -> Decision:
    rows = view.rows("SELECT name, unmerged FROM names WHERE entity = ? ORDER BY uses DESC, unmerged", entity)
    origin = next((row["unmerged"] for row in rows if row["name"] == name), None)
    if origin is None:
        raise InputError(f"{name!r} is not a name of the entity {entity}")
    if origin != entity:  # a person merged it in, so it goes back to what it was
        return "merge", {"entity": origin, "into": origin}
    if all(row["name"] == name for row in rows):
        raise InputError(f"{name!r} is the only name of this entity, so there is nothing to split it from")
    return "split", {"name": name}

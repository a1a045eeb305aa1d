"""Where an article uses a known name for something else: another country's Senate, a town, an index."""

from collections.abc import Sequence

from ontology.entities import Entity
from ontology.lexicon import Lexicon
from ontology.lines import Line
from ontology.names import Span

_AMERICAN = frozenset(
    ("Treasury", "Congress", "Senate", "House", "Supreme Court", "Democratic Party", "Democrats", "Justice Department")
)
"""The ontology has these as bodies of the United States."""
_AT_HOME = frozenset(("U.S.", "US", "U.S", "States", "American", "America", "Washington", "Capitol", "Fed", "Federal"))
_NATIONS = ("Country", "Nationality")
_OF_AN_AGENCY = frozenset(("rating", "rate", "downgrade", "upgrade", "analyst", "agency", "outlook", "debt", "credit"))


def revise_senses(lexicon: Lexicon, entities: Sequence[Entity]) -> None:
    known = [entity for entity in entities if entity.instance and not entity.registered]
    indexes = [it for it in known if it.instance and it.instance.kind == "Topic" and len(it.key) > 1]
    for entity in known:
        if " ".join(entity.key) in _AMERICAN and _is_abroad(lexicon, entity, known):
            entity.local, entity.instance, entity.sense = "", None, "Name"
        elif lexicon.is_known(entity.key, "Company") and all(is_a_town(lexicon, *place) for place in entity.places):
            entity.local, entity.instance, entity.sense = "", None, "Place"
        elif lexicon.is_known(entity.key, "Company") and (index := _index_of(entity, indexes)):
            entity.local, entity.instance = index.local, index.instance


def is_a_town(lexicon: Lexicon, line: Line, span: Span) -> bool:
    """The "Orlo" of "in Orlo, Texas"."""
    after = tuple(word.text for word in line.words[span.end : span.end + 2])
    if span.end > span.start + 1 or after[:1] != (",",) or not lexicon.is_known(after[1:], "Region"):
        return False
    based = any(word.plain == "-based" for word in line.words[span.end + 2 : span.end + 3])
    return based or (span.start > 0 and line.words[span.start - 1].plain in ("in", "of", "near"))


def _is_abroad(lexicon: Lexicon, body: Entity, known: Sequence[Entity]) -> bool:
    owners = set()
    for line, span in body.places:
        before = [word.text for word in line.words[max(0, span.start - 2) : span.start] if word.plain != "'s"]
        owners.update(before[-1:])
    if not owners.isdisjoint(_AT_HOME):
        return False
    if any(lexicon.is_known((word,), kind) for word in owners for kind in _NATIONS):
        return True
    if any(len(it.key) > len(body.key) and it.key[-1] == body.key[-1] for it in known):  # the "British Treasury"
        return True
    if any(not _AT_HOME.isdisjoint(it.key) for it in known):
        return False
    return any(it.instance and it.instance.kind in _NATIONS and not it.rare for it in known)


def _index_of(company: Entity, indexes: Sequence[Entity]) -> Entity | None:
    """ "The S&P fell" after "the S&P 500", in an article that says nothing of ratings."""
    index = next((it for it in indexes if _opens(it, company.places[0])), None)
    if index is None or any(word.lemma in _OF_AN_AGENCY for line, _ in company.places for word in line.words):
        return None
    articled = all(line.headline or line.words[span.start - 1].plain == "the" for line, span in company.places)
    return index if articled else None


def _opens(index: Entity, place: tuple[Line, Span]) -> bool:
    line, span = place
    short = " ".join(word.text for word in line.words[span.start : span.end]) + " "
    return index.instance is not None and any(name.startswith(short) for name in index.instance.names)

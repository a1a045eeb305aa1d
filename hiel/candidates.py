"""The pairs of an article that a rule group looks at."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from hiel.views import Pair, passages
from ontology.document import CONCEPT, MAYBE, Argument, Document, Sentence, Symbols

RECENT = 3
"""How many of the names last given can be the subject of a sentence that does not name them."""

_BATCH = 64  # articles whose relations are looked at together
_NONE: Symbols = frozenset()
_OBJECT_ROLES = ("TOGETHER", "NAMESAKE", "PAIRED", "CLAIMED", "INTRODUCED")


def classes_of(kinds: Sequence[str]) -> Symbols:
    """The symbols of a token that can be of one of these classes. A name in doubt can be of several."""
    return frozenset(mark + kind for kind in kinds for mark in (CONCEPT, MAYBE))


@cache
def _roles(names: tuple[str, ...], *holds: bool) -> Symbols:
    return frozenset(name for name, true in zip(names, holds, strict=True) if true)


def candidates(document: Document, subjects: Symbols, objects: Symbols, whole_article: bool = False) -> Iterator[Pair]:
    """Pairs within a sentence, and those whose subject is "the company being discussed"."""
    adjoining, introductions = _adjoining(document), _introductions(document)

    def pair(subject: Argument, home: Sentence, roles: Symbols, object_: Argument, sentence: Sentence) -> Pair:
        together = home is sentence and subject.first == object_.first
        namesake = object_.mention.name.startswith(subject.mention.name.partition(" ")[0])
        owners = adjoining.get(object_.entity, {})
        paired = any(at != object_.mention.start for at in owners.get(subject.entity, ()))
        claimed = len(owners) > (subject.entity in owners)
        first, company = introductions.get(object_.entity, (None, None))
        introduced = company == subject.entity and first is not sentence
        its = _roles(_OBJECT_ROLES, together, namesake, paired, claimed, introduced)
        return Pair(document, sentence, subject, object_, home, roles, its)

    def of_class(sentence: Sentence, kinds: Symbols) -> list[Argument]:
        return [
            argument for argument in sentence.arguments if not kinds.isdisjoint(sentence.symbols[argument.position])
        ]

    passage_of = {sentence: passage for passage in passages(document) for sentence in passage} if whole_article else {}
    last_named: dict[int, tuple[Argument, Sentence]] = {}  # oldest first
    topic = main = None
    previous = None
    for sentence in document.sentences:
        here = of_class(sentence, subjects)
        if targets := of_class(sentence, objects):
            present = {argument.entity for argument in sentence.arguments}
            recent = [entity for entity, _ in zip(reversed(last_named), range(RECENT), strict=False)]
            offered = [(argument, sentence, _NONE) for argument in here]
            for entity in dict.fromkeys((*recent, topic, main)):
                if entity is not None and entity not in present:
                    argument, home = last_named[entity]
                    holds = True, entity == recent[0], entity == topic, home is previous
                    offered.append((argument, home, _roles(("EARLIER", "LATEST", "TOPIC", "NEARBY"), *holds)))
            if whole_article:
                taken = {id(argument) for argument, _, _ in offered}
                for home in passage_of[sentence]:
                    offered += [
                        (argument, home, _NONE) for argument in of_class(home, subjects) if id(argument) not in taken
                    ]
            for object_ in targets:
                for subject, home, roles in offered:
                    if subject.entity != object_.entity:
                        yield pair(subject, home, roles, object_, sentence)
        discussed = [argument for argument in here if _can_be_discussed(sentence, argument, subjects)]
        for argument in discussed:
            last_named.pop(argument.entity, None)
            last_named[argument.entity] = argument, sentence
            if "MAIN" in sentence.symbols[argument.position]:
                main = argument.entity
        topic = discussed[0].entity if discussed else topic
        previous = sentence


def _can_be_discussed(sentence: Sentence, argument: Argument, subjects: Symbols) -> bool:
    token = sentence.symbols[argument.position]
    return CONCEPT + argument.mention.kind in subjects or (not subjects.isdisjoint(token) and "ONCE" not in token)


@lru_cache(maxsize=_BATCH)
def _introductions(document: Document) -> dict[int, tuple[Sentence, int]]:
    """The first sentence that names each entity along with a company, and the nearest such company."""
    found: dict[int, tuple[Sentence, int]] = {}
    for sentence in document.sentences:
        companies = [argument for argument in sentence.arguments if argument.mention.kind == "Company"]
        for argument in sentence.arguments if companies else ():
            if argument.entity not in found:
                others = [
                    (abs(c.position - argument.position), c.entity) for c in companies if c.first != argument.first
                ]
                if others:
                    found[argument.entity] = sentence, min(others)[1]
    return found


@lru_cache(maxsize=_BATCH)
def _adjoining(document: Document) -> dict[int, dict[int, list[int]]]:
    """For each entity, the companies that it follows directly or after a possessive ("Acme's Vireo"), and where."""
    found: dict[int, dict[int, list[int]]] = {}
    for sentence in document.sentences:
        for first, second in zip(sentence.arguments, sentence.arguments[1:], strict=False):
            gap = second.position - first.position - 1
            follows = gap == 0 or (gap <= 3 and "kb:Possessive" in sentence.symbols[first.position + 1])
            if follows and first.mention.kind == "Company":
                places = found.setdefault(second.entity, {}).setdefault(first.entity, [])
                if len(places) < 2:  # one other place is all that matters
                    places.append(second.mention.start)
    return found

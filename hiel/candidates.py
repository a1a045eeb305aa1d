"""The pairs of an article that a rule group looks at."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hiel.pairs import BIT, DISTANT, ROLE_SETS, Cast, Pairs
from hiel.rows import Flags, Indexes, runs
from hiel.views import passages
from ontology.document import CONCEPT, MAYBE, Document, Symbols

RECENT = 3
"""How many of the names last given can be the subject of a sentence that does not name them."""
AT_ONCE = 40_000
"""About so many pairs are held at a time, which is more than a usual batch of articles has."""

_EARLIER, _LATEST, _TOPIC, _NEARBY = (BIT[role] for role in ("EARLIER", "LATEST", "TOPIC", "NEARBY"))


class Scope(NamedTuple):
    """The classes of a group's subjects and objects, and whether a subject can be anywhere in the passage."""

    subjects: tuple[str, ...]
    objects: tuple[str, ...]
    whole_article: bool


class _Offers(NamedTuple):
    """The possible subjects of each sentence in turn."""

    counts: Indexes
    starts: Indexes
    subjects: Indexes
    roles: Indexes


def classes_of(kinds: Sequence[str]) -> Symbols:
    """The symbols of a token that can be of one of these classes. A name in doubt can be of several."""
    return frozenset(mark + kind for kind in kinds for mark in (CONCEPT, MAYBE))


def candidates(documents: Sequence[Document], scopes: Sequence[Scope]) -> Iterator[tuple[Pairs, list[Indexes]]]:
    """Pairs within a sentence, and those whose subject is "the company being discussed".

    They come in lots of whole sentences: the pairs of all the scopes, each once, and which of them each scope has.
    """
    names = _Names(documents)
    cast = names.cast
    if not cast.arguments or not scopes:
        return
    of_class, offers = cache(names.of_class), cache(names.offers)
    plans = [(offers(scope.subjects, scope.whole_article), of_class(scope.objects)) for scope in scopes]
    sizes = np.sum([offered.counts[cast.homes] * fits for offered, fits in plans], axis=0)
    lots = ((np.cumsum(sizes) - sizes) // AT_ONCE)[cast.homes.searchsorted(cast.homes)]
    for start, end in pairwise(np.flatnonzero(np.diff(lots, prepend=-1, append=-1))):
        keys = []
        for offered, fits in plans:
            objects = start + np.flatnonzero(fits[start:end])
            counts = offered.counts[cast.homes[objects]]
            chosen = runs(offered.starts[cast.homes[objects]], counts)
            subjects, objects = offered.subjects[chosen], objects.repeat(counts)
            key = (objects * len(cast.arguments) + subjects) * ROLE_SETS + offered.roles[chosen]
            keys.append(key[names.entities[subjects] != names.entities[objects]])
        distinct, numbers = np.unique(np.concatenate(keys), return_inverse=True)
        objects, subjects = np.divmod(distinct // ROLE_SETS, len(cast.arguments))
        pairs = Pairs(cast, subjects, objects, distinct % ROLE_SETS, names.object_roles(subjects, objects))
        yield pairs, np.split(numbers, np.cumsum([len(key) for key in keys[:-1]], dtype=np.intp))


class _Names:
    """What the articles say of each argument, whatever the relation."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self.cast = cast = Cast({sentence: document for document in documents for sentence in document.sentences})
        self._tokens = [sentence.symbols[one.position] for sentence in cast.sentences for one in sentence.arguments]
        bounds = cast.homes.searchsorted(np.arange(len(cast.sentences) + 1)).tolist()
        self._within = [range(*bound) for bound in pairwise(bounds)]
        """The arguments of each sentence."""
        firsts: dict[tuple[Document, int], int] = {}
        self._entity = [
            firsts.setdefault((cast.documents[home], argument.entity), number)
            for number, (home, argument) in enumerate(zip(cast.homes.tolist(), cast.arguments, strict=True))
        ]
        """An entity has the number of its first mention."""
        self.entities = np.array(self._entity, np.intp)
        names = [argument.mention.name for argument in cast.arguments]
        self._names = np.array(names, object)
        self._first_words = np.array([name.partition(" ")[0] for name in names], object)
        self._introduced_in, self._introducer = self._introductions()
        self._owner = self._owners()
        owned = self._owner >= 0
        self._ownings = np.sort(self.entities[owned] * len(names) + self._owner[owned])

    def of_class(self, kinds: Sequence[str]) -> Flags:
        return ~np.fromiter(map(classes_of(kinds).isdisjoint, self._tokens), bool, len(self._tokens))

    def offers(self, kinds: Sequence[str], whole_article: bool) -> _Offers:
        fitting = self.of_class(kinds).tolist()
        here = [[at for at in within if fitting[at]] for within in self._within]
        offered: list[dict[int, int]] = []
        for document in self._documents:
            article = range(len(offered), len(offered) + len(document.sentences))
            offered += self._near(article, here, classes_of(kinds))
        if whole_article:
            start = 0
            for passage in (passage for document in self._documents for passage in passages(document)):
                homes = range(start, start := start + len(passage))
                for own in (own for own in homes if self._within[own]):
                    for home in homes:
                        for at in here[home]:
                            offered[own].setdefault(at, BIT[DISTANT] + _EARLIER * (home < own))
        counts = np.fromiter(map(len, offered), np.intp, len(offered))
        subjects = np.array([at for its in offered for at in its], np.intp)
        roles = np.array([bits for its in offered for bits in its.values()], np.intp)
        return _Offers(counts, np.cumsum(counts) - counts, subjects, roles)

    def _near(self, article: range, here: Sequence[list[int]], subjects: Symbols) -> Iterator[dict[int, int]]:
        """For each sentence, its own subjects and those last discussed, with their roles."""
        entity_of, tokens, arguments = self._entity, self._tokens, self.cast.arguments
        last_named: dict[int, tuple[int, int]] = {}  # oldest first
        topic = main = None
        for own in article:
            offered = dict.fromkeys(here[own], 0)
            if (within := self._within[own]) and last_named:
                present = entity_of[within.start : within.stop]
                recent = [entity for entity, _ in zip(reversed(last_named), range(RECENT), strict=False)]
                for entity in (*recent, topic, main):
                    if entity is not None and entity not in present:
                        at, home = last_named[entity]
                        roles = _LATEST * (entity == recent[0]) + _TOPIC * (entity == topic)
                        offered[at] = _EARLIER + roles + _NEARBY * (home == own - 1)
            yield offered
            discussed = [
                at for at in here[own] if "ONCE" not in tokens[at] or CONCEPT + arguments[at].mention.kind in subjects
            ]
            for at in discussed:
                last_named.pop(entity_of[at], None)
                last_named[entity_of[at]] = at, own
                if "MAIN" in tokens[at]:
                    main = entity_of[at]
            topic = entity_of[discussed[0]] if discussed else topic

    def object_roles(self, subjects: Indexes, objects: Indexes) -> Indexes:
        homes, firsts, ownings = self.cast.homes, self.cast.places[:, 1], self._ownings
        subject, object_ = self.entities[subjects], self.entities[objects]
        base = object_ * len(homes)
        after_subject = ownings.searchsorted(base + subject + 1) - ownings.searchsorted(base + subject)
        after_any = ownings.searchsorted(base + len(homes)) - ownings.searchsorted(base)
        namesakes = map(str.startswith, self._names[objects].tolist(), self._first_words[subjects].tolist())
        holds = {
            "TOGETHER": (homes[subjects] == homes[objects]) & (firsts[subjects] == firsts[objects]),
            "NAMESAKE": np.fromiter(namesakes, bool, len(objects)),
            "PAIRED": after_subject > (self._owner[objects] == subject),
            "CLAIMED": after_any > after_subject,
            "INTRODUCED": (self._introducer[object_] == subject) & (self._introduced_in[object_] != homes[objects]),
        }
        roles: Indexes = np.sum([BIT[role] * flags for role, flags in holds.items()], axis=0)
        return roles

    def _introductions(self) -> Indexes:
        """The first sentence that names each entity along with a company, and the nearest such company; or -1."""
        arguments, found = self.cast.arguments, [(-1, -1)] * len(self._entity)
        for home, within in enumerate(self._within):
            companies = [(arguments[at], self._entity[at]) for at in within if arguments[at].mention.kind == "Company"]
            for at in within if companies else ():
                if found[self._entity[at]][0] < 0:
                    own = arguments[at]
                    others = [
                        (abs(c.position - own.position), c.entity, n) for c, n in companies if c.first != own.first
                    ]
                    if others:
                        found[self._entity[at]] = home, min(others)[2]
        return np.array(found, np.intp).reshape(-1, 2).T

    def _owners(self) -> Indexes:
        """The company that each argument follows directly or after a possessive ("Acme's Vireo"), or -1."""
        found = np.full(len(self._entity), -1)
        for sentence, within in zip(self.cast.sentences, self._within, strict=True):
            for at, (first, second) in enumerate(pairwise(sentence.arguments), within.start):
                gap = second.position - first.position - 1
                follows = gap == 0 or (gap <= 3 and "kb:Possessive" in sentence.symbols[first.position + 1])
                if follows and first.mention.kind == "Company":
                    found[at + 1] = self._entity[at]
        return found

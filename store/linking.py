"""Decide which names are one entity.

A sighting of a name has a key, which depends on nothing else that was read. Keys are then joined by clues. The outcome
is a function of the set of sightings, so the order in which they arrive cannot matter.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from feeds.article import fingerprint
from ontology.model import Instance, Ontology
from store.names import (
    common_words,
    core,
    has_legal_form,
    parse_ticker,
    personal,
    product_stem,
    respelled,
    short_stems,
    stem,
    words,
)

PERSON, ORGANISATION, PRODUCT, UNKNOWN = "Person", "Organisation", "Product", "Name"
INSTITUTION = "Institution"

SAME = "="
"""Keys that share such a clue are one entity."""
SHORT = ">"
"""The key that follows has been used as short for the holder of the clue."""
WHOLE = "!"
"""The key that follows has been written as a complete name, so it is short for nothing."""


class Sighting(NamedTuple):
    """One way in which articles name something."""

    name: str
    text: str
    kind: str
    concept: str = ""
    ticker: str = ""
    partner: str = ""
    """For a person, the other party of a fact: all that there is to tell one "Smith" from another."""
    shown: bool = True
    """False where only a weak candidate gives reason to take it for an entity."""


@dataclass(frozen=True)
class Corrections:
    merges: dict[str, str] = field(default_factory=dict)
    splits: list[str] = field(default_factory=list)


class Description(NamedTuple):
    label: str
    kind: str
    names: tuple[str, ...]
    """All but the label."""
    tickers: tuple[str, ...]
    former_ids: tuple[str, ...]
    shown: bool


class Lexicon:
    """The ontology's instances, by the forms that names are compared in."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._parties = {
            kind
            for kind in ontology.ancestors
            if any(ontology.is_a(kind, it) for it in (ORGANISATION, PERSON, PRODUCT))
        }
        self.by_iri = {instance.iri: key for key, instance in ontology.instances.items()}
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_ticker: dict[str, set[str]] = defaultdict(set)
        for key, instance in ontology.instances.items():
            if self.is_party(instance.kind):
                for name in instance.names:
                    self.by_name[self.plain_key(name, instance.kind)].add(key)
                for ticker in instance.tickers:
                    self.by_ticker[parse_ticker(ticker)[0]].add(key)
        self._by_model: dict[str, set[str]] = defaultdict(set)
        """Products by what follows their maker's name."""
        for key, instance in ontology.instances.items():
            if ontology.is_a(instance.kind, PRODUCT):
                for maker, _, model in (name.partition(" ") for name in instance.names):
                    makers = (ontology.instances[other].kind for other in self.by_name.get(stem(maker), ()))
                    if model and any(ontology.is_a(kind, ORGANISATION) for kind in makers):
                        self._by_model[product_stem(model)].add(key)

    def is_party(self, kind: str) -> bool:
        return kind in self._parties

    def is_person(self, kind: str) -> bool:
        return self.ontology.is_a(kind, PERSON)

    def is_surname(self, name: str, kind: str) -> bool:
        return self.is_person(kind) and len(personal(name)) == 1

    def plain_key(self, name: str, kind: str) -> str:
        if self.is_person(kind):
            return "".join(personal(name))
        if self.ontology.is_a(kind, PRODUCT):
            return product_stem(name)
        return stem(name.removeprefix("U.S. ") if kind == INSTITUTION else name)

    def key(self, sighting: Sighting) -> str:
        is_product = self.ontology.is_a(sighting.kind, PRODUCT)
        if sighting.concept in self.by_iri and not (is_product and has_legal_form(sighting.name)):
            return self.by_iri[sighting.concept]
        key = self.plain_key(sighting.name, sighting.kind)
        if self.is_surname(sighting.name, sighting.kind):
            return f"{key}-{sighting.partner}"
        known = self.by_name.get(key, set())
        if not known and is_product and any(map(str.isdigit, key)):
            known = self._by_model.get(key, set())
        if sighting.ticker and len(known) != 1:
            # Symbols are reused and exchanges share them, so the name must agree too.
            first = core(sighting.name)[0]
            listed = self.by_ticker.get(parse_ticker(sighting.ticker)[0], ())
            known = {
                other for other in listed if any(core(n)[0] == first for n in self.ontology.instances[other].names)
            }
        found = min(known) if len(known) == 1 else key
        # The head of a company that bears their name is not that company.
        return f"{key}-person" if sighting.partner in (key, found) else found


class Linker:
    def __init__(self, lexicon: Lexicon, corrections: Corrections) -> None:
        self.lexicon = lexicon
        self.corrections = corrections
        self._split = {name: split_key(name) for name in corrections.splits}
        self._pinned = {*corrections.merges, *corrections.merges.values(), *self._split.values()}

    def key(self, sighting: Sighting) -> str:
        return self._split.get(sighting.name) or self.lexicon.key(sighting)

    def is_fixed(self, key: str) -> bool:
        """The ontology or a person has said what it is, and no clue moves it."""
        return key in self._pinned or key in self.lexicon.ontology.instances

    def clues(self, sighting: Sighting, key: str) -> set[str]:
        if not sighting.shown:
            return set()
        if self.lexicon.is_person(sighting.kind):
            name = personal(sighting.name)
            surname = {f"{name[-1]}-{sighting.partner}"} if sighting.partner and len(name) > 1 else set()
            # The stem is its key where another article takes the same words for a company.
            mistaken = {stem(sighting.name)} - {"".join(name)} if len(name) > 1 else set()
            return {SHORT + other for other in surname | mistaken}
        if not self.lexicon.ontology.is_a(sighting.kind, ORGANISATION):
            return {WHOLE + key}
        clues = set()
        whole = stem(sighting.name)
        shorter = {stem(sighting.text), *short_stems(sighting.name)}
        if spelling := respelled(sighting.name):
            clues.add(f"{SAME}{spelling}")
        if sighting.ticker:
            symbol = parse_ticker(sighting.ticker)[0]
            clues.add(f"{SAME}{symbol} {core(sighting.name)[0]}")
            if len(symbol) > 2 and stem(symbol)[0] == whole[0]:
                shorter.add(stem(symbol))
        if sighting.ticker or has_legal_form(sighting.name):
            clues.add(WHOLE + key)
        # One article's "Western" says nothing about another's.
        return clues | {SHORT + short for short in shorter - common_words() if 1 < len(short) < len(whole)}

    def merged(self, key: str) -> str:
        for _ in self.corrections.merges:
            if self.corrections.merges.get(key, key) == key:
                break
            key = self.corrections.merges[key]
        return key

    def describe(self, entity: str, seen: Iterable[tuple[Sighting, str, int]]) -> Description:
        """Sum up the sightings of an entity, each with its key and the number of articles that have it."""
        ontology = self.lexicon.ontology
        rows = list(seen)
        shown = [row for row in rows if row[0].shown]
        instance = ontology.instances.get(entity)
        uses: Counter[str] = Counter()
        kinds: Counter[str] = Counter()
        for sighting, _, count in shown or rows:
            uses[sighting.name] += count
            kinds[sighting.kind] += count
        tickers = {parse_ticker(sighting.ticker) for sighting, _, _ in shown if sighting.ticker}
        kind = instance.kind if instance else self._kind(kinds, {listing for _, listing in tickers if listing})
        label = _label(uses, instance, lambda name: self.lexicon.plain_key(name, kind))
        names = {*uses, *(sighting.text for sighting, _, _ in shown), *(instance.names if instance else ())}
        return Description(
            label=label,
            kind=kind,
            names=tuple(sorted(names - {label})),
            tickers=tuple(sorted({symbol for symbol, _ in tickers}.union(instance.tickers if instance else ()))),
            former_ids=tuple(sorted({key for _, key, _ in shown} - {entity})),
            shown=bool(shown),
        )

    def _kind(self, votes: Mapping[str, int], listings: Collection[str]) -> str:
        ontology = self.lexicon.ontology
        if listed := [kind for kind in listings if kind in ontology.ancestors]:
            return max(listed)
        return min(votes, key=lambda kind: (kind in (UNKNOWN, ORGANISATION), -votes[kind], kind))


class Resolver:
    """Follows clues. The two callables give the keys that hold a clue, and the clues that a key holds."""

    def __init__(
        self, linker: Linker, holders: Callable[[str], Collection[str]], clues: Callable[[str], Collection[str]]
    ) -> None:
        self._linker, self._holders, self._clues = linker, holders, clues

    def affected(self, keys: Iterable[str], clues: Iterable[str]) -> set[str]:
        """The keys whose entity may change when these keys and clues come or go."""
        found: set[str] = set()
        waiting = [*keys, *(key for clue in clues for key in self._reach(clue))]
        while waiting:
            key = waiting.pop()
            if key not in found:
                found.add(key)
                if not self._linker.is_fixed(key):
                    waiting += [other for clue in self._clues(key) for other in self._reach(clue)]
        return found

    def _reach(self, clue: str) -> Collection[str]:
        return self._holders(clue) if clue.startswith(SAME) else (clue[1:],)

    def entity(self, key: str, via: frozenset[str] = frozenset()) -> str:
        """The entity of a key, before people's merges."""
        if self._linker.is_fixed(key):
            return key
        if len(same := self._same(key)) > 1:
            return min(same, key=lambda other: (not self._linker.is_fixed(other), len(other), other))
        if self._holders(WHOLE + key):
            return key
        via |= {key}
        longer = {self.entity(other, via) for other in self._holders(SHORT + key) if other not in via}
        return longer.pop() if len(longer) == 1 else key

    def _same(self, key: str) -> set[str]:
        group: set[str] = set()
        waiting = [key]
        while waiting:
            shared = (clue for clue in self._clues(waiting.pop()) if clue.startswith(SAME))
            new = {other for clue in shared for other in self._holders(clue)} - group
            group |= new
            waiting += [other for other in new if not self._linker.is_fixed(other)]
        return group


def split_key(name: str) -> str:
    return f"{''.join(words(name))}-{fingerprint(name)[:4]}"


def _label(uses: Mapping[str, int], instance: Instance | None, plain: Callable[[str], str]) -> str:
    """The fullest of the names that it commonly goes by. A rare longer one may well be a slip."""
    if instance:
        usual = plain(instance.label)
        forms = [instance.label, *(name for name in uses if plain(name) == usual)]
    else:
        weight: Counter[str] = Counter()
        for name, count in uses.items():
            weight[plain(name)] += count
        enough = max(weight.values()) / 4
        forms = [name for name in uses if weight[plain(name)] >= enough]
    return max(forms, key=lambda name: (not (name.isupper() and len(name) > 5), *_length(name), name))


def _length(name: str) -> tuple[int, int]:
    """A web address is no fuller a name."""
    return len(name.removesuffix(".com")), -len(name)

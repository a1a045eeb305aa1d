"""Decide which names are one entity.

Keys are joined by clues. The outcome is a function of the set of sightings, whatever their order of arrival.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from feeds.article import fingerprint
from ontology.model import Instance
from store.clues import FIRM, KNOWN, SAME, SHORT, WHOLE, is_local
from store.keys import ORDINARY_PRODUCT, ORGANISATION, PRODUCT, UNKNOWN, Lexicon, Sighting
from store.names import has_legal_form, parse_ticker, words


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


class Linker:
    def __init__(self, lexicon: Lexicon, corrections: Corrections) -> None:
        self.lexicon = lexicon
        self._merges = corrections.merges
        self._split = {name: split_key(name) for name in corrections.splits}
        self._pinned = {*self._merges, *self._merges.values(), *self._split.values()}

    def key(self, sighting: Sighting) -> str:
        if sighting.name in self._split:
            return self._split[sighting.name]
        # A merge holds for the names that it was made for, even when the ontology has since learned them.
        if self._pinned and self.lexicon.is_party(sighting.kind):
            plain = self.lexicon.plain_key(sighting.name, sighting.kind)
            if plain in self._pinned and self.lexicon.current(plain) != plain:
                return plain
        return self.lexicon.key(sighting)

    def is_fixed(self, key: str) -> bool:
        """The ontology or a person has said what it is, and no clue moves it."""
        return key in self._pinned or key in self.lexicon.ontology.instances

    def merged(self, key: str) -> str:
        for _ in self._merges:
            if self._merges.get(key, key) == key:
                break
            key = self._merges[key]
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
        tickers = {parse_ticker(ticker) for it, _, _ in shown if (ticker := self.lexicon.own_ticker(it))}
        ids = {key for _, key, _ in shown if not key.endswith(ORDINARY_PRODUCT)}
        if instance:  # the id that it had, or would have had, before the ontology knew it
            plain = {self.lexicon.plain_key(it.name, it.kind) for it, _, _ in shown}
            ids |= {key for key in plain if self.lexicon.current(key) == entity}
        kind = instance.kind if instance else self._kind(kinds, {listing for _, listing in tickers if listing})
        plurals = {f"{name}s" for name in uses} if ontology.is_a(kind, PRODUCT) else set()
        usual = {name: count for name, count in uses.items() if name not in plurals}
        label = _label(usual, instance, lambda name: self.lexicon.plain_key(name, kind))
        names = {
            *uses,
            *(it.text for it, _, _ in shown if self.lexicon.is_person(kind) or not is_local(it)),
            *(instance.names if instance else ()),
        }
        return Description(
            label=label,
            kind=kind,
            names=tuple(sorted(names - {label})),
            tickers=tuple(sorted({symbol for symbol, _ in tickers}.union(instance.tickers if instance else ()))),
            former_ids=tuple(sorted(ids - {entity})),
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
        same = self._same(key) or {key}
        same |= {
            clue[1:]
            for other in same
            if not self._linker.is_fixed(other)
            for clue in self._clues(other)
            if clue.startswith(KNOWN)
        }
        if len(same) > 1 or key.endswith(ORDINARY_PRODUCT):
            return min(map(self._plain, same), key=lambda other: (not self._linker.is_fixed(other), len(other), other))
        if self._holders(WHOLE + key):
            return key
        via |= {key}
        longer = {self.entity(other, via) for other in self._holders(SHORT + key) if other not in via}
        return longer.pop() if len(longer) == 1 else key

    def _plain(self, key: str) -> str:
        """A product needs its mark only where a company has its name."""
        return key if self._linker.is_fixed(key) or self._holders(FIRM + key) else key.removesuffix(ORDINARY_PRODUCT)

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
    if instance and has_legal_form(instance.label):
        return instance.label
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

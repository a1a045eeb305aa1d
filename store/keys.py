"""Give each sighting of a name a key, which depends on the ontology and on nothing else that was read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ontology.model import Ontology
from store.names import (
    FINANCE,
    are_trades,
    common_words,
    core,
    has_legal_form,
    lead,
    parse_ticker,
    personal,
    product_stem,
    singular,
    stem,
    words,
)

PERSON, ORGANISATION, PRODUCT, UNKNOWN = "Person", "Organisation", "Product", "Name"
INSTITUTION, PLACE = "Institution", "Place"

NAMESAKE = "-person"
ORDINARY_PRODUCT = "-product"
"""Ends the key of a product such as the Matrix, which may share its name with a company."""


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
        self.given_names = frozenset(name.lower() for name in ontology.forms.get("GivenName", ()))
        self._brands = frozenset(map(product_stem, ontology.forms.get("Brand", ())))
        places = (it for it in ontology.instances.values() if ontology.is_a(it.kind, PLACE))
        self._places = {stem(name) for place in places for name in place.names}
        self._by_model: dict[str, set[str]] = defaultdict(set)
        """Products by what follows their maker's name."""
        for key, instance in ontology.instances.items():
            if ontology.is_a(instance.kind, PRODUCT):
                for maker, _, model in (name.partition(" ") for name in instance.names):
                    if model and self._is_an_organisation(stem(maker)):
                        self._by_model[product_stem(model)].add(key)

    def is_party(self, kind: str) -> bool:
        return kind in self._parties

    def is_person(self, kind: str) -> bool:
        return self.ontology.is_a(kind, PERSON)

    def is_brand(self, word: str) -> bool:
        return product_stem(word) in self._brands or self._is_an_organisation(stem(word))

    def _is_an_organisation(self, plain: str) -> bool:
        kinds = (self.ontology.instances[key].kind for key in self.by_name.get(plain, ()))
        return any(self.ontology.is_a(kind, ORGANISATION) for kind in kinds)

    def is_surname(self, name: str, kind: str) -> bool:
        return self.is_person(kind) and len(personal(name)) == 1

    def plain_key(self, name: str, kind: str) -> str:
        if self.is_person(kind):
            return "".join(personal(name))
        if self.ontology.is_a(kind, PRODUCT):
            return product_stem(name)
        return stem(name.removeprefix("U.S. ") if kind == INSTITUTION else name)

    def is_a_unit(self, sighting: Sighting) -> bool:
        """As "Orlo UK" and "Orlo Private Bank" may be, where Orlo is known. Wires give such names Orlo's symbol."""
        name = core(sighting.name)
        rest = name[self._known_start(name) :]
        if self.is_place(rest) or (len(rest) > 1 and not FINANCE.isdisjoint(rest)):
            return not sighting.concept
        return not (sighting.concept or has_legal_form(sighting.name) or are_trades(rest))

    def parent_and_rest(self, name: str) -> str | None:
        """Alike for "GM Europe" and "General Motors Europe"."""
        its = core(name)
        size = self._known_start(its)
        owners = self._named(its[:size])
        return f"{min(owners)} {''.join(its[size:])}" if len(owners) == 1 and size < len(its) else None

    def _only_resembles(self, name: str, known: Iterable[str]) -> bool:
        return any(self.ontology.instances[key].only_resembles(name) for key in known)

    def _is_also_its_maker(self, product: str) -> bool:
        brand = singular(product)
        return brand in self._brands and self._is_an_organisation(brand)

    def _known_start(self, name: Sequence[str]) -> int:
        return next((size for size in range(len(name), 0, -1) if self._named(name[:size])), len(name))

    def own_ticker(self, sighting: Sighting) -> str:
        borrowed = sighting.ticker and parse_ticker(sighting.ticker)[0] in self.by_ticker and self.is_a_unit(sighting)
        return "" if borrowed else sighting.ticker

    def _named(self, name: Iterable[str]) -> set[str]:
        return self.by_name.get("".join(name), set())

    def known_by_less(self, name: str) -> str | None:
        """The company whose full name this is, where the ontology lacks the last word: "Orlo Pell Stores Inc".

        One word is too little to go by, as Bentley Systems makes no cars.
        """
        *short, last = core(name)
        if len(short) < 2 or self._named(core(name)) or len(known := self._named(short)) != 1:
            return None
        instance = self.ontology.instances[key := min(known)]
        bare = words(instance.label) == tuple(short) and self.ontology.is_a(instance.kind, ORGANISATION)
        # "Orlo Pell Capital" and "Orlo Pell International" are as often units.
        unit = last == "international" or (last in FINANCE and short[-1] not in FINANCE)
        return key if bare and are_trades([last]) and not unit else None

    def is_place(self, name: Iterable[str]) -> bool:
        return "".join(name) in self._places

    def current(self, entity: str) -> str:
        """The id of an entity today, which differs if the ontology has learned its name."""
        known = self.by_name.get(entity, set())
        return min(known) if len(known) == 1 and entity not in self.ontology.instances else entity

    def key(self, sighting: Sighting) -> str:
        is_product = self.ontology.is_a(sighting.kind, PRODUCT)
        concept = self.by_iri.get(sighting.concept)
        edition = is_product and has_legal_form(sighting.name)
        if concept and not edition and not self._only_resembles(sighting.name, [concept]):
            return concept
        key = self.plain_key(sighting.name, sighting.kind)
        if self.is_surname(sighting.name, sighting.kind):
            return f"{key}-{self.current(sighting.partner)}"
        known = self.by_name.get(key, set())
        if self._only_resembles(sighting.name, known):
            return "".join(words(sighting.name))
        if is_product and not sighting.concept and self._is_also_its_maker(sighting.name):
            return f"{singular(sighting.name)}-brand"
        if len(words(sighting.name)) == 1 and key in common_words() and not sighting.ticker:
            if not known and is_product:
                return key + ORDINARY_PRODUCT
            if known and not any(sighting.name in self.ontology.instances[other].names for other in known):
                return f"{key}-word"  # "News" is News Corp only with its legal form
        if not known and is_product and any(map(str.isdigit, key)):
            known = self._by_model.get(key, set())
        if len(known) != 1 and sighting.ticker and not self.is_a_unit(sighting):
            # Symbols are reused and exchanges share them, so the name must agree too.
            first = lead(sighting.name)
            listed = self.by_ticker.get(parse_ticker(sighting.ticker)[0], ())
            known = {other for other in listed if first in map(lead, self.ontology.instances[other].names)}
        found = min(known) if len(known) == 1 else key
        # The head of a company that bears their name is not that company.
        return key + NAMESAKE if self.current(sighting.partner) in (key, found) else found

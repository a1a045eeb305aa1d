"""Group the names of one article that mean the same thing: "Jobs" and "Steve Jobs", "GM" and "General Motors"."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ontology.lexicon import Key, Lexicon, Word, pieces
from ontology.lines import Line
from ontology.model import Instance
from ontology.names import Span

_SYMBOL = re.compile(r"^.*: ?|\.[A-Z]+$")
"""What stands around the symbol in a ticker."""


@dataclass(slots=True, eq=False)
class Entity:
    key: Key
    places: list[tuple[Line, Span]] = field(default_factory=list)
    local: str = ""
    instance: Instance | None = None
    incorporated: bool = False
    ticker: str | None = None
    by_surname: bool = False
    sense: str = ""
    """Its class, where the article uses a known name for something else."""

    @property
    def registered(self) -> bool:
        return self.incorporated or self.ticker is not None

    @property
    def rare(self) -> bool:
        """From three mentions on, an article is plainly about it."""
        return len(self.places) < 3

    @property
    def in_headings_only(self) -> bool:
        return all(line.titled for line, _ in self.places)


def group_names(lexicon: Lexicon, found: Sequence[tuple[Line, Span]]) -> list[Entity]:
    """The entities, in the order of their first mention."""
    return _join_short_forms(lexicon, _by_spelling(lexicon, found))


def _by_spelling(lexicon: Lexicon, found: Sequence[tuple[Line, Span]]) -> list[Entity]:
    by_key: dict[Key | str, Entity] = {}
    keys = [_key_at(lexicon, line, span) for line, span in found]
    brands = _brands_of_another_name(lexicon, set(keys))
    for (line, span), written in zip(found, keys, strict=True):
        words, key = line.words[span.start : span.end], written
        local, instance = lexicon.names.get(key) or lexicon.names.get(_singular(key)) or ("", None)
        incorporated = len(key) < len(words) and words[-1].legal
        if len(words) == 1 and (brand := key[0].lower().removesuffix("s")) in brands:
            by_key.setdefault((brand,), Entity(key, sense="Product")).places.append((line, span))
            continue
        if instance and incorporated and words[-1].text == "SE" and lexicon.is_known(key, "Product"):
            key, incorporated = (*key, "SE"), False  # an edition, not a Societas Europaea
        if instance and incorporated and _is_a_namesake(lexicon, words, instance):
            key, local, instance = (*key, words[-1].text), "", None
        entity = by_key.setdefault(local or tuple(word.lower() for word in key), Entity(key, [], local, instance))
        entity.key = max(entity.key, key, key=len)
        entity.places.append((line, span))
        entity.incorporated |= incorporated
        ticker = line.tickers.get(span.end - 1)
        if ticker and (len(key) == 1 or ticker != _initials(key) or incorporated):
            entity.ticker = entity.ticker or ticker
    entities = list(by_key.values())
    for entity in entities:
        if entity.instance and not entity.registered and _is_ordinary_word(lexicon, entity.key, entity.instance):
            entity.local, entity.instance = "", None
    return entities


def _is_a_namesake(lexicon: Lexicon, words: Sequence[Word], known: Instance) -> bool:
    """ "Phoenix Group" is no city, and "Samsung Group" not Samsung Electronics."""
    name = " ".join(word.text for word in words)
    return not lexicon.ontology.is_a(known.kind, "Organisation") or known.only_resembles(name)


def _key_at(lexicon: Lexicon, line: Line, span: Span) -> Key:
    key = lexicon.key([word.text for word in line.words[span.start : span.end]])
    if span.start > 1 and line.words[span.start - 1].plain == "'s" and key not in lexicon.names:
        owned = (line.words[span.start - 2].text, *key)  # "Google's Home"
        if lexicon.is_known(owned, "Product"):
            return owned
    return key


def _brands_of_another_name(lexicon: Lexicon, keys: Collection[Key]) -> set[str]:
    """A company that took the name of its product: beside "RIM", a BlackBerry is the phone."""
    if lexicon.brands.isdisjoint(key[0] for key in keys):
        return set()
    known = {" ".join(key): (key, *lexicon.names[key]) for key in keys if key in lexicon.names}
    return {
        brand.lower()
        for brand, (key, local, instance) in known.items()
        if len(key) == 1 and key[0] in lexicon.brands and lexicon.key(pieces(instance.label)) == key
        if any(its == local and other[:3].lower() != brand[:3].lower() for other, (_, its, _) in known.items())
    }


def _join_short_forms(lexicon: Lexicon, entities: list[Entity]) -> list[Entity]:
    listed = {symbol: entity for entity in entities for symbol in _symbols(entity)}
    longer: dict[str, list[Entity]] = defaultdict(list)
    for entity in entities:
        if len(entity.key) > 1:
            handles = {entity.key[0], entity.key[-1], _initials(entity.key), entity.ticker or ""}
            if len(entity.key) > 2:
                handles.add(entity.key[-2].capitalize())
            for handle in handles:
                longer[handle].append(entity)
    ending = {(id(line), span.end): entity for entity in entities for line, span in entity.places}
    merged: set[Entity] = set()
    for short in sorted(entities, key=lambda entity: len(entity.key)):
        # A long article can have hundreds of names that start alike; the first few are the likely ones.
        full = _abbreviated(short, ending) or _fuller(lexicon, short, longer.get(short.key[0], [])[:20])
        if len(short.key) == 1 and len(short.key[0]) > 1 and not (full or short.instance or short.registered):
            full = listed.get(short.key[0])
        if full and not short.sense and full not in merged:
            full.places += short.places
            full.ticker = full.ticker or short.ticker
            merged.add(short)
    kept = [entity for entity in entities if entity not in merged]
    for entity in kept:
        entity.places.sort(key=_offset)
    return sorted(kept, key=lambda entity: _offset(entity.places[0]))


def _symbols(entity: Entity) -> list[str]:
    """A symbol with another initial may be the parent's."""
    given = [_SYMBOL.sub("", entity.ticker)] if entity.ticker and (entity.instance or entity.incorporated) else []
    known = [_SYMBOL.sub("", ticker) for ticker in entity.instance.tickers] if entity.instance else []
    return known + [symbol for symbol in given if symbol[:1] == entity.key[0][0]]


def _abbreviated(short: Entity, ending: Mapping[tuple[int, int], Entity]) -> Entity | None:
    """The name before the brackets of "American Stock Exchange (Amex)", whatever else the short one may mean."""
    for line, span in short.places if len(short.key) == 1 else ():
        around = [word.text for word in line.words[span.start - 1 : span.end + 1 : 2]]
        if around == ["(", ")"] and (full := ending.get((id(line), span.start - 1))) and len(full.key) > 1:
            letters = iter("".join(full.key).lower())
            if short.key[0][0] == full.key[0][0] and all(letter in letters for letter in short.key[0].lower()):
                return full
    return None


def _is_ordinary_word(lexicon: Lexicon, key: Key, instance: Instance) -> bool:
    """ "News" is News Corp only with its legal form."""
    return len(key) == 1 and lexicon.word(key[0]).common and key[0] not in instance.names


def _offset(place: tuple[Line, Span]) -> int:
    return place[0].spans[place[1].start][0]


def _singular(key: Key) -> Key:
    return (*key[:-1], key[-1][:-1]) if key[-1].endswith("s") and not key[-1].istitle() else ()


def _initials(key: Key) -> str:
    return "".join(word[0] for word in key if word[0].isupper())


def _fuller(lexicon: Lexicon, short: Entity, others: Sequence[Entity]) -> Entity | None:
    is_a, size = lexicon.ontology.is_a, len(short.key)
    others = [other for other in others if len(other.key) > size]
    if not short.in_headings_only:  # a heading's capitals join names to any word
        others = [other for other in others if not other.in_headings_only or _is_well_formed(lexicon, other)]
    if short.registered:
        others = [other for other in others if other.registered and not (short.incorporated and other.incorporated)]
    opened = [other for other in others if other.key[:size] == short.key and not (other.instance and short.instance)]
    if short.instance:
        # The ontology knows the short name. Only a company written out in full, and first, takes it over.
        place = is_a(short.instance.kind, "Place") and (short.instance.kind != "City" or _is_located(short))
        family = short.instance.label.endswith(" Group") and not short.instance.tickers  # Tata is not Tata Tea
        opened = [
            other for other in opened if other.registered and not (place or family) and _comes_first(other, short)
        ]
    if size == 1 and lexicon.word(short.key[0]).common:  # "the Bank" is not each "Bank of"
        opened = [other for other in opened if other.key[1] != "of"]
    if registered := [other for other in opened if other.registered]:
        return registered[0]
    if size == 1 and not short.registered:
        for other in others:
            if other.key[-1] == short.key[0] and _could_be_person(lexicon, other, sure=short.instance is not None):
                other.by_surname = True
                return other
            # What an article abbreviates in brackets outranks the ontology: ISS is not always the proxy adviser.
            defined = any(line.tickers.get(span.end - 1) == short.key[0] for line, span in other.places)
            abbreviates = len(short.key[0]) > 1 and short.key[0] in (_initials(other.key), other.ticker)
            if abbreviates and (not short.instance or (defined and other.instance and not other.ticker)):
                return other
    for other in opened:
        product = other.instance is not None and is_a(other.instance.kind, "Product")
        rest = [lexicon.word(word) for word in other.key[size:]]
        if (
            not product
            and rest[0].plain != "of"
            and _comes_first(other, short)
            and all(word.text.isalpha() or word.text == "&" for word in rest)
        ):
            return other
    ended = [other for other in others if _ends_with(other.key, short.key) and _comes_first(other, short)]
    return ended[0] if len(ended) == 1 and _stands_for(lexicon, short, ended[0]) else None


def _is_well_formed(lexicon: Lexicon, entity: Entity) -> bool:
    return bool(entity.instance) or entity.registered or (len(entity.key) == 2 and lexicon.word(entity.key[0]).given)


def _ends_with(key: Key, end: Key) -> bool:
    rest, (first, *others) = key[: -len(end)], key[-len(end) :]
    return first.lower() == end[0].lower() and tuple(others) == end[1:] and rest[-1] not in ("of", "&")


def _stands_for(lexicon: Lexicon, short: Entity, full: Entity) -> bool:
    """As "the Journal" and "De Vale" do, once the article has given them in full."""
    if short.instance or short.registered:
        return False
    if len(short.key) > 1:
        return not lexicon.word(short.key[0]).given
    if full.registered and not lexicon.word(short.key[0]).common:  # the Pell of "Orlo Pell Inc" is a merged firm
        return False
    return any(span.start and line.words[span.start - 1].plain == "the" for line, span in short.places)


def _is_located(city: Entity) -> bool:
    """Whether the article ever uses it as a place, unlike "Sapporo" after "Sapporo Holdings"."""
    return any(
        line.words[span.start - 1].plain in ("in", "at", "near", "from", "to")
        or (span.end < len(line.words) and line.words[span.end].plain in ("-based", ","))
        for line, span in city.places
    )


def _comes_first(full: Entity, short: Entity) -> bool:
    """Headlines aside, news gives a name in full before it shortens it."""
    in_body = [_offset(place) for place in short.places if not place[0].headline]
    return not in_body or _offset(full.places[0]) < min(in_body)


def _could_be_person(lexicon: Lexicon, entity: Entity, sure: bool) -> bool:
    if entity.registered or len(entity.key) > 4 or any(char.isdigit() for char in "".join(entity.key)):
        return False
    if entity.instance:
        return lexicon.ontology.is_a(entity.instance.kind, "Person")
    first = lexicon.word(entity.key[0])
    line, span = entity.places[0]
    titled = span.start > 0 and line.words[span.start - 1].title
    if sure:
        return titled or (first.given and span.end < len(line.words) and line.words[span.end].plain in (",", "said"))
    return titled or first.given or not (first.common or (first.text,) in lexicon.names)

"""What a sighting says about which keys belong together."""

from store.keys import NAMESAKE, ORDINARY_PRODUCT, ORGANISATION, PRODUCT, Lexicon, Sighting
from store.names import (
    common_words,
    core,
    has_legal_form,
    lead,
    parse_ticker,
    personal,
    product_stem,
    respelled,
    short_stems,
    singular,
    stem,
    uninverted,
    words,
)

SAME = "="
"""Keys that share such a clue are one entity."""
SHORT = ">"
"""The key that follows has been used as short for the holder of the clue."""
WHOLE = "!"
"""The key that follows has been written as a complete name, so it is short for nothing."""
KNOWN = "@"
"""The holder is a longer name for the ontology's instance that follows."""
FIRM = "$"
"""The product whose key follows has the name of a company, which has been written with a legal form or a ticker."""


def clues_in(lexicon: Lexicon, sighting: Sighting, key: str) -> set[str]:
    if not sighting.shown:
        return set()
    if lexicon.is_person(sighting.kind):
        return _of_a_person(lexicon, sighting, key)
    if lexicon.ontology.is_a(sighting.kind, ORGANISATION):
        return _of_an_organisation(lexicon, sighting, key)
    if lexicon.ontology.is_a(sighting.kind, PRODUCT):
        return _of_a_product(lexicon, sighting, key)
    return {WHOLE + key}


def _of_a_person(lexicon: Lexicon, sighting: Sighting, key: str) -> set[str]:
    name = personal(sighting.name)
    if len(name) == 1:
        return set()
    surname = {f"{name[-1]}-{lexicon.current(sighting.partner)}"} if sighting.partner else set()
    # The stem is its key where another article takes the same words for a company.
    mistaken = {stem(sighting.name)} - {"".join(name)}
    # Neither Ann Vale nor a bare "Vale" is short for a firm that is named after her.
    clues = {WHOLE + key, WHOLE + name[-1], *(SHORT + other for other in surname | mistaken)}
    if len(name) == 2 and lexicon.given_names.isdisjoint(name) and not key.endswith(NAMESAKE):
        clues.add(SAME + " ".join(sorted(name)))  # "Lin Wanru" is also written "Wanru Lin"
    return clues


def _of_a_product(lexicon: Lexicon, sighting: Sighting, key: str) -> set[str]:
    maker, _, model = sighting.name.partition(" ")
    clues = {f"{SAME}{PRODUCT} {singular(sighting.name)}"}
    if model[:1].isalpha() and any(map(str.isdigit, model)) and lexicon.is_brand(maker):
        clues.add(SHORT + product_stem(model))
    # The Dart is not Dart Systems. The Z9 may be the Orlo Z9, and "Bob Vale" a person taken for a product.
    if key.isalpha() and not (model and maker.lower() in lexicon.given_names):
        clues.add(WHOLE + key)
    return clues


def _of_an_organisation(lexicon: Lexicon, sighting: Sighting, key: str) -> set[str]:
    clues = set()
    whole, ticker = stem(sighting.name), "" if lexicon.is_a_unit(sighting) else sighting.ticker
    shorter = set() if lexicon.is_place(core(sighting.name)[-1:]) else set(short_stems(sighting.name))
    if not is_local(sighting):
        shorter.add(stem(sighting.text))
    if known := lexicon.known_by_less(sighting.name):
        clues.add(KNOWN + known)
    clues |= {SAME + spelling for spelling in (respelled(sighting.name), uninverted(sighting.name)) if spelling}
    if unit := lexicon.parent_and_rest(sighting.name):
        clues.add(SAME + unit)
    if ticker:
        symbol = parse_ticker(ticker)[0]
        clues.add(f"{SAME}{symbol} {lead(sighting.name)}")
        if len(symbol) > 2 and stem(symbol)[0] == whole[0]:
            shorter.add(stem(symbol))
    if sighting.ticker or has_legal_form(sighting.name):
        clues |= {WHOLE + key, *([FIRM + key + ORDINARY_PRODUCT] if key in common_words() else ())}
    elif len(whole) < 4 and sighting.name.istitle():  # a ticker or an acronym may spell a short name: WEN and Wen
        clues.add(WHOLE + key)
    # One article's "Western" says nothing about another's.
    return clues | {SHORT + short for short in shorter - common_words() if 2 < len(short) < len(whole)}


def is_local(sighting: Sighting) -> bool:
    """Whether the text is short for this name in one article only, as "the Institute" is."""
    name, text = core(sighting.name), words(sighting.text)
    return len(text) < len(name) and name[-len(text) :] == text and (len(text) == 1 or common_words().issuperset(text))

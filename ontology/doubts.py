"""Which of an article's names may be no more than capitalised words. Rules read them all the same."""

import re
from collections.abc import Collection, Sequence

from ontology.entities import Entity
from ontology.lexicon import Lexicon, Word, slips
from ontology.lines import Line
from ontology.names import Span
from ontology.senses import is_a_town

_OCCASIONS = frozenset(("index", "average", "conference", "summit", "survey", "event", "capitalization"))
_NO_NAME = re.compile(r"\d+|[QH][1-4]|(?:A{1,3}|B{2,3}|C{2,3})[+-]?|[ABC]a{1,2}[1-3]?|[A-Z]+c1")
"""A number, a quarter, a credit rating or the code of a future."""
_ADVERBS = ("ly", "more", "less", "wise")
_MISSPELLABLE = 6
_ADDRESSES = frozenset(("avenue", "street", "road", "boulevard", "plaza", "tower", "square", "airport", "stadium"))
_OFFICES = frozenset(("secretary", "minister", "judge", "commissioner"))


def doubtful_names(lexicon: Lexicon, entities: Sequence[Entity], kinds: Sequence[str]) -> set[Entity]:
    # Where a comma or a full stop is missing, these run into the word before them.
    parties = {
        line.words[span.start].text
        for entity, kind in zip(entities, kinds, strict=True)
        if (entity.instance or not entity.rare) and lexicon.broad(kind) in ("Company", "Person", "Product")
        for line, span in entity.places
        if span.end == span.start + 1
    }
    sure = [it.key for it in entities if it.instance or not it.rare]
    spellings = {variant for key in sure for variant in slips(key, _MISSPELLABLE)}
    ends = {entity.key[-1].lower() for entity in entities if len(entity.key) > 1}
    return {
        entity
        for entity, kind in zip(entities, kinds, strict=True)
        if not entity.instance
        and not entity.places[0][1].kind  # a publisher's tag
        and (_is_doubtful(lexicon, entity, kind, parties, ends) or _is_misspelled(lexicon, entity, spellings))
    }


def _is_misspelled(lexicon: Lexicon, entity: Entity, spellings: Collection[str]) -> bool:
    spelled = all(word.isalpha() and len(word) > 2 and not word.isupper() for word in entity.key)
    if len(entity.places) > 1 or entity.registered or not spelled:
        return False  # models and acronyms differ by one letter or digit
    return any(it in spellings or it in lexicon.near_companies for it in slips(entity.key, _MISSPELLABLE))


def _is_doubtful(lexicon: Lexicon, entity: Entity, kind: str, parties: Collection[str], ends: Collection[str]) -> bool:
    line, span = entity.places[0]
    words = [lexicon.word(word) for word in entity.key]
    cut_off = entity.rare and all(_is_plain(lexicon, word) for word in words) and _is_cut_off(line, span)
    if entity.rare and kind != "Person" and _is_shouted(lexicon, line, span):
        return True
    if entity.registered:
        return cut_off and len(words) == 1
    if entity.sense:
        return False
    if kind != "Person" and entity.rare and (is_a_town(lexicon, line, span) or words[-1].plain in _ADDRESSES):
        return True
    if len(words) == 1:
        return cut_off or _is_a_doubtful_word(lexicon, entity, kind) or (entity.rare and words[0].plain in ends)
    person = kind == "Person" and words[0].given
    if entity.in_headings_only:
        return not ((person and len(words) == 2) or (line.headline and "kb:Trade" in words[-1].symbols))
    if cut_off or any(word.plain in _OCCASIONS for word in line.words[span.end - 1 : span.end + 1]):
        return True
    if any(word.plain in _OFFICES for word in line.words[span.end : span.end + 1]):
        return kind != "Person" and not words[-1].describes  # "U.S. Commerce Secretary", but "Supreme Court Judge"
    run_on = any(word.text in parties for word in words[1:]) and not words[-1].describes
    run_on |= words[-1].given and lexicon.is_known(entity.key[:-1], "Company")
    phrase = words[-1].function and len(words[-1].text) > 1 and words[-1].plain != "now"  # "Orlo Drops Off"
    phrase |= words[0].function and words[0].plain not in ("the", "will") and words[0].text.istitle()
    return len(entity.places) == 1 and not person and (run_on or phrase)


def _is_shouted(lexicon: Lexicon, line: Line, span: Span) -> bool:
    """In capitals that are no acronym, where an ordinary word hides the start of a name."""
    first, before = line.words[span.start], line.words[span.start - 1] if span.start else None
    if not first.text.isupper() or len(first.text) < 2:
        return False
    if before and before.text.isupper() and before.common and not before.title and len(before.text) > 3:
        return True
    return len(first.text) > 3 and (first.text.title(),) in lexicon.openings


def _is_plain(lexicon: Lexicon, word: Word) -> bool:
    return (word.common and not word.describes) or lexicon.is_known((word.text,), "Place")


def _is_cut_off(line: Line, span: Span) -> bool:
    """As both halves of "the Center for Democracy and Technology" are."""
    before, after = line.words[max(0, span.start - 2) : span.start], line.words[span.end : span.end + 2]
    if len(before) == 2 and before[0].capital and before[1].plain in ("and", "'s", "for") and not before[0].legal:
        return before[0].common or before[1].plain == "'s"
    return len(after) == 2 and after[0].plain in ("and", "'") and after[1].capital and after[1].common


def _is_a_doubtful_word(lexicon: Lexicon, entity: Entity, kind: str) -> bool:
    word, (line, span) = lexicon.word(entity.key[0]), entity.places[0]
    if word.describes or "kb:Trade" in word.symbols or (entity.rare and (word.common or word.given)):
        return True
    if _NO_NAME.fullmatch(word.text) or (entity.rare and span.start == 0 and word.plain.endswith(_ADVERBS)):
        return True
    if entity.in_headings_only:
        return word.text.isupper() or "-" in word.text or not line.headline
    # "The Journal" and "the Commission" are short for a name that this article leaves out.
    short = span.start > 0 and line.words[span.start - 1].plain == "the" and word.text.istitle()
    return kind in ("Company", "Institution") and (short or (word.common and kind == "Institution"))

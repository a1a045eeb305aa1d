"""Find where the names of an article start and end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import attrgetter

from ontology.lexicon import Key, Lexicon, Word, beginnings
from ontology.lines import Line

_PARTICLES = frozenset(
    ("&", "de", "del", "della", "di", "du", "da", "van", "von", "der", "den", "la", "le", "bin", "al")
)
_OPENERS = frozenset('"“‘:')
_NUMERALS = frozenset(("one", "two", "three", "four", "five", "six", "several"))
_VARIANT = re.compile(r"(\d{3})(?:s|-\d{1,3}[A-Z]*s?)")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)\b", re.IGNORECASE)
_GENERALS = frozenset(("attorney", "secretary", "director", "inspector", "solicitor", "lieutenant"))
_TITLES = frozenset(("officers", "senators", "vice-chairman", "secretary-general", "director-general"))
_LONGEST_TITLE = 7
_AFTER_A_NAME = frozenset(("kb:Say", "kb:Unit", "kb:Possessive", '",', '".'))
_capital = attrgetter("capital")


@dataclass(slots=True)
class Span:
    """Words `start` to `end` of a line."""

    start: int
    end: int
    kind: str = ""
    """The narrowest class, where the ontology or the publisher knows these words as a name."""


def _is_ordinary(legal_form: Word) -> bool:
    """ "Group" and "Company" are also plain words; "Co" is not."""
    return legal_form.common and len(legal_form.text) > 4


def _leads_to_a_legal_form(words: Sequence[Word], part: Span) -> bool:
    return any(word.legal for word in takewhile(_capital, words[part.end :]))


def _is_part_of_a_title(before: Word | None, word: Word, after: Sequence[Word]) -> bool:
    """ "Attorney General", "Finance Director" and "Chief Operating Officers" belong to neither name beside them."""
    following = [it.plain for it in after]
    if word.plain == "general":
        return following[:1] in (["counsel"], ["manager"]) or (before is not None and before.plain in _GENERALS)
    if word.plain == "finance":
        return following[:1] in (["director"], ["chief"], ["minister"]) and following[1:] != ["executive"]
    if word.plain in ("premier", "comptroller", "administrator"):
        return bool(after) and after[0].capital and not after[0].common and not any(it.legal for it in after)
    return word.plain in _TITLES or following[:1] == ["officers"]


def _is_of_a_company(word: Word, after: Sequence[Word]) -> bool:
    """What follows a name and is no part of it: "Class B", "Fourth-Quarter Earnings"."""
    if word.text == "Class":
        return any(it.text in ("A", "B", "C") for it in after)
    return word.plain in ("earnings", "results", "shares") or word.plain.endswith("-quarter")


def _quoted_title(words: Sequence[Word], start: int) -> int:
    """The end of a title that opens a quotation here, or 0."""
    if words[start - 1].text not in '"“' or not words[start].capital:
        return 0
    for end in range(start + 1, min(len(words), start + _LONGEST_TITLE + 2)):
        word = words[end]
        if word.text in '"”':
            end -= words[end - 1].text in ",."
            return end if not words[end - 1].function and not words[end - 1].text.islower() else 0
        if not (word.capital or word.function or word.text[0].isdigit() or word.plain in (",", ".", ":", "&", "'s")):
            break
    return 0


class NameFinder:
    """One article's names. What it capitalises in mid-sentence settles what a capital means elsewhere."""

    def __init__(self, lexicon: Lexicon, lines: Sequence[Line], given: dict[Key, str]) -> None:
        self._lexicon = lexicon
        makers = {word.text for line in lines for word in line.words if word.capital}.intersection(lexicon.models)
        self._given = {model: "Product" for maker in makers for model in lexicon.models[maker]} | given
        self._openings = beginnings(self._given)
        self._inner: set[str] = set()
        self._starts: set[str] = set()
        self._joined: set[tuple[str, str]] = set()
        self._lower: set[str] = set()
        for line in lines:
            if not line.titled:
                for before, word in pairwise(line.words):
                    if not word.capital:
                        self._lower.add(word.plain)
                    elif before.text not in _OPENERS:
                        self._inner.add(word.text)
                        if before.capital:
                            self._joined.add((before.text, word.text))
                        if not before.capital or before.common:
                            self._starts.add(word.text)

    def find(self, line: Line) -> list[Span]:
        names: list[Span] = []
        last: Span | None = None  # the last part of the last name
        for part in self._parts(line):
            if last and self._continues(line, names[-1], last, part):
                keeps_kind = line.words[part.start].legal or names[-1].kind == "Product"
                names[-1] = Span(names[-1].start, part.end, names[-1].kind if keeps_kind else "")
            else:
                names.append(part)
            last = part
        return [name for name in names if name.kind or self._stands_alone(line, name)]

    def _parts(self, line: Line) -> Iterator[Span]:
        """Known names, and single words that could belong to a name."""
        words, titled = line.words, line.titled
        openings, done = self._lexicon.openings, 0
        for at, word in enumerate(words):
            if at < done or not (word.capital or word.text[0].isdigit() or (word.text,) in openings):
                continue
            if line.quantities.get(at, "Number") != "Number":
                continue
            unsure = titled or at == 0 or words[at - 1].text in _OPENERS or (at == 1 and words[0].text == "(")
            known = self._known(words, at)
            if at and not titled and (end := _quoted_title(words, at)) > (known.end if known else at + 1):
                done = end
                yield Span(at, end)
            elif word.plain in ("chief", "managing") and not known:
                done = next((i for i in range(at, min(at + 5, len(words))) if words[i].plain == "officer"), at)
            elif known and (known.end > at + 1 or self._trusts(words, at, unsure)):
                done = known.end + self._ticker_follows(words, known)
                yield known
            elif self._nameable(line, at, unsure, titled):
                yield Span(at, at + 1)

    def _ticker_follows(self, words: Sequence[Word], name: Span) -> bool:
        if name.end == len(words) or not words[name.end].text.isupper():
            return False
        known = self._lexicon.names.get(tuple(word.text for word in words[name.start : name.end]))
        return known is not None and words[name.end].text in known[1].tickers

    def _known(self, words: Sequence[Word], start: int) -> Span | None:
        key: Key = ()
        found = None
        for end in range(start, len(words)):
            key += (words[end].text.replace("’", "'"),)
            if key not in self._lexicon.openings and key not in self._openings:
                break
            if key in self._lexicon.names:
                found = Span(start, end + 1, self._lexicon.names[key][1].kind)
            elif key in self._given:
                found = Span(start, end + 1, self._given[key])
        return found

    def _trusts(self, words: Sequence[Word], at: int, unsure: bool) -> bool:
        """Whether a one-word name is that name here, and not the ordinary word: "Target", "Next", "Shell"."""
        word, following = words[at], words[at + 1] if at + 1 < len(words) else None
        if following and following.legal:
            return True
        if word.function or word.calendar or word.title:
            return False
        if not unsure or not word.common or word.text in self._inner:
            return True
        if self._given.get((word.text,), "Product") != "Product":
            return True
        if word.text.isupper() and len(word.text) < 5:
            return True
        if following and following.plain == "'s":
            return True
        return at == 0 and word.plain not in self._lower and following is not None and following.plain[-1] in "sdo"

    def _nameable(self, line: Line, at: int, unsure: bool, titled: bool) -> bool:
        words, word = line.words, line.words[at]
        before = words[at - 1] if at else None
        following = words[at + 1] if at + 1 < len(words) else None
        if word.text[0].isdigit():
            if at in line.quantities:
                if before is None or len(word.text) > 4 or (titled and before.common):
                    return False
                return before.capital or before.plain in ("'s", "its")
            if variant := _VARIANT.fullmatch(word.text):  # "737s", "787-10"
                return (variant[1],) in self._given
            return word.capital and not _ORDINAL.match(word.text)
        if not word.capital or word.title or word.text[0] == "-" or word.text[-1] == "-" or word.plain in ("'s", "no."):
            return False
        if _is_part_of_a_title(before, word, words[at + 1 : at + 3]):
            return False
        if word.calendar:
            return word.given and not titled and following is not None and following.capital and not following.common
        if word.function:
            if word.text == "Will" and following and following.capital and not titled:
                return not unsure or (following.text,) not in self._lexicon.names
            return not unsure and word.plain != "i" and before is not None and before.capital and word.plain != "the"
        if word.legal and before and before.capital:
            return not titled or not _is_ordinary(word) or (before.text, word.text) in self._joined
        if word.text.isupper() and len(word.text) > 3 and word.common:
            return False  # a subheading
        if word.plain in ("gmt", "et", "edt", "est") or (
            unsure and word.plain in _NUMERALS and word.text not in self._inner
        ):
            return False
        inflected = titled and word.lemma != word.plain and self._lexicon.word(word.lemma).common
        if not unsure or not (word.common or inflected):
            return True
        if titled:
            if before and "kb:Trade" in word.symbols and (not before.common or self._opens_a_firm(words, at - 1)):
                return True
            if self._opens_a_firm(words, at) or (
                word.given and following and following.capital and not following.common
            ):
                return True
            joined = before is not None and (before.text, word.text) in self._joined
            opens = following is not None and (word.text, following.text) in self._joined
            return joined or opens or (word.text in self._starts and word.plain not in self._lower)
        known = self._known(words, at + 1)
        alone = following and following.text in self._starts and (word.text, following.text) not in self._joined
        if known and alone and self._lexicon.ontology.is_a(known.kind, "Company"):
            return False
        if word.text in self._inner:
            return True
        # An ordinary word opens a name ("General Mills Inc") unless what follows is a name without it.
        if following is None or not following.capital or following.title or following.function:
            return following is not None and word.given and following.plain in ("said", "'s")
        if following.legal or word.given or at in line.tickers:
            return True
        verbal = word.plain.endswith(("ing", "ed", "ly")) or bool(word.describes) or len(word.symbols) > 3
        return not verbal and (following.common or not (following.given or known or alone))

    def _opens_a_firm(self, words: Sequence[Word], at: int) -> bool:
        """In a Title Case line: the "Hamper" of "a Bid for Hamper Foods"."""
        plain = not any(symbol.startswith("kb:") for symbol in words[at].symbols)
        return (
            plain and at + 1 < len(words) and "kb:Trade" in words[at + 1].symbols and (not at or words[at - 1].function)
        )

    def _continues(self, line: Line, name: Span, last: Span, part: Span) -> bool:
        words, is_a = line.words, self._lexicon.ontology.is_a
        before, word = words[last.end - 1], words[part.start]
        if last.end - 1 in line.tickers:
            return False
        if part.start > last.end + 1:  # "van der"
            return part.start == last.end + 2 and _PARTICLES.issuperset(w.text for w in words[last.end : part.start])
        number = part.start in line.quantities
        if part.start > last.end:
            link = words[last.end].plain
            if link == "of":
                if part.kind == "Nationality" or is_a(part.kind, "Company") or number:
                    return False
                if before.plain in _NUMERALS:
                    return False
                return before.common and not last.kind and (not before.legal or part.kind == "Country")
            if link in (",", "!", "and"):
                return word.legal and (not word.common if link != "and" else word.plain.startswith("co"))
            if link == "'s":  # "Sam's Club"
                return before.given and last.start == name.start and not last.kind and word.common and not part.kind
            return link in _PARTICLES and not number and not (before.legal and not word.legal)
        if word.legal:
            return True
        if _is_of_a_company(word, words[part.start + 1 : part.start + 2]):
            return False
        if before.legal and (not _is_ordinary(before) or part.kind or word.given):
            return False
        if part.kind == "Product" and (is_a(last.kind, "Company") or before.text in ("4G", "5G")):
            return False
        if name.kind == "Product" and (word.plain.rstrip("s") in ("suv", "tv", "pc", "lcd") or before.text[-1] == "."):
            return False
        if number:
            year = word.text[:2] in ("19", "20") and len(word.text) == 4
            return is_a(last.kind, "Product") or not (year or name.kind)
        if last.start in line.quantities and last.start == name.start:
            return False
        person = word.given and part.end < len(words) and words[part.end].capital and not words[part.end].common
        if not name.kind:
            signed = words[name.start].given and last.start > name.start  # a byline runs into a dateline or a sentence
            if signed and (word.function or (word.text.isupper() and len(word.text) > 3 and before.text.istitle())):
                return False
            if person and before.common and not before.given and not _leads_to_a_legal_form(words, part):
                return False  # "Crown Prince Ali Vale"
            return not (part.kind and part.end > part.start + 1 and before.common and not is_a(part.kind, "Place"))
        if is_a(name.kind, "Place"):
            apart = name.kind == "Nationality" or before.text in ("U.S.", "US", "UK", "U.K.")
            return not (person or (part.kind and not word.common) or (apart and not word.common))
        if is_a(name.kind, "Organisation"):
            if before.given and not part.kind and not word.common:
                return True
            if is_a(part.kind, "Place") and part.kind != "Nationality":  # "Orange UK", but "Ford U.S. sales"
                after = words[part.end] if part.end < len(words) else word
                closes = after.function or after.title or not _AFTER_A_NAME.isdisjoint(after.symbols)
                return closes or ((after.capital or not after.common) and not line.titled)
            if not part.kind and not before.legal and _leads_to_a_legal_form(words, part):
                return True
            if line.titled and (before.text, word.text) not in self._joined:
                return False
            model = any(map(str.isdigit, word.text)) or (not word.common and word.text in self._starts)
            acronym = word.text.isupper() and is_a(part.kind, "Company")
            other = part.kind and not is_a(part.kind, "Place") and (acronym or not word.common)
            return not (person or model or other)
        if name.kind == "Person" and line.titled:
            return (before.text, word.text) in self._joined
        return not (person or is_a(part.kind, "Organisation"))

    def _stands_alone(self, line: Line, name: Span) -> bool:
        word = line.words[name.start]
        if name.end > name.start + 1:
            return not all(it.legal for it in line.words[name.start : name.end])
        if name.start in line.quantities:  # "Boeing's 787"
            return len(word.text) == 3 and word.text.isdigit() and not line.words[name.start - 1].calendar
        if word.plain in ("jr.", "sr.", "jr", "sr"):
            return False
        return not word.legal and not word.function and (len(word.text.rstrip(".")) > 1 or word.text == "X")

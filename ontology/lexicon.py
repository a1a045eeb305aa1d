"""The ontology arranged for look-up by word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import compress, count, pairwise

from simplemma import Lemmatizer

from ontology.document import CONCEPT, LEMMA, UNFINISHED, Symbols, literal
from ontology.model import SHIPPED, Instance, Ontology

COMMON_WORDS = SHIPPED / "common-words.txt"
# Out of context these are nouns or adjectives; in business news they are verbs.
_LEMMAS = {"rose": "rise", "left": "leave", "won": "win", "saw": "see", "spun": "spin"}
_LONGEST_NAME = 40
_PIECES = re.compile(r"['’]s\b|(?:[^\s'’,!/]|['’](?!s\b)(?=\w))+|\S")

Key = tuple[str, ...]


@dataclass(slots=True)  # shared, so never changed; a frozen one takes four times as long to make
class Word:
    """What is true of a word wherever it stands."""

    text: str
    plain: str
    """In lower case, with straight quotes."""
    lemma: str
    symbols: Symbols
    capital: bool
    common: bool
    """An ordinary word, for which a capital at the start of a sentence says nothing."""
    function: bool
    title: bool
    calendar: bool
    legal: bool
    given: bool
    describes: str
    """The class of name that it describes ("carmaker": Company), if any."""


def shape(text: str) -> str:
    if text.islower():
        return "lowerCase"
    if text.isupper() and len(text) > 1:
        return "allCaps"
    if text.istitle():
        return "upperInitial"
    return "" if text.lower() == text else "mixedCaps"


def pieces(form: str) -> list[str]:
    """The words of a lexical form."""
    return _PIECES.findall(form)


def beginnings(names: Iterable[Key]) -> set[Key]:
    """Every beginning of a name, so that a scan knows when to stop."""
    return {key[:end] for key in names for end in range(1, len(key) + 1)}


@lru_cache(maxsize=2_000)
def slips(key: Key, shortest: int) -> frozenset[str]:
    """The name, and the name less each letter. Two names that differ by one slip of the keys share one of these."""
    name = " ".join(key)
    if not shortest <= len(name) <= _LONGEST_NAME:
        return frozenset()
    return frozenset(name[:at] + name[at + 1 :] for at in range(1, len(name) + 1))


class Lexicon:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._lemmatizer = Lemmatizer(cache_max_size=0)
        self._common = frozenset(COMMON_WORDS.read_text(encoding="utf-8").split())
        self._terms: dict[str, set[str]] = defaultdict(set)
        self._phrases: dict[tuple[str, str], list[tuple[list[str], Symbols]]] = defaultdict(list)
        """Terms of several words, by their first two lemmas."""
        self._describes: dict[str, str] = {}
        self.word = lru_cache(maxsize=200_000)(self._word)
        self.broad = cache(self._broad)
        self._classes = {kind: frozenset(CONCEPT + k for k in above) for kind, above in ontology.ancestors.items()}
        for concept, forms in ontology.forms.items():
            if ontology.is_a(concept, "Name"):
                broad = self.broad(concept)
                self._describes |= dict.fromkeys(forms, broad)
            elif not ontology.is_a(concept, "Quantity"):
                self._add_term(self.classes(concept), forms)
        self.brands = frozenset(ontology.forms["Brand"])
        self._legal = {form.upper() for form in ontology.forms["LegalForm"]}
        self.names: dict[Key, tuple[str, Instance]] = {}
        for local, instance in ontology.instances.items():
            if ontology.is_a(instance.kind, "Term"):
                self._add_term(self.classes(instance.kind) | {CONCEPT + local}, instance.names)
                continue
            for name in instance.names:
                self.names.setdefault(self.key(pieces(name)), (local, instance))
        self.models: dict[str, list[Key]] = defaultdict(list)
        """The products that are written after a maker's name, and are names wherever that maker is: Boeing, 737."""
        self._separate_models()
        self.openings = beginnings(self.names)

    def _separate_models(self) -> None:
        """In "Boeing 737" there are two names, and a fact. "Apple Music" is nothing without its first word."""
        for key, (local, _) in list(self.names.items()):
            rest = key[1:]
            if rest and self.is_known(key, "Product") and self.is_known(key[:1], "Company"):
                numbered = any(map(str.isdigit, rest[0])) and len(rest[0]) > 2
                own = rest[0].isalpha() and len(rest[0]) > 2 and rest[0].lower().rstrip("s") not in self._common
                if numbered or own or self.names.get(rest, ("",))[0] == local:
                    del self.names[key]
                    self.models[key[0]].append(rest)

    @cached_property
    def near_companies(self) -> frozenset[str]:
        return frozenset(near for key in self.names if self.is_known(key, "Company") for near in slips(key, 7))

    def is_known(self, key: Key, kind: str) -> bool:
        return key in self.names and self.ontology.is_a(self.names[key][1].kind, kind)

    def classes(self, kind: str) -> Symbols:
        return self._classes.get(kind) or frozenset({CONCEPT + kind})

    def _broad(self, kind: str) -> str:
        """The class that a mention reports: Company for a NASDAQCompany, Place for a City."""
        kinds = ("Company", "Institution", "Organisation", "Person", "Product", "Place", "Topic")
        return next((broad for broad in kinds if self.ontology.is_a(kind, broad)), kind)

    def key(self, words: Sequence[str]) -> Key:
        """A name without its article and legal form: what its spellings have in common."""
        end = len(words)
        while end > 1 and (words[end - 1].upper() in self._legal or words[end - 1] in (",", "&", "and")):
            end -= 1
        return tuple(word.replace("’", "'") for word in words[end > 1 and words[0] == "The" : end])

    def symbols(self, words: Sequence[Word]) -> list[Symbols]:
        """The symbols of each word of a sentence, with those of terms of several words."""
        found, lemmas = [word.symbols for word in words], [word.lemma for word in words]
        for start in compress(count(), map(self._phrases.__contains__, pairwise(lemmas))):
            for rest, concepts in self._phrases[lemmas[start], lemmas[start + 1]]:
                end = start + len(rest)
                if lemmas[start + 1 : end + 1] == rest:
                    for position in range(start, end):
                        found[position] |= concepts | {UNFINISHED + concept for concept in concepts}
                    found[end] |= concepts
        return found

    def lemma(self, plain: str) -> str:
        if not plain.isalpha() or plain in ("its", "their", "our", "his", "her"):
            return plain
        return _LEMMAS.get(plain) or self._lemmatizer.lemmatize(plain, "en").lower()

    def _add_term(self, concepts: Symbols, forms: Sequence[str]) -> None:
        for form in forms:
            first, *rest = [self.lemma(word) for word in form.lower().split()] if " " in form.strip() else [form]
            if rest:
                self._phrases[first, rest[0]].append((rest, concepts))
            else:
                self._terms[form] |= concepts

    def _word(self, text: str) -> Word:
        key = literal(text)
        plain = key[1:]
        lemma = self.lemma(plain)
        concepts = {concept for form in (text, plain, lemma) for concept in self._terms.get(form, ())}
        capital = plain != text and text.lower() != text
        if capital and not text.istitle() and "." not in text:
            concepts.discard("kb:FunctionWord")  # US, IT, WHO
        return Word(
            text=text,
            plain=plain,
            lemma=lemma,
            symbols=frozenset({key, LEMMA + lemma, shape(text), *concepts} - {"", "kb:Term"}),
            capital=capital,
            common=plain in self._common or ("-" in plain and self._common.issuperset(plain.strip("-").split("-"))),
            function="kb:FunctionWord" in concepts,
            title="kb:Honorific" in concepts or "kb:Title" in self._terms.get(plain, ()),
            calendar="kb:Calendar" in concepts,
            legal=capital and text.upper() in self._legal,
            given="kb:GivenName" in concepts,
            describes=self._describes.get(lemma, ""),
        )

"""Annotated text. A token is the set of symbols that are true of it, which is all that a rule can test."""

from dataclasses import dataclass

from ontology.records import Mention

Symbols = frozenset[str]

# How each kind of symbol starts. Categories (NNP, upperInitial) and roles (MAIN) have no mark.
LITERAL = '"'
LEMMA = "~"
CONCEPT = "kb:"
WITH = "with:"
"""The token has a dependent of that concept."""
MAYBE = "maybe:"
"""The name is of that class, or could well be."""
UNFINISHED = "+"
"""Before a concept: the token is in one of its forms of several words, but not the last."""

SHAPES = ("upperInitial", "allCaps", "lowerCase", "mixedCaps")
ROLES = {
    "HEADLINE": "a token of the headline",
    "MAIN": "the company that the article names most",
    "LEAD": "the first company that the body names",
    "HEADLINED": "a name that the headline holds",
    "FIRST": "the first mention of a name in the article",
    "ONCE": "a name that the article gives only once",
    "TICKER": "a name that the article gives a ticker",
    "INCORPORATED": "a name that the article writes with a legal form",
    "KNOWN": "a name that the ontology knows",
    "LISTED": "one of a list of names",
    "EARLIER": "a subject from an earlier sentence",
    "LATEST": "the last such name before this sentence",
    "TOPIC": "the first such name in the last sentence that had one",
    "NEARBY": "a subject that the sentence before also names",
    "NAMESAKE": "an object whose name starts with the subject's",
    "TOGETHER": "an object that is in one list with the subject",
    "PAIRED": "an object that the article elsewhere writes right after the subject",
    "CLAIMED": "an object that the article writes right after another company",
    "INTRODUCED": "an object that was first named, in an earlier sentence, nearer the subject than any other company",
}


@dataclass(slots=True)
class Argument:
    """A token that can be a subject or an object: a name or a quantity."""

    position: int
    mention: Mention
    entity: int
    """Shared by the mentions of one thing in an article."""
    first: int
    last: int
    """The positions at which its list of names starts and ends; its own where it stands alone."""


@dataclass(frozen=True, slots=True)
class Syntax:
    """spaCy's analysis of a sentence."""

    symbols: list[Symbols]
    """The sentence's symbols, with those that come from the analysis."""
    heads: list[int]
    arcs: list[str]


@dataclass(slots=True, eq=False)
class Sentence:
    start: int
    end: int
    words: list[str]
    symbols: list[Symbols]
    arguments: list[Argument]
    syntax: Syntax | None = None


@dataclass(slots=True, eq=False)
class Document:
    text: str
    sentences: list[Sentence]


def literal(word: str) -> str:
    return LITERAL + word.lower().translate(_PLAIN_QUOTES)


_PLAIN_QUOTES = str.maketrans("’‘`´ʼ“”", "'''''\"\"")

"""What a pattern reads of a pair: its sentence, its article, or tokens and arcs of the sentence's parse."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from hiel.tree import DOWN, UP
from ontology.document import Argument, Document, Sentence, Symbols, Syntax

PASSAGE = 2_000
"""An ARTICLE pattern reads this many tokens at most, which is all of the usual article."""

_ABSENT = (-1, -1, -1)
_BREAK: Symbols = frozenset()
_POINTERS = frozenset(("kb:It", "kb:Its"))


@dataclass(slots=True, eq=False)
class Pair:
    """A candidate fact. It lives in the sentence of its object."""

    document: Document
    sentence: Sentence
    subject: Argument
    object: Argument
    subject_sentence: Sentence
    subject_roles: Symbols
    object_roles: Symbols

    @property
    def apart(self) -> bool:
        return self.subject_sentence is not self.sentence


Place = tuple[int, int, int]
Seen = tuple[Sequence[Symbols], Place, Place]
"""A line, and the places of the subject and the object in it."""


def symbols_of(sentence: Sentence, parsed: bool) -> list[Symbols]:
    return sentence.syntax.symbols if parsed and sentence.syntax else sentence.symbols


def _place(argument: Argument, other: Argument | None) -> Place:
    if other and other.first == argument.first:  # two members of one list stand for themselves
        return _alone(argument.position)
    return argument.position, argument.first, argument.last


def _alone(at: int) -> Place:
    return at, at, at


def sentence_view(pair: Pair, parsed: bool) -> Seen:
    line = symbols_of(pair.sentence, parsed)
    if pair.apart:
        return line, _ABSENT, _place(pair.object, None)
    return line, _place(pair.subject, pair.object), _place(pair.object, pair.subject)


def subject_token(pair: Pair, parsed: bool) -> Symbols:
    return symbols_of(pair.subject_sentence, parsed and not pair.apart)[pair.subject.position]


def passages(document: Document) -> list[list[Sentence]]:
    found: list[list[Sentence]] = [[]]
    length = 0
    for sentence in document.sentences:
        if (length := length + len(sentence.words)) > PASSAGE:
            found.append([])
            length = len(sentence.words)
        found[-1].append(sentence)
    return found


@cache
def _arc(direction: str, name: str) -> Symbols:
    return frozenset((direction, direction + name))


def _ancestry(syntax: Syntax, at: int) -> list[int]:
    chain = [at]
    while syntax.heads[chain[-1]] != chain[-1]:
        chain.append(syntax.heads[chain[-1]])
    return chain


def _attachment(syntax: Syntax, argument: Argument, other: Argument | None) -> list[int]:
    """The chain of heads from an argument's list as a whole, so that each member has the path of the first."""
    chain = _ancestry(syntax, argument.position)
    if other is None or other.first != argument.first:
        while len(chain) > 1 and argument.first <= chain[1] <= argument.last:
            del chain[0]
    return chain


def _climb(syntax: Syntax, chain: Sequence[int], direction: str) -> list[Symbols]:
    line = [syntax.symbols[chain[0]]]
    for below, above in pairwise(chain):
        line += _arc(direction, syntax.arcs[below]), syntax.symbols[above]
    return line


def _pointer(sentence: Sentence, syntax: Syntax, before: int) -> int | None:
    """The nearest "it", "its" or "the company" before a position, or else the first after it."""
    found = [
        at
        for at, token in enumerate(sentence.symbols)
        if not _POINTERS.isdisjoint(token)
        or ("kb:TheCompany" in token and syntax.arcs[at] in ("nsubj", "poss", "pobj"))
    ]
    return max((at for at in found if at < before), default=found[0] if found else None)


def path_view(pair: Pair, _: bool) -> Seen:
    syntax = pair.sentence.syntax
    assert syntax is not None
    down = _attachment(syntax, pair.object, None if pair.apart else pair.subject)
    if pair.apart:
        pointer = _pointer(pair.sentence, syntax, pair.object.position)
        up = down[-1:] if pointer is None else _ancestry(syntax, pointer)
    else:
        up = _attachment(syntax, pair.subject, pair.object)
    if up[-1] == down[-1]:
        while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
            del up[-1], down[-1]
        line = _climb(syntax, up, UP) + _climb(syntax, down, DOWN)[-2::-1]
    else:
        line = [*_climb(syntax, up, UP), *_climb(syntax, down, DOWN)[::-1]]
    return line, _ABSENT if pair.apart else _alone(0), _alone(len(line) - 1)


def heads_view(pair: Pair, _: bool) -> Seen:
    syntax = pair.sentence.syntax
    assert syntax is not None
    line = _climb(syntax, _attachment(syntax, pair.object, None), UP)
    if pair.apart:
        return line, _ABSENT, _alone(0)
    return (
        [*line, _BREAK, *_climb(syntax, _attachment(syntax, pair.subject, None), UP)],
        _alone(len(line) + 1),
        _alone(0),
    )

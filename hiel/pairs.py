"""Many pairs as columns of numbers, and the rows that each view gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import overload

import numpy as np

from hiel.rows import Flags, Indexes, Lines, Rows
from hiel.tree import OBJ, SUB
from hiel.views import Pair, heads_view, passages, path_view, symbols_of
from ontology.document import Document, Sentence, Symbols

DISTANT = "DISTANT"
"""The mark of a subject that only an ARTICLE pattern can reach. It is no part of the language."""

_SUBJECT_ROLES = ("EARLIER", "LATEST", "TOPIC", "NEARBY", DISTANT)
_OBJECT_ROLES = ("TOGETHER", "NAMESAKE", "PAIRED", "CLAIMED", "INTRODUCED")
BIT = {role: 1 << at for at, role in enumerate(_SUBJECT_ROLES + _OBJECT_ROLES)}
ROLE_SETS = 1 << len(BIT)


@cache
def _roles(bits: int) -> Symbols:
    return frozenset(role for role, bit in BIT.items() if bits & bit)


@cache
def _bits(roles: Symbols) -> int:
    return sum(BIT[role] for role in roles)


class Cast:
    """Some sentences and their arguments, each numbered in turn."""

    def __init__(self, documents: dict[Sentence, Document]) -> None:
        self.sentences, self.documents = list(documents), list(documents.values())
        self.arguments = [argument for sentence in documents for argument in sentence.arguments]
        self.homes = np.repeat(np.arange(len(documents)), [len(sentence.arguments) for sentence in documents])
        """The sentence of each argument."""
        self.places = np.array([(one.position, one.first, one.last) for one in self.arguments], np.intp).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Pairs(Sequence[Pair]):
    """Most pairs are screened out, and never become objects. Roles are sums of `BIT`."""

    cast: Cast
    subjects: Indexes
    objects: Indexes
    subject_roles: Indexes
    object_roles: Indexes

    @staticmethod
    def of(pairs: Sequence[Pair]) -> "Pairs":
        if isinstance(pairs, Pairs):
            return pairs
        cast = Cast({home: pair.document for pair in pairs for home in (pair.sentence, pair.subject_sentence)})
        numbers = {id(argument): number for number, argument in enumerate(cast.arguments)}
        rows = [
            (numbers[id(p.subject)], numbers[id(p.object)], _bits(p.subject_roles), _bits(p.object_roles))
            for p in pairs
        ]
        return Pairs(cast, *np.array(rows, np.intp).reshape(-1, 4).T)

    @property
    def _columns(self) -> tuple[Indexes, ...]:
        return self.subjects, self.objects, self.subject_roles, self.object_roles

    def take(self, chosen: Indexes | Flags | slice) -> "Pairs":
        return Pairs(self.cast, *(column[chosen] for column in self._columns))

    def homes(self) -> dict[Sentence, Document]:
        """The sentences that the pairs live in."""
        cast = self.cast
        return {cast.sentences[at]: cast.documents[at] for at in np.unique(cast.homes[self.objects]).tolist()}

    def __len__(self) -> int:
        return len(self.subjects)

    @overload
    def __getitem__(self, at: int) -> Pair: ...
    @overload
    def __getitem__(self, at: slice) -> "Pairs": ...
    def __getitem__(self, at: int | slice) -> "Pair | Pairs":
        return self.take(at) if isinstance(at, slice) else self._pair(*(column.item(at) for column in self._columns))

    def __iter__(self) -> Iterator[Pair]:
        return map(self._pair, *(column.tolist() for column in self._columns))

    def _pair(self, subject: int, object_: int, subject_roles: int, object_roles: int) -> Pair:
        cast = self.cast
        own, other = cast.homes.item(object_), cast.homes.item(subject)
        return Pair(
            cast.documents[own],
            cast.sentences[own],
            cast.arguments[subject],
            cast.arguments[object_],
            cast.sentences[other],
            _roles(subject_roles),
            _roles(object_roles),
        )


def build_rows(pairs: Pairs, view: str, parsed: bool) -> Rows:
    """Lay out a view of the pairs. The views SUB and OBJ hold that argument's token alone, with its roles."""
    if view in (SUB, OBJ):
        return _argument_rows(pairs, view, parsed)
    if view in ("SENTENCE", "ARTICLE"):
        return _text_rows(pairs, view == "ARTICLE", parsed)
    seen = [(path_view if view == "PATH" else heads_view)(pair, parsed) for pair in pairs]
    places = np.array([subject + object_ for _, subject, object_ in seen], np.intp).reshape(-1, 6)
    return Rows(Lines([line for line, _, _ in seen]), np.arange(len(seen)), {SUB: places[:, :3], OBJ: places[:, 3:]})


def _argument_rows(pairs: Pairs, view: str, parsed: bool) -> Rows:
    cast = pairs.cast
    arguments, roles = (pairs.subjects, pairs.subject_roles) if view == SUB else (pairs.objects, pairs.object_roles)
    # An earlier sentence may or may not have been parsed for the sake of another pair, so its parse is never read.
    deep = parsed & (cast.homes[arguments] == cast.homes[pairs.objects])
    _, firsts, kind_of = np.unique((arguments * ROLE_SETS + roles) * 2 + deep, return_index=True, return_inverse=True)
    columns = cast.homes[arguments[firsts]], deep[firsts], cast.places[arguments[firsts], 0], roles[firsts]
    tokens: dict[tuple[Symbols, int], int] = {}
    line_of = [
        tokens.setdefault((symbols_of(cast.sentences[home], its_deep)[at], bits), len(tokens))
        for home, its_deep, at, bits in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return Rows(Lines([[token | _roles(bits)] for token, bits in tokens]), np.array(line_of, np.intp)[kind_of], {})


def _text_rows(pairs: Pairs, whole: bool, parsed: bool) -> Rows:
    """A line is the object's sentence, or with `whole` its passage."""
    cast = pairs.cast
    homes, home_of = np.unique(cast.homes[[pairs.subjects, pairs.objects]], return_inverse=True)
    sentences, wanted = [cast.sentences[home] for home in homes.tolist()], pairs.homes()
    if whole:
        stretches = [passage for document in dict.fromkeys(wanted.values()) for passage in passages(document)]
    else:
        stretches = [[sentence] for sentence in wanted]
    lines: list[list[Symbols]] = []
    where = {}
    for stretch in stretches:
        if not wanted.keys().isdisjoint(stretch):
            lines.append([])
            for sentence in stretch:
                where[sentence] = len(lines) - 1, len(lines[-1])
                lines[-1] += symbols_of(sentence, parsed)
    line_of, shift = (
        np.array([where.get(sentence, (-1, 0)) for sentence in sentences], np.intp).reshape(-1, 2).T[:, home_of]
    )
    places = cast.places[[pairs.subjects, pairs.objects]] + shift[..., None]
    together = (home_of[0] == home_of[1]) & (places[0, :, 1] == places[1, :, 1])
    places[:, together] = places[:, together, :1]  # two members of one list stand for themselves
    places[0, line_of[0] != line_of[1]] = -1
    return Rows(Lines(lines), line_of[1], {SUB: places[0], OBJ: places[1]})

"""Simple clauses that describe an example: the material from which the default preset builds its rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from hiel import tree, views
from hiel.tree import ANY, ANYTHING, OBJ, START, SUB, Clause, Node, View, label, listed, negate, repeat, seq, test
from hiel.views import Pair
from ontology.document import CONCEPT, LEMMA, LITERAL, MAYBE, ROLES, SHAPES, WITH, Symbols
from ontology.model import Ontology

GAPS = (0, 1, 2, 4, 7, 12)
_REACH = 25
_POS = frozenset(("VERB", "NOUN", "ADJ", "ADP", "VBD", "VBN", "VBG", "VB", "DET"))
_TOO_BROAD = frozenset(
    ("kb:Organisation", "kb:Quantity", "kb:ListedCompany", "kb:NASDAQCompany", "kb:NYSECompany", "kb:LSECompany")
)
_BLOCKERS = ("kb:Company", "kb:Name", "kb:Person", "kb:CurrencyValue", '",')

# A recipe is a function that makes a clause, then its arguments: far cheaper to count than the clause.
Recipe = tuple[Any, ...]


def gap(most: int | None) -> tuple[Node, ...]:
    return () if most == 0 else (repeat(ANY, 0, most),)


def _argument(role: str, view: View) -> Node:
    return listed(label(role)) if view == "SENTENCE" else label(role)


def _is(role: str, symbol: str) -> Clause:
    return Clause(label(role, test(symbol)))


def _has(view: View, *symbols: str) -> Clause:
    return Clause(seq(*map(test, symbols)), view)


def _beside(view: View, role: str, after: bool, between: int | str | None, *symbols: str) -> Clause:
    """Tokens before or after an argument, within so many tokens or with none of a kind between."""
    filler = (repeat(negate(test(between))),) if isinstance(between, str) else gap(between)
    parts = (_argument(role, view), *filler, *(START if s == "^" else test(s) if s else ANY for s in symbols))
    return Clause(seq(*(parts if after else reversed(parts))), view)


def _opens(symbol: str) -> Clause:
    return Clause(seq(START, test(symbol)))


def _touching(role: str, after: bool, symbol: str) -> Clause:
    return Clause(seq(label(role), test(symbol)) if after else seq(test(symbol), label(role)))


def _joined(view: View, first: str, *middle: Node) -> Clause:
    ends = [START if role == "^" else _argument(role, view) for role in (first, SUB if first == OBJ else OBJ)]
    return Clause(seq(ends[0], *middle, ends[1]), view)


def _within(view: View, first: str, most: int | None) -> Clause:
    return _joined(view, first, *gap(most))


def _clear_of(view: View, first: str, symbol: str) -> Clause:
    return _joined(view, first, repeat(negate(test(symbol))))


def _across(view: View, first: str, most: int | None, symbol: str) -> Clause:
    return _joined(view, first, *gap(most), test(symbol), *gap(most))


def _exactly(view: View, first: str, *symbols: str) -> Clause:
    return _joined(view, first, *(test(symbol) if symbol else ANY for symbol in symbols))


class Seeds:
    def __init__(self, ontology: Ontology, parsed: bool) -> None:
        self._parsed = parsed
        self._concepts = {CONCEPT + name for name in ontology.forms} - _TOO_BROAD
        self._terminals: Callable[[Symbols], tuple[str, ...]] = lru_cache(maxsize=None)(self._describe)

    def commonest(self, groups: Iterable[Sequence[Pair]], count: int) -> list[Clause]:
        """The `count` clauses that describe most pairs, from each group of pairs."""
        recipes: dict[Recipe, None] = {}
        for pairs in groups:
            seen = Counter(recipe for pair in pairs for recipe in dict.fromkeys(self._recipes(pair)))
            recipes |= {recipe: None for recipe, times in seen.most_common(count) if times > (len(pairs) > 30)}
        return list(dict.fromkeys(make(*arguments) for make, *arguments in recipes))

    def _describe(self, token: Symbols) -> tuple[str, ...]:
        """What a rule may ask of a token, most particular first. Never which name it is: rules must carry over."""
        concepts = sorted(token & self._concepts)
        if lemma := next((symbol for symbol in token if symbol[0] == LEMMA), None):
            word = next(symbol for symbol in token if symbol[0] == LITERAL)
            inflected = word[1:] != lemma[1:]
            own = (word,) if not word[1:].isalpha() or "kb:FunctionWord" in token else (lemma, word)[: 1 + inflected]
            return *own, *(concept for concept in concepts if concept != "kb:FunctionWord")
        if concepts:
            return tuple(sorted(concepts, key="kb:Name".__eq__))
        return tuple(sorted((symbol for symbol in token if symbol[0] in "<>"), key=len, reverse=True)[:1])

    def _general(self, token: Symbols) -> str:
        terminals = self._terminals(token)
        return next((symbol for symbol in terminals if symbol.startswith(CONCEPT)), terminals[0] if terminals else "")

    def _recipes(self, pair: Pair) -> Iterator[Recipe]:
        line, subject, object_ = views.sentence_view(pair, False)
        own = {SUB: views.subject_token(pair, False) | pair.subject_roles, OBJ: line[object_[0]] | pair.object_roles}
        for role, token in own.items():
            for symbol in sorted(token):
                if symbol in self._concepts or symbol in ROLES or symbol in SHAPES or symbol.startswith(MAYBE):
                    yield _is, role, symbol
        kinds = {SUB: CONCEPT + pair.subject.mention.kind, OBJ: CONCEPT + pair.object.mention.kind}
        for role, (at, first, last) in ((SUB, subject), (OBJ, object_)):
            if at >= 0:
                yield from self._around("SENTENCE", role, False, line[:first][::-1], kinds[role])
                yield from self._around("SENTENCE", role, True, line[last + 1 :], kinds[role])
        yield from ((_has, "SENTENCE", s) for token in line for s in self._terminals(token) if s.startswith(CONCEPT))
        for role, (at, first, last) in ((SUB, subject), (OBJ, object_)):
            if first != last:  # a member of a list also has neighbours of its own
                for after, near in ((False, line[:at][-1:]), (True, line[at + 1 :][:1])):
                    yield from ((_touching, role, after, symbol) for token in near for symbol in self._terminals(token))
        yield from self._phrases(views.sentence_view(pair, self._parsed)[0], object_[0])
        if not any(kinds[SUB] in token for token in line[: object_[1]]):
            yield _clear_of, "SENTENCE", "^", kinds[SUB]
        if not pair.apart:
            opener, left, right = (SUB, subject, object_) if subject < object_ else (OBJ, object_, subject)
            yield from self._between("SENTENCE", opener, line[left[2] + 1 : right[1]])
        if self._parsed:
            yield from self._syntactic(pair)

    def _phrases(self, line: Sequence[Symbols], at: int) -> Iterator[Recipe]:
        """A term near the object with its neighbour: "NOUN Sales", or Sales "of"."""
        for here in range(max(0, at - 15), min(len(line), at + 8)):
            if "kb:Name" in line[here] or not (term := self._general(line[here])).startswith(CONCEPT):
                continue
            for other in (here - 1, here + 1):
                if 0 <= other < len(line):
                    for symbol in (self._general(line[other]), *sorted(line[other] & _POS)):
                        if symbol:
                            yield _has, "SENTENCE", *((symbol, term) if other < here else (term, symbol))
            if here == 0:
                yield _opens, term

    def _around(self, view: View, role: str, after: bool, outward: Sequence[Symbols], kind: str) -> Iterator[Recipe]:
        side = _beside, view, role, after
        if not after and view == "SENTENCE":
            yield from ((*side, most, "^") for most in GAPS if len(outward) <= most)
        blocked = False
        for distance, token in enumerate(outward[:_REACH]):
            for symbol in self._terminals(token):
                wide = symbol.startswith(CONCEPT)
                yield from ((*side, most, symbol) for most in (GAPS if wide else (0, 2, 7)) if distance <= most)
                if wide and not blocked and view == "SENTENCE":
                    yield *side, kind, symbol
            blocked = blocked or kind in token
        if len(outward) > 1:
            for near in self._terminals(outward[0]):
                yield from ((*side, 0, near, far) for far in self._terminals(outward[1]))
                if len(outward) > 2:
                    yield *side, 0, near, self._general(outward[1]), self._general(outward[2])
            yield from ((*side, 3, *map(self._general, both)) for both in pairwise(outward[:5]))

    def _between(self, view: View, first: str, middle: Sequence[Symbols]) -> Iterator[Recipe]:
        yield from ((_within, view, first, most) for most in (*GAPS, 20, None) if most is None or len(middle) <= most)
        for symbol in _BLOCKERS:
            if not any(symbol in token for token in middle):
                yield _clear_of, view, first, symbol
        for at, token in enumerate(middle[:_REACH]):
            for symbol in self._terminals(token):
                yield _across, view, first, None, symbol
                if max(at, len(middle) - at - 1) <= 4:
                    yield _across, view, first, 4, symbol
        if 0 < len(middle) <= (4 if view == "SENTENCE" else 7):
            yield _exactly, view, first, *map(self._general, middle)
            if view == "PATH":
                yield _exactly, view, first, *("" if at % 2 else self._general(t) for at, t in enumerate(middle))

    def _syntactic(self, pair: Pair) -> Iterator[Recipe]:
        path, _, _ = views.path_view(pair, True)
        inner = path[:-1] if pair.apart else path[1:-1]
        yield from self._between("PATH", "^" if pair.apart else SUB, inner)
        for at, token in enumerate(inner):
            for symbol in (*self._terminals(token), *sorted(s for s in token if s.startswith(WITH) or s in _POS)):
                yield _has, "PATH", symbol
                if symbol[0] not in "<>" and not symbol.startswith(WITH):
                    if at:
                        yield _has, "PATH", self._general(inner[at - 1]), symbol
                    if at + 1 < len(inner):
                        yield _has, "PATH", symbol, self._general(inner[at + 1])
        heads, subject, object_ = views.heads_view(pair, True)
        for role, at in ((SUB, subject[0]), (OBJ, object_[0])):
            if at >= 0:
                yield from ((_is, role, symbol) for symbol in sorted(heads[at]) if symbol.startswith(WITH))
                above = heads[at + 1 : subject[0] - 1 if role == OBJ and not pair.apart else None]
                yield from self._above(role, above)

    def _above(self, role: str, chain: Sequence[Symbols]) -> Iterator[Recipe]:
        side = _beside, "HEADS", role, True
        if chain:
            yield *side, 0, self._general(chain[0])
            yield from ((*side, 0, self._general(chain[0]), symbol) for symbol in self._terminals(chain[1]))
        for distance in range(1, min(len(chain), 8), 2):
            token = chain[distance]
            for symbol in (*self._terminals(token), *sorted(s for s in token if s.startswith(WITH) or s in _POS)):
                yield from ((*side, most, symbol) for most in (1, 3, 7) if distance <= most)


REVERSED = Clause(tree.seq(label(OBJ), ANYTHING, label(SUB)))
"""A symmetric relation is learned with its subject first, so its group vetoes the other order."""

"""Match a pattern against many candidate pairs at once.

A state is a mask of the positions reached in every row. With M the mask of a one-token test, a step is
`(state & M) << 1`, and a star over M is `(((state & M) + M) ^ M) | state`: the addition carries through each run of M.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hiel import tree
from hiel.pairs import Pairs, build_rows
from hiel.rows import EVERYWHERE, TOKENS, Block, Flags, Indexes, Mask, Rows
from hiel.tree import DOWN, UP, Body, Clause, Node
from hiel.views import Pair
from ontology.document import CONCEPT, LEMMA, LITERAL, UNFINISHED, WITH
from ontology.lexicon import pieces
from ontology.syntax import TAGS

_CACHE_BYTES = 64_000_000
_MANY_PAIRS = 1_000
"""From this size on, it pays to match only once the pairs that look the same to a pattern."""


@lru_cache(maxsize=20_000)
def needs_parse(body: Body) -> bool:
    return any(plan(clause).deep for clause in body)


class Table:
    """Candidate pairs, ready for matching. With `parsed`, their sentences must have their syntax.

    Results are shared between calls, and must not be written to. A table that is used `once`, for one set of rules
    and not for a search among millions, does not index its rows.
    """

    def __init__(
        self, pairs: Sequence[Pair], parsed: bool, rows: Callable[[str], Rows] | None = None, once: bool = False
    ) -> None:
        self.pairs, self.parsed, self._size, self._once = pairs, parsed, len(pairs), once
        self._build = rows
        self._rows: dict[str, Rows] = {}
        self._found: dict[Plan, Flags] = {}
        self._all, self._none = np.ones(len(pairs), bool), np.zeros(len(pairs), bool)
        self._all.flags.writeable = self._none.flags.writeable = False

    def __len__(self) -> int:
        return self._size

    def take(self, chosen: Indexes) -> "Table":
        """Some of the pairs, sharing this table's masks."""
        return Table([self.pairs[at] for at in chosen], self.parsed, lambda view: self.rows(view).take(chosen))

    def rows(self, view: str) -> Rows:
        if view not in self._rows:
            self._rows[view] = self._build(view) if self._build else build_rows(self._columns, view, self.parsed)
        return self._rows[view]

    @cached_property
    def _columns(self) -> Pairs:
        return Pairs.of(self.pairs)

    def forget(self) -> None:
        """Drop the results that are remembered."""
        self._found.clear()

    def match(self, body: Body) -> Flags:
        """Which pairs a rule matches. Its clauses are remembered."""
        return self.run(map(plan, body))

    def run(self, plans: Iterable["Plan"]) -> Flags:
        """The pairs for which all of these hold."""
        found = self._all
        for one in plans:
            if (flags := self._found.get(one)) is None:
                flags = self._holds(one)
                if len(self._found) * (self._size + 500) > _CACHE_BYTES:
                    self.forget()
                self._found[one] = flags
            if flags is self._none:
                return flags
            if flags is not self._all:
                found = flags if found is self._all else found & flags
        return found

    def match_clause(self, clause: Clause) -> Flags:
        """The result is not remembered."""
        return self._holds(plan(clause))

    def match_argument(self, label: Node) -> Flags:
        """Whether the element of $sub or $obj matches that argument's token, exactly."""
        return self.run((_argument_plan(label),))

    def _holds(self, plan: "Plan") -> Flags:
        found = self.run(plan.labels) if plan.labels else self._all
        if plan.elements and found is not self._none:
            seen = self._search(plan)
            found = seen if found is self._all or seen is self._none else found & seen
        if not plan.negated:
            return found
        return self._all if found is self._none else ~found

    def trace(self, clause: Clause) -> list[list[int]]:
        """For a table of one pair: the positions reached at the outset, and after each first-level element."""
        rows = self.rows(clause.view)
        block = Block(rows, np.arange(len(rows.pairs)), joined=True)
        run, states = _Run(block), [block[EVERYWHERE]]
        for index, element in enumerate(tree.elements(clause.pattern)):
            states.append(run.advance(element, states[-1], (index,)))
        return [[at for at in range(state.bit_length()) if state >> at & 1] for state in states]

    def _search(self, plan: "Plan") -> Flags:
        rows, found, row_of = self.rows(plan.view), None, None
        if self._size >= _MANY_PAIRS:
            rows, row_of = rows.distinct(plan.arguments)
        for block in rows.blocks(plan.required, narrow=not self._once):
            run, state = _Run(block), block[plan.start]
            for index, element in enumerate(plan.elements):
                state = run.advance(element, state, (index,))
                if block.joined and not state:
                    break
            else:
                if len(hits := block.hits(state)):
                    found = np.zeros(len(rows.line_of) + 1, bool) if found is None else found
                    found[hits] = True
        if found is None:
            return self._none
        return found[:-1] if row_of is None else found.take(row_of)


Required = tuple[tuple[str, ...], ...]
Place = tuple[int, ...]
"""Tells apart the uses of equal nodes in a pattern."""


@dataclass(slots=True, eq=False)
class Plan:
    """A clause, ready to be matched. Equal clauses share one, and it is much quicker to look up than their trees."""

    view: str
    elements: tuple[Node, ...]
    """There are none if it only asks about an argument, wherever that stands."""
    required: Required
    start: str = EVERYWHERE
    arguments: tuple[str, ...] = ()
    labels: tuple["Plan", ...] = ()
    """The tests of the arguments' own tokens."""
    negated: bool = False
    deep: bool = False
    """It needs a parse."""


@lru_cache(maxsize=40_000)
def plan(clause: Clause) -> Plan:
    pattern = clause.pattern
    elements, labels = tree.elements(pattern), tree.arguments(pattern)
    return Plan(
        clause.view,
        () if len(elements) == len(labels) == 1 or pattern == tree.ANYTHING else elements,
        _required(pattern),
        arguments=tuple(sorted(label.name for label in labels)),
        labels=tuple(_argument_plan(label) for label in labels if label.children),
        negated=clause.negated,
        deep=clause.view in ("PATH", "HEADS") or _is_syntactic(pattern),
    )


@lru_cache(maxsize=20_000)
def _argument_plan(label: Node) -> Plan:
    pattern = tree.seq(label.children[0], tree.END)
    return Plan(label.name, pattern.children, _required(pattern), "$start")


def _is_syntactic(node: Node) -> bool:
    if node.op == "test":
        return node.name in TAGS or node.name.startswith((WITH, UP, DOWN))
    return any(map(_is_syntactic, node.children))


@lru_cache(maxsize=20_000)
def spelled_out(symbol: str) -> tuple[str, ...]:
    """The symbols of the words of a literal, if it has several: "chief executive", "Acme's"."""
    words = pieces(symbol[1:]) if symbol[0] in (LITERAL, LEMMA) else ()
    return tuple(symbol[0] + word for word in words) if len(words) > 1 else ()


def _required(node: Node) -> Required:
    """Sets of symbols, one of each of which a line must hold if the pattern is to match it."""
    if node.op == "test":
        return () if spelled_out(node.name) else ((node.name,),)
    if node.op == "or":
        options = [_required(child) for child in node.children]
        return (tuple(symbol for option in options for symbol in option[0]),) if all(options) else ()
    if node.op in ("seq", "and") or (node.op == "repeat" and node.low):
        return sum(map(_required, node.children), ())
    return ()


class _Run:
    """One pattern on one block. Masks are shared, so none is changed in place."""

    __slots__ = ("_block", "_tried")

    def __init__(self, block: Block) -> None:
        self._block = block
        # What each star has already tried. Without this, nested stars would take exponential time.
        self._tried: dict[Place, Mask] = {}

    def advance(self, node: Node, state: Mask, place: Place) -> Mask:
        """The positions after `node`, from the positions before it."""
        op, block = node.op, self._block
        if op == "repeat":
            return self._repeat(node, state, place)
        if op == "list":
            name = node.children[0].name
            members = block[f"${name} list"]
            return ((state & block[f"${name} first"]) + members) & ~members
        if op == "label":
            if tree.argument_of(node):
                return _step(state, block[f"${node.name}"])
            return self.advance(node.children[0] if node.children else tree.ANY, state, place)
        if self._is_single(node):
            return _step(state, self._mask(node))
        if op == "seq":
            for index, child in enumerate(node.children):
                state = self.advance(child, state, (*place, index))
            return state
        if op == "or":
            reached = self.advance(node.children[0], state, (*place, 0))
            for index, child in enumerate(node.children[1:], 1):
                reached = reached | self.advance(child, state, (*place, index))
            return reached
        if op == "test":
            return self._several_words(node.name, state)
        return state & block[f"${op}"]

    def _is_single(self, node: Node) -> bool:
        """Whether it takes exactly one token. A term or a literal of several words does not."""
        if node.op == "test":
            return UNFINISHED + node.name not in self._block.lines.columns and not spelled_out(node.name)
        return node.op in ("any", "and", "not") or (node.op == "or" and all(map(self._is_single, node.children)))

    def _several_words(self, symbol: str, state: Mask) -> Mask:
        block = self._block
        if symbol.startswith(CONCEPT):
            return _step(_star(state, block[UNFINISHED + symbol]), block[symbol])
        words = state
        for word in spelled_out(symbol):
            words = _step(words, block[word])
        return words | _step(state, block[symbol])

    def _mask(self, node: Node) -> Mask:
        if node.op == "test":
            return self._block[node.name]
        if node.op == "any":
            return self._block[TOKENS]
        mask = self._mask(node.children[0])
        if node.op == "not":
            return self._block[TOKENS] ^ mask
        for child in node.children[1:]:
            mask = mask | self._mask(child) if node.op == "or" else mask & self._mask(child)
        return mask

    def _repeat(self, node: Node, state: Mask, place: Place) -> Mask:
        child = node.children[0]
        if child.op == "any":
            return self._gap(state, node.low, node.high)
        mask = self._mask(child) if self._is_single(child) else None

        def once(state: Mask, turn: int) -> Mask:
            return self.advance(child, state, (*place, turn)) if mask is None else _step(state, mask)

        for turn in range(node.low):
            state = once(state, turn)
        if node.high is not None:
            for turn in range(node.low, node.high):
                state = state | once(state, turn)
            return state
        if mask is not None:
            return _star(state, mask)
        before = tried = self._tried.get(place, state ^ state)
        while self._block.holds(fresh := state & ~tried):
            tried = tried | fresh
            state = once(fresh, -1)
        self._tried[place] = tried
        return tried ^ before

    def _gap(self, state: Mask, low: int, high: int | None) -> Mask:
        if low:
            state = (state & self._block[low]) << low
        if high is None:
            return _star(state, self._block[TOKENS])
        covered = low
        while covered < high:  # each stride doubles the lengths that are covered
            stride = min(covered - low + 1, high - covered)
            state = state | (state & self._block[stride]) << stride
            covered += stride
        return state


def _step(state: Mask, mask: Mask) -> Mask:
    passed = state & mask
    passed += passed  # a shift by one, and quicker
    return passed


def _star(state: Mask, mask: Mask) -> Mask:
    return (((state & mask) + mask) ^ mask) | state

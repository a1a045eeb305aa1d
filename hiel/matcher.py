"""Match a pattern against many candidate pairs at once.

A state is a mask of the positions reached in every row. With M the mask of a one-token test, a step is
`(state & M) << 1`, and a star over M is `(((state & M) + M) ^ M) | state`: the addition carries through each run of M.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

import numpy as np

from hiel import tree
from hiel.rows import Bits, Block, Flags, Indexes, Rows
from hiel.tree import DOWN, UP, Body, Clause, Node
from hiel.views import Pair, build_rows
from ontology.document import CONCEPT, LEMMA, LITERAL, UNFINISHED, WITH
from ontology.lexicon import pieces
from ontology.syntax import TAGS

_ONE, _TOP = np.uint64(1), np.uint64(63)
_CACHE_BYTES = 64_000_000


@lru_cache(maxsize=20_000)
def needs_parse(body: Body) -> bool:
    return any(
        clause.view in ("PATH", "HEADS")
        or any(node.name in TAGS or node.name.startswith((WITH, UP, DOWN)) for node in tree.walk(clause.pattern))
        for clause in body
    )


class Table:
    """Candidate pairs, ready for matching. With `parsed`, their sentences must have their syntax."""

    def __init__(self, pairs: Sequence[Pair], parsed: bool, rows: Callable[[str], Rows] | None = None) -> None:
        self.pairs, self.parsed = pairs, parsed
        self._build = rows or (lambda view: build_rows(pairs, view, parsed))
        self._rows: dict[str, Rows] = {}
        self._clauses: dict[Clause, Flags] = {}
        self._arguments: dict[Node, Flags] = {}

    def __len__(self) -> int:
        return len(self.pairs)

    def take(self, chosen: Indexes) -> "Table":
        """Some of the pairs, sharing this table's masks."""
        return Table([self.pairs[at] for at in chosen], self.parsed, lambda view: self.rows(view).take(chosen))

    def rows(self, view: str) -> Rows:
        if view not in self._rows:
            self._rows[view] = self._build(view)
        return self._rows[view]

    def match(self, body: Body) -> Flags:
        """Which pairs a rule matches. Clauses are remembered, so the result must not be written to."""
        found = None
        for clause in body:
            if (flags := self._clauses.get(clause)) is None:
                if len(self._clauses) * (len(self) + 500) > _CACHE_BYTES:
                    self._clauses.clear()
                flags = self._clauses[clause] = self.match_clause(clause)
            found = flags if found is None else found & flags
        return np.ones(len(self), bool) if found is None else found

    def match_clause(self, clause: Clause) -> Flags:
        elements, labels, required = _plan(clause.pattern)
        if len(elements) == len(labels) == 1:  # it asks about an argument, wherever that stands
            found = self._argument(labels[0]) if labels[0].children else np.ones(len(self), bool)
        else:
            found = _search(self.rows(clause.view), elements, required, "everywhere")
            for label in labels:
                if label.children:
                    found &= self._argument(label)
        return ~found if clause.negated else found

    def _argument(self, label: Node) -> Flags:
        """Whether a label's element matches its argument's token, exactly."""
        if (found := self._arguments.get(label)) is None:
            if len(self._arguments) * (len(self) + 500) > _CACHE_BYTES:
                self._arguments.clear()
            found = self._arguments[label] = _search(self.rows(label.name), (label.children[0], tree.END), (), "start")
        return found


Required = tuple[tuple[str, ...], ...]


@lru_cache(maxsize=20_000)
def _plan(pattern: Node) -> tuple[tuple[Node, ...], tuple[Node, ...], Required]:
    elements = tree.elements(pattern)
    labels = tuple(part.children[0] if part.op == "list" else part for part in elements if tree.argument_of(part))
    return elements, labels, _required(pattern)


def _required(node: Node) -> Required:
    """Sets of symbols, one of each of which a line must hold if the pattern is to match it."""
    if node.op == "test":
        return () if " " in node.name else ((node.name,),)
    if node.op == "or":
        options = [_required(child) for child in node.children]
        return (tuple(symbol for option in options for symbol in option[0]),) if all(options) else ()
    if node.op in ("seq", "and") or (node.op == "repeat" and node.low):
        return tuple(symbols for child in node.children for symbols in _required(child))
    return ()


def _search(rows: Rows, elements: Sequence[Node], required: Required, start: str) -> Flags:
    found = np.zeros(len(rows.line_of), bool)
    block = rows.whole
    for symbols in required:
        if len((narrower := rows.holding(symbols)).pairs) < len(block.pairs):
            block = narrower
    if len(block.pairs):
        run, state = _Run(block), block.mark(start)
        for index, element in enumerate(elements):
            state = run.advance(element, state, (index,))
        found[block.pairs[state != 0]] = True
    return found


class _Run:
    """One pattern on one block."""

    def __init__(self, block: Block) -> None:
        self._block, self._lines = block, block.rows.lines
        self._tail = block.tail if block.tail < len(block.pairs) else None
        # What each star has already tried. Without this, nested stars would take exponential time.
        self._tried: dict[tuple[int, ...], Bits] = {}

    def advance(self, node: Node, state: Bits, place: tuple[int, ...]) -> Bits:
        """The positions after `node`, from the positions before it. `place` tells apart the uses of equal nodes."""
        op = node.op
        if self._is_single(node):
            return self._shift(state & self._mask(node))
        if op == "repeat":
            return self._repeat(node, state, place)
        if op == "label":
            if tree.argument_of(node):
                return self._shift(state & self._block.mark(node.name))
            return self.advance(node.children[0] if node.children else tree.ANY, state, place)
        if op == "list":
            name = node.children[0].name
            members = self._block.mark(f"{name} list")
            return self._add(state & self._block.mark(f"{name} first"), members) & ~members
        if op == "seq":
            for index, child in enumerate(node.children):
                state = self.advance(child, state, (*place, index))
            return state
        if op == "or":
            return reduce(
                np.bitwise_or, (self.advance(part, state, (*place, i)) for i, part in enumerate(node.children))
            )
        if op == "test":
            return self._several_words(node, state)
        return state & self._block.mark(op)

    def _is_single(self, node: Node) -> bool:
        """Whether it takes exactly one token. A term or a literal of several words does not."""
        if node.op == "test":
            return " " not in node.name and UNFINISHED + node.name not in self._lines.columns
        return node.op in ("any", "and", "not") or (node.op == "or" and all(map(self._is_single, node.children)))

    def _several_words(self, node: Node, state: Bits) -> Bits:
        whole = self._mask(node)
        if node.name.startswith(CONCEPT):
            return self._shift(self._star(state, self._mask(tree.test(UNFINISHED + node.name))) & whole)
        words = state
        for word in pieces(node.name[1:]):
            words = self._shift(words & self._mask(tree.test((LEMMA if node.name[0] == LEMMA else LITERAL) + word)))
        return words | self._shift(state & whole)

    def _mask(self, node: Node) -> Bits:
        if node.op == "test":
            return self._lines.mask(node.name).take(self._block.source)
        if node.op == "any":
            return self._block.mark("tokens")
        if node.op == "not":
            return self._block.mark("tokens") ^ self._mask(node.children[0])
        return reduce(np.bitwise_or if node.op == "or" else np.bitwise_and, map(self._mask, node.children))

    def _repeat(self, node: Node, state: Bits, place: tuple[int, ...]) -> Bits:
        child = node.children[0]
        mask = self._mask(child) if self._is_single(child) else None

        def once(state: Bits, turn: int) -> Bits:
            return self.advance(child, state, (*place, turn)) if mask is None else self._shift(state & mask)

        for turn in range(node.low):
            state = once(state, turn)
        if node.high is not None:
            for turn in range(node.low, node.high):
                state = state | once(state, turn)
            return state
        if mask is not None:
            return self._star(state, mask)
        tried = self._tried.setdefault(place, np.zeros_like(state))
        reached = np.zeros_like(state)
        while (fresh := state & ~tried).any():
            tried |= fresh
            reached |= fresh
            state = once(fresh, -1)
        return reached

    def _star(self, state: Bits, mask: Bits) -> Bits:
        return (self._add(state & mask, mask) ^ mask) | state

    def _shift(self, bits: Bits) -> Bits:
        shifted = bits << _ONE
        if self._tail is not None:
            shifted[self._tail + 1 :] |= bits[self._tail : -1] >> _TOP
        return shifted

    def _add(self, some: Bits, other: Bits) -> Bits:
        total = some + other
        if self._tail is not None:
            tail = total[self._tail + 1 :]
            carry = total[self._tail : -1] < other[self._tail : -1]
            while carry.any():
                tail += carry
                carry[1:] = carry[:-1] & (tail[:-1] == 0)
                carry[0] = False
        return total

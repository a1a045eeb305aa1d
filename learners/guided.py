"""The default preset's space: conjunctions of clauses, with operators that the examples guide."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from hiel import tree
from hiel.matcher import Table
from hiel.tree import ANY, Body, Clause, Node
from learners.seeds import GAPS

Floats = NDArray[np.float32]

MAX_CLAUSES = 4
MAX_ALTERNATIVES = 6
_HOLE = Node("test")
_SHORTLIST = 24


def _is_slot(node: Node) -> bool:
    return node.op == "test" or (node.op == "or" and all(child.op == "test" for child in node.children))


def _with(pattern: Node, at: int, *parts: Node) -> Node:
    elements = tree.elements(pattern)
    return tree.seq(*elements[:at], *parts, *elements[at + 1 :])


@lru_cache(maxsize=50_000)
def _slots(clause: Clause) -> list[tuple[int, Clause]]:
    """Each place where a clause tests a token, with the clause that has a hole there."""
    elements = tree.elements(clause.pattern)
    return [
        (at, Clause(_with(clause.pattern, at, _HOLE), clause.view))
        for at, part in enumerate(elements)
        if _is_slot(part)
    ]


@lru_cache(maxsize=50_000)
def _order(clause: Clause) -> tuple[bool, int, str]:
    return clause.negated, -tree.size(clause.pattern), repr(clause)


def conjoin(*clauses: Clause) -> Body:
    """One order for one set of clauses: the longest first, exceptions last."""
    return tuple(sorted(set(clauses), key=_order))


class Library:
    """Clauses, and which pairs of a table each of them matches."""

    def __init__(self, table: Table, clauses: Sequence[Clause]) -> None:
        self.table = table
        columns: dict[bytes, tuple[Clause, NDArray[np.int32]]] = {}
        for clause in sorted(clauses, key=lambda clause: tree.size(clause.pattern)):
            matched = table.match_clause(clause)
            # Of clauses that match the same pairs, the shortest is enough.
            columns.setdefault(np.packbits(matched).tobytes(), (clause, np.flatnonzero(matched).astype(np.int32)))
        self.clauses = [clause for clause, _ in columns.values()]
        rows = [its for _, its in columns.values()]
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        indexes = np.concatenate([np.zeros(0, np.int32), *rows])
        shape = len(table), len(rows)
        self.matches = csc_array((np.ones(len(indexes), np.float32), indexes, starts), shape=shape).tocsr()
        self.siblings: dict[Clause, list[tuple[int, Node]]] = defaultdict(list)
        for number, clause in enumerate(self.clauses):
            for at, frame in _slots(clause):
                self.siblings[frame].append((number, tree.elements(clause.pattern)[at]))


class GuidedSpace:
    """One round of boosting. `slopes` holds the gradient and the curvature of the loss for each pair."""

    def __init__(self, library: Library, slopes: Floats, damping: float, seeds: Sequence[Body] = ()) -> None:
        self._library, self._slopes, self._damping = library, slopes, damping
        self._seeds = seeds
        self._sums: dict[Body, tuple[Floats, Floats]] = {}
        self._best: dict[Body, list[Clause]] = {}
        self._active = slopes[:, 1] > 0

    def sample(self, rng: Random) -> Body:
        if self._seeds and rng.random() < 0.2:
            return rng.choice(self._seeds)
        return self._extend((), rng, spread=6)

    def mutate(self, body: Body, rng: Random) -> Body:
        at, draw = rng.randrange(len(body)), rng.random()
        rest = body[:at] + body[at + 1 :]
        if draw < 0.4 and len(body) < MAX_CLAUSES:
            return self._extend(body, rng)
        if draw < 0.5:
            return self._extend(rest, rng)
        if draw < 0.55:
            return self.prune(body, rng)
        changed = self._widen(body[at], rest, rng) if draw < 0.8 else self._edit(body[at], rng)
        return conjoin(*rest, changed)

    def prune(self, body: Body, rng: Random) -> Body:
        at = rng.randrange(len(body))
        rest, shorter = body[:at] + body[at + 1 :], list(_shortenings(body[at]))
        if shorter and (not rest or rng.random() < 0.4):
            return conjoin(*rest, rng.choice(shorter))
        return rest or body

    def cross(self, one: Body, other: Body, rng: Random) -> tuple[Body, Body]:
        def child(body: Body, gift: Clause) -> Body:
            keep = min(len(body) - (rng.random() < 0.5), MAX_CLAUSES - 1)
            return conjoin(*rng.sample(body, keep), gift)

        return child(one, rng.choice(other)), child(other, rng.choice(one))

    def promising(self, body: Body) -> list[Clause]:
        """The clauses, or exceptions, that would add most to the gain of a rule: the best first."""
        if body not in self._best:
            inside, total = self._sum(body)
            parts = np.concatenate((inside, total - inside))
            gains = parts[:, 0] ** 2 / (parts[:, 1] + self._damping)
            count = min(_SHORTLIST * (1 if body else 6), len(gains))
            top = np.argpartition(-gains, count - 1)[:count]
            clauses, size = self._library.clauses, len(inside)
            ranked = top[np.lexsort((top, -gains[top]))].tolist()
            self._best[body] = [
                clauses[at] if at < size else clauses[at - size]._replace(negated=True) for at in ranked
            ]
        return self._best[body]

    def _sum(self, body: Body) -> tuple[Floats, Floats]:
        """The slopes summed over the pairs that `body` and each clause match, and over all that `body` matches."""
        if body not in self._sums:
            rows = np.flatnonzero(self._library.table.match(body) & self._active)
            slopes = self._slopes[rows]
            self._sums[body] = self._library.matches[rows].T @ slopes, slopes.sum(axis=0)
        return self._sums[body]

    def _extend(self, body: Body, rng: Random, spread: int = 1) -> Body:
        choices = self.promising(body)
        return conjoin(*body, choices[min(int(rng.expovariate(1 / (4 * spread))), len(choices) - 1)])

    def _widen(self, clause: Clause, rest: Body, rng: Random) -> Clause:
        """Let a test take one more alternative, which pulls the same way in the same place."""
        if not _slots(clause):
            return clause
        at, frame = rng.choice(_slots(clause))
        slot = tree.elements(clause.pattern)[at]
        held = slot.children or (slot,)
        others = [(number, test) for number, test in self._library.siblings.get(frame, ()) if test not in held]
        if not others or len(held) >= MAX_ALTERNATIVES:
            return clause
        own = self._slopes[:, 0] @ self._library.table.match((*rest, clause))
        sums = self._sum(rest)[0][[number for number, _ in others]]
        pull = sums[:, 0] * np.sign(own) * (-1 if clause.negated else 1) / np.sqrt(sums[:, 1] + self._damping)
        chosen = others[np.argsort(-pull, kind="stable")[min(int(rng.expovariate(0.6)), len(others) - 1)]][1]
        return clause._replace(pattern=_with(clause.pattern, at, tree.either(*sorted((*held, chosen)))))

    def _edit(self, clause: Clause, rng: Random) -> Clause:
        """Change how far apart two elements may be, or loosen a test."""
        elements = tree.elements(clause.pattern)
        at = rng.randrange(len(elements))
        part = elements[at]
        parts: tuple[Node, ...]
        if part.op == "repeat" and part.low == 0:
            parts = (tree.repeat(part.children[0], 0, rng.choice((*GAPS[1:], 3, None))),)
        elif at + 1 < len(elements) and elements[at + 1].op != "repeat" and rng.random() < 0.7:
            parts = part, tree.repeat(ANY, 0, rng.choice(GAPS[1:4]))
        elif _is_slot(part) and 0 < at < len(elements) - 1:
            parts = (rng.choice((ANY, tree.repeat(part, 0, 1))),)
        else:
            return clause
        return clause._replace(pattern=_with(clause.pattern, at, *parts))


def _shortenings(clause: Clause) -> Iterator[Clause]:
    elements = tree.elements(clause.pattern)
    for at, part in enumerate(elements):
        if part.op == "or":
            for drop in range(len(part.children)):
                kept = tree.either(*part.children[:drop], *part.children[drop + 1 :])
                yield clause._replace(pattern=_with(clause.pattern, at, kept))
        elif len(elements) > 2 and not tree.argument_of(part):
            rest = _with(clause.pattern, at)
            if "repeat" not in (tree.elements(rest)[0].op, tree.elements(rest)[-1].op):
                yield clause._replace(pattern=rest)

"""The paper preset's space: random trees without literals, and the operators of genetic programming."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Literal, NamedTuple

from hiel import tree
from hiel.tree import ANY, ANYTHING, OBJ, SUB, Body, Clause, Node, Op

Initialiser = Literal["ramped", "full", "grow"]

REPEATS = ((0, 1), (0, None), (1, None))
FUNCTIONS: tuple[Op, ...] = ("or", "and", "not", "seq", "repeat")
ONE_TOKEN_FUNCTIONS = FUNCTIONS[:3]
WILDCARDS = (ANY, ANYTHING)


class Point(NamedTuple):
    """A place in a tree."""

    path: tuple[int, ...]
    node: Node
    depth: int
    one_token: bool
    """It is an argument, or under `&` or `!`, and so tests one token."""


def is_terminal(node: Node) -> bool:
    return not node.children or node == ANYTHING


@lru_cache(maxsize=2_000)
def points(root: Node) -> list[Point]:
    """Every node below the root. A label is no node: it is attached to its element."""

    def below(parent: Node, path: tuple[int, ...], depth: int, one_token: bool) -> Iterator[Point]:
        for at, node in enumerate(parent.children):
            if node.op == "label":
                yield from below(node, (*path, at), depth, True)
                continue
            yield Point((*path, at), node, depth, one_token)
            if not is_terminal(node):
                yield from below(node, (*path, at), depth + 1, one_token or node.op in ("and", "not"))

    return list(below(root, (), 1, False))


def length(body: Body) -> int:
    return sum(1 + len(points(clause.pattern)) for clause in body)


def height(node: Node) -> int:
    return 0 if is_terminal(node) else (node.op != "label") + max(map(height, node.children))


def as_body(*elements: Node) -> Body:
    return (Clause(Node("seq", elements)),)


def _put(node: Node, path: Sequence[int], new: Node | None) -> Node | None:
    """None removes the node at `path`, and with it a function that has no other operand."""
    if not path:
        return new
    child = _put(node.children[path[0]], path[1:], new)
    children = (*node.children[: path[0]], *([child] if child else []), *node.children[path[0] + 1 :])
    if node.op == "label":
        return node._replace(children=children or (ANY,))
    if len(children) == 1 < len(node.children):
        return children[0]
    return node._replace(children=children) if children else None


def _changed(body: Body, point: Point, new: Node | None) -> Body:
    return (Clause(_put(body[0].pattern, point.path, new) or body[0].pattern),)


def is_tree(body: Body) -> bool:
    """Whether a written rule is one pattern over the sentence, which is all that these operators can change."""
    arguments = [part for part in tree.elements(body[0].pattern) if part.op == "label" and tree.argument_of(part)]
    return body == (Clause(body[0].pattern),) and len(arguments) == 2


@dataclass(frozen=True)
class TreeSpace:
    terminals: tuple[tuple[Node, ...], ...]
    """By kind: a kind is drawn first, so that the many concepts do not drown the few wildcards."""
    subject: Node = ANY
    object: Node = ANY
    max_depth: int = 3
    max_children: int = 7
    initialiser: Initialiser = "ramped"
    function_points: float = 0.9
    bloat: float = 0.001
    seeds: tuple[Body, ...] = ()

    @property
    def arguments(self) -> tuple[Node, Node]:
        return tree.label(SUB, self.subject), tree.label(OBJ, self.object)

    def sample(self, rng: Random) -> Body:
        if self.seeds and rng.random() < 0.2:
            return rng.choice(self.seeds)
        depth, full = self._shape(self.max_depth - 1, rng)
        elements = [self._subtree(depth, full, False, rng) for _ in range(rng.randint(0, self.max_children - 2))]
        for argument in self.arguments:
            elements.insert(rng.randint(0, len(elements)), argument)
        return as_body(*elements)

    def mutate(self, body: Body, rng: Random) -> Body:
        if not (places := points(body[0].pattern)):
            return body
        point = rng.choice(places)
        depth, full = self._shape(max(0, self.max_depth - point.depth), rng)
        return _changed(body, point, self._subtree(depth, full, point.one_token, rng))

    def prune(self, body: Body, rng: Random) -> Body:
        places = points(body[0].pattern)
        return _changed(body, rng.choice(places), None) if places else body

    def cross(self, one: Body, other: Body, rng: Random) -> tuple[Body, Body]:
        """A child that would be too deep or ill-formed is a copy of its parent."""
        here, there = self._crossover_point(one, rng), self._crossover_point(other, rng)
        if not here or not there:
            return one, other
        return self._graft(one, here, there.node), self._graft(other, there, here.node)

    def _crossover_point(self, body: Body, rng: Random) -> Point | None:
        places, terminal = points(body[0].pattern), rng.random() >= self.function_points
        return rng.choice([at for at in places if is_terminal(at.node) == terminal] or places) if places else None

    def _graft(self, body: Body, point: Point, new: Node) -> Body:
        fits = point.depth + height(new) <= self.max_depth and (tree.is_one_token(new) or not point.one_token)
        return _changed(body, point, new) if fits else body

    def _shape(self, deepest: int, rng: Random) -> tuple[int, bool]:
        """Ramped half-and-half takes every depth up to the greatest, half of the time full and half grown."""
        if self.initialiser == "ramped":
            return rng.randint(0, deepest), rng.random() < 0.5
        return deepest, self.initialiser == "full"

    def _subtree(self, depth: int, full: bool, one_token: bool, rng: Random) -> Node:
        if depth == 0 or (not full and rng.random() < 0.5):
            terminal = rng.choice(rng.choice(self.terminals))
            return ANY if one_token and terminal == ANYTHING else terminal
        op = rng.choice(ONE_TOKEN_FUNCTIONS if one_token else FUNCTIONS)
        count = 1 if op in ("not", "repeat") else rng.randint(2, self.max_children)
        children = tuple(self._subtree(depth - 1, full, one_token or op in ("and", "not"), rng) for _ in range(count))
        return tree.repeat(children[0], *rng.choice(REPEATS)) if op == "repeat" else Node(op, children)

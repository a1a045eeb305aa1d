"""Rules as trees. They are plain tuples, which learners can hash, compare and rebuild quickly."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Op = Literal["test", "any", "start", "end", "seq", "or", "and", "not", "repeat", "label", "list"]
View = Literal["SENTENCE", "ARTICLE", "PATH", "HEADS"]

SUB, OBJ = "sub", "obj"
UP, DOWN = "<", ">"
"""Arcs of a dependency path: towards a head, and towards a dependent."""


class Node(NamedTuple):
    op: Op
    children: tuple["Node", ...] = ()
    name: str = ""
    """The symbol of a test (see ontology.document), or the name of a label."""
    low: int = 0
    high: int | None = None
    """The bounds of a repetition."""


class Clause(NamedTuple):
    pattern: Node
    view: View = "SENTENCE"
    negated: bool = False


Body = tuple[Clause, ...]
"""Clauses that must all hold."""


class Rule(NamedTuple):
    relation: str
    body: Body
    weight: float | None = None
    """Log-odds that it adds to a pair. A rule without one asserts its fact outright."""
    note: str = ""
    """The comment that is printed above it."""


ANY, START, END = Node("any"), Node("start"), Node("end")


def test(symbol: str) -> Node:
    return Node("test", (), symbol)


def combine(op: Op, *children: Node) -> Node:
    """A sequence, alternative or conjunction, kept flat so that equal rules are equal trees."""
    flat = tuple(part for child in children for part in (child.children if child.op == op else (child,)))
    return flat[0] if len(flat) == 1 else Node(op, flat)


def seq(*children: Node) -> Node:
    return combine("seq", *children)


def either(*children: Node) -> Node:
    return combine("or", *children)


def negate(child: Node) -> Node:
    return Node("not", (child,))


def repeat(child: Node, low: int = 0, high: int | None = None) -> Node:
    return Node("repeat", (child,), "", low, high)


def label(name: str, element: Node | None = None) -> Node:
    return Node("label", (element,) if element else (), name)


def listed(argument: Node) -> Node:
    """An argument together with the list of names that it stands in."""
    return Node("list", (argument,))


ANYTHING = repeat(ANY)


def elements(pattern: Node) -> tuple[Node, ...]:
    """The first level of a pattern."""
    return pattern.children if pattern.op == "seq" else (pattern,)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from walk(child)


def size(node: Node) -> int:
    return 1 + sum(map(size, node.children))


def is_one_token(node: Node) -> bool:
    return node.op in ("test", "any", "and", "not") or (node.op == "or" and all(map(is_one_token, node.children)))


def argument_of(element: Node) -> str | None:
    """SUB or OBJ, where this first-level element stands for one."""
    inner = element.children[0] if element.op == "list" else element
    return inner.name if inner.op == "label" and inner.name in (SUB, OBJ) else None


def arguments(pattern: Node) -> tuple[Node, ...]:
    """The labels of a pattern that stand for its subject and its object."""
    return tuple(part.children[0] if part.op == "list" else part for part in elements(pattern) if argument_of(part))

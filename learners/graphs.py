"""What the ants walk on, in each preset."""

from itertools import chain, permutations
from typing import TYPE_CHECKING

from hiel import tree
from hiel.tree import ANYTHING, Body, Node
from learners.search.aco import Ant
from learners.search.base import Fitness
from learners.trees import ONE_TOKEN_FUNCTIONS, REPEATS, TreeSpace, as_body, length

if TYPE_CHECKING:
    from learners.guided import GuidedSpace

_CLOSE = Node("end")
"""The step that ends a list of children, or a rule."""
_VARY = "vary"
"""The step that changes the rule so far at random, which is how ants reach clauses that no example gave."""


class TreeGraph:
    """An ant visits the nodes of a tree depth first. Functions have no heuristic value, so pheromone alone decides."""

    def __init__(self, space: TreeSpace, fitness: Fitness, threshold: float) -> None:
        self._space, self._fitness = space, fitness
        worth = {terminal: self._worth(terminal) for terminal in chain.from_iterable(space.terminals)}
        self._terminals = {terminal: f1 for terminal, f1 in worth.items() if f1 >= threshold} or {ANYTHING: 1.0}

    def reward(self, body: Body) -> float:
        """The rule's F1, without the penalty on its size."""
        fitness = self._fitness(body)
        return max(0, fitness + self._space.bloat * length(body)) if fitness else 0

    def walk(self, ant: Ant) -> Body:
        elements: list[Node] = []
        missing = list(self._space.arguments)
        while room := self._space.max_children - len(elements):
            choices = self._choices(1, False) if room > len(missing) else {}
            part = ant.choose(choices | dict.fromkeys(missing or [_CLOSE], 1.0))
            if part == _CLOSE:
                break
            missing = [argument for argument in missing if argument != part]
            elements.append(self._complete(part, 1, False, ant))
        return as_body(*elements)

    def _worth(self, terminal: Node) -> float:
        """The F1 of the smallest rule that holds a terminal: it and the two arguments, in the best order."""
        return max(self.reward(as_body(*order)) for order in permutations((terminal, *self._space.arguments)))

    def _choices(self, depth: int, one_token: bool) -> dict[Node, float]:
        functions = [Node(op) for op in ONE_TOKEN_FUNCTIONS]
        if not one_token:
            functions += [Node("seq"), *(Node("repeat", (), "", *bounds) for bounds in REPEATS)]
        return self._terminals | dict.fromkeys(functions if depth < self._space.max_depth else (), 1.0)

    def _complete(self, part: Node, depth: int, one_token: bool, ant: Ant) -> Node:
        if part in self._terminals or part.op == "label":
            return tree.ANY if one_token and part == ANYTHING else part
        one_token = one_token or part.op in ("and", "not")
        choices = self._choices(depth + 1, one_token)
        children: list[Node] = []
        while len(children) < (1 if part.op in ("not", "repeat") else self._space.max_children):
            if (child := ant.choose(choices | {_CLOSE: 1.0} if len(children) > 1 else choices)) == _CLOSE:
                break
            children.append(self._complete(child, depth + 1, one_token, ant))
        return part._replace(children=tuple(children))


class ClauseGraph:
    """An ant adds one clause after another. A clause's heuristic value falls with its rank for the rule so far."""

    def __init__(self, space: "GuidedSpace", fitness: Fitness, threshold: float) -> None:
        self._space, self._fitness, self._threshold = space, fitness, threshold

    def reward(self, body: Body) -> float:
        fitness = self._fitness(body)
        return (fitness / self._fitness.best_value) ** 4 if fitness > 0 else 0

    def walk(self, ant: Ant) -> Body:
        from learners.guided import MAX_CLAUSES, conjoin  # NumPy is slow to import, and settings need this module

        body: Body = ()
        for _ in range(MAX_CLAUSES):
            ranked = {clause: 1 / rank for rank, clause in enumerate(self._space.promising(body), 1)}
            choices = {clause: worth for clause, worth in ranked.items() if worth >= self._threshold}
            if (part := ant.choose(choices | ({_CLOSE: 1.0, _VARY: 1.0} if body else {}))) == _CLOSE:
                break
            body = self._space.mutate(body, ant.rng) if part == _VARY else conjoin(*body, part)
        return body

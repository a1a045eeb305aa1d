"""What the ants walk on, in each preset."""

import heapq
import math
from collections.abc import Sequence
from functools import cache
from itertools import chain, permutations

from hiel.tree import ANY, ANYTHING, Body, Node
from learners.guided import MAX_CLAUSES, GuidedSpace, conjoin
from learners.search.aco import CLOSE, Ant, Junction
from learners.search.base import Fitness
from learners.trees import ONE_TOKEN_FUNCTIONS, REPEATS, TreeSpace, as_body, length

_VARY = "vary"
"""The step that changes the rule so far at random, which is how ants reach clauses that no example gave."""
_VARY_WORTH = 3.0
_LEADERS, _LEADER_WORTH = 4, 20.0
_SPREAD = 30
"""How many ranks down a first clause has 1/e of the best one's heuristic value."""


class TreeGraph:
    """An ant visits the nodes of a tree depth first. Functions have no heuristic value, so pheromone alone decides."""

    def __init__(self, space: TreeSpace, fitness: Fitness, threshold: float) -> None:
        self._space, self._fitness = space, fitness
        worth = {terminal: self._worth(terminal) for terminal in chain.from_iterable(space.terminals)}
        self._terminals = {terminal: f1 for terminal, f1 in worth.items() if f1 >= threshold} or {ANYTHING: 1.0}
        self._junction = cache(self._make_junction)

    def reward(self, body: Body) -> float:
        """The rule's F1, without the penalty on its size."""
        fitness = self._fitness(body)
        return max(0, fitness + self._space.bloat * length(body)) if fitness else 0

    def walk(self, ants: Sequence[Ant]) -> list[Body]:
        return [self._build(ant) for ant in ants]

    def _build(self, ant: Ant) -> Body:
        elements: list[Node] = []
        missing: tuple[Node, ...] = self._space.arguments
        while room := self._space.max_children - len(elements):
            depth = 1 if room > len(missing) else None
            if (part := ant.choose(self._junction(depth, False, missing or (CLOSE,)))) == CLOSE:
                break
            missing = tuple(argument for argument in missing if argument != part)
            elements.append(self._complete(part, 1, False, ant))
        return as_body(*elements)

    def _worth(self, terminal: Node) -> float:
        """The F1 of the smallest rule that holds a terminal: it and the two arguments, in the best order."""
        return max(self.reward(as_body(*order)) for order in permutations((terminal, *self._space.arguments)))

    def _make_junction(self, depth: int | None, one_token: bool, others: tuple[Node | str, ...]) -> Junction:
        """The nodes that can stand at a depth, where there is room for one, and some other steps."""
        functions = [Node(op) for op in ONE_TOKEN_FUNCTIONS]
        if not one_token:
            functions += [Node("seq"), *(Node("repeat", (), "", *bounds) for bounds in REPEATS)]
        steps = [*(functions if depth and depth < self._space.max_depth else ()), *others]
        return Junction({**(self._terminals if depth else {}), **dict.fromkeys(steps, 1.0)})

    def _complete(self, part: Node, depth: int, one_token: bool, ant: Ant) -> Node:
        if part in self._terminals or part.op == "label":
            return ANY if one_token and part == ANYTHING else part
        one_token = one_token or part.op in ("and", "not")
        children: list[Node] = []
        while len(children) < (1 if part.op in ("not", "repeat") else self._space.max_children):
            child = ant.choose(self._junction(depth + 1, one_token, (CLOSE,) if len(children) > 1 else ()))
            if child == CLOSE:
                break
            children.append(self._complete(child, depth + 1, one_token, ant))
        return Node(part.op, tuple(children), "", part.low, part.high)


class ClauseGraph:
    """An ant goes to one clause or to one of the best rules so far, and from there adds a clause or varies a part."""

    def __init__(self, space: GuidedSpace, fitness: Fitness, threshold: float) -> None:
        self._space, self._fitness, self._threshold = space, fitness, threshold
        self._onward = cache(self._make_junction)

    def reward(self, body: Body) -> float:
        """A high power, since most rules here are nearly as good as the best."""
        fitness = self._fitness(body)
        return (fitness / self._fitness.best_value) ** 4 if fitness > 0 else 0

    def walk(self, ants: Sequence[Ant]) -> list[Body]:
        clauses = {(clause,): math.exp(-rank / _SPREAD) for rank, clause in enumerate(self._space.promising(()))}
        starts: dict[Body, float] = {body: worth for body, worth in clauses.items() if worth >= self._threshold}
        if not self._fitness.known:  # written rules are among these
            starts |= dict.fromkeys((self._space.sample(ant.rng) for ant in ants), 1.0)
        leaders = heapq.nlargest(_LEADERS, self._fitness.known, key=self._fitness)
        nest = Junction(starts | dict.fromkeys(leaders, _LEADER_WORTH))
        rules = []
        for ant in ants:
            self._fitness(body := ant.choose(nest))
            part = ant.choose(self._onward(body))
            rules.append(self._space.mutate(body, ant.rng) if part == _VARY else conjoin(*body, part))
        return rules

    def _make_junction(self, body: Body) -> Junction:
        clauses = self._space.promising(body) if len(body) < MAX_CLAUSES else []
        ranked = ((clause, rank**-2) for rank, clause in enumerate(clauses, 1))
        return Junction({**{part: worth for part, worth in ranked if worth >= self._threshold}, _VARY: _VARY_WORTH})

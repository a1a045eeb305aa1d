"""Ant colony optimisation: ants build rules part by part, along the edges that good rules have used."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Any, Protocol

from hiel.tree import Body
from learners.search.base import Fitness, Space

Edge = tuple[Hashable, Hashable]
NEST = "nest"
CLOSE = "close"
"""The step that ends a list of children, or a rule. It leads to no new part, so an ant may repeat it."""
_DRAWS = 4


class Junction:
    """The parts that can come next, each with its heuristic value."""

    def __init__(self, heuristics: Mapping[Any, float]) -> None:
        self.heuristics, self.parts = heuristics, list(heuristics)


class Trails:
    """The pheromone on each edge."""

    def __init__(self, initial: float, alpha: float, beta: float) -> None:
        self._untrodden, self._alpha, self._beta = initial, alpha, beta
        self._levels: dict[Edge, float] = {}
        self._wheels: dict[tuple[Hashable, Junction], list[float]] = {}

    def level(self, edge: Edge) -> float:
        return self._levels.get(edge, self._untrodden)

    def weights(self, start: Hashable, junction: Junction) -> list[float]:
        """In proportion to the chance of going to each part."""
        heuristics = junction.heuristics.items()
        return [self.level((start, part)) ** self._alpha * worth**self._beta for part, worth in heuristics]

    def wheel(self, start: Hashable, junction: Junction) -> list[float]:
        """The running sum of the weights, which is the same for all the ants of an iteration."""
        if (wheel := self._wheels.get((start, junction))) is None:
            wheel = self._wheels[start, junction] = list(accumulate(self.weights(start, junction)))
        return wheel

    def update(self, rho: float, tours: Iterable[tuple[Iterable[Edge], float]]) -> None:
        """A share `rho` evaporates, and each tour leaves its reward on its edges."""
        self._untrodden *= 1 - rho
        self._levels = {edge: level * (1 - rho) for edge, level in self._levels.items()}
        self._wheels.clear()
        for edges, reward in tours:
            for edge in edges if reward else ():
                self._levels[edge] = self.level(edge) + reward


class Ant:
    def __init__(self, trails: Trails, rng: Random) -> None:
        self._trails, self.rng = trails, rng
        self._at: Hashable = NEST
        self.edges: set[Edge] = set()

    def choose(self, junction: Junction) -> Any:
        """Go on to a part, by an edge that this ant has not yet taken if there is one."""
        wheel, parts = self._trails.wheel(self._at, junction), junction.parts
        for _ in range(_DRAWS):
            part = parts[bisect_right(wheel, self.rng.random() * wheel[-1], hi=len(parts) - 1)]
            if self._may_take(part):
                break
        else:  # the edges that it has taken hold most of the pheromone
            spans = zip(parts, [0, *wheel], wheel, strict=False)
            left = [high - low if self._may_take(part) else 0 for part, low, high in spans]
            [part] = self.rng.choices(parts, left if any(left) else None)
        self.edges.add((self._at, part))
        self._at = part
        return part

    def _may_take(self, part: Hashable) -> bool:
        return part == CLOSE or (self._at, part) not in self.edges


class Graph(Protocol):
    """The parts from which a preset's rules are built."""

    def walk(self, ants: Sequence[Ant]) -> list[Body]:
        """The rule that each ant of an iteration builds."""

    def reward(self, body: Body) -> float:
        """From 0 to 1."""


@dataclass(frozen=True)
class AntColony:
    graph: Callable[[Any, Fitness, float], Graph]
    """Made from the space, the fitness, and the least heuristic value of a part."""
    ants: int = 300
    iterations: int = 25
    alpha: float = 2.0
    beta: float = 1.0
    rho: float = 0.2
    initial_trail: float = 1.0
    terminal_threshold: float = 0.005
    pruning: int = 0

    def __call__(self, space: Space, fitness: Fitness, rng: Random) -> None:
        graph = self.graph(space, fitness, self.terminal_threshold)
        trails = Trails(self.initial_trail, self.alpha, self.beta)
        for _ in range(self.iterations):
            ants = [Ant(trails, rng) for _ in range(self.ants)]
            rules = graph.walk(ants)
            leader = max(rules, key=fitness)
            trails.update(self.rho, [(ant.edges, graph.reward(body)) for ant, body in zip(ants, rules, strict=True)])
            self._prune(leader, space, fitness, rng)

    def _prune(self, body: Body, space: Space, fitness: Fitness, rng: Random) -> None:
        """Remove parts for as long as that does no harm."""
        failures = 0
        while failures < self.pruning:
            shorter = space.prune(body, rng)
            harmless = shorter != body and fitness(shorter) >= fitness(body)
            body, failures = (shorter, 0) if harmless else (body, failures + 1)
